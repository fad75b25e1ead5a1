//! The system's credential store: Credential Manager on Windows, the Keychain on macOS, and the Secret Service elsewhere.

use std::{io, sync::mpsc, time::Duration};

use keyring_core::{Entry, api::CredentialStoreApi};

pub const STORE_NAME: &str = if cfg!(windows) {
    "Windows Credential Manager"
} else if cfg!(target_os = "macos") {
    "the Keychain"
} else {
    "the Secret Service"
};
/// A locked store asks the user, who may not be there.
const ANSWER_LIMIT: Duration = Duration::from_secs(30);

fn entry(name: &str) -> keyring_core::Result<Entry> {
    // Windows would otherwise let it roam to the user's other computers.
    #[cfg(windows)]
    let (store, modifiers) = (windows_native_keyring_store::Store::new(), Some([("persistence", "Local")].into()));
    #[cfg(target_os = "macos")]
    let (store, modifiers) = (apple_native_keyring_store::keychain::Store::new(), None);
    #[cfg(not(any(windows, target_os = "macos")))]
    let (store, modifiers) = (zbus_secret_service_keyring_store::Store::new(), None);
    store?.build(env!("CARGO_PKG_NAME"), name, modifiers.as_ref())
}

fn with_entry<T: Send + 'static>(
    name: &str,
    work: impl FnOnce(Entry) -> keyring_core::Result<T> + Send + 'static,
) -> io::Result<T> {
    let (name, (sender, answer)) = (name.to_owned(), mpsc::channel());
    std::thread::Builder::new().spawn(move || sender.send(entry(&name).and_then(work)).ok())?;
    answer.recv_timeout(ANSWER_LIMIT).map_err(|_| io::ErrorKind::TimedOut)?.map_err(|cause| match cause {
        keyring_core::Error::NoEntry => io::ErrorKind::NotFound.into(),
        cause => io::Error::other(cause.to_string()),
    })
}

pub fn read(name: &str) -> io::Result<Vec<u8>> {
    with_entry(name, |entry| entry.get_secret())
}

pub fn write(name: &str, bytes: &[u8]) -> io::Result<()> {
    let bytes = bytes.to_owned();
    with_entry(name, move |entry| entry.set_secret(&bytes))
}

pub fn remove(name: &str) -> io::Result<()> {
    with_entry(name, |entry| entry.delete_credential())
}
