//! Finds the element that a target names: in the main frame, or else in its frames.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use tokio::time::timeout;

use super::{Driver, aim, found::Found};
use crate::{
    error::{Code, Result},
    page::{
        ids::{ElementId, Ref},
        op::{Locator, Target, Within},
        report::Recovered,
        script::{
            FrameScript,
            answers::{Located, Resolved},
        },
    },
    text,
};

/// A frozen frame must not hold up the search of the others.
const FRAME_PATIENCE: Duration = Duration::from_secs(2);
const LISTED_MATCHES: usize = 10;
const LISTED_NEAREST: usize = 5;

type Answers = Vec<(Arc<FrameScript>, Located)>;

/// With `on_trust` a ref is not looked up: every step checks its element anyway.
pub async fn find(driver: Driver<'_>, target: &Target, on_trust: bool) -> Result<Found> {
    match target.locator {
        Locator::Ref(reference) if on_trust => {
            driver.reader.snapshots.element_of(reference).map(|(script, id)| Found::new(script, id))
        }
        Locator::Ref(reference) => resolve(driver, reference, target.fallback).await,
        _ => the_only_match(driver, target, ask_frames(driver, target).await?).await,
    }
}

pub async fn has_match(driver: Driver<'_>, target: &Target) -> Result<bool> {
    Ok(ask_frames(driver, target).await?.iter().any(|(_, located)| !matches!(located, Located::None(_))))
}

async fn resolve(driver: Driver<'_>, reference: Ref, fallback: bool) -> Result<Found> {
    let snapshots = driver.reader.snapshots;
    let (script, id) = snapshots.element_of(reference)?;
    let Resolved { id, recovered } = driver.call.unless_stalled(script.resolve_ref(id, fallback)).await?;
    let reference = snapshots.ref_of(&script, id).await.map(|reference| reference.to_string());
    Ok(Found { script, id, recovered: recovered.map(|step| Recovered { step, reference }) })
}

async fn ask_frames(driver: Driver<'_>, target: &Target) -> Result<Answers> {
    let (first, scope, holding) = match &target.within {
        Some(Within::Ref(reference)) => {
            let scope = resolve(driver, *reference, target.fallback).await?;
            (scope.script, Some(scope.id), None)
        }
        Some(Within::Text(text)) => (driver.call.main_script().await?, None, Some(text.as_str())),
        None => (driver.call.main_script().await?, None, None),
    };
    let ask = |script: &FrameScript, scope| script.locate(&target.locator, target.wanted, scope, holding);
    let located = driver.call.unless_stalled(ask(&first, scope)).await?;
    if !matches!(located, Located::None(_)) {
        return Ok(vec![(first, located)]);
    }
    // This look also makes new closed shadow roots known to the script, for the next try.
    let (mut frames, _) = driver.reader.scripts().await?;
    frames.retain(|script| script.parent.is_some() && !matches!(target.locator, Locator::At(_)));
    if let Some(Within::Ref(reference)) = target.within {
        let inside = driver.reader.frames_under(reference).await?;
        frames.retain(|script| inside.contains(&script.number));
    }
    let replies = join_all(frames.iter().map(|script| timeout(FRAME_PATIENCE, ask(script, None)))).await;
    let answered = frames.into_iter().zip(replies).filter_map(|(script, reply)| Some((script, reply.ok()?.ok()?)));
    Ok([(first, located)].into_iter().chain(answered).collect())
}

async fn the_only_match(driver: Driver<'_>, target: &Target, answers: Answers) -> Result<Found> {
    let count_of = |located: &Located| match located {
        Located::One { .. } => 1,
        Located::Several { count, .. } => *count,
        Located::None(_) => 0,
    };
    let count: usize = answers.iter().map(|(_, located)| count_of(located)).sum();
    let (mut listed, mut has_scope) = (Vec::new(), false);
    for (script, located) in answers {
        match located {
            Located::One { id } if count == 1 => return Ok(Found::new(script, id)),
            Located::One { id } => listed.extend(line_of(driver, &script, id).await),
            Located::Several { lines, .. } => listed.extend(decoded(driver, &script, &lines).await),
            Located::None(missing) => {
                has_scope |= !missing.lacks_scope;
                if let Some(row) = missing.hover.filter(|_| count == 0) {
                    aim::rest_on(driver, &Found::new(script, row)).await?;
                }
            }
        }
    }
    listed.truncate(LISTED_MATCHES);
    Err(match &target.within {
        _ if count > 1 => Code::AmbiguousTarget.because(format!(
            "{count} elements match. Use the ref of the one you mean, or within: {}",
            listed.join("; ")
        )),
        Some(Within::Text(held)) if !has_scope => Code::TargetNotFound
            .because(format!("nothing on show holds the text {} for within", text::quote(text::prefix(held, 60))))
            .transient(),
        _ => Code::TargetNotFound.because("nothing on show matches").transient(),
    })
}

async fn decoded(driver: Driver<'_>, script: &Arc<FrameScript>, encoded: &str) -> Vec<String> {
    driver.reader.snapshots.decode(script, encoded).await.into_iter().map(|line| line.text.to_string()).collect()
}

async fn line_of(driver: Driver<'_>, script: &Arc<FrameScript>, id: ElementId) -> Option<String> {
    let reference = driver.reader.snapshots.ref_of(script, id).await?;
    let line = driver.reader.snapshots.line_of(script, reference);
    Some(line.unwrap_or_else(|| format!("one in a frame [{reference}]")))
}

/// The controls whose names are most like that of a target which is missing.
pub async fn nearest(driver: Driver<'_>, target: &Target) -> Vec<String> {
    let (Locator::Any(name) | Locator::Text(name) | Locator::Role { name: Some(name), .. }) = &target.locator else {
        return Vec::new();
    };
    let mut nearest = Vec::new();
    let gather = async {
        for script in driver.reader.snapshots.scripts() {
            if let Ok(lines) = script.nearest_matches(name).await {
                nearest.extend(decoded(driver, &script, &lines).await);
            }
        }
    };
    // The call's deadline may be no further off than this.
    timeout(Duration::from_millis(400), gather).await.ok();
    nearest.truncate(LISTED_NEAREST);
    nearest
}
