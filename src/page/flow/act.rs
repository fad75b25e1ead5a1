//! An action from start to end: a look before, the input, the wait for its effects, and a look after.

use futures::FutureExt;

use super::{
    choose,
    interrupt::{self, TabUse},
    outcome::{self, Before, Pressed},
    page_tool, posting, seek,
    settle::settle,
    write,
};
use crate::{
    error::{Code, Error, Result},
    page::{
        input::{Driver, SentInput, click, drag, keyboard, pointer, secret, upload, viewport},
        op::Action,
        read::Look,
        report::{ActionResult, Failed, News, Outcome},
    },
    progress::Delivery,
};

/// Sends the input, and returns once the page has come to rest.
async fn perform(driver: Driver<'_>, action: &Action) -> Result<SentInput> {
    secret::keep_in_place(driver, action).boxed().await?;
    let unpolled = driver.writes.unpolled.lock().take();
    let input = match action {
        Action::Write(wanted) => return write::write(driver, wanted).boxed().await,
        Action::Select { target, choice } => return choose::select(driver, target, choice).boxed().await,
        Action::PageTool(wanted) => return page_tool::call(driver, wanted).boxed().await,
        Action::Seek(wanted) => return seek::seek(driver, wanted).boxed().await,
        Action::Check { target, checked, value } => {
            return choose::check(driver, target, *checked, value.as_deref()).boxed().await;
        }
        Action::Click { spot, click } => match unpolled {
            Some(unpolled) => return posting::click_at_once(driver, spot, click, unpolled).boxed().await,
            None => click::click(driver, spot, click).boxed(),
        },
        Action::Hover(spot) => pointer::hover(driver, spot).boxed(),
        Action::Press(press) => keyboard::press(driver, press).boxed(),
        Action::Scroll { target, by } => pointer::scroll(driver, target.as_ref(), *by).boxed(),
        Action::Drag(wanted) => drag::drag(driver, wanted).boxed(),
        Action::Resize(screen) => viewport::resize(driver, *screen).boxed(),
        Action::Upload { target, files } => upload::upload(driver, target, files).boxed(),
    };
    let done = input.await?;
    settle(driver, Some(&done.script)).await;
    Ok(done)
}

pub async fn act(driver: Driver<'_>, action: &Action) -> Result<Outcome, Failed> {
    let presses = matches!(action, Action::Click { .. } | Action::Press(_));
    let work = async {
        let before = Before::look(driver).await?;
        let result = perform(driver, action).await;
        let changes_styles_alone =
            matches!(action, Action::Hover(_) | Action::Scroll { .. } | Action::Seek(_) | Action::Resize(_));
        let look = if changes_styles_alone { Look::Walk } else { Look::IfChanged };
        match result {
            Ok(SentInput { result, may_submit, .. }) => {
                let press = if may_submit {
                    Pressed::Submit
                } else if presses {
                    Pressed::Other
                } else if matches!(action, Action::Upload { .. }) {
                    Pressed::Files
                } else {
                    Pressed::Nothing
                };
                Ok(before.after_press(press).outcome(driver, result, look).await)
            }
            // The input has had its effects, whatever became of the action. A page that is stalled cannot tell them.
            Err(error) if driver.tab.state.lock().input.was_sent() && error.code != Code::Timeout => {
                Err(Failed::with_outcome(error, before.outcome(driver, ActionResult::default(), look).await))
            }
            Err(error) => Err(error.into()),
        }
    };

    match interrupt::run(driver.tab, TabUse::Act, work).await {
        Err(Failed { error, .. })
            if error.code == Code::TabClosed && presses && driver.tab.state.lock().input.was_sent() =>
        {
            // A press that closes its own tab has worked. Where the user closed it, the press may have come too late.
            if !driver.tab.state.lock().input.may_close_tab || driver.call.progress.delivery() == Delivery::None {
                return Err(
                    Error { message: format!("The input may or may not have arrived. {error}"), ..error }.into()
                );
            }
            Ok(Outcome {
                tab_closed: true,
                ..Outcome::new(driver.tab.summary(), ActionResult::default(), News::default())
            })
        }
        Err(Failed { error, outcome: None })
            if matches!(error.code, Code::DialogOpen | Code::Timeout) && driver.tab.state.lock().input.was_sent() =>
        {
            Err(Failed::with_outcome(error, outcome::without_looking(driver.tab, ActionResult::default())))
        }
        result => result,
    }
}
