//! Edge's policies, and where browsers look for native hosts.

use std::{io, path::Path};

use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};

use crate::platform::Policies;

const BROWSER_KEYS: [&str; 3] = [r"Software\Microsoft\Edge", r"Software\Google\Chrome", r"Software\Chromium"];

fn policies_at(path: &str) -> Policies {
    let keys: Vec<Key> = [LOCAL_MACHINE, CURRENT_USER].iter().filter_map(|root| root.open(path).ok()).collect();
    let is_off = |name: &str| keys.iter().find_map(|key| key.get_u32(name).ok()) == Some(0);
    Policies {
        user_data_dir: keys
            .iter()
            .find_map(|key| key.get_string("UserDataDir").ok())
            .filter(|folder| !folder.is_empty()),
        forbids_debugging: is_off("RemoteDebuggingAllowed"),
        forbids_user_hosts: is_off("NativeMessagingUserLevelHosts"),
    }
}

pub fn edge_policies() -> Policies {
    policies_at(r"SOFTWARE\Policies\Microsoft\Edge")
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
        assert_eq!(policies_at(&scratch), Policies::default());
        let key = CURRENT_USER.create(&scratch).unwrap();
        key.set_string("UserDataDir", r"D:\资料").unwrap();
        key.set_u32("RemoteDebuggingAllowed", 0).unwrap();
        key.set_u32("NativeMessagingUserLevelHosts", 1).unwrap();
        let policies = policies_at(&scratch);
        let written =
            register_under(&[&scratch, r"Software\no-such-browser"], "a.host", Some(Path::new(r"C:\用户\host.json")))
                .unwrap();
        let manifest = key.open(r"NativeMessagingHosts\a.host").unwrap().get_string("").unwrap();
        CURRENT_USER.remove_tree(&scratch).unwrap();
        assert_eq!(
            policies,
            Policies { user_data_dir: Some(r"D:\资料".into()), forbids_debugging: true, forbids_user_hosts: false }
        );
        assert_eq!((written.len(), manifest.as_str()), (1, r"C:\用户\host.json"));
    }
}
