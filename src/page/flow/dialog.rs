//! The `dialog` tool: answers the open dialog, or sets the policy.

use super::{
    interrupt::{self, Manner},
    outcome::{self, Before},
    settle::settle,
};
use crate::{
    error::Result,
    page::{
        input::Driver,
        op::Answer,
        read::Look,
        report::{Deed, PolicySet, Report},
    },
};

pub async fn answer(driver: Driver<'_>, answer: Answer, prompt_text: Option<String>) -> Result<Report> {
    let (tab, before) = (driver.tab, Before::last_seen(driver));
    let Some(answered) = tab.state.update(|state| state.answer_dialog(answer, prompt_text.clone())) else {
        tab.state.lock().dialogs.set_policy(answer, prompt_text);
        return Ok(Report::Policy(PolicySet { policy: answer }));
    };
    answered.await?;
    let aftermath = async {
        driver.call.note_input();
        settle(driver, driver.call.main_script().await.ok().as_ref()).await;
        Ok(before.outcome(driver, Deed::default(), Look::IfChanged).await)
    };
    // The answer stands even where it led straight to another dialog, or closed the tab.
    let outcome = interrupt::run(tab, Manner::Act, aftermath).await.unwrap_or_else(|next| {
        tab.note(next.message);
        outcome::without_looking(tab, Deed::default())
    });
    Ok(outcome.into())
}
