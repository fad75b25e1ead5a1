//! The `dialog` tool: answers the open dialog, or sets the policy.

use chromiumoxide::cdp::browser_protocol::page::GetFrameTreeParams;

use super::{
    interrupt::{self, TabUse},
    outcome::{self, Before},
    settle::settle,
};
use crate::{
    error::{Code, Error, Result},
    page::{
        input::Driver,
        op::Answer,
        read::Look,
        report::{ActionResult, PolicySet, Report},
        watch::BrowserKind,
    },
};

/// The browser tells nothing of a dialog that opened while we were not attached. All that shows is a silent page.
async fn require_no_unseen_dialog(driver: Driver<'_>) -> Result<()> {
    let answered = driver.call.unless_stalled(driver.tab.session.call(GetFrameTreeParams::default())).await;
    answered.map_err(|error| match error.code {
        Code::Timeout => Code::DialogOpen.because(
            "The page is silent, and nothing was answered or set. It may show a dialog that opened while no agent was attached, which only the user can answer.",
        ),
        _ => error,
    })
}

pub async fn answer(driver: Driver<'_>, answer: Answer, prompt_text: Option<String>) -> Result<Report> {
    let (tab, before) = (driver.tab, Before::last_seen(driver));
    let Some(answered) = tab.state.update(|state| state.answer_dialog(answer, prompt_text.clone())) else {
        if tab.kind == BrowserKind::Everyday && answer != Answer::Manual {
            require_no_unseen_dialog(driver).await?;
        }
        tab.state.lock().client.policy.set((answer, prompt_text));
        return Ok(Report::Policy(PolicySet { policy: answer }));
    };
    answered.await?;
    let aftermath = async {
        driver.call.note_input();
        settle(driver, driver.call.main_script().await.ok().as_ref()).await;
        Ok(before.outcome(driver, ActionResult::default(), Look::IfChanged).await)
    };
    // The answer stands even where it led straight to another dialog, or closed the tab.
    let outcome = interrupt::run(tab, TabUse::Act, aftermath).await.unwrap_or_else(|next: Error| {
        tab.note(next.message);
        outcome::without_looking(tab, ActionResult::default())
    });
    Ok(outcome.into())
}
