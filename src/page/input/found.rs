//! An element that a target has been found to mean.

use std::{sync::Arc, time::Duration};

use super::{Driver, SentInput};
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::ElementId,
        op::{Locator, Target},
        report::{ActionResult, Recovered},
        script::FrameScript,
    },
};

#[derive(Clone)]
pub struct Found {
    pub script: Arc<FrameScript>,
    pub id: ElementId,
    pub recovered: Option<Recovered>,
    /// The text of the row that `within` chose.
    pub within: Option<String>,
    pub is_partial: bool,
}

impl Found {
    pub fn new(script: Arc<FrameScript>, id: ElementId) -> Self {
        Self { script, id, recovered: None, within: None, is_partial: false }
    }

    /// Another element of the same document, reached by way of this one.
    pub fn leading_to(&self, id: ElementId) -> Self {
        Self { id, ..self.clone() }
    }

    /// For an action on an element that the script has found by itself.
    pub async fn as_target(&self, driver: Driver<'_>) -> Result<Target> {
        let reference = driver.reader.snapshots.ref_of(&self.script, self.id).await;
        let reference = reference.ok_or_else(|| Code::Internal.because("An element could not be given a ref."))?;
        Ok(Target { fallback: false, ..Target::new(Locator::Ref(reference)) })
    }

    pub fn done(&self, description: &str) -> SentInput {
        let result = ActionResult {
            target: Some(description.into()),
            within: self.within.clone(),
            partial: self.is_partial,
            recovered: self.recovered.clone(),
            detail: None,
        };
        SentInput::new(self.script.clone(), result)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Attempt {
    pub number: u32,
    pub waited: Duration,
}

/// A refusal that `retry` tries again.
pub fn not_yet(reason: impl Into<String>) -> Error {
    Code::NotActionable.because(reason).transient()
}
