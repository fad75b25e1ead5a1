//! Alerts, confirms, prompts and `beforeunload`.

use std::{sync::Arc, time::Duration};

use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use serde::Deserialize;
use tokio::time::Instant;

use super::{BrowserKind, TabState, TabWatch};
use crate::page::recording::{Message, What};
use crate::{
    cdp::{Event, Pending, Session},
    error::{Code, Error},
    page::{
        op::Answer,
        report::{DialogAnswer, DialogReport},
    },
    sync::Shared,
    text,
};

/// This many dialogs with no action between them, each within `LOOP_GAP` of the last, are a loop that answering cannot end.
const LOOP_LENGTH: u32 = 50;
/// While an action runs, its dialogs are in a row however slowly the machine shows them.
const LOOP_GAP: Duration = Duration::from_millis(250);
/// In the everyday browser, a dialog this long after an agent's input is the user's own.
const AGENT_WAKE: Duration = Duration::from_secs(3);

const MAX_MESSAGE_CHARS: usize = 500;
const FORBIDDEN: &str = "[from a site that the user's rules forbid]";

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
    acting_calls: u32,
    /// When the last call that sent input ended.
    last_acted: Option<Instant>,
    open: Option<Open>,
    /// How many came in a row, and when the last one did.
    run: Option<(u32, Instant)>,
    /// The latest alert, until the next input.
    pub(super) alert: Option<String>,
}

struct Open {
    dialog: Dialog,
    session: Session,
    why_left: &'static str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Dialog {
    r#type: String,
    message: String,
    default_prompt: String,
    /// Of the frame that opened it.
    url: String,
}

impl Dialog {
    fn report(&self, answer: Option<DialogAnswer>) -> DialogReport {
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

impl TabState {
    pub fn end_action(&mut self) {
        self.dialogs.acting_calls -= 1;
        if self.input.was_sent() {
            self.dialogs.last_acted = Some(Instant::now());
        }
    }

    /// None where no dialog is open, or the answer is to leave it.
    pub fn answer_dialog(&mut self, answer: Answer, prompt_text: Option<String>) -> Option<Pending<()>> {
        let Open { dialog, session, .. } = self.dialogs.open.take_if(|_| answer != Answer::Manual)?;
        // No agent says yes to a forbidden site.
        let accept = answer == Answer::Accept && self.sites.rules.allows(&dialog.url);
        let (verb, given) =
            if accept { ("accepted", DialogAnswer::Accepted) } else { ("dismissed", DialogAnswer::Dismissed) };
        self.say_in_console("dialog", &format!("{} {verb}: {}", dialog.r#type, dialog.message), &[&dialog.url]);
        self.journal.add_dialog(dialog.report(Some(given)));
        if dialog.r#type == "beforeunload" && !accept {
            self.frames.end_all_navigations();
        }
        let prompt_text = Some(prompt_text.unwrap_or(dialog.default_prompt));
        Some(session.call(HandleJavaScriptDialogParams { accept, prompt_text }))
    }
}

pub fn on_opening(tab: &TabWatch, session: &Session, event: &Event) {
    let Some(mut dialog) = event.read::<Dialog>() else { return };
    let is_forbidden = tab.check_site(&dialog.url).is_err();
    let message = if is_forbidden { FORBIDDEN } else { text::prefix(&dialog.message, 10 * MAX_MESSAGE_CHARS) };
    dialog.message = text::shorten(&tab.secrets().mask(message), MAX_MESSAGE_CHARS);
    if dialog.r#type == "alert" {
        let message = Message { text: dialog.message.clone(), is_marked: true, ..Message::default() };
        super::recorded::note(tab, What::Said(vec![message]));
    }
    tab.state.update(|state| {
        let dialogs = &mut state.dialogs;
        let in_a_row = dialogs.run.filter(|(_, at)| dialogs.acting_calls > 0 || at.elapsed() < LOOP_GAP).map_or(1, |(count, _)| count + 1);
        dialogs.run = Some((in_a_row, Instant::now()));
        let (policy, prompt_text) = state.client.policy.get();
        let is_acting = dialogs.acting_calls > 0 && state.input.was_sent();
        let by_agent = is_acting || dialogs.last_acted.is_some_and(|at| at.elapsed() < AGENT_WAKE);
        let (answer, why_left) = match tab.kind {
            _ if state.interception.is_for_research() && in_a_row <= LOOP_LENGTH => (Answer::Accept, ""),
            BrowserKind::Everyday if !by_agent => (Answer::Manual, "The user caused it, or the page did by itself, so it is left to them. Answer it only if they ask you to."),
            BrowserKind::Everyday if dialog.r#type == "beforeunload" => (
                Answer::Manual,
                "It guards unsaved work: ask the user, then accept or dismiss it with the dialog tool.",
            ),
            _ if in_a_row > LOOP_LENGTH => (Answer::Manual, "The page opens dialogs without end. Close the tab."),
            _ => (
                policy,
                "Accept or dismiss it with the dialog tool; what opened it then goes on, so do not repeat that.",
            ),
        };
        if dialog.r#type == "alert" {
            dialogs.alert = Some(dialog.message.clone());
        }
        dialogs.open = Some(Open { dialog, session: session.clone(), why_left });
        drop(state.answer_dialog(answer, prompt_text));
    });
}
