//! Flags, variables and what `setup` has kept, resolved once into one value.

use std::path::PathBuf;

use clap::{ArgMatches, Args, FromArgMatches, builder::FalseyValueParser, parser::ValueSource};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Url;

use crate::{
    error::{Code, Error, Result},
    files::{self, paths},
    platform::places::Places,
    sites::{self, SiteRules},
    web_url,
};

const MAX_KEPT_BYTES: u64 = 1 << 20;

#[derive(Args, Debug, Serialize, Deserialize)]
#[command(next_help_heading = "Settings")]
pub struct Flags {
    /// The private profile's folder
    #[arg(long, global = true, env = "EDGE_AUTOMATION_PROFILE_DIR", value_name = "DIR")]
    pub profile_dir: Option<String>,
    /// Where fetched texts are saved
    #[arg(long, global = true, env = "EDGE_AUTOMATION_CACHE_DIR", value_name = "DIR")]
    pub cache_dir: Option<String>,
    /// Where downloads go; without it they are refused
    #[arg(long, global = true, env = "EDGE_AUTOMATION_DOWNLOAD_DIR", value_name = "DIR")]
    pub download_dir: Option<String>,
    /// The only folder that files may be uploaded from
    #[arg(long, global = true, env = "EDGE_AUTOMATION_UPLOAD_DIR", value_name = "DIR")]
    pub upload_dir: Option<String>,
    /// Where saved jobs and their ledgers are
    #[arg(long, global = true, env = "EDGE_AUTOMATION_JOBS_DIR", value_name = "DIR")]
    pub jobs_dir: Option<String>,
    /// A folder in which each call is recorded, with pictures
    #[arg(long, global = true, env = "EDGE_AUTOMATION_ACTION_LOG", value_name = "DIR")]
    pub action_log: Option<String>,
    /// How large that folder may grow [default: 200000000]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_ACTION_LOG_BYTES", value_name = "BYTES")]
    pub action_log_bytes: Option<String>,
    /// The browser's program [default: Edge, else Chrome or Chromium]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_BROWSER", value_name = "PATH")]
    pub browser: Option<String>,
    /// More flags for the browser
    #[arg(long, global = true, env = "EDGE_AUTOMATION_BROWSER_ARGS", value_name = "FLAGS", allow_hyphen_values = true)]
    pub browser_args: Option<String>,
    /// Run without a window (1) or with one (0)
    #[arg(long, global = true, env = "EDGE_AUTOMATION_HEADLESS", value_name = "1|0", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    pub headless: Option<String>,
    /// Neither use another process's browser nor lend ours
    #[arg(long, global = true, env = "EDGE_AUTOMATION_NO_SHARE", value_parser = FalseyValueParser::new())]
    pub no_share: bool,
    /// Bing's address [default: https://cn.bing.com]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_BING_URL", value_name = "URL")]
    pub bing_url: Option<String>,
    /// So.com's address [default: https://www.so.com]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_SO360_URL", value_name = "URL")]
    pub so360_url: Option<String>,
    /// Sogou's address [default: https://www.sogou.com]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_SOGOU_URL", value_name = "URL")]
    pub sogou_url: Option<String>,
    /// More trusted domains, between commas
    #[arg(long, global = true, env = "EDGE_AUTOMATION_TRUSTED_DOMAINS", value_name = "LIST")]
    pub trusted_domains: Option<String>,
    /// The only sites that an agent may use, between commas [default: all]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_ALLOWED_SITES", value_name = "LIST")]
    pub allowed_sites: Option<String>,
    /// Sites that an agent may never use, between commas
    #[arg(long, global = true, env = "EDGE_AUTOMATION_BLOCKED_SITES", value_name = "LIST")]
    pub blocked_sites: Option<String>,
    /// Hosts that the private profile may answer as the Windows user, between commas [default: none]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_WINDOWS_SIGN_IN", value_name = "LIST")]
    pub windows_sign_in: Option<String>,
    /// The longest result that the client takes whole [default: by the client's name]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_MAX_TEXT_BYTES", value_name = "BYTES")]
    pub max_text_bytes: Option<String>,
    /// The largest screenshot that the client takes [default: by the client's name]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_MAX_IMAGE_BYTES", value_name = "BYTES")]
    pub max_image_bytes: Option<String>,
    /// What to log, such as debug or cdp=trace [default: warnings]
    #[arg(long, global = true, env = "EDGE_AUTOMATION_LOG", value_name = "FILTER")]
    pub log: Option<String>,
    /// The bridge's data folder
    #[arg(long, global = true, env = "EDGE_BRIDGE_HOME", value_name = "DIR")]
    pub bridge_home: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub places: Places,
    pub profile_dir: PathBuf,
    pub cache_dir: PathBuf,
    pub download_dir: Option<PathBuf>,
    pub upload_dir: Option<PathBuf>,
    pub jobs_dir: PathBuf,
    pub action_log: Option<PathBuf>,
    pub action_log_bytes: usize,
    pub browser: Option<PathBuf>,
    pub browser_args: String,
    pub headless: Option<bool>,
    pub share: bool,
    pub search: SearchSettings,
    pub sites: SiteRules,
    /// Each is a host, or `*.` and a domain.
    pub windows_sign_in: Vec<String>,
    pub max_text_bytes: Option<usize>,
    pub max_image_bytes: Option<usize>,
    pub bridge_home: PathBuf,
    pub log: Option<String>,
    /// All that was given, by its flag's name, as `setup` keeps it.
    pub given: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchSettings {
    pub bing: Url,
    pub so360: Url,
    pub sogou: Url,
    pub trusted_domains: Vec<String>,
}

/// Client configs often hold an empty value for "not set".
fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

pub fn expand(text: &str, places: &Places) -> PathBuf {
    paths::expand(text, &places.home, |name| std::env::var(name).ok())
}

/// In a dot-folder, which no tool may write into: the file can name the browser's program.
pub fn kept_file(places: &Places) -> PathBuf {
    places.own_data(".settings").join("settings.json")
}

/// A damaged file is refused, for it may hold site rules.
fn with_kept(matches: &ArgMatches, places: &Places) -> Result<Flags> {
    let (file, flags) = (
        kept_file(places),
        Flags::from_arg_matches(matches).map_err(|problem| Code::InvalidArgument.because(problem.to_string()))?,
    );
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::io("read", &file, format!("{cause}. Mend it, or delete it and run setup again"))
    };
    if !file.exists() {
        return Ok(flags);
    }
    let text = files::read_text(&file, MAX_KEPT_BYTES)?;
    let kept: Map<String, Value> =
        jsonc_parser::parse_to_serde_value(&text, &Default::default()).map_err(|cause| damaged(&cause))?;
    let mut all = json!(flags);
    for (name, value) in kept {
        let own = all.get_mut(&name).ok_or_else(|| damaged(&format!("{name} is no setting")))?;
        // An empty flag takes a setting away, where an empty variable only means "not set".
        let is_blank = own.as_str().is_some_and(|text| text.trim().is_empty());
        if matches.value_source(&name) != Some(ValueSource::CommandLine)
            && (is_blank || matches.value_source(&name) != Some(ValueSource::EnvVariable))
        {
            *own = value;
        }
    }
    serde_json::from_value(all).map_err(|cause| damaged(&cause))
}

