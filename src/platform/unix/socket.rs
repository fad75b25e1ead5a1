//! A Unix socket that only this user can use.

use std::{
    fs, io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use tokio::net::{UnixListener, UnixStream};

/// macOS allows 104 bytes.
const MAX_SOCKET_PATH: usize = 100;

pub struct Listener {
    socket: UnixListener,
    path: PathBuf,
    _short_folder: Option<tempfile::TempDir>,
}

fn require_own_user(stream: UnixStream) -> io::Result<UnixStream> {
    if stream.peer_cred()?.uid() == super::user_id() { Ok(stream) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

impl Listener {
    /// Listens at `wanted`, which the caller holds a lock on, or somewhere shorter.
    pub fn bind(wanted: &Path) -> io::Result<Self> {
        let short_folder = match wanted.to_str() {
            Some(path) if path.len() <= MAX_SOCKET_PATH => None,
            _ => Some(
                tempfile::Builder::new()
                    .prefix("edge-mcp-")
                    .permissions(fs::Permissions::from_mode(0o700))
                    .tempdir_in("/tmp")?,
            ),
        };
        let path = short_folder.as_ref().map_or_else(|| wanted.to_owned(), |folder| folder.path().join("socket"));
        fs::remove_file(&path).ok();
        let socket = UnixListener::bind(&path)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600))?;
        Ok(Self { socket, path, _short_folder: short_folder })
    }

    pub fn address(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }

    pub async fn accept(&mut self) -> io::Result<UnixStream> {
        loop {
            if let Ok(stream) = require_own_user(self.socket.accept().await?.0) {
                return Ok(stream);
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

pub async fn connect(address: &str) -> io::Result<UnixStream> {
    require_own_user(UnixStream::connect(address).await?)
}
