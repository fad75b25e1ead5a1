//! A step with its row's cells in it, and what it can do to the page.

use serde_json::{Map, Value};

use crate::{
    page::op::{Condition, Locator, Op, Target, TextRequest},
    request::{Request, Step},
};

pub struct ReadyStep {
    pub place: String,
    pub arguments: Map<String, Value>,
    pub step: Step,
    pub download_name: Option<String>,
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
