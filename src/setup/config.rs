//! Edits the text of a client's config, keeping its comments, its order and whatever the user added to our entry.

use std::path::Path;

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use toml_edit::{DocumentMut, Item, Table, TableLike};

/// Why a file cannot be edited.
type Edit<T> = Result<T, String>;

pub struct Entry {
    pub name: &'static str,
    pub command: String,
    pub args: &'static [&'static str],
    pub variables: Vec<(&'static str, String)>,
}

impl Entry {
    /// The arguments of another program, such as a Python launcher, would be wrong for this one.
    fn keeps_args_of(&self, command: Option<&str>) -> bool {
        command.is_some_and(|command| Path::new(command).file_stem() == Path::new(&self.command).file_stem())
    }
}

#[derive(Clone, Copy)]
pub enum Dialect {
    Json { servers: &'static str, is_typed: bool },
    Toml,
}

const TOML_SERVERS: &str = "mcp_servers";

fn parse_json(text: &str) -> Edit<(CstRootNode, CstObject)> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(|cause| cause.to_string())?;
    let object = root.object_value_or_create().ok_or("it is not a JSON object")?;
    Ok((root, object))
}

fn object_in(outer: &CstObject, name: &str) -> Edit<CstObject> {
    if json_value(outer, name).is_some_and(|value| value.is_null()) {
        return Ok(outer.object_value_or_set(name));
    }
    outer.object_value_or_create(name).ok_or_else(|| format!("{name} is not an object"))
}

fn json_value(object: &CstObject, name: &str) -> Option<serde_json::Value> {
    object.get(name)?.value()?.to_serde_value()
}

fn set_json(object: &CstObject, name: &str, value: impl Into<CstInputValue> + serde::Serialize) {
    match object.get(name) {
        Some(_) if json_value(object, name) == Some(serde_json::json!(value)) => {}
        Some(property) => property.set_value(value.into()),
        None => drop(object.append(name, value.into())),
    }
}

fn add_json(text: &str, servers: &str, is_typed: bool, entry: &Entry) -> Edit<String> {
    let (root, top) = parse_json(text)?;
    let server = object_in(&object_in(&top, servers)?, entry.name)?;
    let keeps_args = entry.keeps_args_of(json_value(&server, "command").as_ref().and_then(|command| command.as_str()));
    if is_typed {
        set_json(&server, "type", "stdio");
    }
    set_json(&server, "command", entry.command.as_str());
    if !keeps_args {
        set_json(&server, "args", entry.args.to_vec());
    }
    for (name, value) in &entry.variables {
        set_json(&object_in(&server, "env")?, name, value.as_str());
    }
    Ok(root.to_string())
}

fn table_in<'a>(outer: &'a mut dyn TableLike, name: &str) -> Edit<&'a mut dyn TableLike> {
    let mut fresh = Table::new();
    fresh.set_implicit(true);
    if !outer.contains_key(name) {
        outer.insert(name, Item::Table(fresh));
    }
    outer.get_mut(name).and_then(Item::as_table_like_mut).ok_or_else(|| format!("{name} is not a table"))
}

fn set_toml(table: &mut dyn TableLike, name: &str, value: &str) {
    if table.get(name).and_then(Item::as_str) != Some(value) {
        table.insert(name, toml_edit::value(value));
    }
}

/// Gives the text back untouched where `edit` changes nothing.
fn edit_toml(text: &str, edit: impl FnOnce(&mut Table) -> Edit<()>) -> Edit<String> {
    let mut document: DocumentMut = text.parse().map_err(|cause: toml_edit::TomlError| cause.message().to_owned())?;
    let before = document.to_string();
    edit(document.as_table_mut())?;
    Ok(match document.to_string() {
        after if after == before => text.into(),
        after if text.contains("\r\n") => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        after => after,
    })
}

impl Dialect {
    pub fn add(self, text: &str, entry: &Entry) -> Edit<String> {
        if let Dialect::Json { servers, is_typed } = self {
            return add_json(text, servers, is_typed, entry);
        }
        edit_toml(text, |top| {
            let server = table_in(table_in(top, TOML_SERVERS)?, entry.name)?;
            let keeps_args = entry.keeps_args_of(server.get("command").and_then(Item::as_str));
            set_toml(server, "command", &entry.command);
            if !keeps_args {
                server.insert("args", toml_edit::value(toml_edit::Array::from_iter(entry.args.iter().copied())));
            }
            entry
                .variables
                .iter()
                .try_for_each(|(name, value)| table_in(server, "env").map(|env| set_toml(env, name, value)))
        })
    }

    /// `original` is the file before we first changed it, which tells whether the list of servers is ours too.
    pub fn remove(self, text: &str, name: &str, original: &str) -> Edit<String> {
        let Dialect::Json { servers, .. } = self else {
            return edit_toml(text, |top| {
                top.get_mut(TOML_SERVERS).and_then(Item::as_table_like_mut).map(|servers| servers.remove(name));
                Ok(())
            });
        };
        let (root, top) = parse_json(text)?;
        let Some((list, own)) = top.object_value(servers).and_then(|list| Some((list.clone(), list.get(name)?))) else {
            return Ok(text.into());
        };
        own.remove();
        if list.properties().is_empty() && !original.contains(&format!("\"{servers}\"")) {
            top.get(servers).into_iter().for_each(|list| list.remove());
        }
        Ok(root.to_string())
    }
}
