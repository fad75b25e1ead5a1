//! Edits a JSON config, keeping its comments, its order and whatever the user added to our entry.

use jsonc_parser::{
    ParseOptions, Scanner, ScannerOptions,
    cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode},
    tokens::Token,
};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::entry::{Edit, Entry, Found};
use crate::surrogates;

/// A call may ask for 120 s, and has a few more to answer in.
const LONGEST_CALL_MS: u32 = 130_000;

/// How a client wants its servers written.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The keys that lead to the list of servers.
    pub servers: &'static [&'static str],
    /// The entry's `type`, where it needs one.
    pub kind: Option<&'static str>,
    /// The command and its arguments are one list, and the variables are named `environment`.
    pub has_command_list: bool,
    /// The entry must say which tools are allowed.
    pub lists_tools: bool,
    /// The entry's field for how long a call may take, where the client would give up on our longest.
    pub timeout_field: Option<&'static str>,
}

/// A file with all that is not our business folded away, for that may be megabytes of history, with cut emoji in it.
struct Outline<'a> {
    root: CstRootNode,
    top: CstObject,
    /// Each stands in the tree as a string of `mark` and its number.
    folded: Vec<&'a str>,
    mark: String,
}

fn options() -> ParseOptions {
    ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}

/// The top-level objects and lists other than `kept`, and the strings that `readable` spells differently.
fn foldable(text: &str, readable: &str, kept: &str) -> Edit<Vec<std::ops::Range<usize>>> {
    let mut scanner = Scanner::new(readable, &ScannerOptions::default());
    let (mut spans, mut depth, mut is_kept, mut start) = (Vec::new(), 0, false, 0);
    while let Some(token) = scanner.scan().map_err(|cause| cause.to_string())? {
        let span = scanner.token_start()..scanner.token_end();
        match token {
            Token::OpenBrace | Token::OpenBracket => {
                depth += 1;
                start = if depth == 2 { span.start } else { start };
            }
            Token::CloseBrace | Token::CloseBracket => {
                spans.extend((depth == 2 && !is_kept).then_some(start..span.end));
                depth -= 1;
            }
            Token::String(string) if depth == 1 || is_kept => {
                is_kept = depth > 1 || string == kept;
                spans.extend((text[span.clone()] != readable[span.clone()]).then_some(span));
            }
            _ => {}
        }
    }
    Ok(spans)
}

/// Of a key that is repeated, clients read the last.
fn property(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object
        .properties()
        .into_iter()
        .rfind(|property| property.name().is_some_and(|own| own.decoded_value().is_ok_and(|own| own == name)))
}

fn value_of(object: &CstObject, name: &str) -> Option<Value> {
    property(object, name)?.value()?.to_serde_value()
}

fn object_in(outer: &CstObject, name: &str) -> Edit<CstObject> {
    match property(outer, name) {
        Some(own) if value_of(outer, name) != Some(Value::Null) => {
            own.object_value().ok_or_else(|| format!("{name} is not an object"))
        }
        Some(null) => Ok(null.object_value_or_set()),
        None => Ok(outer.object_value_or_set(name)),
    }
}

fn set(object: &CstObject, name: &str, value: impl Into<CstInputValue> + serde::Serialize) {
    match property(object, name) {
        Some(_) if value_of(object, name) == Some(json!(value)) => {}
        Some(property) => property.set_value(value.into()),
        None => drop(object.append(name, value.into())),
    }
}

fn command_of(server: &CstObject) -> Option<String> {
    let command = value_of(server, "command")?;
    Some(command.get(0).unwrap_or(&command).as_str()?.to_owned())
}

impl<'a> Outline<'a> {
    fn parse(text: &'a str, layout: Layout) -> Edit<Self> {
        let mut readable = text.as_bytes().to_vec();
        surrogates::mend(&mut readable);
        let readable = String::from_utf8(readable).map_err(|cause| cause.to_string())?;
        jsonc_parser::parse_to_serde_value::<IgnoredAny>(&readable, &options()).map_err(|cause| cause.to_string())?;
        let (mut outline, mut folded, mark, mut done) =
            (String::new(), Vec::new(), uuid::Uuid::new_v4().to_string(), 0);
        for span in foldable(text, &readable, layout.servers[0])? {
            outline += &format!("{}\"{mark}{}\"", &text[done..span.start], folded.len());
            done = span.end;
            folded.push(&text[span]);
        }
        let root = CstRootNode::parse(&(outline + &text[done..]), &options()).map_err(|cause| cause.to_string())?;
        let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
        Ok(Self { root, top, folded, mark })
    }

