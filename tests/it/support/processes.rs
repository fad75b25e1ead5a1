//! The processes that a test started, known by its scratch home.

use std::{fs, path::Path};

use super::Home;

/// The ids and command lines of those whose command line names `folder`.
pub fn naming(folder: &Path) -> Vec<(u32, String)> {
    let process = |entry: fs::DirEntry| {
        Some((
            entry.file_name().to_str()?.parse().ok()?,
            String::from_utf8_lossy(&fs::read(entry.path().join("cmdline")).ok()?).replace('\0', " "),
        ))
    };
    fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(process)
        .filter(|(_, line)| line.contains(&format!("--user-data-dir={}", folder.display())))
        .collect()
}

pub fn of_private_browser(home: &Home) -> Vec<(u32, String)> {
    naming(&home.path.join("profile"))
}

pub fn signal(pid: u32, signal: i32) {
    unsafe { libc::kill(pid as i32, signal) };
}

pub fn listens_on_tcp(pid: u32) -> bool {
    let table =
        ["tcp", "tcp6"].map(|name| fs::read_to_string(format!("/proc/net/{name}")).unwrap_or_default()).concat();
    let listening: Vec<_> = table
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|fields| fields[3] == "0A")
        .map(|fields| format!("socket:[{}]", fields[9]))
        .collect();
    let mut open = fs::read_dir(format!("/proc/{pid}/fd"))
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|fd| fs::read_link(fd.path()).ok());
    open.any(|target| listening.iter().any(|socket| target == Path::new(socket)))
}

pub const MEMORY_CAP_MB: u64 = 300;

#[track_caller]
pub fn assert_kept_memory_cap(pid: u32) {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let megabytes = peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1024;
    assert!(megabytes < MEMORY_CAP_MB, "it grew to {megabytes} MB");
}
