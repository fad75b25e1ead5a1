//! Alerts, confirms, prompts and `beforeunload`.

use std::sync::Arc;

use serde::Deserialize;
use tokio::time::Instant;

use crate::{
    cdp::Session,
    error::{Code, Error},
    page::{
        op::Answer,
        report::{DialogAnswer, DialogReport},
    },
    sync::Shared,
    text,
};

/// A client's answer and prompt text, shared by all its tabs.
#[derive(Clone, Default)]
pub struct DialogPolicy(Arc<Shared<(Answer, Option<String>)>>);

impl DialogPolicy {
    pub fn get(&self) -> (Answer, Option<String>) {
        self.0.lock().clone()
    }

    pub fn set(&self, policy: (Answer, Option<String>)) {
        *self.0.lock() = policy;
    }
}

#[derive(Default)]
pub struct Dialogs {
    pub(super) acting_calls: u32,
    /// When the last call that sent input ended.
    pub(super) last_acted: Option<Instant>,
    pub(super) open: Option<Open>,
    /// How many came in a row, and when the last one did.
    pub(super) run: Option<(u32, Instant)>,
    /// The latest alert, until the next input.
    pub(super) alert: Option<String>,
}

pub(super) struct Open {
    pub(super) dialog: Dialog,
    pub(super) session: Session,
    pub(super) why_left: &'static str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Dialog {
    pub(super) r#type: String,
    pub(super) message: String,
    pub(super) default_prompt: String,
    /// Of the frame that opened it.
    pub(super) url: String,
}

impl Dialog {
    pub(super) fn report(&self, answer: Option<DialogAnswer>) -> DialogReport {
        DialogReport { r#type: self.r#type.clone(), message: self.message.clone(), answer }
    }
}

impl Dialogs {
    /// Many actions that each open one dialog are no loop.
    pub fn begin_action(&mut self) {
        self.acting_calls += 1;
        self.run = None;
    }

    /// The failure that an open dialog gives every call.
    pub fn blocking(&self) -> Option<Error> {
        let Open { dialog, why_left, .. } = self.open.as_ref()?;
        let message = format!("A {} dialog is open: {}. {why_left}", dialog.r#type, text::quote(&dialog.message));
        Some(Code::DialogOpen.because(message).with("dialog", dialog.report(None)))
    }

    pub fn has_alerted(&self, words: &str) -> bool {
        let plain = |text: &str| text::squeeze(text).to_lowercase();
        self.alert.as_ref().is_some_and(|alert| plain(alert).contains(&plain(words)))
    }

    pub fn last_opened_at(&self) -> Option<Instant> {
        Some(self.run?.1)
    }

    pub(super) fn forget_open(&mut self) {
        self.open = None;
    }
}
