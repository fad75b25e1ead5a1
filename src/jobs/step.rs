//! One step of a job, and the request that it becomes for a row. A cell stays text wherever it goes.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::{
    cells::{self, Flaw},
    template::{Columns, Placeholder, Template},
};
use crate::{
    error::Code,
    files::names,
    page::{
        ids::Ref,
        op::{Action, Choice, Op},
    },
    request::{Request, Step},
    settings::Settings,
    tools::Mode,
    web_url,
};

/// All but what RFC 3986 calls unreserved.
pub const ENCODED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const MAY_BE_REFS: [&str; 4] = ["target", "within", "from", "to"];
const KEEPING_ACTIONS: [&str; 6] = ["text", "save", "table", "fetch_text", "click_and_wait_download", "click"];

/// What a parameter does with the cells in it.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Text,
    /// Typed as keys, where a line break would be an Enter that sends the form.
    Keys,
    Name,
    Names,
    Address,
    AddressPattern,
    FileName,
    YesOrNo,
}

fn usage_of(action: &str, parameter: &str, is_pasted: bool) -> Option<Usage> {
    Some(match (action, parameter) {
        ("type", "text") if !is_pasted => Usage::Keys,
        ("type" | "fill", "text" | "value") | (_, "new" | "prompt_text") => Usage::Text,
        ("wait", "url") => Usage::AddressPattern,
        ("page_tool", _) => return None,
        (_, "url") => Usage::Address,
        (_, "file") => Usage::FileName,
        (_, "checked") => Usage::YesOrNo,
        (_, "option" | "files") => Usage::Names,
        (_, "target" | "within" | "name" | "from" | "to" | "text" | "gone" | "until" | "find") => Usage::Name,
        (_, "old" | "value" | "label") => Usage::Name,
        _ => return None,
    })
}

/// A parameter that holds cells. Only a list has several templates.
struct Slot {
    parameter: String,
    usage: Usage,
    templates: Vec<Template>,
}

fn encoded(cell: &Placeholder, row: &[&str]) -> Result<String, Flaw> {
    match cell.text_in(row)?.as_str() {
        "." | ".." => Err(cell.blame("is only dots, which would change the address")),
        text => Ok(utf8_percent_encode(text, ENCODED_IN_URLS).to_string()),
    }
}

impl Slot {
    fn text(&self, template: &Template, row: &[&str]) -> Result<String, Flaw> {
        match (self.usage, template.only_cell()) {
            (Usage::Text | Usage::YesOrNo, _) => template.fill(row),
            (Usage::Name | Usage::Names, _) => template.fill_name(row),
            (Usage::Keys, _) => template.fill_with(|cell| match cell.text_in(row)? {
                text if text.contains(['\n', '\r', '\t']) => {
                    Err(cell.blame("has a line break or a tab, which would be typed as a key"))
                }
                text => Ok(text),
            }),
            (Usage::Address, Some(cell)) => {
                let url = template.fill_name(row)?;
                web_url::parse("url", &url).map(|_| url.clone()).map_err(|_| cell.blame("is no http or https address"))
            }
            (Usage::Address, None) => template.fill_with(|cell| encoded(cell, row)),
            (Usage::AddressPattern, Some(_)) => Ok(regex::escape(&template.fill_name(row)?)),
            (Usage::AddressPattern, None) => {
                // The author's own part may be meant as it stands, or as a pattern.
                let plain = regex::escape(&template.fill_with(|cell| encoded(cell, row))?);
                let either = format!("{plain}|{}", template.fill_with(|cell| Ok(regex::escape(&encoded(cell, row)?)))?);
                Ok(if regex::Regex::new(&either).is_ok() { either } else { plain })
            }
            (Usage::FileName, _) => Ok(names::legal(&template.fill_name(row)?.replace(['/', '\\'], "_"))),
        }
    }

    fn value(&self, row: &[&str]) -> Result<Value, Flaw> {
        let texts = self.templates.iter().map(|template| self.text(template, row)).collect::<Result<Vec<_>, _>>()?;
        let blame = |flaw| self.templates[0].placeholders().map(|cell| cell.blame(&flaw)).collect::<String>();
        Ok(match self.usage {
            Usage::Names => json!(texts),
            Usage::YesOrNo => json!(cells::yes_or_no(&texts.concat()).map_err(blame)?),
            _ => json!(texts.concat()),
        })
    }

