//! Where each MCP client keeps its servers, and the safe way to change that file.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    Finding, Level, Manner,
    config::{Dialect, Entry},
};
use crate::{
    error::{Code, Error, Result},
    files::{self, paths},
    platform::places::Places,
};

pub const NAMES: [&str; 7] = ["claude-code", "claude-desktop", "cursor", "vscode", "windsurf", "gemini", "codex"];
const MAX_CONFIG_BYTES: u64 = 200_000_000;
const MAX_BACKUPS: usize = 1000;

struct Client {
    name: &'static str,
    file: PathBuf,
    /// It shows that the client is installed, even before it has the file.
    folder: PathBuf,
    dialect: Dialect,
}

fn known(places: &Places) -> Vec<Client> {
    let Places { home, config, local_data, .. } = places;
    let moved = |variable| std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual = Dialect::Json { servers: "mcpServers", is_typed: false };
    let client = |name, folder: PathBuf, file: &str, dialect| Client { name, file: folder.join(file), folder, dialect };
    let claude = moved("CLAUDE_CONFIG_DIR");
    let mut clients = vec![
        Client {
            name: NAMES[0],
            file: claude.as_ref().unwrap_or(home).join(".claude.json"),
            folder: claude.unwrap_or_else(|| home.join(".claude")),
            dialect: Dialect::Json { servers: "mcpServers", is_typed: true },
        },
        client(NAMES[1], config.join("Claude"), "claude_desktop_config.json", usual),
        client(NAMES[2], home.join(".cursor"), "mcp.json", usual),
        client(
            NAMES[3],
            config.join("Code").join("User"),
            "mcp.json",
            Dialect::Json { servers: "servers", is_typed: true },
        ),
        client(NAMES[4], home.join(".codeium").join("windsurf"), "mcp_config.json", usual),
        client(NAMES[5], home.join(".gemini"), "settings.json", usual),
        client(NAMES[6], moved("CODEX_HOME").unwrap_or_else(|| home.join(".codex")), "config.toml", Dialect::Toml),
    ];
    // Installed as a Windows package, Claude Desktop reads a copy of its folder inside that package.
    let packages = fs::read_dir(local_data.join("Packages"))
        .into_iter()
        .flatten()
        .flatten()
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
    clients.extend(packages.map(|package| {
        client(NAMES[1], package.path().join("LocalCache/Roaming/Claude"), "claude_desktop_config.json", usual)
    }));
    clients
}

pub fn snippet(name: &str, entry: &Entry, places: &Places) -> Result<String> {
    let client = known(places)
        .into_iter()
        .find(|client| client.name.eq_ignore_ascii_case(name))
        .ok_or_else(|| Error::invalid("print", format!("must be one of {}.", NAMES.join(", "))))?;
    client.dialect.add("", entry).map_err(|problem| Code::Internal.because(problem))
}

fn backup_path(file: &Path, number: usize) -> PathBuf {
    file.with_added_extension(if number == 0 {
        "edge-profile-mcp.bak".into()
    } else {
        format!("edge-profile-mcp.{number}.bak")
    })
}

/// Earlier backups are never replaced.
fn back_up(file: &Path) -> Result<PathBuf> {
    let backup = (0..MAX_BACKUPS).map(|number| backup_path(file, number)).find(|path| !path.exists());
    let backup = backup.ok_or_else(|| Error::io("back up", file, "it has too many backups. Delete some"))?;
    fs::copy(file, &backup).map_err(|cause| Error::io("back up", file, cause))?;
    Ok(backup)
}

fn change(client: &Client, entry: &Entry, Manner { dry_run, undo }: Manner) -> Result<String> {
    // A file that is a link stays one.
    let file = paths::resolve(&client.file)?;
    let shown = client.file.display();
    let before = if file.exists() { files::read_text(&file, MAX_CONFIG_BYTES)? } else { String::new() };
    let original = files::read_text(&backup_path(&file, 0), MAX_CONFIG_BYTES).unwrap_or_default();
    let after =
        if undo { client.dialect.remove(&before, entry.name, &original) } else { client.dialect.add(&before, entry) };
    let after = after.map_err(|problem| {
        Code::IoError.because(format!(
            "{shown} was left alone, because it does not parse: {problem}. Mend it, or use `setup --print {}`.",
            client.name
        ))
    })?;
    let (done, doing) = if undo { ("removed from", "remove it from") } else { ("registered in", "register it in") };
    if after == before {
        return Ok(format!("{} in {shown}", if undo { "not registered" } else { "already registered" }));
    }
    if fs::metadata(&file).is_ok_and(|file| file.permissions().readonly()) {
        return Err(Error::io("change", &file, "it is read-only"));
    }
    if dry_run {
        return Ok(format!("would {doing} {shown}"));
    }
    let backup = file.exists().then(|| back_up(&file)).transpose()?;
    files::write_atomically(&file, after.as_bytes())?;
    Ok(format!(
        "{done} {shown}{}. Restart the client.",
        backup
            .map(|backup| format!(" (backup: {})", backup.file_name().unwrap_or_default().display()))
            .unwrap_or_default()
    ))
}

pub fn register(entry: &Entry, manner: Manner, places: &Places) -> Vec<Finding> {
    let found = known(places).into_iter().filter(|client| client.file.exists() || client.folder.is_dir());
    let mut findings: Vec<_> = found.map(|client| Finding::of(client.name, change(&client, entry, manner))).collect();
    if findings.is_empty() {
        let command = [&[entry.command.as_str()], entry.args].concat().join(" ");
        findings.push(Level::Note.on(
            "clients",
            format!("none was found, so nothing was changed. In your client, add a stdio server that runs: {command}"),
        ));
    }
    findings
}
