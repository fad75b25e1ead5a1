//! Clicks, hovers and scrolling, as trusted input that is seen to land.

use chromiumoxide::cdp::browser_protocol::input::{DispatchMouseEventParams, DispatchMouseEventType, MouseButton};
use futures::{
    FutureExt,
    future::{try_join, try_join_all},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Driver,
    geometry::{self, FramePoint},
    op::{Button, Point, Spot, Target},
    outcome::Done,
    snapshot::Capture,
    target::{Attempt, Found},
    world::World,
};
use crate::{
    error::{Code, Error, Result},
    sync::OnDrop,
};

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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Verdict {
    seen: bool,
    /// The element got a click event, and not the press alone.
    clicked: bool,
    miss: String,
    capture: Option<Capture>,
}

pub struct Clicked {
    pub description: String,
    /// Nothing can follow from it, and the main frame's lines have been taken.
    pub is_inert: bool,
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

fn not_yet(reason: String) -> Error {
    Code::NotActionable.because(reason).transient()
}

impl Driver<'_> {
    pub(super) async fn move_mouse(&self, to: Point, held: Option<Button>) -> Result<()> {
        self.answered(self.page.session.call(mouse(DispatchMouseEventType::MouseMoved, to, held, 0))).await.map(drop)
    }

    /// Sent without awaiting each, which is faster and leaves no button held if the call is cancelled.
    async fn send_clicks(&self, at: Point, button: Button, count: u8) -> Result<()> {
        let session = &self.page.session;
        let mut replies = vec![session.call(mouse(DispatchMouseEventType::MouseMoved, at, None, 0))];
        for nth in 1..=count {
            replies.extend(
                [DispatchMouseEventType::MousePressed, DispatchMouseEventType::MouseReleased]
                    .map(|kind| session.call(mouse(kind, at, Some(button), nth))),
            );
        }
        match self.answered(try_join_all(replies)).await {
            // A page that the click took away acknowledges nothing; its guard still tells what happened.
            Err(error) if !error.transient => Err(error),
            _ => Ok(()),
        }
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
        let Aim { point, description } = self.ask(&found.world, "aim", request).await?;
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

    /// None where the press landed, and took its document away.
    async fn guarded_click(
        &self,
        found: &Found,
        is_deaf: bool,
        landed: impl Future<Output = Result<bool>>,
        send: impl Future<Output = Result<()>>,
    ) -> Result<Option<Verdict>> {
        let world = &*found.world;
        let outer: Vec<&World> = world.and_ancestors().skip(1).collect();
        let lift =
            OnDrop(|| world.and_ancestors().for_each(|world| drop(world.call::<Value>("pressVerdict", Value::Null))));
        let guards = world.and_ancestors().filter(|_| !outer.is_empty()).map(|each| {
            each.call::<()>("guardPress", json!({"id": if each.frame == world.frame { found.id } else { 0 }}))
        });
        self.answered(try_join_all(guards)).await?;
        self.note_input();
        send.await?;
        let capture = json!(is_deaf.then(|| json!({"known": world.cache.lock().serial})));
        let Some(mut verdict) = self.ask_after::<Verdict>(world, "pressVerdict", capture).await? else {
            drop(lift);
            return match self.answered(landed).await {
                Ok(true) => Ok(None),
                _ => Err(Code::StaleSnapshot
                    .because("The page navigated by itself before the click landed. Take a new snapshot.")),
            };
        };
        if outer.is_empty() {
            lift.disarm();
        }
        for world in outer.into_iter().filter(|_| !verdict.seen) {
            verdict.miss.push_str(&self.ask::<Verdict>(world, "pressVerdict", Value::Null).await?.miss);
        }
        match (verdict.miss.is_empty(), verdict.seen) {
            (false, _) => Err(not_yet(verdict.miss)),
            (true, true) => Ok(Some(verdict)),
            (true, false) => Err(Code::NotActionable.because("The click never reached the element: a frame or a browser prompt took it. Take a screenshot to see which.")),
        }
    }

    pub(super) async fn click_found(
        &self,
        found: &Found,
        attempt: Attempt,
        target: &Target,
        button: Button,
        count: u8,
    ) -> Result<Clicked> {
        let world = &*found.world;
        let prepare = || async {
            // Input travels apart from scripts, and a navigation could overtake this. The aim's answer shows that it has arrived.
            let landed = world.call::<bool>("nextLanding", Value::Null);
            let is_deaf = self.answered(world.is_deaf().map(Ok));
            Ok((landed, try_join(is_deaf, self.aim(found, attempt, target, Intent::Click)).await?))
        };
        let (landed, (is_deaf, (point, description))) = self.behind_baseline(prepare).await?;
        let verdict = self.guarded_click(found, is_deaf, landed, self.send_clicks(point, button, count)).await?;
        if verdict.as_ref().is_some_and(|verdict| !verdict.clicked) {
            self.state().journal.note("The element took the press, but was replaced or covered before the release, so no click event followed.");
        }
        let is_inert = verdict.and_then(|verdict| verdict.capture).is_some_and(|capture| self.absorb(world, capture));
        Ok(Clicked { description, is_inert })
    }

    async fn at_point(&self, point: Point) -> Result<Done> {
        let world = self.main_world().await?;
        let description: String = self.ask(&world, "describePoint", json!(point)).await?;
        self.note_input();
        Ok(Done::new(world, json!({"target": description})))
    }

    pub(super) async fn click(&self, spot: &Spot, button: Button, count: u8) -> Result<Done> {
        let _caught = self.catch_file_chooser();
        let done = match spot {
            Spot::On(target) => {
                let (found, Clicked { description, is_inert }) = self
                    .on_target(target, |found, attempt| async move {
                        self.click_found(&found, attempt, target, button, count).await
                    })
                    .await?;
                Done { is_inert, ..self.done(&found, &description) }
            }
            Spot::At(point) => {
                let done = self.at_point(*point).await?;
                self.send_clicks(*point, button, count).await?;
                done
            }
        };
        Ok(done)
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
