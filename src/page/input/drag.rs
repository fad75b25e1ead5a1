//! Drags with real intermediate moves, for pointer-driven widgets and HTML5 drag and drop alike.

use std::sync::atomic::{AtomicBool, Ordering};

use chromiumoxide::cdp::browser_protocol::input::{
    CancelDraggingParams,
    DispatchMouseEventType::{MousePressed, MouseReleased},
    SetInterceptDragsParams,
};
use serde_json::json;

use super::{
    Done, Driver, geometry,
    pointer::{self, mouse, release_off_the_page},
    target::{self, Found, not_yet},
};
use crate::{
    error::{Code, Result},
    page::{
        op::{Button, Point, Target},
        report::Detail,
        script::answers::{Aim, Intent, Pointed},
    },
    sync::OnDrop,
};

/// Past the distance at which browsers and libraries take a press for a drag.
const NUDGE: f64 = 8.0;

/// Once the browser has begun an HTML5 drag, it wants drag events in place of mouse events. False before that.
async fn drag_event(driver: Driver<'_>, kind: &str, at: Point) -> Result<bool> {
    let Some(data) = driver.tab.state.lock().input.drag_data() else { return Ok(false) };
    let event = json!({"type": kind, "x": at.x, "y": at.y, "data": data});
    driver.call.unless_stalled(driver.tab.session.tell("Input.dispatchDragEvent", event)).await.map(|()| true)
}

async fn move_held(driver: Driver<'_>, to: Point, has_entered: &mut bool) -> Result<()> {
    if !*has_entered {
        *has_entered = drag_event(driver, "dragEnter", to).await?;
    }
    if !(*has_entered && drag_event(driver, "dragOver", to).await?) {
        pointer::move_to(driver, to, Some(Button::Left)).await?;
    }
    Ok(())
}

pub async fn drag(driver: Driver<'_>, from: &Target, to: &Target, steps: u32) -> Result<Done> {
    let (call, session) = (driver.call, &driver.tab.session);
    let reach_goal =
        |found: Found, attempt| async move { pointer::aim(driver, &found, attempt, to, Intent::Point).await };
    let (goal, _) = target::retry(driver, to, reach_goal).await?;
    driver.tab.state.lock().input.forget_drag();
    session.send(SetInterceptDragsParams::new(true));
    let is_held = &AtomicBool::new(false);
    let _let_go = OnDrop(|| {
        if is_held.load(Ordering::Relaxed) {
            session.send(CancelDraggingParams::default());
            session.send(release_off_the_page());
        }
        session.send(SetInterceptDragsParams::new(false));
    });
    let grab = |found: Found, attempt| async move {
        let (point, Pointed { description, .. }) = pointer::aim(driver, &found, attempt, from, Intent::Grab).await?;
        pointer::move_to(driver, point, None).await?;
        call.unless_stalled(found.script.guard_press(Some(found.id))).await?;
        call.note_input();
        is_held.store(true, Ordering::Relaxed);
        call.unless_stalled(session.call(mouse(MousePressed, point, Some(Button::Left), 1))).await?;
        let verdict = call.unless_stalled(found.script.press_verdict()).await?;
        if verdict.seen && verdict.miss.is_none() {
            return Ok((point, description));
        }
        session.send(release_off_the_page());
        Err(not_yet(format!("the press missed {description}")))
    };
    let (source, (start, description)) = target::retry(driver, from, grab).await?;

    let mut has_entered = false;
    for nudge in [NUDGE / 2.0, NUDGE] {
        move_held(driver, Point { x: start.x + nudge, y: start.y + nudge / 4.0 }, &mut has_entered).await?;
    }
    let Aim { point, element: Pointed { description: onto, .. } } =
        call.unless_stalled(goal.script.aim_drop(goal.id)).await?;
    let end = call.unless_stalled(geometry::to_viewport(&goal.script, point)).await?;
    // The last point is sent twice, since a drop target first has to learn that it was entered.
    for step in (1..=steps).chain([steps]) {
        let share = f64::from(step) / f64::from(steps);
        let on_the_way = Point { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
        move_held(driver, on_the_way, &mut has_entered).await?;
    }
    let is_html5 = drag_event(driver, "drop", end).await?;
    if !is_html5 {
        call.unless_stalled(session.call(mouse(MouseReleased, end, Some(Button::Left), 1))).await?;
    }
    is_held.store(false, Ordering::Relaxed);
    if is_html5 && call.unless_left(&goal.script, goal.script.drop_landed()).await? == Some(false) {
        return Err(Code::NotActionable.because(format!(
            "{description} was dragged, but {onto} did not accept the drop. Take a snapshot and choose another target."
        )));
    }
    Ok(source.done(&description).with(Detail::Dropped { onto }))
}
