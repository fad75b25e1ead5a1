//! The browser's command line.

use std::{ffi::OsString, path::Path};

use crate::error::{Error, Result};

const SETTING: &str = "EDGE_AUTOMATION_BROWSER_ARGS";

pub const HEADLESS_VIEWPORT: [i64; 2] = [1280, 720];
const TOOLBAR_ROOM: i64 = 180;

/// Every launch needs these: one launch without them signs the profile in, or drops its session cookies.
const ALWAYS: [&str; 7] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-sync",
    "--restore-last-session",
    "--hide-crash-restore-bubble",
    "--edge-skip-compat-layer-relaunch",
    "--do-not-de-elevate",
];
/// The last two would make a site without HTTPS fail, or load seconds late.
const ALWAYS_DISABLED: [&str; 3] = ["AutoDeElevate", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"];
/// Each is a way by which Edge gives the computer's account to a profile, or to Microsoft's sites in it.
const ACCOUNT_FEATURES: [&str; 14] = [
    // The browser signs itself in.
    "msImplicitSignin",
    "msM365LinksImplicitSignin",
    "msEdgeMacImplicitSignin",
    // Single sign-on to sites, with a personal account and with a work account.
    "msAllowMSAPrtSSOForNonMSAProfile",
    "msAutoToggleMSAPrtSSOForNonMSAProfile",
    "msSSOBrowserHint",
    "msSSOBrowserHintPhase2",
    "msSsoByHttpDefer",
    "msAutoToggleAADPrtSSOForNonAADProfile",
    "msEnableProfileAADAccountSSO",
    // A sign-in to a site becomes the browser's.
    "msEnableWebToBrowserSignIn",
    "msSeamlessWebToBrowserSignIn",
    "msQuickAuthToBrowserSignIn",
    "msEnableAADWebToBrowserSignIn",
];
/// A name that no site has. With an empty list, Windows would trust the whole intranet.
const NO_HOST: &str = "_";

const AUTOMATED: [&str; 9] = [
    "--remote-debugging-pipe",
    "--deny-permission-prompts",
    "--no-startup-window",
    "--allow-pre-commit-input",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-search-engine-choice-screen",
];

/// They keep old pages alive, build a new frame host for every navigation, hold scripts back after input, and ask the
/// browser's maker about every form.
const SLOW_FEATURES: [&str; 4] =
    ["BackForwardCache", "RenderDocument", "DeferRendererTasksAfterInput", "AutofillServerCommunication"];
/// Without a window these have nobody to serve, yet the address bar's pop-ups alone take a process.
const WINDOW_FEATURES: [&str; 6] =
    ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "Translate", "MediaRouter", "PaintHolding"];

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Headless,
    Windowed,
    /// A person signs in, with nothing attached.
    Login,
}

/// Splits at white space outside quotes. A backslash is a plain character, as in Windows paths.
fn split(text: &str) -> Result<Vec<String>> {
    let (mut words, mut open_quote) = (vec![String::new()], None);
    for c in text.chars() {
        match open_quote {
            Some(quote) if c == quote => open_quote = None,
            None if c == '"' || c == '\'' => open_quote = Some(c),
            None if c.is_whitespace() => words.push(String::new()),
            _ => {
                if let Some(word) = words.last_mut() {
                    word.push(c);
                }
            }
        }
    }
    if open_quote.is_some() {
        return Err(Error::invalid(SETTING, "a quote is not closed."));
    }
    words.retain(|word| !word.is_empty());
    Ok(words)
}

