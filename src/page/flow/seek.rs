//! Scrolls until a text is shown.

use tokio::time::Instant;

use super::settle::settle;
use crate::{
    error::{Code, Result},
    page::{
        input::{
            Driver, SentInput,
            target::{self, Found},
        },
        op::Seek,
        report::{ActionResult, Detail},
        script::answers::{SeekProgress, Sought},
    },
    text,
};

pub async fn seek(driver: Driver<'_>, seek: &Seek) -> Result<SentInput> {
    let call = driver.call;
    let deadline = call.progress.after(seek.timeout);
    let script = match &seek.target {
        Some(target) => {
            let begin = |found: Found, _| call.unless_stalled(found.script.begin_seeking(Some(found.id), seek.way));
            target::retry(driver, target, begin).await?.0.script
        }
        None => {
            let script = call.main_script().await?;
            call.unless_stalled(script.begin_seeking(None, seek.way)).await?;
            script
        }
    };
    call.note_input();
    let wanted = text::quote(text::prefix(&seek.text, 100));
    let (mut last_end, mut from_start, mut may_wrap) = (None, false, seek.way.is_none());
    while Instant::now() < deadline {
        let Sought { progress, scrolled } = call.delivered(script.seek_text(&seek.text, from_start)).await?;
        from_start = false;
        match progress {
            SeekProgress::Found => {
                settle(driver, Some(&script)).await;
                return Ok(SentInput::new(script, ActionResult::default().with(Detail::Scrolled(scrolled))));
            }
            SeekProgress::Moving => {}
            // A feed loads more once its end is in view.
            SeekProgress::End if last_end != Some(scrolled.position) => {
                last_end = Some(scrolled.position);
                settle(driver, Some(&script)).await;
            }
            SeekProgress::End if driver.is_fetching() => call.pause().await?,
            SeekProgress::End if may_wrap && scrolled.position != scrolled.scrolled => {
                (from_start, may_wrap) = (true, false)
            }
            SeekProgress::End => {
                return Err(Code::TargetNotFound.because(format!(
                    "Scrolled to the end, and the text {wanted} was never shown. If another pane holds it, target that one."
                )));
            }
        }
    }
    Err(driver
        .tab
        .timed_out(&format!("The text {wanted} has not been shown yet. Send this again to scroll on from here")))
}
