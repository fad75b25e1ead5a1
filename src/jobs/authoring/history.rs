//! A client's latest actions that worked, as the steps that a job would have.

use std::collections::VecDeque;

use serde_json::{Map, Value, json};

use crate::{
    output::{Body, CallResult, Output},
    page::{
        ids::Ref,
        op::Locator,
        report::{Detail, LastingTarget, Report},
    },
    secrets::MASK,
    sync::Shared,
    tools::{Mode, Role},
};

const MAX_ACTIONS: usize = 200;
/// A larger step, such as the fill of a whole document, is kept without its parameters.
const MAX_STEP_BYTES: usize = 50_000;
/// These only look, and a job has nobody to show it to.
const LOOKING: [&str; 9] = [
    "snapshot",
    "screenshot",
    "console",
    "network",
    "list_tabs",
    "close_tab",
    "fetch_text",
    "fetch_links",
    "search_web",
];

#[derive(Clone, Default)]
pub struct PastAction {
    pub step: Map<String, Value>,
    /// Texts of its row, each of which was seen to do as `within`.
    pub rows: Vec<String>,
    pub note: Option<&'static str>,
    /// The name of the control that it reached.
    pub label: Option<String>,
    /// The tab's address after it.
    pub url: String,
    /// The ids of the requests that it started.
    pub sent: Vec<u64>,
    pub is_password: bool,
    /// The column that it gives, where its value does not show that.
    pub column: Option<String>,
}

#[derive(Default)]
pub struct History(Shared<VecDeque<PastAction>>);

pub fn parameters_for(locator: &Locator) -> Vec<(&'static str, Value)> {
    match locator {
        Locator::Css(css) => vec![("css", json!(css))],
        Locator::Role { role, name } => vec![("role", json!(role)), ("name", json!(name))],
        Locator::Text(text) | Locator::Any(text) => vec![("target", json!(text))],
        Locator::Ref(_) | Locator::At(_) => Vec::new(),
    }
}

/// Takes out the parameters that say which element it is.
pub fn take_aim(step: &mut Map<String, Value>) -> Map<String, Value> {
    let action = step.get("action").and_then(Value::as_str).unwrap_or_default().to_owned();
    let aim = step
        .iter()
        .filter(|(name, _)| Role::of(&action, name).aims())
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();
    step.retain(|name, _| !Role::of(&action, name).aims());
    aim
}

impl PastAction {
    pub fn action(&self) -> &str {
        self.step.get("action").and_then(Value::as_str).unwrap_or_default()
    }

    fn aim_at(&mut self, lasting: &LastingTarget) {
        let place = ["from", "to"]
            .into_iter()
            .find(|place| self.step.get(*place).is_some_and(|given| *given == *lasting.given));
        match (place, &lasting.locator) {
            (Some(place), Locator::Any(text) | Locator::Css(text)) if lasting.rows.is_empty() => {
                self.step.insert(place.into(), json!(text));
            }
            (None, locator) if !self.step.contains_key("from") => {
                take_aim(&mut self.step);
                let within = lasting.rows.first().map(|row| ("within", json!(row)));
                for (at, (name, value)) in parameters_for(locator).into_iter().chain(within).enumerate() {
                    self.step.shift_insert(at + 1, name.into(), value);
                }
                self.rows.clone_from(&lasting.rows);
            }
            _ => {}
        }
    }

    fn has_ref(&self) -> bool {
        let may_be_ref = |name: &str| name == "ref" || Role::of(self.action(), name).may_be_ref();
        self.step.iter().any(|(name, value)| may_be_ref(name) && value.as_str().and_then(Ref::parse).is_some())
    }

    fn of(step: Map<String, Value>, output: &Output) -> Option<Self> {
        let action = step.get("action")?.as_str()?.to_owned();
        let has_target = step.keys().any(|name| Role::of(&action, name).aims());
        let only_looks = (action == "text" && !has_target)
            || (action == "page_tool" && !step.contains_key("name"))
            || (action == "table" && !step.contains_key("file"));
        if only_looks || LOOKING.contains(&action.as_str()) {
            return None;
        }
        let mut past = Self { step, ..Self::default() };
        if let Body::Page(Report::Navigated(page)) = &output.body {
            past.url.clone_from(&page.location.url);
        }
        if let Some(outcome) = output.outcome() {
            past.label = outcome.result.target.as_ref().and_then(|line| line.split('"').nth(1)).map(Into::into);
            (past.url, past.sent) = (outcome.tab.url.clone(), outcome.sent.iter().map(|request| request.id).collect());
        }
        output.trace.lasting.iter().for_each(|lasting| past.aim_at(lasting));
        let result = output.outcome().map(|outcome| &outcome.result);
        if past.has_ref() || (result.is_some_and(|result| result.partial) && output.trace.lasting.is_empty()) {
            past.note = Some("has no lasting, exact target yet. Give it one.");
        }
        let wrote_password = matches!(result.and_then(|result| result.detail.as_ref()), Some(Detail::Wrote(wrote)) if wrote.written == MASK);
        past.is_password = wrote_password || past.step.contains_key("secret");
        if wrote_password && !past.step.contains_key("secret") {
            past.step.retain(|name, _| Role::of(&action, name) != Role::Value);
            past.note = Some(
                "wrote a password, which is left out. Give it a secret, or drop the sign-in: the profile keeps it.",
            );
        }
        if json!(past.step).to_string().len() > MAX_STEP_BYTES {
            past.step.retain(|name, _| name == "action" || Role::of(&action, name).aims());
            past.note = Some("wrote a text that was too long to keep.");
        }
        Some(past)
    }
}

impl History {
    /// The steps that a batch finished count, also where a later one failed.
    pub fn note(&self, mode: Mode, tool: &str, arguments: Map<String, Value>, result: &CallResult) {
        let outputs = match result {
            Ok(Output { body: Body::Batch { steps, .. }, .. }) => steps,
            Ok(output) => std::slice::from_ref(output),
            Err(failure) => failure.batch.as_ref().map_or(&[][..], |batch| &batch.finished),
        };
        let calls = mode.calls_in(tool, arguments).into_iter().zip(outputs);
        let past = calls
            .filter_map(|((tool, arguments), output)| PastAction::of(mode.as_private_step(&tool, arguments)?, output));
        let actions = &mut *self.0.lock();
        actions.extend(past);
        actions.drain(..actions.len().saturating_sub(MAX_ACTIONS));
    }

    pub fn actions(&self) -> Vec<PastAction> {
        self.0.lock().iter().cloned().collect()
    }
}
