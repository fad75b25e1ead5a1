//! Clicks, as trusted input that is seen to land.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchMouseEventParams,
    DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased},
};
use futures::future::try_join_all;

use super::{
    Chord, Driver, SentInput,
    aim::{self, Aimed, mouse},
    pointer,
    target::{self, Attempt, Found, not_yet},
};
use crate::{
    error::{Code, Error, Result},
    page::{
        op::{Click, Point, Spot, Target},
        report::Undone,
        script::{
            FrameScript,
            answers::{Intent, Pointed},
        },
    },
    sync::{OnDrop, Undo},
    text,
};

/// A request that leaving a field has started may check its value. A held press waits this long for it.
const CHECK_LIMIT: Duration = Duration::from_secs(1);

pub const NO_CLICK_EVENT: &str =
    "The element took the press, but was replaced or covered before the release, so no click event followed.";

fn withheld(undone: Vec<Undone>) -> Error {
    let changes: Vec<_> =
        undone.iter().map(|each| format!("{} now holds {}", each.target, text::quote(&each.now))).collect();
    Code::WriteUndone
        .because(format!(
            "The click was withheld, because the page changed what was written: {}. Mend that, or click again to go ahead.",
            changes.join("; ")
        ))
        .with("undone", undone)
}

/// The press has taken the focus from a field that was written. Its page now commits the value, or undoes it.
async fn review_writes(driver: Driver<'_>) {
    if !driver.writes.is_watching() {
        return;
    }
    let checked = driver.tab.state.until(|state| state.pending_requests().next().is_none().then_some(()));
    tokio::time::timeout(CHECK_LIMIT, checked).await.ok();
    driver.writes.review(driver.call, true).await;
}

/// A click on a button is withheld where a write has been undone, and the caller cannot know that yet.
async fn send(driver: Driver<'_>, script: &FrameScript, at: Point, element: &Pointed, click: &Click) -> Result<()> {
    let (call, session) = (driver.call, &driver.tab.session);
    let (key_downs, key_ups) = Chord::holding(&click.modifiers)?;
    let modifiers = key_downs.last().and_then(|key| key.modifiers);
    let send = |event| session.call(DispatchMouseEventParams { modifiers, ..event });
    let event = |kind, nth| send(mouse(kind, at, Some(click.button), nth));
    let unknown_undoings =
        || Some(driver.writes.undone_in(call)).filter(|undone| element.is_button && !undone.is_empty());
    if let Some(undone) = unknown_undoings() {
        return Err(withheld(undone));
    }
    // Events are sent without awaiting each, which is faster and leaves no button held if the call is cancelled.
    let mut events: Vec<_> = key_downs.into_iter().map(|key| session.call(key)).collect();
    let keys_up = || key_ups.iter().map(|key| session.call(key.clone()));
    let let_keys_go = Undo::new(|| keys_up().for_each(drop));
    events.extend([send(mouse(MouseMoved, at, None, 0)), event(MousePressed, 1)]);
    if driver.writes.is_watching() || !click.hold.is_zero() {
        let let_go = Undo::new(|| session.send(aim::release_off_the_page()));
        call.acknowledged(std::mem::take(&mut events)).await?;
        tokio::join!(review_writes(driver), tokio::time::sleep(click.hold));
        if let Some(undone) = unknown_undoings() {
            call.unless_stalled(script.withhold_click()).await?;
            let_go.disarm();
            call.acknowledged(vec![event(MouseReleased, 0)]).await?;
            drop(script.lift_guard());
            return Err(withheld(undone));
        }
        let_go.disarm();
    }
    events.push(event(MouseReleased, 1));
    for nth in 2..=click.count {
        events.extend([event(MousePressed, nth), event(MouseReleased, nth)]);
    }
    let_keys_go.disarm();
    events.extend(keys_up());
    call.acknowledged(events).await
}

/// Clicks an element under a guard that swallows a press which would hit anything else. Gives its description.
pub async fn on_element(
    driver: Driver<'_>,
    found: &Found,
    attempt: Attempt,
    target: &Target,
    click: &Click,
) -> Result<String> {
    let (call, script) = (driver.call, &*found.script);
    // Input travels apart from scripts, and could overtake this question. The aim's answer shows that it has arrived.
    let landed = script.next_landing();
    let Aimed { point, element, is_chosen } = aim::aim(driver, found, attempt, target.highlight, Intent::Click).await?;
    if is_chosen {
        call.note_input();
        return Ok(element.description);
    }
    let _lift_guards = OnDrop(|| script.and_ancestors().for_each(|script| drop(script.lift_guard())));
    let outer_frames: Vec<&FrameScript> = script.and_ancestors().skip(1).collect();
    if !outer_frames.is_empty() {
        let guards = outer_frames.iter().map(|outer| outer.guard_press(None));
        call.unless_stalled(try_join_all(guards.chain([script.guard_press(Some(found.id))]))).await?;
    }
    call.note_input();
    send(driver, script, point, &element, click).await?;
    let description = element.description;

    let Some(verdict) = call.unless_left(script, script.press_verdict()).await? else {
        return match call.unless_stalled(landed).await {
            Ok(true) => Ok(description),
            _ => Err(Code::StaleSnapshot
                .because("The page navigated by itself before the click landed. Take a new snapshot.")),
        };
    };
    if let Some(miss) = verdict.miss {
        return Err(not_yet(miss));
    }
    if !verdict.seen {
        for outer in outer_frames {
            if let Some(miss) = call.unless_stalled(outer.press_verdict()).await?.miss {
                return Err(not_yet(miss));
            }
        }
        return Err(Code::NotActionable.because(
            "The click never reached the element: a frame or a browser prompt took it. Take a screenshot to see which.",
        ));
    }
    if !verdict.clicked {
        driver.tab.note(NO_CLICK_EVENT);
    }
    Ok(description)
}

pub async fn click(driver: Driver<'_>, spot: &Spot, click: &Click) -> Result<SentInput> {
    let _caught = driver.tab.catch_file_choosers();
    match spot {
        Spot::On(target) => {
            let step = |found: Found, attempt| async move { on_element(driver, &found, attempt, target, click).await };
            let (found, description) = target::retry(driver, target, step).await?;
            Ok(found.done(&description))
        }
        Spot::At(point) => {
            let (done, element) = pointer::at_point(driver, *point).await?;
            send(driver, &done.script, *point, &element, click).await?;
            Ok(done)
        }
    }
}
