//! What a job says of the request that carries its row.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::template::{Names, Placeholder, Template};

const MAX_PATHS: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    method: Option<String>,
    url: Option<String>,
    #[serde(default)]
    has: Map<String, Value>,
    #[serde(default)]
    sends: Map<String, Value>,
    #[serde(default)]
    accepted: Map<String, Value>,
    #[serde(default)]
    keep: Map<String, Value>,
}

/// Where one value travels.
pub struct Sent {
    pub path: Template,
    pub value: Template,
}

pub struct StatedRequest {
    pub method: Option<String>,
    pub url: Option<String>,
    pub has: Vec<(String, String)>,
    pub sends: Vec<Sent>,
    pub accepted: Vec<(String, String)>,
    /// Each column of the results, with its path in the answer.
    pub keep: Vec<(String, String)>,
}

pub enum RequestPart {
    Learned,
    /// `"request": false`.
    NotHeld,
    Stated(Box<StatedRequest>),
}

impl Sent {
    pub fn is_of_line(&self) -> bool {
        self.path.has_cells()
    }
}

fn pairs(part: &str, written: Map<String, Value>) -> Result<Vec<(String, String)>, String> {
    if written.len() > MAX_PATHS {
        return Err(format!("{part}: takes up to {MAX_PATHS} paths."));
    }
    let pair = |(path, value): (String, Value)| match value {
        Value::String(text) if part == "sends" || !text.contains("{{") => Ok((path, text)),
        Value::String(_) => Err(format!("{part}.{path}: takes no placeholder.")),
        Value::Null => Ok((path, String::new())),
        Value::Bool(_) | Value::Number(_) => Ok((path, value.to_string())),
        _ => Err(format!("{part}.{path}: must be one value. Name what is inside it by a path, such as {path}.0.name.")),
    };
    written.into_iter().map(pair).collect()
}

fn sent_of(path: &str, value: &str, names: &mut Names) -> Result<Sent, String> {
    let (known, of_head) = (names.columns.len(), names.of_head.clone());
    names.is_in_lines = names.has_lines;
    let parsed = Template::parse(path, names).and_then(|path| Ok(Sent { path, value: Template::parse(value, names)? }));
    names.is_in_lines = false;
    let sent = parsed?;
    if !sent.path.placeholders().all(Placeholder::is_line_number) {
        return Err("its path takes only {{#}} or {{#0}}, and those only in a job with a for_each".into());
    }
    if !sent.is_of_line() && sent.value.columns().any(|column| column < known && !of_head.contains(&column)) {
        return Err("a line's cell needs {{#}} or {{#0}} in its path".into());
    }
    names.of_head.extend(sent.value.columns().filter(|_| !sent.is_of_line()));
    Ok(sent)
}

fn stated(written: &Value, names: &mut Names) -> Result<StatedRequest, String> {
    let Written { method, url, has, sends, accepted, keep } = Written::deserialize(written)
        .map_err(|cause| format!(": must be false, or have method, url, has, sends, accepted and keep ({cause})."))?;
    let in_part = |problem: String| format!(".{problem}");
    if url.as_ref().is_some_and(|url| url.contains("{{")) {
        return Err(".url: takes no placeholder. Put * for the part that changes.".into());
    }
    if url.is_none() && has.is_empty() {
        return Err(".url: is required, to say which request it is.".into());
    }
    let sent = |(path, value): (String, String)| {
        sent_of(&path, &value, names).map_err(|problem| format!(".sends.{path}: {problem}."))
    };
    let sends = pairs("sends", sends).map_err(in_part)?.into_iter().map(sent).collect::<Result<_, _>>()?;
    let (has, accepted) = (pairs("has", has).map_err(in_part)?, pairs("accepted", accepted).map_err(in_part)?);
    let keep = pairs("keep", keep).map_err(in_part)?;
    keep.iter().for_each(|(column, _)| names.keep(column));
    // A path alone is on any host.
    let url = url.map(|url| if url.starts_with('/') { format!("*{url}") } else { url });
    Ok(StatedRequest { method, url, has, sends, accepted, keep })
}

impl RequestPart {
    pub fn parse(place: &str, written: Option<&Value>, names: &mut Names) -> Result<Self, String> {
        match written {
            None | Some(Value::Null | Value::Bool(true)) => Ok(Self::Learned),
            Some(Value::Bool(false)) => Ok(Self::NotHeld),
            Some(written) => stated(written, names)
                .map(|stated| Self::Stated(Box::new(stated)))
                .map_err(|problem| format!("{place}{problem}")),
        }
    }

    pub fn stated(&self) -> Option<&StatedRequest> {
        if let Self::Stated(stated) = self { Some(stated) } else { None }
    }
}