impl Settings {
    /// A flag beats a variable, which beats the file.
    pub fn resolve(matches: &ArgMatches) -> Result<Self> {
        let places = Places::current()?;
        let flags = &with_kept(matches, &places)?;
        // Windows' "Copy as path" and `set X="..."` both leave the quotes in.
        let path = |value| given(value).map(|text| expand(text.trim_matches('"'), &places));
        let folder = |value| path(value).map(|path| std::path::absolute(&path).unwrap_or(path));
        let engine = |name, value, default| web_url::parse(name, given(value).unwrap_or(default));
        let headless = given(&flags.headless).map(|value| match value.to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Ok(true),
            "0" | "false" | "no" | "off" => Ok(false),
            _ => Err(Error::invalid("EDGE_AUTOMATION_HEADLESS", "must be 1 or 0.")),
        });
        let bytes = |name, value| {
            let read = |text: &str| text.parse().ok().filter(|&bytes| bytes >= 1000);
            given(value).map(|text| read(text).ok_or_else(|| Error::invalid(name, "must be a whole number from 1000.")))
        };
        let domains = given(&flags.trusted_domains).unwrap_or_default().split([',', '，', ';', ' ']);
        let mut kept = json!(flags).as_object().cloned().unwrap_or_default();
        kept.retain(|name, value| {
            name != "log" && (*value == true || value.as_str().is_some_and(|text| !text.trim().is_empty()))
        });
        // A command may be run from any folder.
        let folders = [
            ("profile_dir", &flags.profile_dir),
            ("cache_dir", &flags.cache_dir),
            ("download_dir", &flags.download_dir),
            ("upload_dir", &flags.upload_dir),
            ("jobs_dir", &flags.jobs_dir),
            ("action_log", &flags.action_log),
            ("bridge_home", &flags.bridge_home),
        ];
        kept.extend(
            folders
                .into_iter()
                .filter_map(|(name, given)| Some((name.into(), json!(folder(given)?.to_string_lossy())))),
        );
        Ok(Self {
            given: kept,
            profile_dir: folder(&flags.profile_dir).unwrap_or_else(|| places.default_profile()),
            cache_dir: folder(&flags.cache_dir).unwrap_or_else(|| places.own_data("cache")),
            download_dir: folder(&flags.download_dir),
            upload_dir: folder(&flags.upload_dir),
            jobs_dir: folder(&flags.jobs_dir).unwrap_or_else(|| places.own_data("jobs")),
            action_log: folder(&flags.action_log),
            action_log_bytes: bytes("EDGE_AUTOMATION_ACTION_LOG_BYTES", &flags.action_log_bytes)
                .transpose()?
                .unwrap_or(200_000_000),
            browser: path(&flags.browser),
            browser_args: flags.browser_args.clone().unwrap_or_default(),
            headless: headless.transpose()?,
            share: !flags.no_share,
            search: SearchSettings {
                bing: engine("EDGE_AUTOMATION_BING_URL", &flags.bing_url, "https://cn.bing.com")?,
                so360: engine("EDGE_AUTOMATION_SO360_URL", &flags.so360_url, "https://www.so.com")?,
                sogou: engine("EDGE_AUTOMATION_SOGOU_URL", &flags.sogou_url, "https://www.sogou.com")?,
                trusted_domains: domains
                    .filter_map(|domain| Some(url::Host::parse(domain.trim_matches(['*', '.'])).ok()?.to_string()))
                    .collect(),
            },
            sites: SiteRules {
                allowed: sites::parse_hosts(
                    "EDGE_AUTOMATION_ALLOWED_SITES",
                    given(&flags.allowed_sites).unwrap_or(""),
                )?,
                blocked: sites::parse_hosts(
                    "EDGE_AUTOMATION_BLOCKED_SITES",
                    given(&flags.blocked_sites).unwrap_or(""),
                )?,
            },
            windows_sign_in: sites::parse_host_patterns(
                "EDGE_AUTOMATION_WINDOWS_SIGN_IN",
                given(&flags.windows_sign_in).unwrap_or(""),
            )?,
            max_text_bytes: bytes("EDGE_AUTOMATION_MAX_TEXT_BYTES", &flags.max_text_bytes).transpose()?,
            max_image_bytes: bytes("EDGE_AUTOMATION_MAX_IMAGE_BYTES", &flags.max_image_bytes).transpose()?,
            bridge_home: folder(&flags.bridge_home).unwrap_or_else(|| places.own_data("bridge")),
            log: given(&flags.log).map(str::to_owned),
            places,
        })
    }
}
