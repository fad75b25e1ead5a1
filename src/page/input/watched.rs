//! Writes, choices and checks stay watched until their form is sent, since a page may undo one at any time before that.

use std::{mem::take, sync::Arc};

use tokio::time::Instant;

use crate::{
    error::{Code, Error},
    page::{
        compare::{self, Spelling},
        ids::ElementId,
        op::Wanted,
        report::Undone,
        script::{
            FrameScript, PageCall,
            answers::{Moment, Sent, WatchKind},
        },
        watch::ClientMemory,
    },
    secrets::MASK,
    sync::Shared,
    text,
};

const MAX_WATCHED: usize = 200;
const MAX_AUTHORS: usize = 10;
const MAX_SHOWN_CHARS: usize = 200;

#[derive(Default)]
pub struct WatchedWrites {
    entries: Shared<Vec<Entry>>,
    authors: Shared<Authors>,
    /// Those that were watched as a job's commit began. A commit of several steps may send them long after its first.
    marked: Shared<Vec<Entry>>,
    pub unpolled: Shared<Option<Unpolled>>,
}

/// A write that has left its wait for a poller to the click that follows it.
pub struct Unpolled {
    pub watched: Watched,
    /// Under which its form posts it.
    pub name: String,
    pub written_at: Instant,
}

/// In the bridge, several sessions may use one tab. Each is told of its own writes alone.
#[derive(Default)]
struct Authors {
    current: Option<ClientMemory>,
    /// The writes of the others, until their next action.
    waiting: Vec<(ClientMemory, Vec<Entry>)>,
}

#[derive(Clone)]
pub struct Watched {
    pub script: Arc<FrameScript>,
    pub id: ElementId,
    pub kind: WatchKind,
    pub target: String,
    /// What it was read to hold, where the watch reads it the same way. The page may change it before the watch begins.
    pub verified: Option<String>,
    /// For text: what was written, what the field held before, and how freely it may spell a value.
    pub written: Option<(String, String, Spelling)>,
}

#[derive(Clone)]
struct Entry {
    watched: Watched,
    /// What the control held once the action was verified.
    held: String,
    /// What it holds now, where that is something else.
    undone: Option<Undone>,
    /// An outcome has told of that.
    is_told: bool,
    /// Another session has acted since, so any change may be its doing.
    was_shared: bool,
}

impl Entry {
    fn undone_by(&self, now: &str) -> Option<Undone> {
        let target = self.watched.target.clone();
        let short = |value: &str| text::shorten(value, MAX_SHOWN_CHARS);
        let Some((written, previous, spelling)) = &self.watched.written else {
            return Some(Undone { target, written: short(&self.held), now: short(now) });
        };
        let shown =
            |value: &str| if *spelling == Spelling::Exact && !value.is_empty() { MASK.into() } else { short(value) };
        let is_intact = [&self.held, written].iter().any(|value| compare::compare(value, now, *spelling).is_some());
        let is_lost =
            self.was_shared || now == previous || compare::is_emptied_or_other_value(&self.held, now, *spelling);
        (!is_intact && is_lost).then(|| Undone { target, written: shown(written), now: shown(now) })
    }

    fn is_in(&self, script: &FrameScript) -> bool {
        self.watched.script.key == script.key
    }
}

impl WatchedWrites {
    /// Where the control's document has gone, there is nothing left to watch.
    pub async fn watch(&self, call: PageCall<'_>, watched: Watched) {
        let begun = watched.script.watch_control(watched.id, watched.kind, watched.verified.as_deref());
        // A control that has gone meanwhile is missing from the next review.
        let held = match watched.verified.clone() {
            Some(verified) => Some(verified),
            None => call.unless_left(&watched.script, begun).await.ok().flatten().flatten(),
        };
        let Some(held) = held else { return };
        let entries = &mut *self.entries.lock();
        entries.retain(|earlier| !(earlier.is_in(&watched.script) && earlier.watched.id == watched.id));
        entries.drain(..entries.len().saturating_sub(MAX_WATCHED - 1));
        entries.push(Entry { watched, held, undone: None, is_told: false, was_shared: false });
    }

    pub fn inherit(&self, former: &Self) {
        *self.entries.lock() = take(&mut former.entries.lock());
        *self.authors.lock() = take(&mut former.authors.lock());
    }