    fn unfold(&self, outline: &str) -> String {
        let opening = format!("\"{}", self.mark);
        let mut pieces = outline.split(&opening);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (number, rest) in pieces.filter_map(|piece| piece.split_once('"')) {
            text.extend(
                number
                    .parse()
                    .ok()
                    .and_then(|number: usize| self.folded.get(number).copied())
                    .into_iter()
                    .chain([rest]),
            );
        }
        text
    }

    /// The properties that lead to the entry `name`, as far as they are there.
    fn way_to(&self, layout: Layout, name: &str) -> Vec<CstObjectProp> {
        let mut object = Some(self.top.clone());
        let step = |key: &&str| property(object.as_ref()?, key).inspect(|found| object = found.object_value());
        layout.servers.iter().chain([&name]).map_while(step).collect()
    }

    fn entry(&self, layout: Layout, name: &str) -> Option<Found<String>> {
        let own = self.way_to(layout, name).get(layout.servers.len())?.clone();
        Some(Found {
            command: own.object_value().as_ref().and_then(command_of),
            whole: self.unfold(&own.value()?.to_string()),
        })
    }
}

pub fn has_servers(text: &str, layout: Layout) -> bool {
    let list = |outline: Outline| {
        let list = outline.way_to(layout, "").into_iter().nth(layout.servers.len() - 1)?.object_value()?;
        Some(!list.properties().is_empty())
    };
    Outline::parse(text, layout).ok().and_then(list).unwrap_or(false)
}

pub fn add(text: &str, layout: Layout, entry: &Entry) -> Edit<String> {
    let outline = Outline::parse(text, layout)?;
    let server = layout
        .servers
        .iter()
        .chain([&entry.name])
        .try_fold(outline.top.clone(), |outer, key| object_in(&outer, key))?;
    let keeps_args = entry.runs_like(command_of(&server).as_deref());
    if let Some(kind) = layout.kind {
        set(&server, "type", kind);
    }
    if layout.has_command_list {
        let own: Option<Vec<String>> =
            value_of(&server, "command").filter(|_| keeps_args).and_then(|own| serde_json::from_value(own).ok());
        let args = own.map_or_else(|| entry.args.iter().map(|arg| arg.to_string()).collect(), |own| own[1..].to_vec());
        set(&server, "command", [vec![entry.command.clone()], args].concat());
    } else {
        set(&server, "command", entry.command.as_str());
        if !keeps_args {
            set(&server, "args", entry.args.to_vec());
        }
    }
    if layout.lists_tools && property(&server, "tools").is_none() {
        set(&server, "tools", vec!["*"]);
    }
    if let Some(field) = layout.timeout_field.filter(|field| property(&server, field).is_none()) {
        set(&server, field, LONGEST_CALL_MS);
    }
    for (name, value) in &entry.variables {
        set(&object_in(&server, if layout.has_command_list { "environment" } else { "env" })?, name, value.as_str());
    }
    Ok(outline.unfold(&outline.root.to_string()))
}

/// Puts back what the user had under our name, if anything. `backups` are the file's, the oldest first.
pub fn remove(text: &str, layout: Layout, entry: &Entry, backups: impl Iterator<Item = String>) -> Edit<String> {
    let outline = Outline::parse(text, layout)?;
    let mut way = outline.way_to(layout, entry.name);
    let is_ours = outline.entry(layout, entry.name).is_some_and(|found| entry.runs_like(found.command.as_deref()));
    let Some(own) = way.pop().filter(|_| is_ours) else { return Ok(text.into()) };
    let read = |backup: String| {
        Outline::parse(&backup, layout)
            .ok()
            .map(|old| (old.entry(layout, entry.name), old.way_to(layout, entry.name).len()))
    };
    let (found, depths): (Vec<_>, Vec<_>) = backups.filter_map(read).unzip();
    // An earlier release made no backup of a file that it created.
    let is_alone = way
        .iter()
        .filter_map(CstObjectProp::object_value)
        .chain([outline.top.clone()])
        .all(|object| object.properties().len() == 1);
    if found.is_empty() && !is_alone {
        return Ok(text.into());
    }
    if let Some(former) = entry.former(found) {
        own.set_value(format!("own {}", outline.mark).into());
        return Ok(outline.unfold(&outline.root.to_string()).replace(&format!("\"own {}\"", outline.mark), &former));
    }
    own.remove();
    // The objects that lead to it go too, where we made them and they hold nothing else.
    for made in way.into_iter().skip(depths.first().copied().unwrap_or(0)).rev() {
        if made.object_value().is_some_and(|object| object.properties().is_empty()) {
            made.remove();
        }
    }
    Ok(outline.unfold(&outline.root.to_string()))
}
