//! Selects, checkboxes and radios, checked after the page has had its say.

use super::settle::settle;
use crate::{
    error::{Error, Result},
    page::{
        input::{Driver, choose},
        op::Target,
        report::{Deed, Detail, Known},
        script::answers::ToggleState,
    },
};

pub async fn select(driver: Driver<'_>, target: &Target, value: Option<&str>, label: Option<&str>) -> Result<Deed> {
    let mut attempts = 0;
    loop {
        let (found, selected) = choose::select(driver, target, value, label).await?;
        let (script, values) = (&found.script, vec![selected.value]);
        attempts += 1;
        settle(driver, Some(script)).await;
        // Where the choice took the page away, the value is the one that it left with.
        match driver.call.unless_left(script, script.read_select(selected.id)).await?.flatten() {
            Some(readback) if readback != values && attempts == 2 => {
                let message =
                    format!("The page undid the choice in {}. Do not repeat it; see readback.", selected.description);
                return Err(Error::mismatch(message, values, readback, attempts));
            }
            Some(readback) if readback != values => {}
            _ => return Ok(found.done(&selected.description).deed.with(Detail::Selected { values })),
        }
    }
}

pub async fn check(driver: Driver<'_>, target: &Target, checked: bool, value: Option<&str>) -> Result<Deed> {
    let (found, toggle) = choose::toggle(driver, target, checked, value).await?;
    let (script, wanted) = (&found.script, ToggleState::Checked(checked));
    if toggle.state != wanted {
        settle(driver, Some(script)).await;
    }
    let checked = match driver.call.unless_left(script, script.toggle_state(toggle.id)).await?.flatten() {
        None => Known::Unknown,
        Some(state) if state == wanted => Known::Is(checked),
        Some(state) => {
            let message = format!(
                "{} was clicked, but the page kept it as it was. Take a snapshot to see why.",
                toggle.description
            );
            return Err(Error::mismatch(message, checked, state, 1));
        }
    };
    Ok(found.done(&toggle.description).deed.with(Detail::Checked { checked }))
}
