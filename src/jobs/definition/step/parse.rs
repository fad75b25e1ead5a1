//! Reads a step from a job's file, and refuses one that makes no sense.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{Asking, JobStep, slot::Slot};
use crate::{
    jobs::definition::template::{Names, Placeholder, Template},
    page::ids::Ref,
    tools::Role,
};

const KEEPING_ACTIONS: [&str; 6] = ["text", "save", "table", "fetch_text", "click_and_wait_download", "click"];
const DOWNLOADING_ACTIONS: [&str; 2] = ["click_and_wait_download", "click"];
const SPLITTING_ACTIONS: [&str; 3] = ["select", "upload", "check"];
const ASKING_TIME: Duration = Duration::from_secs(600);
const MAX_ASKING_MS: u64 = 3_600_000;

fn refusal_of(parameter: &str, role: Role, value: &Value) -> Option<&'static str> {
    let is_ref = parameter == "ref" || (role.may_be_ref() && value.as_str().and_then(Ref::parse).is_some());
    match (parameter, value.as_bool()) {
        _ if is_ref => {
            Some("is a ref, which lasts for one page only. Name the element by its label, text, role or css")
        }
        ("tab_id", _) => {
            Some("cannot be given, since a run has tabs of its own. Use follow on the step that opens one")
        }
        ("exact", Some(false)) | ("fallback", Some(true)) => {
            Some("cannot be changed: a job's targets are always exact")
        }
        _ => None,
    }
}

fn take_text(fields: &mut Map<String, Value>, name: &str) -> Result<Option<String>, String> {
    match fields.shift_remove(name) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) if !text.trim().is_empty() || (name == "split" && !text.is_empty()) => Ok(Some(text)),
        Some(_) => Err(format!("{name}: must be a text.")),
    }
}

fn take_template(fields: &mut Map<String, Value>, name: &str, names: &mut Names) -> Result<Option<Template>, String> {
    let parse = |text: String| Template::parse(&text, names).map_err(|problem| format!("{name}: {problem}."));
    take_text(fields, name)?.map(parse).transpose()
}

/// Leaves the parameters of its wait in `fields`.
fn take_asking(fields: &mut Map<String, Value>) -> Result<Asking, String> {
    let text = take_text(fields, "text")?.ok_or("text: is required: what the person is to do.")?;
    let timeout = match fields.shift_remove("timeout_ms").map(|ms| ms.as_u64()) {
        None => ASKING_TIME,
        Some(Some(ms @ 1..=MAX_ASKING_MS)) => Duration::from_millis(ms),
        Some(_) => return Err(format!("timeout_ms: must be a whole number from 1 to {MAX_ASKING_MS}.")),
    };
    match (fields.shift_remove("until"), fields.keys().next()) {
        (_, Some(other)) => Err(format!("{other}: is no part of ask, which has text, until and timeout_ms.")),
        (Some(Value::Object(until)), None) => {
            *fields = until;
            Ok(Asking { text, timeout })
        }
        _ => {
            Err(r#"until: is required: what shows that the person has done it, such as {"text": "Dashboard"}."#.into())
        }
    }
}

fn slot_of(action: &str, parameter: &str, value: &Value, names: &mut Names) -> Result<Option<Slot>, String> {
    let role = Role::of(action, parameter);
    refusal_of(parameter, role, value).map_or(Ok(()), Err)?;
    if role == Role::Ordinal && value.as_str().is_some_and(|text| text.contains("{{")) && !names.is_in_lines {
        return Err("takes {{#}} only inside a for_each".into());
    }
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let parse = |item: &Value| Template::parse(&item.as_str().map_or_else(|| item.to_string(), Into::into), names);
    let templates = items.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    if !templates.iter().any(Template::has_cells) {
        return Ok(None);
    }
    match role {
        Role::Ordinal if !templates[0].only_cell().is_some_and(Placeholder::is_line_number) => {
            Err("takes a number, or {{#}}".into())
        }
        _ if matches!(role, Role::Setting | Role::Locator) || (role != Role::Choices && !value.is_string()) => {
            Err("takes no placeholder, since a cell is only ever text. Use target or within".into())
        }
        _ => Ok(Some(Slot { parameter: parameter.into(), role, templates })),
    }
}

impl JobStep {
    /// `place` is such as `prepare[2]`, and an error begins with it.
    pub fn parse(place: &str, step: &Value, names: &mut Names) -> Result<Self, String> {
        let fields = step.as_object().cloned().ok_or_else(|| format!("{place}: must be an object with an action."))?;
        Self::from_fields(place, fields, names).map_err(|problem| format!("{place}.{problem}"))
    }

    fn from_fields(place: &str, mut fields: Map<String, Value>, names: &mut Names) -> Result<Self, String> {
        let named = take_text(&mut fields, "action")?.ok_or("action: is required: the name of a tool.")?;
        let mut own: Map<_, _> =
            ["when", "keep", "split"].into_iter().filter_map(|name| fields.shift_remove_entry(name)).collect();
        own.extend(DOWNLOADING_ACTIONS.contains(&named.as_str()).then(|| fields.shift_remove_entry("file")).flatten());
        let optional = fields.shift_remove("optional").map_or(Some(false), |flag| flag.as_bool());
        let asking = (named == "ask").then(|| take_asking(&mut fields)).transpose()?;
        let action = if asking.is_some() { "wait".into() } else { named.clone() };
        let (mut fixed, mut slots) = (Map::new(), Vec::new());
        for (parameter, value) in fields {
            match slot_of(&action, &parameter, &value, names).map_err(|problem| format!("{parameter}: {problem}."))? {
                Some(slot) => slots.push(slot),
                None => drop(fixed.insert(parameter, value)),
            }
        }
        let step = Self {
            place: format!("{place} ({named})"),
            optional: optional.ok_or("optional: must be true or false.")?,
            when: take_template(&mut own, "when", names)?,
            download_name: take_template(&mut own, "file", names)?,
            keep: take_text(&mut own, "keep")?,
            split: take_text(&mut own, "split")?,
            action,
            fixed,
            slots,
            asking,
        };
        step.require_sense(names.is_in_lines)?;
        step.keep.iter().for_each(|name| names.keep(name));
        Ok(step)
    }

    fn require_sense(&self, is_in_lines: bool) -> Result<(), String> {
        let action = self.action.as_str();
        Err(if self.keep.is_some() && !KEEPING_ACTIONS.contains(&action) {
            format!("keep: {action} gives nothing to keep. These do: {}.", KEEPING_ACTIONS.join(", "))
        } else if self.keep.is_some() && is_in_lines {
            "keep: cannot be inside a for_each, since a record has one value for each name.".into()
        } else if self.when.as_ref().is_some_and(|when| !when.has_cells()) {
            "when: must hold a placeholder, such as {{City}}. The step is skipped where that is blank.".into()
        } else if self.split.is_some()
            && !(SPLITTING_ACTIONS.contains(&action) && self.slots.iter().any(|slot| self.splits(slot)))
        {
            "split: needs a placeholder to cut: in a select's option, an upload's files or a check's target.".into()
        } else {
            return Ok(());
        })
    }
}
