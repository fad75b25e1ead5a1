//! A call that failed, with all that is known of how far it got. It becomes JSON in `to_json`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Output, Trace, brief, warnings};
use crate::{
    error::Error,
    page::report::{Failed, Outcome, TabSummary},
    progress::Delivery,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub error: Error,
    /// Every action has it.
    pub input: Option<Delivery>,
    pub outcome: Option<Box<Outcome>>,
    /// The bridge names the tab.
    pub tab: Option<Box<TabSummary>>,
    /// In a batch, the rest is about the step that failed.
    pub batch: Option<Box<StoppedBatch>>,
    pub trace: Option<Box<Trace>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoppedBatch {
    pub finished: Vec<Output>,
    pub failed_action: String,
    pub is_brief: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failed::from(error).into()
    }
}

impl From<Failed> for Failure {
    fn from(Failed { error, outcome }: Failed) -> Self {
        Self { error, input: None, outcome, tab: None, batch: None, trace: None }
    }
}

impl Failure {
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.error.message = reword(&self.error.message);
        self
    }

    pub fn after_steps(self, finished: Vec<Output>, failed_action: &str, is_brief: bool) -> Self {
        Self { batch: Some(Box::new(StoppedBatch { finished, failed_action: failed_action.into(), is_brief })), ..self }
    }

    /// Whether it is known that the page got no input.
    pub fn sent_nothing(&self) -> bool {
        self.input.is_none_or(|input| input == Delivery::None)
    }

    pub fn message(&self) -> String {
        let Some(batch) = &self.batch else { return self.error.message.clone() };
        let (at, action) = (batch.finished.len(), &batch.failed_action);
        format!("steps[{at}] ({action}) failed, after {at} that worked, and none after it was begun: {}", self.error)
    }

    fn step_json(&self) -> Value {
        let mut error = self.error.clone();
        if let Some(input) = self.input {
            error = error.with("input", input);
        }
        if let Some(tab) = &self.tab {
            error = error.with("tab", tab);
        }
        error.with_all(&self.outcome).to_json()
    }

    pub fn to_json(&self) -> Value {
        let mut failure = self.step_json();
        let Some(batch) = &self.batch else { return failure };
        let last = failure.clone();
        failure["error"] = json!(self.message());
        failure["failed_step"] = json!(batch.finished.len());
        if batch.is_brief {
            brief::add_finished(&mut failure, &batch.finished);
        } else {
            warnings::add_to(&mut failure, &batch.finished);
            failure["results"] = batch.finished.iter().map(Output::to_json).chain([last]).collect();
        }
        failure
    }
}
