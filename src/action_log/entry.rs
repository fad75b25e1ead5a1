//! One line of the action log, and the lines that a call comes to.

use std::time::{Instant, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    output::{Body, CallResult, Failure, Output, Trace},
    secrets::Secrets,
    text,
    tools::Mode,
};

const MAX_TEXT_CHARS: usize = 2000;
/// A password that never reached its field is not known to be one. What did reach a field is in the result, masked.
const WRITING_TOOLS: [&str; 3] = ["fill", "type", "edit"];
const WRITTEN: [&str; 4] = ["value", "text", "old", "new"];
/// These may hold passwords too, or are told as lines of their own.
const LEFT_OUT: [&str; 6] = ["steps", "job", "values", "example", "prompt_text", "promptText"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub at: String,
    /// The MCP client's name, or that of a job's step.
    pub by: String,
    pub tool: String,
    /// Its place in a batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    pub arguments: Map<String, Value>,
    pub success: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<u64>,
    /// Long texts in it are cut short.
    pub result: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
}

pub struct Call<'a> {
    by: &'a str,
    mode: Mode,
    tool: &'a str,
    arguments: &'a Map<String, Value>,
    started: Instant,
}

fn shortened(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields.into_iter().map(|(name, field)| (name, shortened(field))).collect(),
        Value::String(text) => text::shorten(&text, MAX_TEXT_CHARS).into(),
        other => Some(other.to_string())
            .filter(|spelt| spelt.len() > MAX_TEXT_CHARS)
            .map_or(other, |spelt| shortened(spelt.into())),
    }
}

impl<'a> Call<'a> {
    pub fn new(by: &'a str, mode: Mode, tool: &'a str, arguments: &'a Map<String, Value>) -> Self {
        Self { by, mode, tool, arguments, started: Instant::now() }
    }

    fn entry(
        &self,
        tool: &str,
        mut arguments: Map<String, Value>,
        result: Value,
        trace: Option<&Trace>,
        secrets: &Secrets,
    ) -> Entry {
        let writes = WRITING_TOOLS.contains(&tool.trim_start_matches("edge_"));
        let is_known =
            |name: &str| self.mode.find(tool).is_ok_and(|tool| tool.params(self.mode).any(|param| param.name == name));
        arguments.retain(|name, _| {
            is_known(name) && !LEFT_OUT.contains(&name.as_str()) && !(writes && WRITTEN.contains(&name.as_str()))
        });
        let masked = |(name, value)| (name, shortened(secrets.mask_foreign(value)));
        Entry {
            at: trace
                .map(|trace| trace.at.clone())
                .filter(|at| !at.is_empty())
                .unwrap_or_else(|| text::timestamp(SystemTime::now())),
            by: text::shorten(self.by, 100),
            tool: text::shorten(tool, 100),
            arguments: arguments.into_iter().map(masked).collect(),
            success: result["success"] != false,
            result: shortened(result),
            picture: trace.and_then(|trace| trace.picture.clone()),
            ..Entry::default()
        }
    }

    /// A batch's steps come first, and then the batch itself.
    pub(super) fn entries(&self, result: &CallResult, secrets: &Secrets) -> Vec<Entry> {
        let told = |output: &Output| (output.to_json(), Some(output.trace.clone()));
        let failed = |failure: &Failure| {
            (Failure { batch: None, ..failure.clone() }.to_json(), failure.trace.as_deref().cloned())
        };
        let (steps, (own, trace)): (Vec<_>, _) = match result {
            Ok(Output { body: Body::Batch { steps, .. }, .. }) => {
                (steps.iter().map(told).collect(), (json!({"done": steps.len()}), None))
            }
            Ok(output) => (Vec::new(), told(output)),
            Err(failure @ Failure { batch: Some(batch), .. }) => {
                let own = json!({"success": false, "code": failure.error.code, "done": batch.finished.len()});
                (batch.finished.iter().map(told).chain([failed(failure)]).collect(), (own, None))
            }
            Err(failure) => (Vec::new(), failed(failure)),
        };
        let calls = self.mode.calls_in(self.tool, self.arguments.clone()).into_iter().zip(steps).enumerate();
        let step = |(step, ((tool, arguments), (result, trace))): (_, ((String, _), (_, Option<Trace>)))| Entry {
            step: Some(step),
            ..self.entry(&tool, arguments, result, trace.as_ref(), secrets)
        };
        let ms = Some(self.started.elapsed().as_millis() as u64);
        calls
            .map(step)
            .chain([Entry { ms, ..self.entry(self.tool, self.arguments.clone(), own, trace.as_ref(), secrets) }])
            .collect()
    }
}
