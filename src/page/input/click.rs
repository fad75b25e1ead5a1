//! Clicks, as trusted input that is seen to land. A press that the page got is never sent again.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchMouseEventParams,
    DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased},
};
use futures::{
    StreamExt,
    future::{join_all, try_join_all},
    stream::FuturesUnordered,
};

use super::{
    Chord, Driver, SentInput,
    aim::{self, Aimed, mouse},
    pointer,
    target::{self, Attempt, Found, not_yet},
};
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::ElementId,
        op::{Click, Point, Spot, Target},
        script::{
            FrameScript,
            answers::{Intent, Moment, Pointed},
        },
    },
    progress::InputEvent,
    sync::{OnDrop, Undo},
};

/// A request that leaving a field has started may check its value. A held press waits this long for it.
const CHECK_LIMIT: Duration = Duration::from_secs(1);
/// A frozen frame must not hold up a press by position.
const FRAME_PATIENCE: Duration = Duration::from_secs(1);

pub const NO_CLICK_EVENT: &str =
    "The element took the press, but was replaced or covered before the release, so no click event followed.";

/// A click on a button is withheld where the page has changed what was written.
async fn refusal(driver: Driver<'_>, script: &FrameScript, may_submit: bool, moment: Moment) -> Option<Error> {
    if !may_submit || !driver.writes.is_watching() {
        return None;
    }
    if moment == Moment::Pressing {
        let checked = driver.tab.state.until(|state| state.pending_requests().next().is_none().then_some(()));
        tokio::time::timeout(CHECK_LIMIT, checked).await.ok();
        driver.writes.review_during_press(driver.call, script).await;
    } else {
        driver.writes.review(driver.call, moment, false).await;
    }
    driver.writes.withhold("click")
}

/// Presses and releases. Until the guard's verdict is read, the input counts as on its way.
async fn send(driver: Driver<'_>, script: &FrameScript, at: Point, element: &Pointed, click: &Click) -> Result<()> {
    let (call, session) = (driver.call, &driver.tab.session);
    let (key_downs, key_ups) = Chord::holding(&click.modifiers)?;
    let modifiers = key_downs.last().and_then(|key| key.modifiers);
    let send = |event| session.call(DispatchMouseEventParams { modifiers, ..event });
    let event = |kind, at, nth| send(mouse(kind, at, Some(click.button), nth));
    let may_submit = element.is_button && !click.only_turns;
    if let Some(withheld) = refusal(driver, script, may_submit, Moment::Before).await {
        return Err(withheld);
    }
    call.note_input();
    call.progress.input(InputEvent::Dispatched);
    // Events are sent without awaiting each, which is faster.
    let mut events: Vec<_> = key_downs.into_iter().map(|key| session.call(key)).collect();
    let keys_up = || key_ups.iter().map(|key| session.call(key.clone()));
    let let_keys_go = Undo::new(|| keys_up().for_each(drop));
    let let_go = Undo::new(|| session.send(aim::release_off_the_page()));
    events.extend([send(mouse(MouseMoved, at, None, 0)), event(MousePressed, at, 1)]);
    call.acknowledged(events).await?;
    let hold = async {
        if !click.hold.is_zero() {
            tokio::time::sleep(click.hold).await;
        }
    };
    // The press has taken the focus from a field. Its page now commits the value, or undoes it.
    if let (Some(withheld), ()) = tokio::join!(refusal(driver, script, may_submit, Moment::Pressing), hold) {
        call.unless_stalled(script.withhold_click()).await?;
        let_go.disarm();
        call.acknowledged(vec![event(MouseReleased, at, 0)]).await?;
        drop(script.lift_guard());
        call.progress.input(InputEvent::Stopped);
        return Err(withheld);
    }
    let release = call.unless_left(script, script.guard_release()).await?;
    let shift = release.as_ref().map_or(Point::default(), |release| release.shift);
    let at = Point { x: at.x + shift.x, y: at.y + shift.y };
    if release.is_some_and(|release| release.has_landed) {
        call.progress.input(InputEvent::Arrived);
    }
    let_go.disarm();
    let mut events = vec![event(MouseReleased, at, 1)];
    for nth in 2..=click.count {
        events.extend([event(MousePressed, at, nth), event(MouseReleased, at, nth)]);
    }
    let_keys_go.disarm();
    events.extend(keys_up());
    call.acknowledged(events).await
}

fn never_reached() -> Error {
    Code::NotActionable.because(
        "The click was not seen to arrive: a frame or a browser prompt took it. Take a screenshot to see which.",
    )
}

fn left_first() -> Error {
    Code::StaleSnapshot.because("The page navigated by itself before the click was seen to land. Take a new snapshot.")
}

