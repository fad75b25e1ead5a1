//! Brings the pointer to an element: aiming, hovering and scrolling.

use chromiumoxide::cdp::browser_protocol::input::{DispatchMouseEventParams, DispatchMouseEventType, MouseButton};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Driver,
    geometry::{self, FramePoint},
    op::{Button, Point, Spot, Target},
    outcome::Done,
    target::{Attempt, Found},
};
use crate::error::{Code, Error, Result};

#[derive(Deserialize)]
pub struct Aim {
    #[serde(flatten)]
    pub point: FramePoint,
    pub description: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Intent {
    /// In the main frame, aiming also sets the guard.
    Click,
    Grab,
    /// A disabled element will do.
    Point,
}

pub fn mouse(kind: DispatchMouseEventType, at: Point, button: Option<Button>, count: u8) -> DispatchMouseEventParams {
    let (button, held) = match button {
        None => (MouseButton::None, 0),
        Some(Button::Left) => (MouseButton::Left, 1),
        Some(Button::Right) => (MouseButton::Right, 2),
        Some(Button::Middle) => (MouseButton::Middle, 4),
    };
    let held = if kind == DispatchMouseEventType::MouseReleased { 0 } else { held };
    DispatchMouseEventParams {
        button: Some(button),
        buttons: Some(held),
        click_count: Some(count.into()),
        force: (held > 0).then_some(0.5),
        ..DispatchMouseEventParams::new(kind, at.x, at.y)
    }
}

pub fn not_yet(reason: String) -> Error {
    Code::NotActionable.because(reason).transient()
}

impl Driver<'_> {
    pub(super) async fn move_mouse(&self, to: Point, held: Option<Button>) -> Result<()> {
        self.answered(self.page.session.call(mouse(DispatchMouseEventType::MouseMoved, to, held, 0))).await.map(drop)
    }

    /// A point in the tab's viewport at which the pointer reaches the element.
    pub(super) async fn aim(
        &self,
        found: &Found,
        attempt: Attempt,
        target: &Target,
        intent: Intent,
    ) -> Result<(Point, String)> {
        let request = json!({"id": found.id, "attempt": attempt.number, "waitedMs": attempt.waited.as_millis() as u64, "intent": intent, "highlight": target.highlight});
        let Aim { point, description } = self.ask_behind_baseline(&found.world, "aim", request).await?;
        let point = self.answered(geometry::to_viewport(&found.world, point)).await?;
        // No script can see through frames, but the hover state shows where the browser sends the pointer.
        if found.world.parent.is_some() {
            self.move_onto(found, point, &description).await?;
        }
        Ok((point, description))
    }

    async fn move_onto(&self, found: &Found, point: Point, description: &str) -> Result<()> {
        self.move_mouse(point, None).await?;
        let mut id = found.id;
        let mut problem = None;
        for world in found.world.and_ancestors() {
            match self.ask::<Option<String>>(world, "hoverMiss", json!({"id": id})).await? {
                Some(cover) if !cover.is_empty() => problem = Some(format!("{description} is covered by {cover}")),
                Some(_) => problem = problem.or_else(|| Some(format!("{description} is out of the pointer's reach"))),
                None if world.frame == found.world.frame => return Ok(()),
                None => {}
            }
            id = world.parent.as_ref().map_or(0, |parent| parent.owner_id);
        }
        problem.map_or(Ok(()), |problem| Err(not_yet(problem)))
    }

    pub(super) async fn at_point(&self, point: Point) -> Result<Done> {
        let world = self.main_world().await?;
        let description: String = self.ask(&world, "describePoint", json!(point)).await?;
        self.note_input();
        Ok(Done::new(world, json!({"target": description})))
    }

    pub(super) async fn hover(&self, spot: &Spot) -> Result<Done> {
        let target = match spot {
            Spot::On(target) => target,
            Spot::At(point) => {
                let done = self.at_point(*point).await?;
                return self.move_mouse(*point, None).await.map(|()| done);
            }
        };
        let step = |found: Found, attempt| async move {
            self.ask::<()>(&found.world, "guardHover", json!({"id": found.id})).await?;
            self.note_input();
            let (point, description) = self.aim(&found, attempt, target, Intent::Point).await?;
            self.move_mouse(point, None).await?;
            // What the hover reveals may at once cover the element, so the event counts as well as the state.
            if !self.ask::<bool>(&found.world, "hoverLanded", Value::Null).await? {
                self.move_onto(&found, point, &description).await?;
            }
            Ok(description)
        };
        let (found, description) = self.on_target(target, step).await?;
        Ok(self.done(&found, &description))
    }

    pub(super) async fn scroll(&self, target: Option<&Target>, by: Option<Point>) -> Result<Done> {
        self.note_input();
        let (world, fields) = match target {
            Some(target) => {
                let (found, fields) = self
                    .on_target(target, |found, _| async move {
                        self.ask(&found.world, "scroll", json!({"id": found.id, "by": by})).await
                    })
                    .await?;
                (found.world, fields)
            }
            None => {
                let world = self.main_world().await?;
                let fields: Value = self.ask(&world, "scroll", json!({"id": null, "by": by})).await?;
                (world, fields)
            }
        };
        if (by.is_some() || target.is_none()) && fields["scrolled"] == json!({"x": 0, "y": 0}) {
            self.state().journal.note("Nothing moved: there is no more to scroll that way.");
        }
        Ok(Done::new(world, fields))
    }
}