    /// What a good row might give, to check the step by before there is one.
    fn sample(&self, action: &str) -> Value {
        let cell = match (self.usage, self.templates[0].only_cell()) {
            (Usage::YesOrNo, _) => "true",
            (Usage::Address, Some(_)) => "https://example.com/",
            (Usage::FileName, _) if action == "table" => "x.csv",
            (Usage::FileName, _) => "x.png",
            _ => "x",
        };
        json!(self.templates[0].fill_with(|_| Ok(cell.into())).unwrap_or_default())
    }
}

pub struct JobStep {
    /// Such as `prepare[2] (fill)`.
    pub place: String,
    action: String,
    fixed: Map<String, Value>,
    slots: Vec<Slot>,
    optional: bool,
    when: Option<Template>,
    pub keep: Option<String>,
}

/// A step with its row's cells in it.
pub struct ReadyStep {
    pub place: String,
    pub arguments: Map<String, Value>,
    pub step: Step,
    pub optional: bool,
    pub keep: Option<String>,
}

impl ReadyStep {
    pub fn op(&self) -> Option<&Op> {
        if let Request::Page { op, .. } = &self.step.request { Some(op) } else { None }
    }
}

fn refusal_of(parameter: &str, value: &Value) -> Option<&'static str> {
    let is_ref =
        parameter == "ref" || (MAY_BE_REFS.contains(&parameter) && value.as_str().and_then(Ref::parse).is_some());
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
        Some(Value::String(text)) if !text.trim().is_empty() => Ok(Some(text)),
        Some(_) => Err(format!("{name}: must be a text.")),
    }
}

impl JobStep {
    /// `place` is such as `prepare[2]`, and an error begins with it.
    pub fn parse(place: &str, step: &Value, columns: &mut Columns) -> Result<Self, String> {
        let fields = step.as_object().cloned().ok_or_else(|| format!("{place}: must be an object with an action."))?;
        Self::from_fields(place, fields, columns).map_err(|problem| format!("{place}.{problem}"))
    }

    fn from_fields(place: &str, mut fields: Map<String, Value>, columns: &mut Columns) -> Result<Self, String> {
        let action = take_text(&mut fields, "action")?.ok_or("action: is required: the name of a tool.")?;
        let (when, keep) = (take_text(&mut fields, "when")?, take_text(&mut fields, "keep")?);
        let optional = fields.shift_remove("optional").map_or(Some(false), |flag| flag.as_bool());
        if keep.is_some() && !KEEPING_ACTIONS.contains(&action.as_str()) {
            return Err(format!("keep: {action} gives nothing to keep. These do: {}.", KEEPING_ACTIONS.join(", ")));
        }
        let is_pasted = fields.get("paste") == Some(&Value::Bool(true));
        let (mut fixed, mut slots) = (Map::new(), Vec::new());
        for (parameter, value) in fields {
            let flawed = |problem: &str| format!("{parameter}: {problem}.");
            refusal_of(&parameter, &value).map_or(Ok(()), |problem| Err(flawed(problem)))?;
            let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            let parse =
                |item: &Value| Template::parse(&item.as_str().map_or_else(|| item.to_string(), Into::into), columns);
            let templates =
                items.iter().map(parse).collect::<Result<Vec<_>, _>>().map_err(|problem| flawed(&problem))?;
            if !templates.iter().any(Template::has_cells) {
                fixed.insert(parameter, value);
                continue;
            }
            let usage =
                usage_of(&action, &parameter, is_pasted).filter(|usage| *usage == Usage::Names || value.is_string());
            let usage = usage
                .ok_or_else(|| flawed("takes no placeholder, since a cell is only ever text. Use target or within"))?;
            slots.push(Slot { parameter, usage, templates });
        }
        let when = when
            .map(|text| Template::parse(&text, columns))
            .transpose()
            .map_err(|problem| format!("when: {problem}."))?;
        if when.as_ref().is_some_and(|when| !when.has_cells()) {
            return Err(
                "when: must hold a placeholder, such as {{City}}. The step is skipped where that is blank.".into()
            );
        }
        let optional = optional.ok_or("optional: must be true or false.")?;
        Ok(Self { place: format!("{place} ({action})"), action, fixed, slots, optional, when, keep })
    }

    pub fn has_cells(&self) -> bool {
        !self.slots.is_empty() || self.when.is_some()
    }