    /// Sets the last session's writes aside, and watches those of the calling one again.
    pub async fn turn_to(&self, call: PageCall<'_>) {
        let caller = call.tab.state.lock().client.clone();
        let own = {
            let Authors { current, waiting } = &mut *self.authors.lock();
            let Some(last) = current.replace(caller.clone()).filter(|last| !last.is_same_client(&caller)) else {
                return;
            };
            waiting.drain(..waiting.len().saturating_sub(MAX_AUTHORS));
            waiting.push((last, take(&mut self.entries.lock())));
            waiting
                .extract_if(.., |(author, _)| author.is_same_client(&caller))
                .flat_map(|(_, entries)| entries)
                .collect::<Vec<_>>()
        };
        for entry in own {
            let Watched { script, id, kind, .. } = &entry.watched;
            if let Ok(Some(Some(_))) =
                call.unless_left(script, script.watch_control(*id, *kind, Some(&entry.held))).await
            {
                self.entries.lock().push(Entry { was_shared: true, ..entry });
            }
        }
    }

    /// Reaches inherited controls through the scripts of this attachment.
    pub fn reconnect(&self, scripts: &[Arc<FrameScript>]) {
        let (mut own, mut authors) = (self.entries.lock(), self.authors.lock());
        for entry in own.iter_mut().chain(authors.waiting.iter_mut().flat_map(|(_, entries)| entries)) {
            if let Some(script) = scripts.iter().find(|script| entry.is_in(script)) {
                entry.watched.script = script.clone();
            }
        }
    }

    pub fn mark(&self) {
        *self.marked.lock() = self.entries.lock().clone();
    }

    pub async fn rewritten_since_mark(&self, call: PageCall<'_>) -> Vec<Undone> {
        let (marked, mut rewritten) = (self.marked.lock().clone(), Vec::new());
        for entry in marked.iter().filter(|entry| entry.watched.written.is_some()) {
            let Watched { script, id, .. } = &entry.watched;
            let now = call.unless_left(script, script.value_of(*id, Wanted::Field)).await.ok().flatten().flatten();
            rewritten.extend(now.and_then(|now| entry.undone_by(&now)));
        }
        rewritten
    }

    pub fn is_watching(&self) -> bool {
        !self.entries.lock().is_empty()
    }

    /// Looks at every watched control. `pressed` says that the running action is a click or a key, and has been sent.
    pub async fn review(&self, call: PageCall<'_>, moment: Moment, pressed: bool) {
        self.review_frames(call, |_| moment, pressed).await;
    }

    /// The same while a button in `frame` is held down.
    pub async fn review_during_press(&self, call: PageCall<'_>, frame: &FrameScript) {
        let moment_in =
            |script: &FrameScript| if script.key == frame.key { Moment::Pressing } else { Moment::PressingElsewhere };
        self.review_frames(call, moment_in, false).await;
    }

    async fn review_frames(&self, call: PageCall<'_>, moment_in: impl Fn(&FrameScript) -> Moment, pressed: bool) {
        let mut scripts: Vec<Arc<FrameScript>> = Vec::new();
        for entry in self.entries.lock().iter() {
            if !scripts.iter().any(|script| entry.is_in(script)) {
                scripts.push(entry.watched.script.clone());
            }
        }
        let sent = match &*call.tab.state.lock() {
            state if state.has_sent_data() => Sent::Data,
            state if state.has_reacted_to_input() => Sent::Query,
            _ => Sent::Nothing,
        };
        for script in scripts {
            // A page that is only slow to answer has not been left, and its controls stay watched.
            let Ok(reviews) = call.unless_left(&script, script.review_watches(moment_in(&script), pressed, sent)).await
            else {
                continue;
            };
            self.entries.lock().retain_mut(|entry| {
                if !entry.is_in(&script) {
                    return true;
                }
                let Some(review) = reviews.iter().flatten().find(|review| review.id == entry.watched.id) else {
                    return false;
                };
                let undone = review.now.as_ref().and_then(|now| entry.undone_by(now));
                entry.is_told &= undone == entry.undone;
                entry.undone = undone;
                true
            });
        }
    }

    pub fn take_untold(&self) -> Vec<Undone> {
        let entries = &mut *self.entries.lock();
        let untold = entries.iter_mut().filter(|entry| entry.undone.is_some() && !entry.is_told);
        untold
            .filter_map(|entry| {
                entry.is_told = true;
                entry.undone.clone()
            })
            .collect()
    }

    /// The failure of a click or key that would send an undone value. The same input goes through the next time.
    pub fn withhold(&self, input: &str) -> Option<Error> {
        let mut undone = Vec::new();
        for entry in self.entries.lock().extract_if(.., |entry| entry.undone.is_some()) {
            drop(entry.watched.script.unwatch(entry.watched.id));
            undone.extend(entry.undone);
        }
        let changes: Vec<_> =
            undone.iter().map(|each| format!("{} now holds {}", each.target, text::quote(&each.now))).collect();
        let message =
            format!("The {input} was withheld, because the page changed what was written: {}.", changes.join("; "));
        let advice = format!("Mend that, or send the {input} again to go ahead.");
        (!undone.is_empty()).then(|| Code::WriteUndone.because(message).advising(&advice).with("undone", undone))
    }
}
