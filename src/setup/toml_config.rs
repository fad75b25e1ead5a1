//! Edits Codex's config, keeping its comments, its order and whatever the user added to our entry.

use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::entry::{Edit, Entry, Found};
use crate::platform::Os;

const SERVERS: &str = "mcp_servers";
/// Codex passes on no other variables than those listed, and without these the browser has no window.
const DISPLAY_VARIABLES: [&str; 4] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];

fn table_in<'a>(outer: &'a mut dyn TableLike, name: &str) -> Edit<&'a mut dyn TableLike> {
    let mut fresh = Table::new();
    fresh.set_implicit(true);
    if !outer.contains_key(name) {
        outer.insert(name, Item::Table(fresh));
    }
    outer.get_mut(name).and_then(Item::as_table_like_mut).ok_or_else(|| format!("{name} is not a table"))
}

fn set(table: &mut dyn TableLike, name: &str, value: &str) {
    if table.get(name).and_then(Item::as_str) != Some(value) {
        table.insert(name, toml_edit::value(value));
    }
}

/// Gives the text back untouched where `change` changes nothing.
fn edit(text: &str, change: impl FnOnce(&mut Table) -> Edit<()>) -> Edit<String> {
    let mut document: DocumentMut = text.parse().map_err(|cause: toml_edit::TomlError| cause.message().to_owned())?;
    let before = document.to_string();
    change(document.as_table_mut())?;
    Ok(match document.to_string() {
        after if after == before => text.into(),
        after if text.contains("\r\n") => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        after => after,
    })
}

fn entry_in(top: &Table, name: &str) -> Option<Found<Item>> {
    let whole = top.get(SERVERS)?.get(name)?.clone();
    Some(Found { command: whole.get("command").and_then(Item::as_str).map(str::to_owned), whole })
}

pub fn add(text: &str, entry: &Entry) -> Edit<String> {
    edit(text, |top| {
        let server = table_in(table_in(top, SERVERS)?, entry.name)?;
        let keeps_args = entry.runs_like(server.get("command").and_then(Item::as_str));
        set(server, "command", &entry.command);
        if !keeps_args {
            server.insert("args", toml_edit::value(Array::from_iter(entry.args.iter().copied())));
        }
        if Os::CURRENT == Os::Linux && !server.contains_key("env_vars") {
            server.insert("env_vars", toml_edit::value(Array::from_iter(DISPLAY_VARIABLES)));
        }
        entry.variables.iter().try_for_each(|(name, value)| table_in(server, "env").map(|env| set(env, name, value)))
    })
}

/// Puts back what the user had under our name, if anything. `backups` are the file's, the oldest first.
pub fn remove(text: &str, entry: &Entry, backups: impl Iterator<Item = String>) -> Edit<String> {
    edit(text, |top| {
        let is_ours = entry_in(top, entry.name).is_some_and(|found| entry.runs_like(found.command.as_deref()));
        let found: Vec<_> = backups
            .filter_map(|backup| Some(entry_in(backup.parse::<DocumentMut>().ok()?.as_table(), entry.name)))
            .collect();
        // An earlier release made no backup of a file that it created.
        let is_alone =
            top.len() == 1 && top.get(SERVERS).and_then(Item::as_table_like).is_some_and(|servers| servers.len() == 1);
        if is_ours && (is_alone || !found.is_empty()) {
            let servers = table_in(top, SERVERS)?;
            match (entry.former(found), servers.get_mut(entry.name)) {
                (Some(former), Some(own)) => *own = former,
                _ => drop(servers.remove(entry.name)),
            }
        }
        Ok(())
    })
}
