//! Selects, checkboxes and radios, checked after the page has had its say.

use futures::FutureExt;

use super::{list, settle::settle};
use crate::{
    error::{Error, Result},
    page::{
        input::{Driver, choose, target::Found},
        op::{Choice, Target},
        report::{ActionResult, Detail, Known},
        script::answers::{List, NativeList, Selection, ToggleState},
    },
};

pub async fn select(driver: Driver<'_>, target: &Target, choice: &Choice) -> Result<ActionResult> {
    let (found, list) = choose::begin(driver, target, choice).await?;
    let wants_labels = matches!(choice, Choice::Options(_));
    let (description, selection) = match list {
        List::Native(list) => {
            (list.description.clone(), Some(verify_native(driver, &found, list, wants_labels).await?))
        }
        List::Custom(list) => (list.description.clone(), list::choose(driver, &found, &list).boxed().await?),
    };
    let detail = match selection {
        Some(Selection { values, .. }) if !wants_labels => Detail::Selected { values },
        selection => Detail::Chosen { selected: selection.map(|selection| selection.labels).into() },
    };
    Ok(found.done(&description).result.with(detail))
}

async fn verify_native(driver: Driver<'_>, found: &Found, list: NativeList, by_label: bool) -> Result<Selection> {
    let script = &found.script;
    settle(driver, Some(script)).await;
    // Where the choice took the page or the select away, it holds what it left with.
    let now = driver.call.unless_left(script, script.read_select(list.id)).await?.flatten().unwrap_or(list.at_once);
    if now.values == list.wanted.values {
        return Ok(now);
    }
    let shown = |selection: Selection| if by_label { selection.labels } else { selection.values };
    let message = format!("The page undid the choice in {}. Do not repeat it; see readback.", list.description);
    Err(Error::mismatch(message, shown(list.wanted), shown(now), 1))
}

pub async fn check(driver: Driver<'_>, target: &Target, checked: bool, value: Option<&str>) -> Result<ActionResult> {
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
    Ok(found.done(&toggle.description).result.with(Detail::Checked { checked }))
}
