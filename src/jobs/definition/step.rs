//! One step of a job, and the request that it becomes for a row. A cell stays text wherever it goes.

use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::{
    template::{Names, Placeholder, Template, Values},
    value::{self, BadCell, Flaw},
};
use crate::{
    error::Code,
    files::names,
    page::{
        ids::Ref,
        op::{Action, Choice, Condition, Locator, Op, Target, TextRequest},
    },
    request::{Request, Step},
    settings::Settings,
    tools::{Mode, Role},
    web_url,
};

/// All but what RFC 3986 calls unreserved.
const ENCODED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const KEEPING_ACTIONS: [&str; 6] = ["text", "save", "table", "fetch_text", "click_and_wait_download", "click"];
const DOWNLOADING_ACTIONS: [&str; 2] = ["click_and_wait_download", "click"];
const SPLITTING_ACTIONS: [&str; 3] = ["select", "upload", "check"];
const MAX_PIECES: usize = 100;
const ASKING_TIME: Duration = Duration::from_secs(600);
const MAX_ASKING_MS: u64 = 3_600_000;

/// Where a job runs, which decides what its steps may do.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub mode: Mode,
    pub settings: &'a Settings,
}

/// A parameter that holds cells. Only a list has several templates.
struct Slot {
    parameter: String,
    role: Role,
    templates: Vec<Template>,
}

fn encoded(cell: &Placeholder, values: Values) -> Result<String, BadCell> {
    match cell.text_in(values)?.as_str() {
        "." | ".." => Err(cell.blame(values, Flaw::OnlyDots)),
        text => Ok(utf8_percent_encode(text, ENCODED_IN_URLS).to_string()),
    }
}

fn file_name(template: &Template, values: Values) -> Result<String, BadCell> {
    Ok(names::legal(&template.fill_name(values)?.replace(['/', '\\'], "_")))
}

impl Slot {
    fn text(&self, template: &Template, values: Values) -> Result<String, BadCell> {
        match (self.role, template.only_cell()) {
            (Role::Value | Role::YesOrNo, _) => template.fill(values),
            (Role::Address, Some(cell)) => {
                let url = template.fill_name(values)?;
                web_url::parse("url", &url).map(|_| url.clone()).map_err(|_| cell.blame(values, Flaw::NoAddress))
            }
            (Role::Address, None) => template.fill_with(|cell| encoded(cell, values)),
            (Role::AddressPattern, Some(_)) => Ok(regex::escape(&template.fill_name(values)?)),
            (Role::AddressPattern, None) => {
                // The author's own part may be meant as it stands, or as a pattern.
                let plain = regex::escape(&template.fill_with(|cell| encoded(cell, values))?);
                let pattern = template.fill_with(|cell| encoded(cell, values).map(|cell| regex::escape(&cell)))?;
                let either = format!("{plain}|{pattern}");
                Ok(if regex::Regex::new(&either).is_ok() { either } else { plain })
            }
            (Role::FileName, _) => file_name(template, values),
            _ => template.fill_name(values),
        }
    }

    fn blame(&self, values: Values, flaw: Flaw) -> BadCell {
        let first = self.templates.iter().flat_map(Template::placeholders).next();
        first.map_or(BadCell { column: String::new(), cell: String::new(), flaw: flaw.clone() }, |cell| {
            cell.blame(values, flaw)
        })
    }

    /// What a good row might give, to check the step by before there is one.
    fn sample(&self, action: &str) -> Value {
        let cell = match (self.role, self.templates[0].only_cell()) {
            (Role::YesOrNo, _) => "true",
            (Role::Ordinal, _) => "1",
            (Role::Address, Some(_)) => "https://example.com/",
            (Role::FileName, _) if action == "table" => "x.csv",
            (Role::FileName, _) => "x.png",
            _ => "x",
        };
        json!(self.templates[0].fill_with(|_| Ok::<_, ()>(cell.into())).unwrap_or_default())
    }
}

/// A person's turn. The step itself is the wait for its end.
#[derive(Clone)]
pub struct Asking {
    pub text: String,
    pub timeout: Duration,
}

