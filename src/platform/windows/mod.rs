//! Windows.

mod named_pipe;
mod process;
mod registry;
mod security;
mod win32;

use std::{
    fs, io,
    os::windows::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    ptr,
};

pub use named_pipe::{Listener, connect};
pub use process::{Child, cap_own_memory, spawn_browser};
pub use registry::{edge_policy, register_native_host};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::{
    Win32::{
        Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION},
        Storage::FileSystem::CreateDirectoryW,
        System::{Com::CoTaskMemFree, Console::GetConsoleOutputCP},
        UI::Shell::{
            FOLDERID_CommonPrograms, FOLDERID_ProgramFiles, FOLDERID_ProgramFilesX86, FOLDERID_Windows,
            SHGetKnownFolderPath,
        },
    },
    core::GUID,
};

use self::win32::{check, from_wide, wide};

fn known_folder(id: &GUID) -> Option<PathBuf> {
    let mut path = ptr::null_mut();
    // SAFETY: on success the system gives a terminated string, which is freed either way.
    unsafe {
        let folder = (SHGetKnownFolderPath(id, 0, ptr::null_mut(), &mut path) == 0).then(|| from_wide(path).into());
        CoTaskMemFree(path.cast());
        folder
    }
}

/// Asked of the system, because some clients start servers with little but `PATH`.
pub fn system_folders() -> Vec<PathBuf> {
    [FOLDERID_ProgramFilesX86, FOLDERID_ProgramFiles, FOLDERID_Windows, FOLDERID_CommonPrograms]
        .iter()
        .filter_map(known_folder)
        .collect()
}

pub fn own_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// A program with windows gets no Ctrl+C from our console anyway.
pub fn shield_from_console(_command: &mut tokio::process::Command) {}

/// A new file takes its rights from its folder.
pub fn copy_owner(_model: &fs::Metadata, _file: &fs::File) -> io::Result<()> {
    Ok(())
}

pub fn is_root() -> bool {
    false
}

pub fn has_display() -> bool {
    true
}

/// Makes what is missing of `path`, for this user alone. Existing folders keep their permissions.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let owner_only = security::OwnerOnly::for_folder()?;
    // SAFETY: both pointers are to live values.
    check(unsafe { CreateDirectoryW(wide(path).as_ptr(), &owner_only.attributes()) })
        .or_else(|cause| if path.is_dir() { Ok(()) } else { Err(cause) })
}

/// Whether a browser is running on the profile, whoever started it.
pub fn browser_holds(profile: &Path) -> bool {
    let opened = fs::OpenOptions::new().read(true).share_mode(0).open(profile.join("lockfile"));
    opened.is_err_and(|cause| cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32))
}

/// Listens from the moment of the call, and resolves when we are asked to stop.
pub fn stop_signal() -> impl Future<Output = super::Stop> {
    let signals = (ctrl_c(), ctrl_break(), ctrl_close());
    async move {
        let (Ok(mut interrupt), Ok(mut stop), Ok(mut close)) = signals else { return std::future::pending().await };
        tokio::select! { _ = interrupt.recv() => super::Stop::Asked, _ = stop.recv() => super::Stop::Asked, _ = close.recv() => super::Stop::ConsoleClosed }
    }
}

/// Keeps the machine from going to sleep by itself, for as long as the result lives. The wish belongs to a thread,
/// and ends with it.
pub fn keep_awake() -> impl Sized {
    use windows_sys::Win32::System::Power::{ES_CONTINUOUS, ES_SYSTEM_REQUIRED, SetThreadExecutionState};
    let (alive, ended) = std::sync::mpsc::channel::<()>();
    std::thread::spawn(move || {
        // SAFETY: the call takes only flags.
        unsafe { SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED) };
        ended.recv().ok();
    });
    alive
}

/// Makes `link` another name for the program beside it. Symbolic links need a privilege here.
pub fn link_program(program: &Path, link: &Path) -> io::Result<()> {
    fs::hard_link(program, link).or_else(|_| fs::copy(program, link).map(drop))
}

/// Whether a shell that captures our output would read it in another encoding than UTF-8. PowerShell goes by the
/// console's code page as it was at its own start, so changing that would not help, and would outlast us.
pub fn has_legacy_console() -> bool {
    const NO_CONSOLE: u32 = 0;
    const UTF_8: u32 = 65001;
    // SAFETY: the call takes no arguments.
    !matches!(unsafe { GetConsoleOutputCP() }, NO_CONSOLE | UTF_8)
}

/// Whether a file could not be moved because another program has it open.
pub fn is_held_open(cause: &io::Error) -> bool {
    [ERROR_SHARING_VIOLATION, ERROR_ACCESS_DENIED].iter().any(|code| cause.raw_os_error() == Some(*code as i32))
}

/// Writes an alternate data stream, which moves with its file.
pub fn set_file_attribute(file: &Path, name: &str, value: &[u8]) -> io::Result<()> {
    let mut stream = file.as_os_str().to_owned();
    stream.push(format!(":{name}"));
    fs::write(stream, value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_browsers_open_lockfile_shows_that_it_runs() {
        let profile = tempfile::tempdir().unwrap();
        let lockfile = fs::File::create(profile.path().join("lockfile")).unwrap();
        assert!(browser_holds(profile.path()));
        drop(lockfile);
        assert!(!browser_holds(profile.path()));
    }

    #[test]
    fn program_folders_come_from_the_system() {
        assert!(system_folders().iter().any(|folder| folder.ends_with("Program Files (x86)")));
    }
}
