//! Linux and macOS.

mod process;
mod socket;

use std::{
    fs, io,
    os::unix::fs::{DirBuilderExt, MetadataExt},
    path::{Path, PathBuf},
};

pub use process::{Child, cap_own_memory, spawn_browser};
pub use socket::{Listener, connect};
use tokio::signal::unix::{SignalKind, signal};

use super::{Os, Policy};

pub fn system_folders() -> Vec<PathBuf> {
    [
        "/bin",
        "/sbin",
        "/usr",
        "/etc",
        "/opt",
        "/lib",
        "/boot",
        "/dev",
        "/proc",
        "/sys",
        "/var/spool",
        "/Applications",
        "/Library",
        "/System",
    ]
    .map(PathBuf::from)
    .into()
}

fn user_id() -> u32 {
    // SAFETY: geteuid has no preconditions.
    unsafe { libc::geteuid() }
}

pub fn is_root() -> bool {
    user_id() == 0
}

pub fn has_display() -> bool {
    Os::CURRENT == Os::Mac
        || ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// Makes what is missing of `path`, for this user alone. Existing folders keep their permissions.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Whether a browser is running on the profile, whoever started it.
pub fn browser_holds(profile: &Path) -> bool {
    let Ok(lock) = fs::read_link(profile.join("SingletonLock")) else { return false };
    let pid = lock.to_str().and_then(|lock| lock.rsplit('-').next()?.parse::<i32>().ok());
    // SAFETY: signal 0 only asks whether the process exists.
    let exists = pid.is_some_and(|pid| pid > 0 && unsafe { libc::kill(pid, 0) } == 0);
    // The id may have passed to another process; only a live browser answers on its socket.
    exists && std::os::unix::net::UnixStream::connect(profile.join("SingletonSocket")).is_ok()
}

pub fn edge_policy(name: &str) -> Option<Policy> {
    use serde_json::Value;
    let files = fs::read_dir("/etc/opt/edge/policies/managed").into_iter().flatten().flatten();
    let mut sets = files.filter_map(|file| serde_json::from_slice::<Value>(&fs::read(file.path()).ok()?).ok());
    Some(match sets.find_map(|mut set| set.get_mut(name).map(Value::take))? {
        Value::Bool(is_on) => Policy::Number(is_on.into()),
        Value::String(text) => Policy::Text(text),
        list @ Value::Array(_) if !list[0].is_object() => Policy::List(serde_json::from_value(list).ok()?),
        settings @ (Value::Object(_) | Value::Array(_)) => Policy::Text(settings.to_string()),
        number => Policy::Number(serde_json::from_value(number).ok()?),
    })
}

/// Gives a new file the owner of `model`, which matters where root writes for somebody else.
pub fn copy_owner(model: &fs::Metadata, file: &fs::File) -> io::Result<()> {
    if is_root() { std::os::unix::fs::fchown(file, Some(model.uid()), Some(model.gid())) } else { Ok(()) }
}

/// Listens from the moment of the call, and resolves when we are asked to stop.
pub fn stop_signal() -> impl Future<Output = super::Stop> {
    let signals = (signal(SignalKind::interrupt()), signal(SignalKind::terminate()), signal(SignalKind::hangup()));
    async move {
        let (Ok(mut interrupt), Ok(mut stop), Ok(mut close)) = signals else { return std::future::pending().await };
        tokio::select! { _ = interrupt.recv() => super::Stop::Asked, _ = stop.recv() => super::Stop::Asked, _ = close.recv() => super::Stop::ConsoleClosed }
    }
}

/// Keeps the machine from going to sleep by itself, for as long as the result lives. The system's own program does that
/// while `cat` runs, which ends with its input, and so with this process at the latest.
pub fn keep_awake() -> impl Sized {
    use std::process::Stdio;
    let (program, flags): (_, &[&str]) = match cfg!(target_os = "macos") {
        true => ("caffeinate", &["-i"]),
        false => ("systemd-inhibit", &["--what=idle:sleep", "--no-ask-password", "--why=A job is running"]),
    };
    tokio::process::Command::new(program)
        .args(flags)
        .arg("cat")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()
}

/// Makes `link` another name for the program beside it.
pub fn link_program(program: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program.file_name().unwrap_or_default(), link)
}

/// Browsers here find a native host by its file alone.
pub fn register_native_host(_name: &str, _manifest: Option<&Path>) -> io::Result<Vec<String>> {
    Ok(Vec::new())
}

/// Keeps the Ctrl+C that is meant for us from a browser, which would lose its fresh cookies.
pub fn shield_from_console(command: &mut tokio::process::Command) {
    command.process_group(0);
}

/// Whether a shell that captures our output would read it in another encoding than UTF-8.
pub fn has_legacy_console() -> bool {
    false
}

/// Whether a file could not be moved because another program has it open.
pub fn is_held_open(_cause: &io::Error) -> bool {
    false
}

/// Sets an extended attribute.
pub fn set_file_attribute(file: &Path, name: &str, value: &[u8]) -> io::Result<()> {
    xattr::set(file, name, value)
}

/// On Linux this still works after an upgrade has replaced the file.
pub fn own_program() -> io::Result<PathBuf> {
    if Os::CURRENT == Os::Linux { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
