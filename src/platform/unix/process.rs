//! The browser's process.

use std::{
    ffi::OsString,
    io,
    os::fd::{AsRawFd, FromRawFd, OwnedFd},
    path::Path,
    process::Stdio,
};

use crate::platform::Pipes;

pub struct Child {
    process: tokio::process::Child,
    group: i32,
}

/// Clear of 3 and 4, so that moving one end into place cannot close the other.
fn high_copy(fd: &impl AsRawFd) -> io::Result<OwnedFd> {
    // SAFETY: the descriptor is open, and a successful call returns a new one that we own.
    match unsafe { libc::fcntl(fd.as_raw_fd(), libc::F_DUPFD_CLOEXEC, 10) } {
        -1 => Err(io::Error::last_os_error()),
        copy => Ok(unsafe { OwnedFd::from_raw_fd(copy) }),
    }
}

/// Starts the browser reading descriptor 3 and writing 4, with its errors in `log`.
pub fn spawn_browser(program: &Path, arguments: &[OsString], log: std::fs::File) -> io::Result<(Child, Pipes)> {
    let (browser_reads, to_browser) = io::pipe()?;
    let (from_browser, browser_writes) = io::pipe()?;
    let ends = [(high_copy(&browser_reads)?, 3), (high_copy(&browser_writes)?, 4)];
    let mut command = tokio::process::Command::new(program);
    // In a group of its own it misses the Ctrl+C meant for us, which would cost it fresh cookies.
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).process_group(0);
    // SAFETY: dup2 is async-signal-safe, and nothing is allocated after the fork.
    unsafe {
        command.pre_exec(move || {
            ends.iter().try_for_each(|(end, place)| match libc::dup2(end.as_raw_fd(), *place) {
                -1 => Err(io::Error::last_os_error()),
                _ => Ok(()),
            })
        });
    }
    let process = command.spawn()?;
    let group =
        process.id().and_then(|id| id.try_into().ok()).ok_or_else(|| io::Error::other("it has no process id"))?;
    Ok((Child { process, group }, Pipes { from_browser, to_browser }))
}

impl Child {
    pub async fn exited(&mut self) {
        self.process.wait().await.ok();
    }

    /// Ends the browser and all its helpers.
    pub fn kill(&mut self) {
        // SAFETY: the group is the one made for this child; its id is not reused while a member lives.
        unsafe { libc::killpg(self.group, libc::SIGKILL) };
    }
}

pub fn cap_own_memory(bytes: usize) {
    let limit = libc::rlimit { rlim_cur: bytes as libc::rlim_t, rlim_max: bytes as libc::rlim_t };
    // SAFETY: the pointer is to a live value.
    unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) };
}
