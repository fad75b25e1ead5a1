//! The user's rules on which sites an agent may use.

use serde::{Deserialize, Serialize};
use url::{Host, Origin, Url};

use crate::error::{Code, Error, Result};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SiteRules {
    /// Empty allows every site.
    pub allowed: Vec<String>,
    pub blocked: Vec<String>,
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '，', ';', ' ']).filter(|entry| !entry.is_empty())
}

/// The host, and whether `*.` or a dot stood before it.
fn parse_host(setting: &str, entry: &str) -> Result<(String, bool)> {
    let address = entry.split_once("://").map_or(entry, |(_, rest)| rest);
    let name = address.trim_start_matches(['*', '.']).trim_end_matches(['/', '.']);
    let host = Host::parse(name).ok().filter(|_| !name.contains('*')).ok_or_else(|| {
        Error::invalid(
            setting,
            format!("{entry} is not a host. Give names such as example.com, without a port or path."),
        )
    })?;
    Ok((host.to_string(), address.starts_with(['*', '.'])))
}

/// Reads hosts between commas. A rule that cannot be read is refused, since skipping it would open a site.
pub fn parse_hosts(setting: &str, list: &str) -> Result<Vec<String>> {
    entries(list).map(|entry| Ok(parse_host(setting, entry)?.0)).collect()
}

/// Likewise, where a host stands for itself alone and `*.example.com` for its subdomains.
pub fn parse_host_patterns(setting: &str, list: &str) -> Result<Vec<String>> {
    let pattern = |(host, is_domain)| if is_domain { format!("*.{host}") } else { host };
    entries(list).map(|entry| parse_host(setting, entry).map(pattern)).collect()
}

impl SiteRules {
    pub fn is_empty(&self) -> bool {
        self.allowed.is_empty() && self.blocked.is_empty()
    }

    /// A blob belongs to the site that made it. A blank or `data:` page belongs to none, and is allowed.
    pub fn check(&self, url: &str) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let host = match Url::parse(url).map(|url| (url.origin(), url)) {
            Ok((Origin::Tuple(_, host, _), _)) => host.to_string(),
            Ok((_, url)) if url.scheme() == "file" => "a local file".into(),
            _ => return Ok(()),
        };
        let host = host.trim_end_matches('.');
        let covers = |rule: &String| host.strip_suffix(rule).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'));
        if !self.blocked.iter().any(covers) && (self.allowed.is_empty() || self.allowed.iter().any(covers)) {
            return Ok(());
        }
        let message = format!("The user's site rules keep agents off {host}. No tool lifts them: tell the user.");
        Err(Code::SiteBlocked.because(message).with("host", host))
    }

    pub fn allows(&self, url: &str) -> bool {
        self.check(url).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_match_whole_labels_and_blocked_wins() {
        let hosts = |list| parse_hosts("rules", list).unwrap();
        let rules = SiteRules { allowed: hosts("*.Corp.test，https://银行.test/"), blocked: hosts("pay.corp.test") };
        for url in ["http://corp.test/", "https://a.corp.test:8443/", "http://银行.test", "about:blank"] {
            assert!(rules.allows(url), "{url}");
        }
        for url in [
            "http://evilcorp.test/",
            "http://corp.test.evil/",
            "http://x.pay.corp.test./",
            "blob:http://pay.corp.test/1",
            "file:///a",
        ] {
            assert!(!rules.allows(url), "{url}");
        }
        assert!(parse_hosts("rules", "bank.test/login").is_err() && parse_hosts("rules", "*").is_err());
    }
}
