//! The program's other names, linked beside it.

use std::{
    env::consts::EXE_SUFFIX,
    fs,
    path::{Path, PathBuf},
};

use super::finding::{Finding, Level, RunFlags};
use crate::{ipc, platform};

/// Each name, and the subcommand that it stands for.
pub const ALIASES: [(&str, &str); 5] = [
    ("edge-profile-cli", "cli"),
    ("edge-fetch", "fetch"),
    ("edge-search", "search"),
    ("edge-search-rss", "search-rss"),
    ("edge-bridge", "bridge"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Missing,
    Current,
    /// A link that leads nowhere, or an earlier version of this program.
    Stale,
    /// The wheel's, which its installer looks after.
    Packaged,
    Foreign,
}

fn state(link: &Path, program: &Path) -> State {
    if link.symlink_metadata().is_err() {
        return State::Missing;
    }
    if dunce::canonicalize(link).is_ok_and(|target| target == program) {
        return State::Current;
    }
    let Ok(bytes) = fs::read(link) else { return State::Stale };
    let is_launcher = || regex::bytes::Regex::new("edge_profile_mcp_launcher").is_ok_and(|mark| mark.is_match(&bytes));
    match fs::read(program) {
        Ok(own) if own == bytes => State::Current,
        _ if ipc::is_this_program(&bytes) => State::Stale,
        _ if is_launcher() => State::Packaged,
        _ => State::Foreign,
    }
}

pub fn survey(program: &Path) -> Vec<(PathBuf, State)> {
    let links = ALIASES.iter().map(|(name, _)| program.with_file_name(format!("{name}{EXE_SUFFIX}")));
    links.map(|link| (link.clone(), state(&link, program))).collect()
}

pub fn names_in(links: &[(PathBuf, State)], wanted: &[State]) -> String {
    links
        .iter()
        .filter(|(_, state)| wanted.contains(state))
        .filter_map(|(link, _)| link.file_stem()?.to_str())
        .collect::<Vec<_>>()
        .join(", ")
}

pub fn arrange(program: &Path, RunFlags { dry_run, undo }: RunFlags) -> Finding {
    let links = survey(program);
    let to_change = [State::Stale, if undo { State::Current } else { State::Missing }];
    for (link, state) in links.iter().filter(|(_, state)| to_change.contains(state) && !dry_run) {
        let cleared = if *state == State::Missing { Ok(()) } else { fs::remove_file(link) };
        if let Err(cause) = cleared.and_then(|()| if undo { Ok(()) } else { platform::link_program(program, link) }) {
            return Level::Note.on(
                "commands",
                format!("cannot change {}: {cause}. The subcommands work without the other names.", link.display()),
            );
        }
    }
    let verb = [["linked", "removed"], ["would link", "would remove"]][usize::from(dry_run)][usize::from(undo)];
    let message = Some(names_in(&links, &to_change))
        .filter(|names| !names.is_empty())
        .map_or("nothing to change".into(), |names| format!("{verb} {names}"));
    match names_in(&links, &[State::Foreign]) {
        foreign if foreign.is_empty() => Level::Ok.on("commands", message),
        foreign => Level::Note.on("commands", format!("{message}; left alone, being other programs: {foreign}")),
    }
}
