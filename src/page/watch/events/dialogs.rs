//! Answers a dialog as it opens, or leaves it to whoever should.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use tokio::time::Instant;

use super::recorded;
use crate::{
    cdp::{Event, Pending, Session},
    page::{
        op::Answer,
        recording::{Message, What},
        report::DialogAnswer,
        watch::{
            BrowserKind, TabState, TabWatch,
            dialogs::{Dialog, Open},
        },
    },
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
        recorded::note(tab, What::Said(vec![message]));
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