pub struct JobStep {
    /// Such as `prepare[2] (fill)`.
    pub place: String,
    pub action: String,
    pub fixed: Map<String, Value>,
    slots: Vec<Slot>,
    pub optional: bool,
    pub when: Option<Template>,
    pub keep: Option<String>,
    pub split: Option<String>,
    download_name: Option<Template>,
    pub asking: Option<Asking>,
}

/// A step with its row's cells in it.
pub struct ReadyStep {
    pub place: String,
    pub arguments: Map<String, Value>,
    pub step: Step,
    pub download_name: Option<String>,
}

/// A value of the row that a step gives to the page.
pub struct Given<'a> {
    pub template: &'a Template,
    pub role: Role,
    pub text: String,
}

impl ReadyStep {
    pub fn op(&self) -> Option<&Op> {
        if let Request::Page { op, .. } = &self.step.request { Some(op) } else { None }
    }

    pub fn target(&self) -> Option<&Target> {
        self.op().and_then(Op::target)
    }

    /// Whether it may change what the application holds.
    pub fn may_send(&self) -> bool {
        !matches!(
            self.op(),
            Some(Op::Wait(_) | Op::Text(_) | Op::Snapshot(_) | Op::Screenshot(_) | Op::Console { .. } | Op::Network(_))
        )
    }

    /// What it waits for that can be new after a commit.
    pub fn conditions(&self) -> Vec<Condition> {
        match self.op() {
            Some(Op::Wait(wait)) => wait
                .conditions
                .iter()
                .filter(|each| !matches!(each, Condition::Loaded | Condition::Idle))
                .cloned()
                .collect(),
            Some(Op::Text(TextRequest { target: Some(Target { locator: locator @ Locator::Css(_), .. }), .. })) => {
                vec![Condition::Element { locator: locator.clone(), shown: true }]
            }
            _ => Vec::new(),
        }
    }

