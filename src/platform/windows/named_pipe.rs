//! A named pipe that only this user, on this machine, can use.

use std::{io, os::windows::io::AsRawHandle, path::Path, time::Duration};

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};
use windows_sys::{
    Win32::{
        Foundation::{ERROR_PIPE_BUSY, HANDLE},
        System::Pipes::{GetNamedPipeClientProcessId, GetNamedPipeServerProcessId},
    },
    core::BOOL,
};

use super::{
    security::{OwnerOnly, user_of},
    win32::check,
};

const BUSY_RETRIES: usize = 100;

pub struct Listener {
    name: String,
    waiting: NamedPipeServer,
}

fn instance(name: &str, first: bool) -> io::Result<NamedPipeServer> {
    let owner_only = OwnerOnly::for_pipe()?;
    let mut attributes = owner_only.attributes();
    // SAFETY: the attributes and their descriptor outlive the call.
    unsafe {
        ServerOptions::new()
            .first_pipe_instance(first)
            .reject_remote_clients(true)
            .create_with_security_attributes_raw(name, (&raw mut attributes).cast())
    }
}

fn require_own_user(
    pipe: &impl AsRawHandle,
    peer_id: unsafe extern "system" fn(HANDLE, *mut u32) -> BOOL,
) -> io::Result<()> {
    let mut peer = 0;
    // SAFETY: the handle is an open pipe.
    check(unsafe { peer_id(pipe.as_raw_handle(), &mut peer) })?;
    if user_of(peer)? == user_of(std::process::id())? { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

impl Listener {
    /// Pipes have no folder, so the name is one that nobody could have taken beforehand.
    pub fn bind(_wanted: &Path) -> io::Result<Self> {
        let name = format!(r"\\.\pipe\edge-profile-mcp-{}", uuid::Uuid::new_v4());
        Ok(Self { waiting: instance(&name, true)?, name })
    }

    pub fn address(&self) -> String {
        self.name.clone()
    }

    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        loop {
            let connected = self.waiting.connect().await;
            let pipe = std::mem::replace(&mut self.waiting, instance(&self.name, false)?);
            if connected.and_then(|()| require_own_user(&pipe, GetNamedPipeClientProcessId)).is_ok() {
                return Ok(pipe);
            }
        }
    }
}

pub async fn connect(address: &str) -> io::Result<NamedPipeClient> {
    if !address.starts_with(r"\\.\pipe\") {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    for _ in 0..BUSY_RETRIES {
        match ClientOptions::new().open(address) {
            // The server is between one client and its next instance, which raises no event.
            Err(cause) if cause.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => {
                tokio::time::sleep(Duration::from_millis(10)).await
            }
            opened => {
                return opened.and_then(|pipe| require_own_user(&pipe, GetNamedPipeServerProcessId).map(|()| pipe));
            }
        }
    }
    Err(io::ErrorKind::TimedOut.into())
}

#[cfg(test)]
mod tests {
    use std::ptr;

    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use windows_sys::Win32::Security::{
        Authorization::{ConvertSecurityDescriptorToStringSecurityDescriptorW, SDDL_REVISION_1},
        DACL_SECURITY_INFORMATION, GetKernelObjectSecurity,
    };

    use super::*;

    #[tokio::test]
    async fn the_pipe_admits_its_owner_alone() {
        let mut listener = Listener::bind(Path::new("")).unwrap();
        let (mut descriptor, mut length, mut text) = ([0u64; 128], 0, ptr::null_mut());
        let sddl = unsafe {
            let descriptor = descriptor.as_mut_ptr().cast();
            check(GetKernelObjectSecurity(
                listener.waiting.as_raw_handle(),
                DACL_SECURITY_INFORMATION,
                descriptor,
                1024,
                &mut length,
            ))
            .unwrap();
            check(ConvertSecurityDescriptorToStringSecurityDescriptorW(
                descriptor,
                SDDL_REVISION_1,
                DACL_SECURITY_INFORMATION,
                &mut text,
                ptr::null_mut(),
            ))
            .unwrap();
            super::super::win32::from_wide(text).into_string().unwrap()
        };
        let user = user_of(std::process::id()).unwrap();
        // The built-in administrator is spelt by an alias.
        assert!(sddl.matches('(').count() == 1 && (sddl.contains(&user) || sddl.contains(";LA)")), "{sddl}");

        let address = listener.address();
        let (client, server) = tokio::join!(connect(&address), listener.accept());
        let (mut client, mut server) = (client.unwrap(), server.unwrap());
        client.write_u8(7).await.unwrap();
        assert_eq!(server.read_u8().await.unwrap(), 7);
    }
}
