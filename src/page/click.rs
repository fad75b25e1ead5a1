//! Clicks, as trusted input that is seen to land.

use std::pin::pin;

use chromiumoxide::cdp::browser_protocol::input::DispatchMouseEventType;
use futures::{
    FutureExt,
    future::{OptionFuture, maybe_done, try_join, try_join_all},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Driver,
    capture::Capture,
    op::{Button, Point, Spot, Target},
    outcome::Done,
    pointer::{Intent, mouse, not_yet},
    target::{Attempt, Found},
    world::World,
};
use crate::{
    error::{Code, Result},
    sync::OnDrop,
};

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

impl Driver<'_> {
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

    /// None where the document has gone.
    async fn verdict(
        &self,
        world: &World,
        is_deaf: bool,
        landed: impl Future<Output = Result<bool>>,
        send: impl Future<Output = Result<()>>,
        count: u8,
    ) -> Result<Option<Verdict>> {
        let along = world.capture_along(is_deaf);
        let mut send = pin!(maybe_done(send));
        let has_landed = tokio::select! { biased; () = &mut send => false, landed = landed => landed.is_ok() };
        // The release is close behind the press, so the question sets out without waiting for its acknowledgement.
        let request = || json!({"releases": count, "along": along});
        let early = has_landed.then(|| self.ask_after::<Option<Verdict>>(world, "verdictIfReleased", request()));
        let ((), early) = tokio::join!(&mut send, OptionFuture::from(early));
        send.take_output().transpose()?;
        match early.transpose()?.flatten().flatten() {
            Some(verdict) => Ok(Some(verdict)),
            None => self.ask_after(world, "pressVerdict", along).await,
        }
    }

    /// None where the press landed, and took its document away.
    async fn guarded_click(
        &self,
        found: &Found,
        is_deaf: bool,
        landed: impl Future<Output = Result<bool>>,
        send: impl Future<Output = Result<()>>,
        count: u8,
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
        let landed = landed.shared();
        let Some(mut verdict) = self.verdict(world, is_deaf, landed.clone(), send, count).await? else {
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
        // Input travels apart from scripts, and a navigation could overtake this. The aim's answer shows that it has arrived.
        let landed = world.call::<bool>("nextLanding", Value::Null);
        let is_deaf = self.answered(world.is_deaf().map(Ok));
        let (is_deaf, (point, description)) =
            try_join(is_deaf, self.aim(found, attempt, target, Intent::Click)).await?;
        let verdict = self.guarded_click(found, is_deaf, landed, self.send_clicks(point, button, count), count).await?;
        if verdict.as_ref().is_some_and(|verdict| !verdict.clicked) {
            self.state().journal.note("The element took the press, but was replaced or covered before the release, so no click event followed.");
        }
        let is_inert = verdict.and_then(|verdict| verdict.capture).is_some_and(|capture| self.absorb(world, capture));
        Ok(Clicked { description, is_inert })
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
}
