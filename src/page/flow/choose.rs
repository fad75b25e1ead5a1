//! Selects, checkboxes and radios, checked after the page has had its say.

use futures::FutureExt;

use super::{
    list,
    settle::{await_refetched_form, read_at_rest},
};
use crate::{
    error::{Error, Result},
    page::{
        input::{Driver, SentInput, choose, target::Found, watched::Watched},
        op::{Choice, Pace, Target},
        report::{Detail, Known},
        script::answers::{List, NativeList, Selection, ToggleState, WatchKind},
    },
};

pub async fn select(driver: Driver<'_>, target: &Target, choice: &Choice) -> Result<SentInput> {
    let (mut found, mut list) = choose::begin(driver, target, choice).await?;
    // A custom list has had no input yet, and a redraw would close it between two clicks.
    if matches!(list, List::Custom(_)) && driver.is_fetching() {
        await_refetched_form(driver, &found.script).await;
        (found, list) = choose::begin(driver, target, choice).await?;
    }
    let wants_labels = matches!(choice, Choice::Options(_) | Choice::Paths(_));
    let is_native = matches!(list, List::Native(_));
    let (id, description, selection) = match list {
        List::Native(list) => {
            (list.id, list.description.clone(), verify_native(driver, &found, list, wants_labels).await?)
        }
        List::Custom(list) => {
            let chosen = list::choose(driver, &found, &list, choice, target.exact).boxed().await?;
            found.is_partial |= chosen.is_partial;
            (list.id, list.description, chosen.selection)
        }
    };
    if let Some(selection) = &selection {
        let verified = is_native.then(|| selection.labels.join(", "));
        watch(driver, &found.leading_to(id), WatchKind::Choice, &description, verified).await;
    }
    let detail = match selection {
        Some(Selection { values, .. }) if !wants_labels => Detail::Selected { values },
        selection => Detail::Chosen { selected: selection.map(|selection| selection.labels).into() },
    };
    Ok(found.done(&description).with(detail))
}

async fn watch(driver: Driver<'_>, control: &Found, kind: WatchKind, description: &str, verified: Option<String>) {
    let watched = Watched {
        script: control.script.clone(),
        id: control.id,
        kind,
        target: description.into(),
        verified,
        written: None,
    };
    driver.writes.watch(driver.call, watched).await;
}

/// None for a menu, which acts on a choice and then goes back to its blank option.
async fn verify_native(
    driver: Driver<'_>,
    found: &Found,
    list: NativeList,
    by_label: bool,
) -> Result<Option<Selection>> {
    let (call, script, id) = (driver.call, &found.script, list.id);
    let read = || async move { call.unless_left(script, script.read_select(id)).await.map(Option::flatten) };
    let holds = |now: &Option<Selection>| now.as_ref().is_some_and(|now| now.values == list.wanted.values);
    // Where the choice took the page or the select away, it holds what it left with.
    let now = read_at_rest(driver, script, read, holds).await?.unwrap_or(list.at_once);
    if now.values == list.wanted.values {
        return Ok(Some(now));
    }
    if let ([label], true) =
        (&list.wanted.labels[..], now.values == list.before.values && now.values.concat().is_empty())
        && call.unless_left(script, script.acted_on_choice(label)).await? != Some(false)
    {
        driver.tab.note("The page acted on the choice, and then reset the list, as a menu does. See changes.");
        return Ok(None);
    }
    let shown = |selection: Selection| if by_label { selection.labels } else { selection.values };
    let message = format!("The page undid the choice in {}.", list.description);
    Err(Error::mismatch(message, shown(list.wanted), shown(now), 1).advising(list::DO_NOT_REPEAT))
}

pub async fn check(driver: Driver<'_>, target: &Target, checked: bool, value: Option<&str>) -> Result<SentInput> {
    let (found, toggle) = choose::toggle(driver, target, checked, value).await?;
    let (script, id, wanted) = (&found.script, toggle.id, ToggleState::Checked(checked));
    let read = || async move { driver.call.unless_left(script, script.toggle_state(id)).await.map(Option::flatten) };
    let needed_no_click = toggle.state == wanted;
    if needed_no_click {
        // Or the timers of the action before would be waited for a second time.
        drop(script.begin_action());
    }
    let state = match needed_no_click && driver.pace == Pace::MidForm {
        true => read().await?,
        false => read_at_rest(driver, script, read, |state| state.as_ref() == Some(&wanted)).await?,
    };
    let checked = match state {
        None => Known::Unknown,
        Some(state) if state == wanted => {
            watch(
                driver,
                &found.leading_to(toggle.id),
                WatchKind::Toggle,
                &toggle.description,
                Some(checked.to_string()),
            )
            .await;
            Known::Is(checked)
        }
        Some(state) => {
            let message = format!(
                "{} was clicked, but the page kept it as it was. Take a snapshot to see why.",
                toggle.description
            );
            return Err(Error::mismatch(message, checked, state, 1));
        }
    };
    Ok(found.done(&toggle.description).with(Detail::Checked { checked }))
}
