//! One step of a job, and the request that it becomes for a row.

mod parse;
mod ready;
mod slot;

use std::time::Duration;

use serde_json::{Map, Value, json};

pub use self::ready::ReadyStep;
use self::slot::{Slot, file_name};
use super::{
    template::{Placeholder, Template, Values},
    value::{self, BadCell, Flaw},
};
use crate::{
    error::Code,
    page::op::{Action, Choice, Op},
    request::Request,
    settings::Settings,
    tools::{Mode, Role},
    web_url,
};

const MAX_PIECES: usize = 100;

/// Where a job runs, which decides what its steps may do.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub mode: Mode,
    pub settings: &'a Settings,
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

/// A value of the row that a step gives to the page.
pub struct Given<'a> {
    pub template: &'a Template,
    pub role: Role,
    pub text: String,
}

impl JobStep {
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
    use crate::jobs::definition::template::Names;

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
