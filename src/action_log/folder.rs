//! The files of an action log. No other file in its folder is ever read or removed.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// `timestamp` keeps the names in the order of time.
pub fn name_of_lines(timestamp: &str) -> String {
    format!("actions-{}-{}.jsonl", timestamp.replace([':', '.'], "-"), std::process::id())
}

fn is_named(name: &str, start: &str, end: &str) -> bool {
    let middle = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    middle.is_some_and(|middle| {
        middle.contains("Z-") && middle.chars().all(|c| c.is_ascii_hexdigit() || "TZ-".contains(c))
    })
}

pub fn is_picture(name: &str) -> bool {
    is_named(name, "picture-", ".jpg")
}

pub fn is_lines(name: &str) -> bool {
    is_named(name, "actions-", ".jsonl")
}

/// The one that was written longest ago comes first. Each has its size.
pub fn files(folder: &Path, is_wanted: fn(&str) -> bool) -> Vec<(PathBuf, u64)> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| is_wanted(&entry.file_name().to_string_lossy()));
    let mut files: Vec<_> =
        entries.filter_map(|entry| Some((entry.path(), fs::metadata(entry.path()).ok()?))).collect();
    files.sort_by_key(|(path, file)| (file.modified().ok(), path.clone()));
    files.into_iter().map(|(path, file)| (path, file.len())).collect()
}

/// Removes the oldest files, until there is room for a tenth of the bound.
pub fn prune(folder: &Path, max_bytes: u64) {
    let files = files(folder, |name| is_lines(name) || is_picture(name));
    let mut total: u64 = files.iter().map(|(_, bytes)| bytes).sum();
    for (path, bytes) in files {
        if total > max_bytes / 10 * 9 && fs::remove_file(path).is_ok() {
            total -= bytes;
        }
    }
}