/// Clicks an element under a guard that swallows a press which would hit anything else.
pub async fn on_element(
    driver: Driver<'_>,
    found: &Found,
    attempt: Attempt,
    target: &Target,
    click: &Click,
) -> Result<Pointed> {
    let (call, script) = (driver.call, &*found.script);
    // Input travels apart from scripts, and could overtake this question. The aim's answer shows that it has arrived.
    let landed = script.next_landing();
    let Aimed { point, element, is_chosen } = aim::aim(driver, found, attempt, target.highlight, Intent::Click).await?;
    if is_chosen {
        call.note_input();
        call.progress.input(InputEvent::Arrived);
        return Ok(element);
    }
    let _lift_guards = OnDrop(|| script.and_ancestors().for_each(|script| drop(script.lift_guard())));
    let outer_frames: Vec<&FrameScript> = script.and_ancestors().skip(1).collect();
    if !outer_frames.is_empty() {
        let guards = outer_frames.iter().map(|outer| outer.guard_press(None));
        call.unless_stalled(try_join_all(guards.chain([script.guard_press(Some(found.id))]))).await?;
    }
    send(driver, script, point, &element, click).await?;
    let swallowed = |miss| {
        call.progress.input(InputEvent::Stopped);
        Err(not_yet(miss))
    };
    let Some(verdict) = call.unless_left(script, script.press_verdict()).await? else {
        call.unless_stalled(landed).await.ok().filter(|&has_landed| has_landed).ok_or_else(left_first)?;
        call.progress.input(InputEvent::Arrived);
        return Ok(element);
    };
    if let Some(miss) = verdict.miss {
        return swallowed(miss);
    }
    if !verdict.seen {
        for outer in outer_frames {
            if let Some(miss) = call.unless_stalled(outer.press_verdict()).await?.miss {
                return swallowed(miss);
            }
        }
        return Err(never_reached());
    }
    call.progress.input(InputEvent::Arrived);
    if verdict.has_slipped && !click.is_verified {
        return Err(Code::NotActionable.because(format!(
            "{} took the press, and moved or was replaced before the release, so no click followed. It was not pressed again: see changes.",
            element.description
        )));
    }
    if !verdict.clicked {
        driver.tab.note(NO_CLICK_EVENT);
    }
    Ok(element)
}

/// Clicks an element that the script has found on the way from `found`, such as an option or a day.
pub async fn on_part(driver: Driver<'_>, found: &Found, id: ElementId, count: u8) -> Result<()> {
    on_part_with(driver, found, id, Click { count, ..Click::PLAIN }).await
}

pub async fn on_calendar_arrow(driver: Driver<'_>, found: &Found, id: ElementId) -> Result<()> {
    on_part_with(driver, found, id, Click { only_turns: true, ..Click::PLAIN }).await
}

async fn on_part_with(driver: Driver<'_>, found: &Found, id: ElementId, how: Click) -> Result<()> {
    let target = found.leading_to(id).as_target(driver).await?;
    Box::pin(click(driver, &Spot::On(target), &Click { is_verified: true, ..how })).await.map(drop)
}

/// Whatever is drawn there takes it, in any frame, so each is asked whether it saw the press.
async fn at_point(driver: Driver<'_>, point: Point, click: &Click) -> Result<SentInput> {
    let call = driver.call;
    let (sent, element) = pointer::at_point(driver, point).await?;
    let (scripts, _) = driver.reader.scripts().await?;
    let _lift_guards = OnDrop(|| scripts.iter().for_each(|script| drop(script.lift_guard())));
    let landings: Vec<_> = scripts.iter().map(|script| script.next_landing()).collect();
    join_all(scripts.iter().map(|script| tokio::time::timeout(FRAME_PATIENCE, script.observe_press()))).await;
    send(driver, &sent.script, point, &element, click).await?;
    // Lifting a guard that saw nothing settles its landing as false.
    scripts.iter().for_each(|script| drop(script.lift_guard()));
    let mut landings: FuturesUnordered<_> = landings.into_iter().collect();
    let any_landed = async {
        while let Some(landing) = landings.next().await {
            if matches!(landing, Ok(true)) {
                return Ok(());
            }
        }
        Err(never_reached())
    };
    call.unless_stalled(any_landed).await?;
    call.progress.input(InputEvent::Arrived);
    Ok(SentInput { may_submit: element.is_button, ..sent })
}

pub async fn click(driver: Driver<'_>, spot: &Spot, click: &Click) -> Result<SentInput> {
    let _caught = driver.tab.catch_file_choosers();
    match spot {
        Spot::On(target) => {
            let step = |found: Found, attempt| async move { on_element(driver, &found, attempt, target, click).await };
            let (found, element) = target::retry(driver, target, step).await?;
            Ok(SentInput { may_submit: element.is_button, ..found.done(&element.description) })
        }
        Spot::At(point) => at_point(driver, *point, click).await,
    }
}
