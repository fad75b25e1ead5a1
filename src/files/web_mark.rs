//! Marks a file as one that came from a site, so that Office blocks its macros and the system asks before it runs.

use std::{path::Path, time::SystemTime};

use url::Url;

use crate::platform::{self, Os};

const UNMARKED: &str = "This drive cannot mark the file as one from the web, so Office will not block its macros.";

/// The name and the contents of the stream or attribute. An address may hold a token, so only its origin is kept.
fn mark_for(os: Os, source: &str, seconds: u64) -> (&'static str, String) {
    let origin = Url::parse(source).map(|url| url.origin()).ok().filter(url::Origin::is_tuple);
    let site = origin.map_or("about:internet".into(), |origin| origin.ascii_serialization() + "/");
    match os {
        Os::Windows => ("Zone.Identifier", format!("[ZoneTransfer]\r\nZoneId=3\r\nHostUrl={site}\r\n")),
        Os::Mac => ("com.apple.quarantine", format!("0081;{seconds:08x};{};", env!("CARGO_PKG_NAME"))),
        Os::Linux => ("user.xdg.origin.url", site),
    }
}

/// Gives a note for the user where the drive takes no mark. On Linux nothing depends on one.
pub fn mark_as_from_web(file: &Path, source: &str) -> Option<String> {
    let (name, contents) =
        mark_for(Os::CURRENT, source, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
    let has_failed = platform::set_file_attribute(file, name, contents.as_bytes()).is_err();
    (has_failed && Os::CURRENT != Os::Linux).then(|| UNMARKED.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_gets_its_own_mark_and_no_token() {
        let mark = |os, source| mark_for(os, source, 0x6b36_ec80);
        let zone = |site| ("Zone.Identifier", format!("[ZoneTransfer]\r\nZoneId=3\r\nHostUrl={site}\r\n"));
        assert_eq!(mark(Os::Windows, "http://oa/a.xlsm?token=1"), zone("http://oa/"));
        assert_eq!(mark(Os::Windows, "data:text/plain,\r\nZoneId=0"), zone("about:internet"));
        assert_eq!(mark(Os::Mac, "http://oa/"), ("com.apple.quarantine", "0081;6b36ec80;edge-profile-mcp;".into()));
    }
}
