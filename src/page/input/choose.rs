//! Sets selects, checkboxes and radios.

use super::{
    Driver, click,
    target::{self, Found},
};
use crate::{
    error::{Error, Origin, Result},
    page::{
        op::{Choice, Click, Target},
        script::answers::{List, Toggle, ToggleState},
    },
    progress::InputEvent,
};

/// Sets a native select. A custom list is only found.
pub async fn begin(driver: Driver<'_>, target: &Target, choice: &Choice) -> Result<(Found, List)> {
    let call = driver.call;
    let step = |found: Found, _| async move {
        call.note_input();
        call.progress.input(InputEvent::Dispatched);
        let list =
            call.unless_stalled(found.script.begin_choice(found.id, &choice.undivided(), target.highlight)).await;
        match &list {
            Ok(List::Native(_)) => call.progress.input(InputEvent::Arrived),
            // A stalled or lost page may have taken the choice. One that refused, or had gone already, has not.
            Err(error) if error.origin != Origin::Script && !error.transient => {}
            _ => call.progress.input(InputEvent::Stopped),
        }
        list
    };
    target::retry(driver, target, step).await
}

/// Clicks the toggle unless it is as wanted. Its `state` is the one from before.
pub async fn toggle(
    driver: Driver<'_>,
    target: &Target,
    checked: bool,
    value: Option<&str>,
) -> Result<(Found, Toggle)> {
    let call = driver.call;
    let step = |found: Found, attempt| async move {
        let script = &found.script;
        let toggle = call.unless_stalled(script.find_toggle(found.id, value)).await?;
        if toggle.state == ToggleState::Checked(checked) {
            return Ok(toggle);
        }
        if toggle.is_radio && !checked {
            let problem = format!("{} cannot be unchecked. Check another of its group.", toggle.description);
            return Err(Error::invalid("checked", problem));
        }
        let found = found.leading_to(toggle.id);
        click::on_element(driver, &found, attempt, target, &Click::PLAIN).await?;
        // From the mixed state a click leads to only one of the other two.
        if toggle.state == ToggleState::Mixed
            && call.unless_left(script, script.toggle_state(toggle.id)).await?
                == Some(Some(ToggleState::Checked(!checked)))
        {
            click::on_element(driver, &found, attempt, target, &Click::PLAIN).await?;
        }
        Ok(toggle)
    };
    target::retry(driver, target, step).await
}