/// `windows_sign_in` has the hosts that may be answered as the Windows user. The browser exempts a proxy from that list.
pub fn command_line(
    profile: &Path,
    purpose: Purpose,
    extra: &str,
    windows_sign_in: &[String],
    as_root: bool,
) -> Result<Vec<OsString>> {
    let mut flags: Vec<String> = ALWAYS.map(String::from).into();
    let hosts = if windows_sign_in.is_empty() { NO_HOST.into() } else { windows_sign_in.join(",") };
    flags.push(format!("--auth-server-allowlist={hosts}"));
    let mut disabled: Vec<String> = ACCOUNT_FEATURES.into_iter().chain(ALWAYS_DISABLED).map(String::from).collect();
    let mut enabled = Vec::new();
    if purpose != Purpose::Login {
        flags.extend(AUTOMATED.map(String::from));
        disabled.extend(SLOW_FEATURES.map(String::from));
        enabled.extend(["CDPScreenshotNewSurface", "WebMCP"].map(String::from));
    }
    flags.push(if purpose == Purpose::Headless { "--headless" } else { "--start-maximized" }.into());
    if purpose == Purpose::Headless {
        let [width, height] = HEADLESS_VIEWPORT;
        let height = height + TOOLBAR_ROOM;
        flags.extend([format!("--window-size={width},{height}"), format!("--screen-info={{{width}x{height}}}")]);
        disabled.extend(WINDOW_FEATURES.map(String::from));
    }
    if as_root {
        flags.push("--no-sandbox".into());
    }
    for word in split(extra)? {
        let (name, value) = word.split_once('=').unwrap_or((&word, ""));
        let Some(name) = name.strip_prefix("--").filter(|name| !name.is_empty()).map(|name| name.trim().to_lowercase())
        else {
            return Err(Error::invalid(
                SETTING,
                format!("{word} is not a --flag. Put quotes around a value with spaces."),
            ));
        };
        match name.as_str() {
            // The browser reads only the last of each, so they are merged.
            "disable-features" => disabled.push(value.into()),
            "enable-features" => enabled.push(value.into()),
            "user-data-dir" | "profile-directory" | "incognito" | "inprivate" | "guest" => {
                return Err(Error::invalid(SETTING, format!("--{name} would change the profile.")));
            }
            _ if name.starts_with("remote-debugging") => {
                return Err(Error::invalid(SETTING, format!("--{name} would open a debugging port or take the pipe.")));
            }
            _ => flags.push(word),
        }
    }
    flags.push(format!("--disable-features={}", disabled.join(",")));
    flags.extend((!enabled.is_empty()).then(|| format!("--enable-features={}", enabled.join(","))));
    let mut user_data = OsString::from("--user-data-dir=");
    user_data.push(profile);
    Ok(flags.into_iter().map(OsString::from).chain([user_data]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(extra: &str) -> Result<Vec<OsString>> {
        command_line(Path::new("/p"), Purpose::Windowed, extra, &[], false)
    }

    #[test]
    fn no_launch_gives_the_windows_account_away() {
        for purpose in [Purpose::Headless, Purpose::Windowed, Purpose::Login] {
            let line = |hosts: &[String]| {
                command_line(Path::new("/p"), purpose, "--disable-features=A", hosts, false).unwrap()
            };
            let flags = line(&[]);
            let last = flags.iter().filter_map(|flag| flag.to_str()?.strip_prefix("--disable-features=")).next_back();
            for feature in ["msImplicitSignin", "msSSOBrowserHint", "msEnableProfileAADAccountSSO", "A"] {
                assert!(last.unwrap().split(',').any(|disabled| disabled == feature), "{feature}");
            }
            assert!(flags.contains(&"--auth-server-allowlist=_".into()));
            assert!(
                line(&["oa".into(), "*.corp.test".into()]).contains(&"--auth-server-allowlist=oa,*.corp.test".into())
            );
        }
    }

    #[test]
    fn features_are_merged_and_quotes_kept_together() {
        let flags = line(r#"--disable-features=A --rules="MAP * ~NOTFOUND" '--dir=C:\a b'"#).unwrap();
        let disabled: Vec<_> =
            flags.iter().filter(|flag| flag.to_string_lossy().starts_with("--disable-features")).collect();
        assert_eq!(
            disabled,
            [&*format!(
                "--disable-features={},AutoDeElevate,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,{},A",
                ACCOUNT_FEATURES.join(","),
                SLOW_FEATURES.join(",")
            )]
        );
        for wanted in ["--rules=MAP * ~NOTFOUND", r"--dir=C:\a b", "--disable-sync"] {
            assert!(flags.contains(&wanted.into()), "{wanted}");
        }
        for unwanted in
            ["--no-sandbox", "--enable-automation", "--mute-audio", "--hide-scrollbars", "--disable-extensions"]
        {
            assert!(!flags.contains(&unwanted.into()), "{unwanted}");
        }
    }

    #[test]
    fn extra_flags_cannot_move_the_profile_or_open_a_port() {
        for bad in [
            "--user-data-dir=/x",
            "-user-data-dir=/x",
            "/user-data-dir=x",
            "--REMOTE-debugging-port=0",
            "--",
            "http://a.test",
            "--a=\"b",
        ] {
            assert!(line(bad).is_err(), "{bad}");
        }
    }
}
