//! Finds, before an action changes the page, a target by which a job could find the same element again.

use super::{Driver, found::Found, search};
use crate::page::{
    op::{Locator, Target, Within},
    report::LastingTarget,
    script::answers::Lasting,
};

async fn lasting(driver: Driver<'_>, target: &Target, found: &Found, given: String) -> Option<LastingTarget> {
    let asked = driver.call.unless_stalled(found.script.lasting_target(found.id, target.wanted));
    let Lasting { locator, rows } = asked.await.ok()??;
    // The script knows only its own frame, and the main frame's match would come first.
    if found.script.parent.is_some() {
        let within = rows.first().cloned().map(Within::Text);
        let exact = Target { within, exact: true, ..Target::new(locator.clone()).wanting(target.wanted) };
        search::find(driver, &exact, false, false)
            .await
            .ok()
            .filter(|same| same.script.key == found.script.key && same.id == found.id)?;
    }
    Some(LastingTarget { given, locator, rows })
}

pub async fn note(driver: Driver<'_>, target: &Target, found: &Found) {
    let lasts = !found.is_partial && !matches!(target.within, Some(Within::Ref(_)));
    let given = match &target.locator {
        _ if !target.is_drafted => return,
        Locator::Ref(reference) => reference.to_string(),
        _ if lasts => return,
        Locator::Any(text) | Locator::Text(text) => text.clone(),
        _ => String::new(),
    };
    let is_known = driver.tab.state.lock().input.lasting.iter().any(|known| known.given == given);
    if !is_known {
        let lasting = lasting(driver, target, found, given).await;
        driver.tab.state.lock().input.lasting.extend(lasting);
    }
}
