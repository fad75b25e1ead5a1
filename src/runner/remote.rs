//! A request that one of our processes runs for another, which must know how far it got if the first one dies.

use serde::{Deserialize, Serialize};

use crate::{
    error::Error,
    ipc::Unanswered,
    output::{Failure, Output},
    page::{ClientMemory, Remembered},
    progress::Delivery,
    request::Request,
};

/// A finished step of a batch, with the passwords that its result may show.
#[derive(Serialize, Deserialize)]
pub struct FinishedStep {
    output: Output,
    memory: Remembered,
}

impl FinishedStep {
    pub fn new(output: &Output, memory: &ClientMemory) -> Self {
        Self { output: output.clone(), memory: memory.export() }
    }
}

/// The failure of a request whose process went away.
pub fn unanswered(request: &Request, how: Unanswered<FinishedStep>, error: Error, memory: &ClientMemory) -> Failure {
    let (steps_done, delivery) = match how {
        Unanswered::NotSent => (Vec::new(), Delivery::None),
        Unanswered::CutShort(steps) => (steps, Delivery::Unknown),
    };
    let failure_of = |request: &Request| Failure { input: request.is_action().then_some(delivery), ..error.into() };
    let Request::Batch { steps, is_brief, .. } = request else { return failure_of(request) };
    let mut finished = Vec::new();
    for step in steps_done {
        memory.import(step.memory);
        finished.push(step.output);
    }
    // Where the last step is known too, only the batch's own answer was lost.
    finished.truncate(steps.len().saturating_sub(1));
    match steps.get(finished.len()) {
        Some(step) => failure_of(&step.request).after_steps(finished, &step.action, *is_brief),
        None => failure_of(request),
    }
}
