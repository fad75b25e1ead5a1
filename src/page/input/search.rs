//! Finds the element that a target names: in the main frame, or else in its frames.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use tokio::time::timeout;

use super::{Driver, aim, found::Found};
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::{ElementId, Ref},
        op::{Locator, Target, Wanted, Within},
        report::Recovered,
        script::{
            FrameScript,
            answers::{Located, OneMatch, Resolved},
        },
    },
    text,
};

/// A frozen frame must not hold up the search of the others.
const FRAME_PATIENCE: Duration = Duration::from_secs(2);

const LISTED_MATCHES: usize = 10;
const LISTED_NEAREST: usize = 5;

type Answers = Vec<(Arc<FrameScript>, Located)>;

/// With `on_trust` a ref is not looked up: every step checks its element anyway. With `awaits_rest`, a part of a name
/// is no match while the page may yet draw the whole of it.
pub async fn find(driver: Driver<'_>, target: &Target, on_trust: bool, awaits_rest: bool) -> Result<Found> {
    match target.locator {
        Locator::Ref(reference) if on_trust => {
            driver.reader.snapshots.element_of(reference).map(|(script, id)| Found::new(script, id))
        }
        Locator::Ref(reference) => resolve(driver, reference, target.fallback).await,
        _ => {
            let answers = ask_frames(driver, target).await?;
            let partial = answers.iter().find_map(|(_, located)| located.partial());
            let is_fetching = || driver.tab.state.lock().requests.is_drawing_page();
            if awaits_rest && partial.is_some_and(|partial| !partial.is_at_rest || is_fetching()) {
                return Err(Code::TargetNotFound
                    .because("only a part of a name matches, and the page is still changing")
                    .transient());
            }
            the_only_match(driver, target, answers).await
        }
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
    Ok(Found { recovered: recovered.map(|step| Recovered { step, reference }), ..Found::new(script, id) })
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
    let ask = |script: &FrameScript, scope| {
        script.locate(&target.locator, target.wanted, target.exact, scope, holding, target.nth)
    };
    let located = driver.call.unless_stalled(ask(&first, scope)).await?;
    if !matches!(located, Located::None(_)) && located.partial().is_none() {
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
    let mut answers: Answers = [(first, located)].into_iter().chain(answered).collect();
    // A whole name in any frame comes before a part of one, and the main frame's before another's.
    let is_whole = |(_, located): &(_, Located)| !matches!(located, Located::None(_)) && located.partial().is_none();
    if answers.iter().any(is_whole) {
        answers.retain(is_whole);
    } else if answers[0].1.partial().is_some() {
        answers.truncate(1);
    }
    Ok(answers)
}

/// A frame that is named by its title or label stands for its editor, or else for all that it shows.
async fn found_as(driver: Driver<'_>, target: &Target, script: Arc<FrameScript>, one: OneMatch) -> Result<Found> {
    let OneMatch { id, partial, within, is_frame } = one;
    let found = Found { within, is_partial: partial.is_some(), ..Found::new(script, id) };
    if !is_frame {
        return Ok(found);
    }
    let script = driver.call.unless_stalled(driver.call.child_script(&found.script, id)).await?;
    let body = script.locate(&Locator::Css("body".into()), Wanted::Any, target.exact, None, None, None);
    match driver.call.unless_stalled(body).await? {
        Located::One(OneMatch { id, .. }) => Ok(Found { script, id, ..found }),
        _ => Err(Code::TargetNotFound.because("the frame of that name shows nothing").transient()),
    }
}

async fn the_only_match(driver: Driver<'_>, target: &Target, answers: Answers) -> Result<Found> {
    let count_of = |located: &Located| match located {
        Located::One(_) => 1,
        Located::Several { count, .. } => *count,
        Located::None(_) => 0,
    };
    let count: usize = answers.iter().map(|(_, located)| count_of(located)).sum();
    let (mut listed, mut has_scope) = (Vec::new(), false);
    for (script, located) in answers {
        match located {
            Located::One(one) if count == 1 => return found_as(driver, target, script, one).await,
            Located::One(OneMatch { id, .. }) => listed.extend(line_of(driver, &script, id).await),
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
        _ if count > 1 => {
            let advice = "Use the ref of the one you mean, or within:";
            Error {
                advice: advice.into(),
                ..Code::AmbiguousTarget.because(format!("{count} elements match. {advice} {}", listed.join("; ")))
            }
        }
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
    let row = if let Some(Within::Text(text)) = &target.within { Some(text) } else { None };
    let mut nearest = Vec::new();
    let gather = async {
        for script in driver.reader.snapshots.scripts() {
            for text in row.into_iter().chain([name]) {
                if let Ok(lines) =
                    script.nearest_matches(text, if text == name { target.wanted } else { Wanted::Any }).await
                {
                    nearest.extend(decoded(driver, &script, &lines).await);
                }
            }
        }
    };
    // The call's deadline may be no further off than this.
    timeout(Duration::from_millis(400), gather).await.ok();
    nearest.truncate(LISTED_NEAREST);
    nearest
}
