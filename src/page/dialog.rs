//! Alerts, confirms, prompts and `beforeunload`.

use std::{sync::Arc, time::Duration};

use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Driver, Home, Page,
    capture::Effort,
    op::Answer,
    state::{State, push_bounded},
};
use crate::{
    cdp::{Event, Session},
    error::{Code, Error, Result},
    sync::Shared,
    text,
};

/// This many dialogs in a row, each within `LOOP_GAP` of the last, are a loop that answering cannot end.
const LOOP_LENGTH: u32 = 50;
const LOOP_GAP: Duration = Duration::from_millis(250);
/// In the everyday browser, a dialog this long after an agent's call is the user's own.
const AGENT_WAKE: Duration = Duration::from_secs(3);

/// A client's choice, shared by all its tabs.
#[derive(Clone, Default)]
pub struct DialogPolicy(Arc<Shared<(Answer, Option<String>)>>);

#[derive(Default)]
pub struct Dialogs {
    pub policy: DialogPolicy,
    pub acting_calls: u32,
    pub last_acted: Option<Instant>,
    open: Option<Open>,
    run: Option<(u32, Instant)>,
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
}

impl Dialogs {
    /// Many actions that each open one dialog are no loop.
    pub fn begin_action(&mut self) {
        self.acting_calls += 1;
        self.run = None;
    }

    pub fn blocking(&self) -> Option<Error> {
        let Open { dialog, why_left, .. } = self.open.as_ref()?;
        let message = format!("A {} dialog is open: {}. {why_left}", dialog.r#type, text::quote(&dialog.message));
        Some(
            Code::DialogOpen.because(message).with("dialog", json!({"type": dialog.r#type, "message": dialog.message})),
        )
    }
}

fn answer(
    state: &mut State,
    session: &Session,
    dialog: Dialog,
    accept: bool,
    prompt_text: Option<String>,
) -> impl Future<Output = Result<Value>> + use<> {
    let verb = if accept { "accepted" } else { "dismissed" };
    state.console.add("dialog", &format!("{} {verb}: {}", dialog.r#type, dialog.message));
    push_bounded(&mut state.journal.dialogs, json!({"type": dialog.r#type, "message": dialog.message, "answer": verb}));
    if dialog.r#type == "beforeunload" && !accept {
        state.frames.values_mut().for_each(|frame| frame.navigating = None);
    }
    session
        .call(HandleJavaScriptDialogParams { accept, prompt_text: Some(prompt_text.unwrap_or(dialog.default_prompt)) })
}

impl Page {
    pub(super) fn on_dialog_event(&self, session: &Session, event: &Event) {
        self.state.update(|state| {
            state.dialogs.open = None;
            let Some(mut dialog) = event.read::<Dialog>().filter(|_| event.method.ends_with("Opening")) else { return };
            dialog.message = text::shorten(&dialog.message, 500);
            let dialogs = &mut state.dialogs;
            let in_a_row = dialogs.run.filter(|(_, at)| at.elapsed() < LOOP_GAP).map_or(1, |(count, _)| count + 1);
            dialogs.run = Some((in_a_row, Instant::now()));
            let (policy, prompt_text) = dialogs.policy.0.lock().clone();
            let by_agent = dialogs.acting_calls > 0 || dialogs.last_acted.is_some_and(|at| at.elapsed() < AGENT_WAKE);
            let why_left = match self.home {
                Home::Everyday if !by_agent => "The user caused it, so it is left to them.",
                Home::Everyday if dialog.r#type == "beforeunload" => {
                    "It guards unsaved work: ask the user, then accept or dismiss it with the dialog tool."
                }
                _ if in_a_row > LOOP_LENGTH => "The page opens dialogs without end. Close the tab.",
                _ if policy == Answer::Manual => {
                    "Accept or dismiss it with the dialog tool; what opened it then goes on, so do not repeat that."
                }
                _ => return drop(answer(state, session, dialog, policy == Answer::Accept, prompt_text)),
            };
            dialogs.open = Some(Open { dialog, session: session.clone(), why_left });
        });
    }
}

impl Driver<'_> {
    pub(super) async fn dialog(&self, policy: Answer, prompt_text: Option<String>) -> Result<Value> {
        let open = self.state().dialogs.open.take_if(|_| policy != Answer::Manual);
        let Some(Open { dialog, session, .. }) = open else {
            *self.state().dialogs.policy.0.lock() = (policy, prompt_text);
            return Ok(json!({"success": true, "policy": policy}));
        };
        let (mark, before) = (self.mark(), self.state().last_lines.clone());
        let answered =
            self.page.state.update(|state| answer(state, &session, dialog, policy == Answer::Accept, prompt_text));
        answered.await?;
        let aftermath = async {
            self.note_input();
            self.settle(self.main_world().await.ok().as_deref()).await;
            Ok(self.outcome(&mark, before.as_deref().map(|lines| (lines, Effort::Quick)), json!({})).await)
        };
        // The answer stands even where it led straight to another dialog, or closed the tab.
        Ok(self.guarded(true, false, aftermath).await.unwrap_or_else(|next| {
            self.state().journal.note(next.message);
            let mut outcome = self.plain_outcome(json!({}));
            self.add_journal(&mut outcome);
            outcome
        }))
    }
}
