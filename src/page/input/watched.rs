//! Writes that are watched until their field is left, since that is when many pages commit a value, or undo it.

use std::sync::Arc;

use super::compare::{self, Spelling};
use crate::{
    page::{
        ids::ElementId,
        report::Undone,
        script::{FrameScript, PageCall, answers::Review},
        watch::MASK,
    },
    sync::Shared,
    text,
};

/// Only the latest is usually live. Others remain where a page never says that their field was left.
const MAX_WATCHED: usize = 4;
const MAX_SHOWN_CHARS: usize = 200;

#[derive(Default)]
pub struct WatchedWrites(Shared<State>);

#[derive(Default)]
struct State {
    watched: Vec<Watched>,
    /// What has been found undone, and not yet put into an outcome.
    untold: Vec<Undone>,
    /// What the steps of one call have found undone. Its caller has not seen that yet.
    in_call: (u64, Vec<Undone>),
}

pub struct Watched {
    pub script: Arc<FrameScript>,
    pub id: ElementId,
    pub target: String,
    /// What the field held before the write, and after it.
    pub previous: String,
    pub held: String,
    pub written: String,
    pub spelling: Spelling,
}

impl Watched {
    fn undone_by(&self, review: &Review) -> Option<Undone> {
        let now = &review.value;
        let shown = |value: &str| match self.spelling {
            Spelling::Exact if !value.is_empty() => MASK.into(),
            _ => text::shorten(value, MAX_SHOWN_CHARS),
        };
        let is_intact =
            [&self.held, &self.written].iter().any(|value| compare::compare(value, now, self.spelling).is_some());
        let is_lost = *now == self.previous || compare::is_emptied_or_other_value(&self.held, now, self.spelling);
        (!is_intact && !review.is_taken && is_lost).then(|| Undone {
            target: self.target.clone(),
            written: shown(&self.written),
            now: shown(now),
        })
    }
}

impl WatchedWrites {
    pub fn watch(&self, new: Watched) {
        drop(new.script.watch_field());
        let watched = &mut self.0.lock().watched;
        watched.retain(|earlier| (earlier.script.document, earlier.id) != (new.script.document, new.id));
        watched.drain(..watched.len().saturating_sub(MAX_WATCHED - 1));
        watched.push(new);
    }

    pub fn inherit(&self, former: &Self) {
        *self.0.lock() = std::mem::take(&mut former.0.lock());
    }

    /// Reaches inherited fields through the scripts of this attachment.
    pub fn reconnect(&self, scripts: &[Arc<FrameScript>]) {
        for watched in &mut self.0.lock().watched {
            if let Some(script) = scripts.iter().find(|script| script.key == watched.script.key) {
                watched.script = script.clone();
            }
        }
    }

    pub fn is_watching(&self) -> bool {
        !self.0.lock().watched.is_empty()
    }

    /// Looks at each watched field. With `await_commit`, one that was just left gets a moment to be committed.
    pub async fn review(&self, call: PageCall<'_>, await_commit: bool) {
        let all = std::mem::take(&mut self.0.lock().watched);
        for watched in all {
            let review = watched.script.review_field(watched.id, &watched.held, await_commit);
            let Ok(Some(Some(review))) = call.unless_left(&watched.script, review).await else { continue };
            let mut state = self.0.lock();
            match watched.undone_by(&review) {
                Some(undone) => {
                    if state.in_call.0 != call.progress.serial {
                        state.in_call = (call.progress.serial, Vec::new());
                    }
                    state.in_call.1.push(undone.clone());
                    state.untold.push(undone);
                }
                None if !review.is_left => state.watched.push(watched),
                None => {}
            }
        }
    }

    pub fn take_untold(&self) -> Vec<Undone> {
        std::mem::take(&mut self.0.lock().untold)
    }

    /// What the caller cannot know to be undone, because this very call found it.
    pub fn undone_in(&self, call: PageCall<'_>) -> Vec<Undone> {
        let (serial, undone) = &self.0.lock().in_call;
        if *serial == call.progress.serial { undone.clone() } else { Vec::new() }
    }

    /// For a field that is written again, which mends what was undone in it.
    pub fn forgive(&self, target: &str) {
        self.0.lock().in_call.1.retain(|undone| undone.target != target);
    }
}
