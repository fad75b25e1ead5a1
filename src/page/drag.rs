//! Drags with real intermediate moves, for pointer-driven widgets and HTML5 drag and drop alike.

use std::sync::atomic::{AtomicBool, Ordering};

use chromiumoxide::cdp::browser_protocol::input::{
    CancelDraggingParams, DispatchMouseEventType, SetInterceptDragsParams,
};
use serde_json::{Value, json};

use super::{
    Driver, geometry,
    op::{Button, Point, Target},
    outcome::Done,
    pointer::{Aim, Intent, mouse},
    target::Found,
};
use crate::{
    error::{Code, Result},
    sync::OnDrop,
};

/// Past the distance at which browsers and libraries take a press for a drag.
const NUDGE: f64 = 8.0;

impl Driver<'_> {
    /// Once the browser has begun an HTML5 drag, it wants drag events in place of mouse events.
    async fn drag_event(&self, kind: &str, at: Point) -> Result<bool> {
        let Some(data) = self.state().drag_data.clone() else { return Ok(false) };
        self.answered(
            self.page
                .session
                .call_named("Input.dispatchDragEvent", json!({"type": kind, "x": at.x, "y": at.y, "data": data})),
        )
        .await?;
        Ok(true)
    }

    async fn drag_to(&self, at: Point, entered: &mut bool) -> Result<()> {
        if !*entered {
            *entered = self.drag_event("dragEnter", at).await?;
        }
        if !(*entered && self.drag_event("dragOver", at).await?) {
            self.move_mouse(at, Some(Button::Left)).await?;
        }
        Ok(())
    }

    pub(super) async fn drag(&self, from: &Target, to: &Target, steps: u32) -> Result<Done> {
        let session = &self.page.session;
        let (goal, _) = self
            .on_target(to, |found, attempt| async move { self.aim(&found, attempt, to, Intent::Point).await })
            .await?;
        self.state().drag_data = None;
        session.send(SetInterceptDragsParams::new(true));
        let is_held = &AtomicBool::new(false);
        let _let_go = OnDrop(|| {
            if is_held.load(Ordering::Relaxed) {
                session.send(CancelDraggingParams::default());
                session.send(mouse(
                    DispatchMouseEventType::MouseReleased,
                    Point { x: -1.0, y: -1.0 },
                    Some(Button::Left),
                    0,
                ));
            }
            session.send(SetInterceptDragsParams::new(false));
        });
        let grab = |found: Found, attempt| async move {
            let (point, description) = self.aim(&found, attempt, from, Intent::Grab).await?;
            self.move_mouse(point, None).await?;
            self.ask::<()>(&found.world, "guardPress", json!({"id": found.id})).await?;
            self.note_input();
            is_held.store(true, Ordering::Relaxed);
            self.answered(session.call(mouse(DispatchMouseEventType::MousePressed, point, Some(Button::Left), 1)))
                .await?;
            let verdict: Value = self.ask(&found.world, "pressVerdict", Value::Null).await?;
            if verdict["seen"] == true && verdict["miss"] == "" {
                return Ok((point, description));
            }
            session.send(mouse(
                DispatchMouseEventType::MouseReleased,
                Point { x: -1.0, y: -1.0 },
                Some(Button::Left),
                0,
            ));
            Err(Code::NotActionable.because(format!("the press missed {description}")).transient())
        };
        let (source, (start, description)) = self.on_target(from, grab).await?;

        let mut entered = false;
        for nudge in [NUDGE / 2.0, NUDGE] {
            self.drag_to(Point { x: start.x + nudge, y: start.y + nudge / 4.0 }, &mut entered).await?;
        }
        let Aim { point, description: goal_description } =
            self.ask(&goal.world, "aimDrop", json!({"id": goal.id})).await?;
        let end = self.answered(geometry::to_viewport(&goal.world, point)).await?;
        // The last point is sent twice, since a drop target first has to learn that it was entered.
        for step in (1..=steps).chain([steps]) {
            let share = f64::from(step) / f64::from(steps);
            self.drag_to(
                Point { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share },
                &mut entered,
            )
            .await?;
        }
        let is_html5 = self.drag_event("drop", end).await?;
        if !is_html5 {
            self.answered(session.call(mouse(DispatchMouseEventType::MouseReleased, end, Some(Button::Left), 1)))
                .await?;
        }
        is_held.store(false, Ordering::Relaxed);
        if is_html5 && self.ask_after::<bool>(&goal.world, "dropLanded", Value::Null).await? == Some(false) {
            return Err(Code::NotActionable.because(format!("{description} was dragged, but {goal_description} did not accept the drop. Take a snapshot and choose another target.")));
        }
        let mut done = self.done(&source, &description);
        done.fields["onto"] = json!(goal_description);
        Ok(done)
    }
}
