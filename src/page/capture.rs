//! Gathers the lines of every frame into one tree.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, StreamExt, future::BoxFuture, stream};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Driver,
    driver::across_navigations,
    tree::{self, Kind, Line, Lines},
    world::{World, read_answer},
};
use crate::{error::Result, text};

const MAX_FRAME_DEPTH: usize = 10;
const MAX_FRAMES_IN_ONE: usize = 100;
/// The look that ended one action serves to begin the next, if that follows this soon.
const FRESH_LOOK: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// The main frame's lines have just come, with the answer to an action.
    Spared,
    /// Trusts that a large page is as it was unless it has mutated.
    Quick,
    /// Walks it anyway: hovering and focus change styles alone.
    Walk,
    /// Also looks again for listeners and shadow roots.
    Survey,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Capture {
    needs_survey: bool,
    serial: u64,
    title: String,
    lines: Option<String>,
}

impl World {
    /// Asks another call's answer to bring the lines along, which only the main frame's are kept for.
    pub(super) fn capture_along(&self, is_wanted: bool) -> Value {
        json!((is_wanted && self.parent.is_none()).then(|| json!({"known": self.cache.lock().serial})))
    }
}

impl Effort {
    pub fn spared_if(has_lines: bool) -> Self {
        if has_lines { Self::Spared } else { Self::Quick }
    }
}

impl Driver<'_> {
    pub(super) fn decode(&self, world: &World, encoded: &str) -> Lines {
        tree::decode(encoded, world.number, &mut world.cache.lock().refs, &self.page.refs)
    }

    /// Keeps what the script sent. False where it wants a survey first.
    pub(super) fn absorb(&self, world: &World, capture: Capture) -> bool {
        if capture.needs_survey {
            return false;
        }
        if world.parent.is_none() {
            self.state().title = text::shorten(&capture.title, 300);
        }
        if let Some(encoded) = capture.lines {
            let lines = Arc::new(self.decode(world, &encoded));
            let mut cache = world.cache.lock();
            (cache.lines, cache.serial) = (lines, capture.serial);
        }
        true
    }

    async fn capture_world(&self, world: &World, effort: Effort) -> Result<Arc<Lines>> {
        let is_known = world.cache.lock().serial > 0;
        if effort == Effort::Spared && is_known && world.parent.is_none() {
            return Ok(world.cache.lock().lines.clone());
        }
        let ask = async |surveyed: bool| {
            let (known, thorough) = (world.cache.lock().serial, matches!(effort, Effort::Walk | Effort::Survey));
            let request = json!({"known": known, "thorough": thorough, "surveyed": surveyed});
            world.call("capture", request).await.map(|capture| self.absorb(world, capture))
        };
        // A survey seldom finds anything new in a page that has not grown, so the walk is sent along with it.
        let survey = (effort == Effort::Survey).then(|| world.survey());
        let is_current = is_known && ask(false).await?;
        let has_learnt = match survey {
            Some(survey) => survey.await?,
            None => !is_current && world.survey().await?,
        };
        if has_learnt || !is_current {
            ask(true).await?;
        }
        Ok(world.cache.lock().lines.clone())
    }

    fn capture_tree(&self, world: Arc<World>, effort: Effort, frames: bool) -> BoxFuture<'_, Result<Arc<Lines>>> {
        async move {
            let own = self.answered(self.capture_world(&world, effort)).await?;
            let owners: Vec<u64> = own
                .iter()
                .filter_map(|line| if let Kind::Frame(owner) = line.kind { Some(owner) } else { None })
                .collect();
            if owners.is_empty() || !frames {
                return Ok(own);
            }
            let level = world.and_ancestors().count();
            // A frozen frame must not hold up the page around it, and an inner one gives up first.
            let patience = Duration::from_millis(if effort == Effort::Survey { 3000 } else { 1000 })
                * (MAX_FRAME_DEPTH + 1 - level) as u32
                / MAX_FRAME_DEPTH as u32;
            let world = &world;
            let inside = |owner| {
                tokio::time::timeout(patience, async move {
                    self.capture_tree(self.child_world(world, owner).await?, effort, true).await
                })
            };
            let readable = if level < MAX_FRAME_DEPTH { MAX_FRAMES_IN_ONE } else { 0 };
            let mut children = stream::iter(owners).take(readable).map(inside).buffered(8);
            let mut lines = Vec::with_capacity(own.len());
            for line in own.iter() {
                lines.push(line.clone());
                if !matches!(line.kind, Kind::Frame(_)) {
                    continue;
                }
                match children.next().await {
                    Some(Ok(Ok(inner))) => lines.extend(
                        inner.iter().map(|inner| Line { depth: line.depth + 1 + inner.depth, ..inner.clone() }),
                    ),
                    _ => lines
                        .last_mut()
                        .into_iter()
                        .for_each(|last| last.text = format!("{} unreadable", line.text).into()),
                }
            }
            Ok(Arc::new(lines))
        }
        .boxed()
    }

    pub(super) async fn capture(&self, effort: Effort, frames: bool) -> Result<Arc<Lines>> {
        let lines =
            across_navigations(|| async { self.capture_tree(self.main_world().await?, effort, frames).await }).await?;
        if frames {
            let mut state = self.state();
            (state.last_looked_at, state.last_lines) = (Some(Instant::now()), Some(lines.clone()));
        }
        Ok(lines)
    }

    fn fresh_lines(&self) -> Option<Arc<Lines>> {
        let state = self.state();
        state.last_lines.clone().filter(|_| state.last_looked_at.is_some_and(|at| at.elapsed() < FRESH_LOOK))
    }

    /// The lines that this call's changes are counted from.
    pub(super) async fn baseline(&self) -> Result<&Lines> {
        let take = async || match self.fresh_lines() {
            Some(lines) => Ok(lines),
            None => self.capture(Effort::Quick, true).await,
        };
        Ok(self.before.get_or_try_init(take).await?)
    }

    /// Asks once the baseline is taken. In a page without frames, one call does both.
    pub(super) async fn ask_behind_baseline<T: DeserializeOwned>(
        &self,
        world: &World,
        method: &str,
        request: Value,
    ) -> Result<T> {
        if !self.before.initialized() && self.fresh_lines().is_none() && self.state().frames.len() <= 1 {
            let both = json!({"along": world.capture_along(true), "method": method, "request": request});
            let (capture, answer) = self.ask(world, "afterCapture", both).await?;
            if self.absorb(world, capture) {
                self.before.get_or_try_init(|| self.capture(Effort::Spared, true)).await?;
                return read_answer(answer);
            }
        }
        self.baseline().await?;
        self.ask(world, method, request).await
    }

    /// The worlds of all frames that show something, the main frame's first.
    pub async fn worlds(&self) -> Result<Vec<Arc<World>>> {
        self.capture(Effort::Quick, true).await?;
        let mut worlds: Vec<_> = self.state().frames.values().filter_map(|frame| frame.world.get().cloned()).collect();
        worlds.sort_by_key(|world| world.number);
        Ok(worlds)
    }
}
