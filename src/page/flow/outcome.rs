//! Tells what came of an action.

use std::sync::Arc;

use futures::future::join;

use super::errors;
use crate::{
    error::Result,
    page::{
        input::Driver,
        read::{Lines, Look, changes},
        report::{ActionResult, Outcome},
        script::answers::Moment,
        watch::{Mark, Phase, TabWatch},
    },
};

const MAX_PENDING_REQUESTS: usize = 5;
const MAX_SENT_REQUESTS: usize = 3;

/// What an action pressed.
#[derive(Clone, Copy, PartialEq)]
pub enum Pressed {
    Nothing,
    /// A click or a key that sends no form.
    Other,
    Submit,
    /// Files were given, which a page may refuse at once.
    Files,
}

/// Where the page stood before an action.
pub struct Before {
    pressed: Pressed,
    mark: Mark,
    /// None where it has not been read, so that no changes can be told.
    lines: Option<Arc<Lines>>,
    behind_dialog: Option<Arc<Lines>>,
}

/// An outcome that tells the browser's news, without a look at the page.
pub fn without_looking(tab: &TabWatch, result: ActionResult) -> Outcome {
    Outcome::new(tab.summary(), result, tab.take_news())
}

impl Before {
    pub async fn look(driver: Driver<'_>) -> Result<Self> {
        let lines = Some(driver.reader.baseline().await?);
        Ok(Self { lines, ..Self::last_seen(driver) })
    }

    /// For a page that cannot be read now, or whose news may have come already.
    pub fn last_seen(driver: Driver<'_>) -> Self {
        let (lines, behind_dialog) = (driver.reader.snapshots.latest(), driver.reader.snapshots.behind_dialog());
        Self { pressed: Pressed::Nothing, mark: driver.tab.mark(), lines, behind_dialog }
    }

    pub fn after_press(self, pressed: Pressed) -> Self {
        Self { pressed, ..self }
    }

    /// Never fails: the action has happened, whatever else goes wrong while we look.
    pub async fn outcome(&self, driver: Driver<'_>, result: ActionResult, look: Look) -> Outcome {
        let tab = driver.tab;
        // A page that waits for the next one's server answers no script.
        let is_held = tab.state.lock().frames.main_phase() == Some(Phase::Started);
        let was_pressed = matches!(self.pressed, Pressed::Other | Pressed::Submit);
        let review = driver.writes.review(driver.call, Moment::After, was_pressed);
        let after = if is_held { None } else { Some(join(review, driver.reader.all_frames(look)).await.1) };
        let mark = tab.mark();
        let errors = match (&self.lines, &after) {
            (Some(before), Some(Ok(_))) if matches!(self.pressed, Pressed::Submit | Pressed::Files) => {
                errors::after_submit(driver, before, mark.documents != self.mark.documents).await
            }
            _ => Vec::new(),
        };
        // A form's worth of steps would say every value twice.
        let verified = result.verified_target().filter(|_| driver.call.progress.is_batch());
        let changes = match (&self.lines, after) {
            (Some(before), Some(Ok(after))) if mark.documents != self.mark.documents => {
                changes::on_new_page(before, &after)
            }
            (Some(before), Some(Ok(after))) => match &self.behind_dialog {
                Some(behind) if !changes::is_behind_dialog(&after) => {
                    changes::between(&changes::with_page_behind(before, behind), &after, verified)
                }
                _ => changes::between(before, &after, verified),
            },
            (_, Some(Err(error))) => {
                tab.note(format!("The page could not be read afterwards: {error}"));
                None
            }
            _ => None,
        };
        if tab.state.lock().input.take_file_chooser().is_some() {
            tab.note("This opens a file chooser. Use the upload tool on the same target.");
        }
        let outcome = without_looking(tab, result);
        let state = tab.state.lock();
        Outcome {
            navigation: (mark != self.mark).then(|| state.address.location().clone()),
            loading: state.frames.main_phase().is_some_and(|phase| phase != Phase::Requested),
            pending_requests: state.shown_pending_requests().into_iter().take(MAX_PENDING_REQUESTS).collect(),
            sent: state.sent_requests().take(if was_pressed { MAX_SENT_REQUESTS } else { 0 }).collect(),
            undone: driver.writes.take_untold(),
            changes,
            errors,

            ..outcome
        }
    }
}
