//! Drags with real intermediate moves, for pointer-driven widgets and HTML5 drag and drop alike.

use std::sync::atomic::{AtomicBool, Ordering};

use chromiumoxide::cdp::browser_protocol::input::{
    CancelDraggingParams,
    DispatchMouseEventType::{MousePressed, MouseReleased},
    SetInterceptDragsParams,
};
use serde_json::json;

use super::{
    Driver, SentInput,
    aim::{self, Aimed, mouse, release_off_the_page},
    geometry, pointer,
    target::{self, Found, not_yet},
};
use crate::{
    error::{Code, Result},
    page::{
        op::{Button, Drag, Point, Spot},
        report::Detail,
        script::answers::{Aim, Intent},
    },
    progress::InputEvent,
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
        aim::move_to(driver, to, Some(Button::Left)).await?;
    }
    Ok(())
}

/// A place that the pointer passes, or ends at.
enum Stop {
    Element(Found),
    Point(Point),
}

impl Stop {
    async fn find(driver: Driver<'_>, spot: &Spot) -> Result<Self> {
        let reach =
            |found: Found, attempt| async move { aim::aim(driver, &found, attempt, false, Intent::Point).await };
        match spot {
            Spot::On(target) => Ok(Stop::Element(target::retry(driver, target, reach).await?.0)),
            Spot::At(point) => Ok(Stop::Point(*point)),
        }
    }

    /// Where it is now, for elements move aside during a drag, and what is there.
    async fn place(&self, driver: Driver<'_>) -> Result<(Point, Option<String>)> {
        match self {
            Stop::Point(point) => Ok((*point, None)),
            Stop::Element(Found { script, id, .. }) => {
                let Aim { point, element, .. } = driver.call.unless_stalled(script.aim_drop(*id)).await?;
                Ok((driver.call.unless_stalled(geometry::to_viewport(script, point)).await?, Some(element.description)))
            }
        }
    }
}

/// Presses the button on `from`, and gives the point at which it did.
async fn grab(driver: Driver<'_>, from: &Spot, is_held: &AtomicBool) -> Result<(SentInput, Point)> {
    let (call, session) = (driver.call, &driver.tab.session);
    let press = |point| {
        call.note_input();
        is_held.store(true, Ordering::Relaxed);
        call.progress.input(InputEvent::Dispatched);
        call.unless_stalled(session.call(mouse(MousePressed, point, Some(Button::Left), 1)))
    };
    let target = match from {
        Spot::On(target) => target,
        Spot::At(point) => {
            let (done, _) = pointer::at_point(driver, *point).await?;
            aim::move_to(driver, *point, None).await?;
            return press(*point).await.map(|()| (done, *point));
        }
    };
    let step = |found: Found, attempt| async move {
        let Aimed { point, element, .. } = aim::aim(driver, &found, attempt, target.highlight, Intent::Grab).await?;
        aim::move_to(driver, point, None).await?;
        call.unless_stalled(found.script.guard_press(Some(found.id))).await?;
        press(point).await?;
        let verdict = call.unless_stalled(found.script.press_verdict()).await?;
        if verdict.seen && verdict.miss.is_none() {
            return Ok((point, element.description));
        }
        session.send(release_off_the_page());
        call.progress.input(InputEvent::Stopped);
        Err(not_yet(format!("the press missed {}", element.description)))
    };
    let (found, (point, description)) = target::retry(driver, target, step).await?;
    Ok((found.done(&description), point))
}

pub async fn drag(driver: Driver<'_>, drag: &Drag) -> Result<SentInput> {
    let (call, session) = (driver.call, &driver.tab.session);
    let mut stops = Vec::new();
    for spot in drag.via.iter().chain(&drag.to) {
        stops.push(Stop::find(driver, spot).await?);
    }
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
    let (done, start) = grab(driver, &drag.from, is_held).await?;
    call.progress.input(InputEvent::Arrived);
    if drag.to.is_none() && (drag.via.is_empty() || drag.offset != Point::default()) {
        stops.push(Stop::Point(start));
    }

    let (mut at, mut onto, mut has_entered) = (start, None, false);
    // The drag must begin before its goal is measured. On the way to a point, a nudge would only draw a stray line.
    if matches!(stops.first(), Some(Stop::Element(_))) {
        for nudge in [NUDGE / 2.0, NUDGE] {
            move_held(driver, Point { x: start.x + nudge, y: start.y + nudge / 4.0 }, &mut has_entered).await?;
        }
    }
    let taker = if let Some(Stop::Element(goal)) = stops.last() { &goal.script } else { &done.script };
    for (nth, stop) in stops.iter().enumerate() {
        let (mut end, description) = stop.place(driver).await?;
        if nth + 1 == stops.len() {
            (end, onto) = (Point { x: end.x + drag.offset.x, y: end.y + drag.offset.y }, description);
            call.unless_stalled(taker.expect_drop()).await?;
        }
        for step in 1..=drag.steps {
            let share = f64::from(step) / f64::from(drag.steps);
            let on_the_way = Point { x: at.x + (end.x - at.x) * share, y: at.y + (end.y - at.y) * share };
            move_held(driver, on_the_way, &mut has_entered).await?;
        }
        at = end;
    }
    // The last point is sent twice, since a drop target first has to learn that it was entered.
    move_held(driver, at, &mut has_entered).await?;
    let is_html5 = drag_event(driver, "drop", at).await?;
    if !is_html5 {
        call.unless_stalled(session.call(mouse(MouseReleased, at, Some(Button::Left), 1))).await?;
    }
    is_held.store(false, Ordering::Relaxed);
    let onto = onto.filter(|_| drag.offset == Point::default()).unwrap_or_else(|| format!("{:.0},{:.0}", at.x, at.y));
    if is_html5 && call.unless_left(taker, taker.drop_landed()).await? == Some(false) {
        return Err(Code::NotActionable.because(format!(
            "The drag began, but {onto} did not accept the drop. Take a snapshot and choose another target."
        )));
    }
    drop(taker.lift_guard());
    Ok(done.with(Detail::Dropped { onto }))
}
