//! Lets the program be replaced while the browser runs its daemon, and the new one take over.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::{ipc, platform::Os};

/// What the browser is to start. Windows lets nobody replace a running program, so there it is a copy.
pub fn host_path(program: &Path, home: &Path) -> PathBuf {
    if Os::CURRENT == Os::Windows { home.join("host").join("edge-profile-mcp.exe") } else { program.into() }
}

/// Brings the copy up to date, if there is to be one. A running one can still be renamed, and is deleted next time.
pub fn install_host(program: &Path, home: &Path) -> io::Result<()> {
    let host = host_path(program, home);
    let Some(folder) = host.parent().filter(|_| host != program) else { return Ok(()) };
    fs::create_dir_all(folder)?;
    for former in fs::read_dir(folder)?.flatten().filter(|file| file.path() != host) {
        fs::remove_file(former.path()).ok();
    }
    let wanted = fs::read(program)?;
    if fs::read(&host).is_ok_and(|held| held == wanted) {
        return Ok(());
    }
    let [draft, former] = ["new", "old"].map(|ending| folder.join(format!("{}.{ending}", uuid::Uuid::new_v4())));
    fs::write(&draft, wanted)?;
    if host.exists() {
        fs::rename(&host, former)?;
    }
    fs::rename(draft, host)
}

/// For a daemon that was greeted by another build. True where that build is installed, and starts if this one ends.
pub fn make_way(program: &Path, home: &Path) -> bool {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    let is_newer = fs::read(program).is_ok_and(|bytes| ipc::is_another_build(&bytes));
    is_newer
        && install_host(program, home).inspect_err(|cause| tracing::error!("the host was not renewed: {cause}")).is_ok()
}