    fn build(&self, arguments: Map<String, Value>, mode: Mode, settings: &Settings) -> crate::error::Result<ReadyStep> {
        let literal: Vec<_> = self.slots.iter().map(|slot| slot.parameter.as_str()).collect();
        let step = mode.job_step(&self.action, arguments.clone(), &literal, settings)?;
        Ok(ReadyStep { place: self.place.clone(), arguments, step, optional: self.optional, keep: self.keep.clone() })
    }

    /// The step as a good row would make it. None where only this machine's folders or files stand in the way.
    pub fn sample(&self, mode: Mode, settings: &Settings) -> Result<Option<ReadyStep>, String> {
        let mut arguments = self.fixed.clone();
        arguments.extend(self.slots.iter().map(|slot| (slot.parameter.clone(), slot.sample(&self.action))));
        let has_files = arguments.contains_key("files");
        let ready = match self.build(arguments, mode, settings) {
            Ok(ready) => ready,
            Err(error) if error.code != Code::InvalidArgument || (has_files && error.message.starts_with("files:")) => {
                return Ok(None);
            }
            Err(error) => return Err(format!("{}: {error}", self.place)),
        };
        if self.optional && ready.op().and_then(Op::target).is_none() {
            return Err(format!("{}: optional needs a target, by which the step is skipped.", self.place));
        }
        Ok(Some(ready))
    }

    /// None where the row skips this step.
    pub fn arguments(&self, row: &[&str]) -> Result<Option<Map<String, Value>>, Flaw> {
        if let Some(when) = &self.when {
            let texts = when.placeholders().map(|cell| cell.text_in(row)).collect::<Result<String, _>>()?;
            if texts.is_empty() {
                return Ok(None);
            }
        }
        let mut arguments = self.fixed.clone();
        for slot in &self.slots {
            arguments.insert(slot.parameter.clone(), slot.value(row)?);
        }
        Ok(Some(arguments))
    }

    pub fn for_row(&self, row: &[&str], mode: Mode, settings: &Settings) -> Result<Option<ReadyStep>, Flaw> {
        let Some(arguments) = self.arguments(row)? else { return Ok(None) };
        let mut ready = self.build(arguments, mode, settings).map_err(|error| error.message)?;
        let options = self.slots.iter().find(|slot| slot.parameter == "option");
        if let (Some(options), Request::Page { op: Op::Act(Action::Select { choice, .. }, _), .. }) =
            (options, &mut ready.step.request)
        {
            *choice =
                Choice::Paths(options.templates.iter().map(|path| path.fill_path(row)).collect::<Result<_, _>>()?);
        }
        Ok(Some(ready))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(step: Value, cell: &str) -> Result<Value, String> {
        let arguments = JobStep::parse("prepare[0]", &step, &mut Columns::default())?.arguments(&[cell])?;
        Ok(arguments.map_or(Value::Null, |arguments| arguments.values().next_back().unwrap().clone()))
    }

    #[test]
    fn a_cell_changes_neither_an_address_nor_a_folder() {
        let visit = |url: &str, cell| filled(json!({"action": "navigate", "url": url}), cell);
        assert_eq!(visit("http://a.test/?q={{A}}", "a&b=/#中").unwrap(), "http://a.test/?q=a%26b%3D%2F%23%E4%B8%AD");
        assert_eq!(visit("{{A}}", "http://a.test/?q=1&r").unwrap(), "http://a.test/?q=1&r");
        assert!(visit("http://a.test/x/{{A}}/delete", "..").is_err() && visit("{{A}}", "javascript:1").is_err());
        assert_eq!(filled(json!({"action": "save", "file": "{{A}}.pdf"}), "../a:b").unwrap(), "_a_b.pdf");
    }

    #[test]
    fn what_would_act_as_more_than_text_is_refused() {
        assert!(filled(json!({"action": "type", "text": "{{A}}"}), "a\nb").unwrap_err().contains("line break"));
        for (step, problem) in [
            (json!({"action": "click", "css": "#{{A}}"}), "prepare[0].css: takes no placeholder"),
            (json!({"action": "press", "key": "{{A}}"}), "prepare[0].key: takes no placeholder"),
            (json!({"action": "click", "target": "e7"}), "prepare[0].target: is a ref"),
        ] {
            assert!(filled(step, "x").unwrap_err().starts_with(problem), "{problem}");
        }
    }

    #[test]
    fn a_blank_skips_a_step_only_by_when() {
        assert!(filled(json!({"action": "select", "option": "{{A}}"}), "").is_err());
        assert_eq!(filled(json!({"action": "select", "option": "{{A}}", "when": "{{A}}"}), ""), Ok(Value::Null));
    }
}