    pub fn may_show_success(&self) -> bool {
        !self.conditions().is_empty() || matches!(self.op(), Some(Op::Download { .. }))
    }
}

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

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        self.slots.iter().flat_map(|slot| &slot.templates).chain(&self.download_name)
    }

    pub fn has_cells(&self) -> bool {
        self.templates().any(Template::has_cells) || self.when.is_some()
    }

    /// The origin that it goes to, whatever the row.
    pub fn origin(&self) -> Option<String> {
        let slot = self.slots.iter().find(|slot| slot.role == Role::Address);
        let written =
            self.fixed.get("url").and_then(Value::as_str).or(slot.map(|slot| slot.templates[0].written.as_str()))?;
        let site = written.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
        let goes_there = ["navigate", "new_tab"].contains(&self.action.as_str()) && !site.contains("{{");
        Some(web_url::parse("url", &site).ok().filter(|_| goes_there)?.origin().ascii_serialization())
    }

    fn splits(&self, slot: &Slot) -> bool {
        self.split.is_some()
            && if self.action == "check" {
                matches!(slot.role, Role::Target | Role::Name)
            } else {
                slot.role == Role::Choices
            }
    }

    fn texts(&self, slot: &Slot, values: Values) -> Result<Vec<String>, BadCell> {
        let texts = slot.templates.iter().map(|template| slot.text(template, values)).collect::<Result<Vec<_>, _>>()?;
        let is_typed =
            self.action == "type" && slot.role == Role::Value && self.fixed.get("paste") != Some(&json!(true));
        // A line break would be an Enter that sends the form.
        let keyed = slot.templates.iter().flat_map(Template::placeholders).filter(|_| is_typed);
        if let Some(cell) =
            keyed.into_iter().find(|cell| cell.cell_in(values).is_some_and(|text| text.contains(['\n', '\r', '\t'])))
        {
            return Err(cell.blame(values, Flaw::LineBreak));
        }
        let Some(separator) = self.split.as_deref().filter(|_| self.splits(slot)) else { return Ok(texts) };
        let pieces: Vec<_> = texts
            .iter()
            .flat_map(|text| text.split(separator))
            .map(str::trim)
            .filter(|piece| !piece.is_empty())
            .collect();
        match pieces.len() {
            0 => Err(slot.blame(values, Flaw::Blank)),
            1..=MAX_PIECES => Ok(pieces.into_iter().map(Into::into).collect()),
            _ => Err(slot.blame(values, Flaw::Refused(format!("It has over {MAX_PIECES} pieces.")))),
        }
    }

    pub fn is_skipped_by(&self, values: Values) -> Result<bool, BadCell> {
        let text =
            |cell: &Placeholder| if cell.cell_in(values).is_none() { Ok(String::new()) } else { cell.text_in(values) };
        let blank = |when: &Template| {
            when.placeholders().map(text).collect::<Result<String, _>>().map(|texts| texts.is_empty())
        };
        self.when.as_ref().map_or(Ok(false), blank)
    }

    /// For each time that the step runs: never where the row skips it, and once for each piece of a `check`'s cell.
    pub fn arguments(&self, values: Values) -> Result<Vec<Map<String, Value>>, BadCell> {
        if self.is_skipped_by(values)? {
            return Ok(Vec::new());
        }
        self.download_name.iter().try_for_each(|name| name.fill_name(values).map(drop))?;
        let mut all = vec![self.fixed.clone()];
        for slot in &self.slots {
            let texts = self.texts(slot, values)?;
            let given = match slot.role {
                Role::Choices => vec![json!(texts)],
                Role::YesOrNo => {
                    vec![json!(value::yes_or_no(&texts.concat()).map_err(|flaw| slot.blame(values, flaw))?)]
                }
                _ => texts.into_iter().map(Value::from).collect(),
            };
            let with = |(arguments, value): (&Map<_, _>, &Value)| {
                arguments.clone().into_iter().chain([(slot.parameter.clone(), value.clone())]).collect()
            };
            all =
                all.iter().flat_map(|arguments| given.iter().map(move |value| (arguments, value))).map(with).collect();
        }
        Ok(all)
    }

    pub fn given_columns(&self) -> impl Iterator<Item = usize> {
        let gives = |slot: &&Slot| {
            matches!(slot.role, Role::Value | Role::YesOrNo | Role::Choices)
                || (slot.role != Role::Scope && ["select", "check"].contains(&self.action.as_str()))
        };
        self.slots.iter().filter(gives).flat_map(|slot| &slot.templates).flat_map(Template::columns)
    }

    /// What it writes, chooses or ticks.
    pub fn given(&self, values: Values) -> Vec<Given<'_>> {
        let gives = |slot: &&Slot| match slot.role {
            Role::Value | Role::YesOrNo => true,
            Role::Choices | Role::Phrase => self.action == "select",
            _ => false,
        };
        let mut given = Vec::new();
        for slot @ Slot { templates, role, .. } in self.slots.iter().filter(gives) {
            let texts = self.texts(slot, values).unwrap_or_default().into_iter().enumerate();
            given.extend(texts.map(|(at, text)| Given {
                template: &templates[at.min(templates.len() - 1)],
                role: *role,
                text,
            }));
        }
        given.retain(|given| given.template.has_cells());
        given
    }

    fn build(&self, arguments: Map<String, Value>, setting: Setting) -> crate::error::Result<ReadyStep> {
        let literal: Vec<_> = self.slots.iter().map(|slot| slot.parameter.as_str()).collect();
        let step = setting.mode.job_step(&self.action, arguments.clone(), &literal, setting.settings)?;
        Ok(ReadyStep { place: self.place.clone(), arguments, step, download_name: None })
    }

    /// The step as a good row would make it. None where only this machine's folders or files stand in the way.
    pub fn sample(&self, setting: Setting) -> Result<Option<ReadyStep>, String> {
        let mut arguments = self.fixed.clone();
        arguments.extend(self.slots.iter().map(|slot| (slot.parameter.clone(), slot.sample(&self.action))));
        let has_files = arguments.contains_key("files");
        let ready = match self.build(arguments, setting) {
            Ok(ready) => ready,
            Err(error) if error.code != Code::InvalidArgument || (has_files && error.message.starts_with("files:")) => {
                return Ok(None);
            }
            Err(error) => return Err(format!("{}: {error}", self.place)),
        };
        if self.optional && ready.target().is_none() {
            return Err(format!("{}: optional needs a target, by which the step is skipped.", self.place));
        }
        Ok(Some(ready))
    }

    pub fn ready(&self, values: Values, setting: Setting) -> Result<Vec<ReadyStep>, BadCell> {
        let refused = |error: crate::error::Error| match self.slots.first() {
            Some(slot) => slot.blame(values, Flaw::Refused(error.message)),
            None => BadCell { column: String::new(), cell: String::new(), flaw: Flaw::Refused(error.message) },
        };
        let ready = |arguments| {
            let mut ready = self.build(arguments, setting).map_err(refused)?;
            ready.download_name = self.download_name.as_ref().map(|name| file_name(name, values)).transpose()?;
            let options = self.slots.iter().find(|slot| slot.role == Role::Choices);
            if let (Some(options), Request::Page { op: Op::Act(Action::Select { choice, .. }, _), .. }) =
                (options, &mut ready.step.request)
            {
                *choice = Choice::Paths(match self.split {
                    Some(_) => self.texts(options, values)?.into_iter().map(|piece| vec![piece]).collect(),
                    None => options.templates.iter().map(|path| path.fill_path(values)).collect::<Result<_, _>>()?,
                });
            }
            Ok(ready)
        };
        self.arguments(values)?.into_iter().map(ready).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last parameter, for each time that the step runs.
    fn filled(step: Value, cell: &str) -> Result<Value, Flaw> {
        let step = JobStep::parse("prepare[0]", &step, &mut Names::default()).map_err(Flaw::Refused)?;
        let all = step
            .arguments(Values { cells: &[cell.into()], line: 0, kept: &Default::default() })
            .map_err(|bad| bad.flaw)?;
        Ok(all.iter().map(|arguments| arguments.values().next_back().unwrap().clone()).collect())
    }

    #[test]
    fn a_cell_changes_neither_an_address_nor_a_folder() {
        let visit = |url: &str, cell| filled(json!({"action": "navigate", "url": url}), cell);
        assert_eq!(visit("http://a.test/?q={{A}}", "a&b=/#中").unwrap()[0], "http://a.test/?q=a%26b%3D%2F%23%E4%B8%AD");
        assert_eq!(visit("{{A}}", "http://a.test/?q=1&r").unwrap()[0], "http://a.test/?q=1&r");
        assert!(visit("http://a.test/x/{{A}}/delete", "..").is_err() && visit("{{A}}", "javascript:1").is_err());
        assert_eq!(filled(json!({"action": "save", "file": "{{A}}.pdf"}), "../a:b").unwrap()[0], "_a_b.pdf");
    }

    #[test]
    fn what_would_act_as_more_than_text_is_refused() {
        assert_eq!(filled(json!({"action": "type", "text": "{{A}}"}), "a\nb"), Err(Flaw::LineBreak));
        for (step, problem) in [
            (json!({"action": "click", "css": "#{{A}}"}), "prepare[0].css: takes no placeholder"),
            (json!({"action": "press", "key": "{{A}}"}), "prepare[0].key: takes no placeholder"),
            (json!({"action": "click", "target": "e7"}), "prepare[0].target: is a ref"),
        ] {
            assert!(matches!(filled(step, "x"), Err(Flaw::Refused(said)) if said.starts_with(problem)), "{problem}");
        }
    }

    #[test]
    fn a_blank_skips_a_step_only_by_when() {
        assert_eq!(filled(json!({"action": "select", "option": "{{A}}"}), ""), Err(Flaw::Blank));
        assert_eq!(filled(json!({"action": "select", "option": "{{A}}", "when": "{{A}}"}), ""), Ok(json!([])));
    }

    #[test]
    fn a_cell_is_split_into_a_list_or_into_several_steps() {
        assert_eq!(
            filled(json!({"action": "select", "option": "{{A}}", "split": ";"}), "a; b;"),
            Ok(json!([["a", "b"]]))
        );
        assert_eq!(
            filled(json!({"action": "check", "target": "{{A}}", "split": "、"}), "甲、乙"),
            Ok(json!(["甲", "乙"]))
        );
    }
}
