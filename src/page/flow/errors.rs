//! Which of a page's error messages are its answer to a submit.

use std::time::Duration;

use futures::future::join_all;

use crate::{
    page::{
        input::Driver,
        read::Lines,
        script::answers::{Message, SubmitErrors},
    },
    text,
};

const FRAME_PATIENCE: Duration = Duration::from_secs(1);
const MAX_ASKED_FRAMES: usize = 20;
const MAX_ERRORS: usize = 10;
/// A message is looked for in the page's earlier lines by this much of it.
const COMPARED_CHARS: usize = 40;

/// What is known of a message besides its own looks.
#[derive(Clone, Copy, Default)]
struct Circumstances {
    was_on_show: bool,
    /// The last submit was refused with the same words.
    was_reported: bool,
    is_new_page: bool,
    is_explicit_submit: bool,
}

/// A red hint or a banner may have stood there all along, and a new page may have red text of its own.
fn answers_submit(message: &Message, known: Circumstances) -> bool {
    if !known.was_on_show {
        return message.is_declared || message.is_at_field || message.reads_as_error || !known.is_new_page;
    }
    let is_about_form = message.is_at_field || message.is_in_form;
    (known.is_explicit_submit || known.is_new_page)
        && (known.was_reported || (message.is_declared && (is_about_form || known.is_new_page)))
}

async fn on_show(driver: Driver<'_>) -> Vec<SubmitErrors> {
    let scripts = driver.reader.snapshots.scripts();
    let asked = scripts
        .iter()
        .take(MAX_ASKED_FRAMES)
        .map(|script| tokio::time::timeout(FRAME_PATIENCE, script.submit_errors()));
    join_all(asked).await.into_iter().flatten().flatten().collect()
}

fn texts(messages: impl Iterator<Item = Message>) -> Vec<String> {
    let mut texts = Vec::new();
    for Message { text, .. } in messages {
        if !texts.contains(&text) && texts.len() < MAX_ERRORS {
            texts.push(text);
        }
    }
    texts
}

pub async fn after_submit(driver: Driver<'_>, before: &Lines, is_new_page: bool) -> Vec<String> {
    let frames = on_show(driver).await;
    let is_explicit_submit = frames.iter().any(|frame| frame.is_explicit);
    let reported = &mut driver.tab.state.lock().journal.last_errors;
    let is_answer = |message: &Message| {
        let quoted = text::quote(text::prefix(&message.text, COMPARED_CHARS));
        let was_on_show = before.iter().any(|line| line.text.contains(quoted.trim_matches('"')));
        let was_reported = reported.contains(&message.text);
        answers_submit(message, Circumstances { was_on_show, was_reported, is_new_page, is_explicit_submit })
    };
    let errors = texts(frames.into_iter().flat_map(|frame| frame.messages).filter(is_answer));
    if !errors.is_empty() || is_explicit_submit || is_new_page {
        reported.clone_from(&errors);
    }
    errors
}

/// For a wait that timed out, which has no submit to compare the page with.
pub async fn still_shown(driver: Driver<'_>) -> Vec<String> {
    let messages = on_show(driver).await.into_iter().flat_map(|frame| frame.messages);
    let reported = driver.tab.state.lock().journal.last_errors.clone();
    texts(messages.filter(|message| message.is_declared || message.reads_as_error || reported.contains(&message.text)))
}

pub async fn alarms(driver: Driver<'_>) -> Vec<String> {
    texts(on_show(driver).await.into_iter().flat_map(|frame| frame.messages).filter(|message| message.is_alarm))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_refusal_is_an_answer_and_a_standing_hint_is_none() {
        let red = Message { is_at_field: true, ..Message::default() };
        let again = Circumstances { was_on_show: true, is_explicit_submit: true, ..Circumstances::default() };
        assert!(answers_submit(&red, Circumstances::default()));
        assert!(!answers_submit(&red, again));
        assert!(answers_submit(&red, Circumstances { was_reported: true, ..again }));
        let banner = Message { is_declared: true, ..Message::default() };
        assert!(!answers_submit(&banner, again));
        assert!(answers_submit(&banner, Circumstances { is_new_page: true, ..again }));
        assert!(!answers_submit(&Message::default(), Circumstances { is_new_page: true, ..Circumstances::default() }));
    }
}
