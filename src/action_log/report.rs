//! An action log as one page, in the look of a job's report.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::{entry::Entry, folder};
use crate::{
    error::{Error, Result},
    files::{self, NewFile, Saved},
    html::{self, Language, escape},
    secrets::Secrets,
    text,
};

/// The latest are kept.
const MAX_ENTRIES: usize = 2000;
const MAX_PICTURE_BYTES: usize = 40 << 20;
const MAX_FILE_BYTES: u64 = 64 << 20;
/// Of a result, what a person wants to know.
const TOLD: [&str; 12] = [
    "target",
    "written",
    "selected",
    "checked",
    "errors",
    "dialogs",
    "path",
    "downloads",
    "counts",
    "done",
    "notes",
    "changes",
];

/// In the order of time, with how many earlier ones there are. A line that was cut short is passed over.
fn latest_entries(log: &Path) -> Result<(Vec<Entry>, usize)> {
    let (mut entries, mut earlier) = (Vec::<Entry>::new(), 0);
    for (path, _) in folder::files(log, folder::is_lines) {
        let lines = files::read_bytes(&path, MAX_FILE_BYTES)?;
        entries.extend(lines.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()));
        entries.sort_by(|one, other| one.at.cmp(&other.at));
        earlier += entries.drain(..entries.len().saturating_sub(MAX_ENTRIES)).count();
    }
    Ok((entries, earlier))
}

fn card(entry: &Entry, picture: Option<&str>, language: Language, secrets: &Secrets) -> String {
    let shown = |value: &Value| {
        escape(&secrets.mask(&value.as_str().map_or_else(|| value.to_string(), Into::into))).into_owned()
    };
    let result = &entry.result;
    let address =
        [&result["tab"]["url"], &result["url"]].into_iter().find(|url| url.is_string()).map_or(String::new(), shown);
    let mut body = format!("<small>{} {} {address}</small>", text::readable_time(&entry.at), escape(&entry.by));
    body.extend(result.get("error").map(|error| format!("<p>{}</p>", shown(error))));
    let told = TOLD.into_iter().filter_map(|name| Some((name, result.get(name)?)));
    let given = entry
        .arguments
        .iter()
        .map(|(name, value)| (name.as_str(), value))
        .filter(|(name, _)| *name != "target" || result.get("target").is_none());
    let fact = |(name, value)| format!("<dt>{}</dt><dd>{}</dd>", escape(name), shown(value));
    body += &format!("<dl>{}</dl>", given.chain(told).map(fact).collect::<String>());
    let (label, tone) = if entry.success {
        (language.pick("Worked", "成功"), "good")
    } else {
        (language.pick("Failed", "失败"), "bad")
    };
    html::card(&entry.tool, label, tone, &body, picture)
}

/// `secrets` may have been stored after the log was written.
pub fn write(log: &Path, secrets: &Secrets) -> Result<Saved> {
    let ((entries, earlier), language) = (latest_entries(log)?, Language::of_system());
    if entries.is_empty() {
        return Err(Error::invalid(
            "FOLDER",
            format!("{} holds no action log. Set EDGE_AUTOMATION_ACTION_LOG to begin one.", log.display()),
        ));
    }
    let (mut room, mut cards) = (MAX_PICTURE_BYTES, Vec::new());
    for entry in entries.iter().rev() {
        let name = entry.picture.as_ref().filter(|name| folder::is_picture(name));
        let picture = name.and_then(|name| files::read_bytes(&log.join(name), room as u64).ok());
        room -= picture.as_ref().map_or(0, Vec::len);
        cards.push(card(entry, picture.map(|bytes| BASE64_STANDARD.encode(bytes)).as_deref(), language, secrets));
    }
    let failures = entries.iter().filter(|entry| !entry.success).count();
    let tiles = [
        html::tile(entries.len() - failures, language.pick("Worked", "成功"), "good"),
        html::tile(failures, language.pick("Failed", "失败"), "bad"),
    ];
    let mut body = format!("<ul>{}</ul>\n", tiles.concat());
    if earlier > 0 {
        body += &language
            .pick("<p>The # earlier lines are in the log's files.</p>", "<p>更早的 # 条记录见日志文件。</p>")
            .replace('#', &earlier.to_string());
    }
    body.extend(cards.into_iter().rev());
    let page = html::page(language, language.pick("What the agent did", "智能体操作记录"), &body);
    NewFile { folder: log.into(), name: "report.html".into() }.write(page.as_bytes())
}
