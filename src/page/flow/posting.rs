//! A batch sends a form without waiting for a poller to take its last text. The form's request is held instead, and
//! dropped if it lacks that text.

use futures::FutureExt;

use super::{polling::await_rest_of_grace, settle::settle};
use crate::{
    error::{Code, Error, Result},
    page::{
        input::{Driver, SentInput, click, search, watched::Unpolled},
        op::{Click, Spot},
        watch::SharedOutgoing,
        wire::{Check, Fate, Guard, RowValue, Rule, SeenRequest, Wanted, shape_of},
    },
    sync::OnDrop,
    text,
};

/// None where the click is not on a button that sends the text's form.
async fn guard_for(driver: Driver<'_>, spot: &Spot, Unpolled { watched, name, .. }: &Unpolled) -> Option<Guard> {
    let Spot::On(target) = spot else { return None };
    let found =
        search::find(driver, target, false, true).await.ok().filter(|found| found.script.key == watched.script.key)?;
    let names = driver.call.unless_stalled(found.script.names_posted_by(found.id)).await.ok()??;
    let (written, previous, _) = watched.written.clone()?;
    let values = vec![RowValue { spellings: vec![written.clone()], is_typed: true }];
    let check = Check { name: name.clone(), paths: vec![name.clone()], wanted: Wanted::Newer { written, previous } };
    let rule = Rule { shape: Some(shape_of(&names)), checks: vec![check], ..Rule::default() };
    Some(Guard { values, rules: vec![rule], may_drop: true, is_commit: true, hurries: false, is_for_click: true })
}

fn withheld(field: &str, request: &SeenRequest) -> Option<Error> {
    let found = request.difference.as_ref().filter(|_| matches!(request.fate, Fate::BeingDropped | Fate::Dropped))?;
    let message = format!(
        "The click's request was stopped before it left, because it still had {} for {field}.",
        text::quote(found.found.as_deref().unwrap_or_default())
    );
    Some(Code::WriteUndone.because(message).advising("The page may only have been slow: send the click again."))
}

/// Returns once the page has come to rest.
pub async fn click_at_once(driver: Driver<'_>, spot: &Spot, click: &Click, unpolled: Unpolled) -> Result<SentInput> {
    let (tab, outgoing) = (driver.tab, SharedOutgoing::default());
    let _stop_holding = OnDrop(|| tab.lend_outgoing(None));
    match guard_for(driver, spot, &unpolled).await {
        None => await_rest_of_grace(unpolled.written_at).await,
        guard => {
            outgoing.update(|outgoing| outgoing.set_guard(guard, true));
            tab.lend_outgoing(Some(outgoing.clone()));
        }
    }
    let done = click::click(driver, spot, click).boxed().await?;
    settle(driver, Some(&done.script)).await;
    let (requests, field) = (outgoing.lock().seen().requests, &unpolled.watched.target);
    if let Some(error) = requests.iter().find_map(|request| withheld(field, request)) {
        tab.state.lock().habits.has_sent_too_early = true;
        return Err(error);
    }
    let is_known = |request: &SeenRequest| request.rule.is_some() || request.carries_row;
    if !requests.iter().any(is_known) && requests.iter().any(|request| !request.is_beacon) {
        tab.note(format!("No request was seen to carry the text of {field}. Check what was stored."));
    }
    Ok(done)
}
