//! Edge's policies, and where browsers look for native hosts.

use std::{io, path::Path};

use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};

use crate::platform::Policy;

const BROWSER_KEYS: [&str; 3] = [r"Software\Microsoft\Edge", r"Software\Google\Chrome", r"Software\Chromium"];

fn policy_at(path: &str, name: &str) -> Option<Policy> {
    let read = |key: Key| {
        // A list is a key of its own, with a numbered value for each entry.
        let list =
            || Some(key.open(name).ok()?.values().ok()?.filter_map(|(_, entry)| entry.try_into().ok()).collect());
        let single = key.get_u32(name).map(Policy::Number).or_else(|_| key.get_string(name).map(Policy::Text));
        single.ok().or_else(|| list().map(Policy::List))
    };
    [LOCAL_MACHINE, CURRENT_USER].iter().find_map(|root| read(root.open(path).ok()?))
}

pub fn edge_policy(name: &str) -> Option<Policy> {
    policy_at(r"SOFTWARE\Policies\Microsoft\Edge", name)
}

fn register_under(browser_keys: &[&str], name: &str, manifest: Option<&Path>) -> io::Result<Vec<String>> {
    let mut written = Vec::new();
    for (rank, browser) in browser_keys.iter().enumerate() {
        if rank == 0 || CURRENT_USER.open(browser).is_ok() {
            let path = format!(r"{browser}\NativeMessagingHosts\{name}");
            let changed = match manifest {
                Some(manifest) => {
                    CURRENT_USER.create(&path).and_then(|key| key.set_string("", manifest.to_string_lossy()))
                }
                None if CURRENT_USER.open(&path).is_ok() => CURRENT_USER.remove_tree(&path),
                None => continue,
            };
            changed.map_err(io::Error::other)?;
            written.push(format!(r"HKCU\{path}"));
        }
    }
    Ok(written)
}

/// Registers for Edge, and for the other browsers where they are present; no manifest undoes that. Returns the keys changed.
pub fn register_native_host(name: &str, manifest: Option<&Path>) -> io::Result<Vec<String>> {
    register_under(&BROWSER_KEYS, name, manifest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn policies_are_read_and_hosts_written() {
        let scratch = format!(r"Software\edge-profile-mcp-test-{}", std::process::id());
        assert_eq!(policy_at(&scratch, "UserDataDir"), None);
        let key = CURRENT_USER.create(&scratch).unwrap();
        key.set_string("UserDataDir", r"D:\资料").unwrap();
        key.set_u32("RemoteDebuggingAllowed", 0).unwrap();
        key.create("NativeMessagingBlocklist").unwrap().set_string("1", "*").unwrap();
        let policies = ["UserDataDir", "RemoteDebuggingAllowed", "NativeMessagingBlocklist"]
            .map(|name| policy_at(&scratch, name).unwrap());
        let written =
            register_under(&[&scratch, r"Software\no-such-browser"], "a.host", Some(Path::new(r"C:\用户\host.json")))
                .unwrap();
        let manifest = key.open(r"NativeMessagingHosts\a.host").unwrap().get_string("").unwrap();
        CURRENT_USER.remove_tree(&scratch).unwrap();
        assert_eq!(policies, [Policy::Text(r"D:\资料".into()), Policy::Number(0), Policy::List(vec!["*".into()])]);
        assert_eq!((written.len(), manifest.as_str()), (1, r"C:\用户\host.json"));
    }
}
