//! What differs by operating system. Rules about paths and names take an [`Os`], so they are tested everywhere.

pub mod credentials;
pub mod places;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Windows,
    Mac,
    Linux,
}

impl Os {
    pub const CURRENT: Os = if cfg!(windows) {
        Os::Windows
    } else if cfg!(target_os = "macos") {
        Os::Mac
    } else {
        Os::Linux
    };
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Asked,
    /// Only a few seconds are left.
    ConsoleClosed,
}

/// Our ends of the browser's debugging pipe.
pub struct Pipes {
    pub from_browser: std::io::PipeReader,
    pub to_browser: std::io::PipeWriter,
}

/// The value of one of Edge's policies. Off is 0, and on is 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Policy {
    Number(u32),
    Text(String),
    List(Vec<String>),
}

/// Gives freed memory back to the system. Only glibc's allocator keeps it until it is asked.
pub fn release_free_memory() {
    // SAFETY: it only looks at the allocator's own free lists.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
