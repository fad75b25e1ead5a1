//! Where a stored secret may go, and that it stays there.

use super::{Chord, Driver, found::Found, keyboard, search};
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::ElementId,
        op::{Action, Drag, Locator, Place, Press, Spot, Target, Write},
        script::FrameScript,
    },
    secrets::{Kind, StoredSecret},
    text,
};

fn refused(message: impl Into<String>) -> Error {
    Code::SecretRefused.because(message)
}

pub fn named(driver: Driver<'_>, name: &str) -> Result<StoredSecret> {
    let stored = driver.tab.state.lock().client.standing().stored;
    let names: Vec<_> = stored.iter().map(|secret| secret.name.as_str()).collect();
    stored.iter().find(|secret| secret.name == name).cloned().ok_or_else(|| {
        // What was given may be the password itself.
        refused(format!(
            "No secret has that name, and nothing was typed. Stored are: [{}]. The user can add one with `edge-profile-mcp secret set NAME --site ORIGIN`.",
            names.join(", ")
        ))
    })
}

/// From here on the field counts as holding a secret, and the page as having been given one.
pub async fn admit(driver: Driver<'_>, secret: &StoredSecret, field: &Found) -> Result<()> {
    let (call, name) = (driver.call, &secret.name);
    let origin = call.unless_stalled(field.script.own_origin()).await?;
    if origin != secret.site {
        let origin = text::shorten(&origin, 100);
        return Err(refused(format!(
            "The secret {name} is for {} alone, and this field is on {origin}. Nothing was typed.",
            secret.site
        )));
    }
    let is_code = secret.kind == Kind::Totp;
    if !call.unless_stalled(field.script.takes_secret(field.id, is_code)).await? {
        let wanted = if is_code { "a one-line field" } else { "a password field" };
        return Err(refused(format!(
            "The secret {name} goes only into {wanted}, and the target is none. Nothing was typed."
        )));
    }
    if !call.unless_stalled(call.main_script().await?.dedicate_page("secret")).await? {
        return Err(refused(
            "edge_eval has run in this page, and its code could read the secret. Reload the page, and fill it in then.",
        ));
    }
    call.unless_stalled(field.script.mark_secret_field(field.id)).await
}

pub async fn admit_eval(driver: Driver<'_>) -> Result<()> {
    let call = driver.call;
    match async { call.unless_stalled(call.main_script().await?.dedicate_page("eval")).await }.await {
        Ok(true) => Ok(()),
        Ok(false) => Err(refused(
            "This page was given a stored secret, which code could read. edge_eval works again on the next page.",
        )),
        Err(error) => {
            if driver.tab.secrets().has_stored() {
                Err(error)
            } else {
                Ok(())
            }
        }
    }
}

/// Whoever put it there.
async fn holds_secret(driver: Driver<'_>, script: &FrameScript, id: ElementId) -> Result<bool> {
    let field = driver.call.unless_stalled(script.field_contents(id)).await?;
    Ok(field.is_some_and(|field| field.was_given_secret || !driver.tab.secrets().stored_in(&field.text).is_empty()))
}

async fn is_at_secret(driver: Driver<'_>, target: Option<&Target>) -> Result<bool> {
    let (script, id) = match target {
        Some(target) => match search::find(driver, target, false, false).await {
            Ok(Found { script, id, .. }) => (script, Some(id)),
            // The action will say so, or wait for it.
            Err(_) => return Ok(false),
        },
        None => keyboard::focused(driver).await?,
    };
    match id {
        Some(id) => holds_secret(driver, &script, id).await,
        None => Ok(false),
    }
}

/// Refuses what would carry a secret out of its field, whole or a character at a time.
pub async fn keep_in_place(driver: Driver<'_>, action: &Action) -> Result<()> {
    let target = match action {
        _ if !driver.tab.secrets().has_stored() => return Ok(()),
        Action::Press(Press { target, chord, .. }) if Chord::parse(chord)?.copies() => target.clone(),
        Action::Write(Write { target, place, .. }) if *place != Place::Replace => target.clone(),
        Action::Drag(Drag { from: Spot::On(target), .. }) => Some(target.clone()),
        Action::Drag(Drag { from: Spot::At(point), .. }) => Some(Target::new(Locator::At(*point))),
        _ => return Ok(()),
    };
    match is_at_secret(driver, target.as_ref()).await? {
        true => Err(refused(
            "The field holds a stored secret, which cannot be copied, cut, dragged or edited. fill replaces it.",
        )),
        false => Ok(()),
    }
}
