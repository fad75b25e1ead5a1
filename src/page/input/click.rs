//! Clicks, as trusted input that is seen to land.

use chromiumoxide::cdp::browser_protocol::input::DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
use futures::future::try_join_all;

use super::{
    Done, Driver,
    pointer::{self, mouse},
    target::{self, Attempt, Found, not_yet},
};
use crate::{
    error::{Code, Result},
    page::{
        op::{Click, Point, Spot, Target},
        script::{FrameScript, answers::Intent},
    },
    sync::OnDrop,
};

/// Sent without awaiting each, which is faster and leaves no button held if the call is cancelled.
async fn send(driver: Driver<'_>, at: Point, click: &Click) -> Result<()> {
    let session = &driver.tab.session;
    let mut events = vec![session.call(mouse(MouseMoved, at, None, 0))];
    for nth in 1..=click.count {
        events.extend([MousePressed, MouseReleased].map(|kind| session.call(mouse(kind, at, Some(click.button), nth))));
    }
    driver.call.acknowledged(events).await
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
    let (point, description) = pointer::aim(driver, found, attempt, target, Intent::Click).await?;
    let _lift_guards = OnDrop(|| script.and_ancestors().for_each(|script| drop(script.lift_guard())));
    let outer_frames: Vec<&FrameScript> = script.and_ancestors().skip(1).collect();
    if !outer_frames.is_empty() {
        let guards = outer_frames.iter().map(|outer| outer.guard_press(None));
        call.unless_stalled(try_join_all(guards.chain([script.guard_press(Some(found.id))]))).await?;
    }
    call.note_input();
    send(driver, point, click).await?;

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
        driver.tab.note(
            "The element took the press, but was replaced or covered before the release, so no click event followed.",
        );
    }
    Ok(description)
}

pub async fn click(driver: Driver<'_>, spot: &Spot, click: &Click) -> Result<Done> {
    let _caught = driver.tab.catch_file_choosers();
    match spot {
        Spot::On(target) => {
            let step = |found: Found, attempt| async move { on_element(driver, &found, attempt, target, click).await };
            let (found, description) = target::retry(driver, target, step).await?;
            Ok(found.done(&description))
        }
        Spot::At(point) => {
            let done = pointer::at_point(driver, *point).await?;
            send(driver, *point, click).await.map(|()| done)
        }
    }
}
