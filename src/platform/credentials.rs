//! The system's credential store: Credential Manager on Windows, and the Keychain on macOS.

pub use system::{STORE_NAME, read, remove, write};

#[cfg(any(windows, target_os = "macos"))]
mod system {
    use std::io;

    use keyring_core::{Entry, api::CredentialStoreApi};

    pub const STORE_NAME: Option<&str> =
        Some(if cfg!(windows) { "Windows Credential Manager" } else { "the Keychain" });

    fn with_entry<T>(name: &str, work: impl FnOnce(Entry) -> keyring_core::Result<T>) -> io::Result<T> {
        // Windows would otherwise let it roam to the user's other computers.
        #[cfg(windows)]
        let (store, modifiers) = (windows_native_keyring_store::Store::new(), Some([("persistence", "Local")].into()));
        #[cfg(target_os = "macos")]
        let (store, modifiers) = (apple_native_keyring_store::keychain::Store::new(), None);
        let entry = store.and_then(|store| store.build(env!("CARGO_PKG_NAME"), name, modifiers.as_ref()));
        entry.and_then(work).map_err(|cause| match cause {
            keyring_core::Error::NoEntry => io::ErrorKind::NotFound.into(),
            cause => io::Error::other(cause.to_string()),
        })
    }

    pub fn read(name: &str) -> io::Result<Vec<u8>> {
        with_entry(name, |entry| entry.get_secret())
    }

    pub fn write(name: &str, bytes: &[u8]) -> io::Result<()> {
        with_entry(name, |entry| entry.set_secret(bytes))
    }

    pub fn remove(name: &str) -> io::Result<()> {
        with_entry(name, |entry| entry.delete_credential())
    }
}

#[cfg(not(any(windows, target_os = "macos")))]
mod system {
    use std::io::{self, ErrorKind::Unsupported};

    /// None where the system has no store that is always there.
    pub const STORE_NAME: Option<&str> = None;

    pub fn read(_name: &str) -> io::Result<Vec<u8>> {
        Err(Unsupported.into())
    }

    pub fn write(_name: &str, _bytes: &[u8]) -> io::Result<()> {
        Err(Unsupported.into())
    }

    pub fn remove(_name: &str) -> io::Result<()> {
        Err(Unsupported.into())
    }
}
