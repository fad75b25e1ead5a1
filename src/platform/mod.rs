//! What differs by operating system. Rules about paths and names take an [`Os`], so they are tested everywhere.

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

/// Our ends of the browser's debugging pipe.
pub struct Pipes {
    pub from_browser: std::io::PipeReader,
    pub to_browser: std::io::PipeWriter,
}

/// The Edge policies that get in our way.
#[derive(Debug, Default, PartialEq)]
pub struct Policies {
    pub user_data_dir: Option<String>,
    pub forbids_debugging: bool,
    pub forbids_user_hosts: bool,
}
