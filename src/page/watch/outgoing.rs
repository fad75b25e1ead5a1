//! Follows the requests of a job's tabs while a row is entered, and says which of them may not leave.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::{
    page::{
        question::SeenRequests,
        wire::{Fate, Guard, Message, SeenRequest},
    },
    sync::Shared,
    text,
};

/// For one row. Of later ones, only those that carry it are kept.
const MAX_REQUESTS: usize = 200;
const MAX_CARRYING: usize = 1000;
const MAX_ANSWER_CHARS: usize = 100_000;

/// One for all of a client's tabs, so that it outlives a popup that saves and closes.
pub type SharedOutgoing = Arc<Shared<Outgoing>>;

#[derive(Default)]
pub struct Outgoing {
    guard: Option<Guard>,
    requests: Vec<Followed>,
    version: u64,
}

struct Followed {
    /// The `Network` domain's.
    id: String,
    digest: [u8; 32],
    seen: SeenRequest,
}

#[derive(PartialEq)]
pub enum Decision {
    Pass,
    /// Its answer is to be paused and read.
    Follow,
    Drop,
}

/// By its fields where it has any, since a multipart body has another boundary each time.
fn digest_of(message: &Message) -> [u8; 32] {
    // A remote call's id only pairs it with its answer, and is another in each repeat.
    let is_call = message.fields.iter().any(|field| field.path == "method");
    let fields = message
        .fields
        .iter()
        .filter(|field| !is_call || field.path != "id")
        .flat_map(|field| [&field.path, &field.value]);
    let mut hash = Sha256::new();
    for part in [&message.method, &message.url].into_iter().chain(fields) {
        hash.update(part.len().to_le_bytes());
        hash.update(part);
    }
    hash.finalize().into()
}

impl Outgoing {
    pub fn set_guard(&mut self, guard: Option<Guard>, afresh: bool) {
        if afresh {
            self.requests.clear();
        }
        self.guard = guard;
    }

    pub fn is_guarding(&self) -> bool {
        self.guard.is_some()
    }

    pub fn stands_for(&self, text: &str) -> bool {
        self.guard.as_ref().is_some_and(|guard| guard.stands_for(text))
    }

    pub fn count(&self) -> usize {
        self.requests.len()
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn seen(&self) -> SeenRequests {
        SeenRequests { requests: self.requests.iter().map(|each| each.seen.clone()).collect(), version: self.version }
    }

    pub fn has_stopped_row(&self) -> bool {
        self.requests.iter().any(|each| each.seen.fate == Fate::Dropped && each.seen.difference.is_some())
    }

    /// A request that was seen to leave, and may yet be held.
    pub(super) fn note(&mut self, id: &str, message: &Message, is_beacon: bool, fate: Fate) {
        let Some(guard) = self.guard.as_ref().filter(|_| self.requests.iter().all(|known| known.id != id)) else {
            return;
        };
        let seen = SeenRequest { is_beacon, fate, ..guard.inspect(message) };
        let is_about_row = seen.carries_row || seen.rule.is_some();
        let may_store = !["GET", "HEAD", "OPTIONS"].contains(&message.method.as_str()) && fate != Fate::SentBySocket;
        let room = if is_about_row { MAX_CARRYING } else { MAX_REQUESTS };
        if (may_store || (is_about_row && message.method != "OPTIONS")) && self.requests.len() < room {
            self.requests.push(Followed { id: id.into(), digest: digest_of(message), seen });
            self.version += 1;
        }
    }

    fn repeats_row(&self, new: &Followed, guard: &Guard) -> bool {
        let of_commit = || self.requests.iter().filter(|earlier| earlier.seen.is_of_commit && earlier.id != new.id);
        // Before the row's request is known, a search or a check may carry a cell too, and may rightly come twice.
        let count = new.seen.carried().count();
        let seems_rows = guard.rules.is_empty()
            && new.seen.carries_most
            && new.seen.method != "GET"
            && of_commit().all(|earlier| earlier.seen.carried().count() <= count);
        let is_same = |earlier: &Followed| {
            // One that has not been paused yet comes later, whichever we heard of first.
            let was_let_go = earlier.seen.was_held && !matches!(earlier.seen.fate, Fate::BeingDropped | Fate::Dropped);
            earlier.digest == new.digest && was_let_go && !earlier.seen.was_turned_down()
        };
        (new.seen.rule.is_some() || seems_rows) && of_commit().any(is_same)
    }

    /// For a request that waits for us.
    pub(super) fn decide(&mut self, id: &str, message: &Message, resource_type: &str) -> Decision {
        // The browser's other word of it may have come first, with less of its body.
        self.requests.retain(|known| known.id != id);
        self.note(id, message, resource_type == "Ping", Fate::Unanswered);
        let (Some(guard), Some(new)) = (&self.guard, self.requests.last().filter(|last| last.id == id)) else {
            return Decision::Pass;
        };
        // The browser sends what a form holds. If that differs, the page has changed it on purpose.
        let is_spared = guard.is_for_click && resource_type == "Document";
        let may_drop = guard.may_drop && guard.is_commit && message.is_read && !is_spared;
        let is_repeat = may_drop && !guard.is_for_click && self.repeats_row(new, guard);
        let has_gone = |earlier: &Followed| {
            earlier.id != id && earlier.seen.rule.is_some() && earlier.seen.carries_row && earlier.seen.is_of_commit
        };
        // Once the row has gone, what goes to the same address with none of it is about something else.
        let is_other = !new.seen.carries_row && self.requests.iter().any(has_gone);
        let differs = may_drop && new.seen.difference.is_some() && !is_other;
        let decision = match () {
            () if is_repeat || differs => Decision::Drop,
            () if guard.is_for_click => Decision::Pass,
            () if new.seen.is_of_commit && (new.seen.carries_row || new.seen.rule.is_some()) => Decision::Follow,
            () => Decision::Pass,
        };
        self.change(id, |seen| {
            (seen.was_held, seen.is_repeat) = (true, is_repeat);
            if is_other {
                (seen.rule, seen.difference) = (None, None);
            }
            if decision == Decision::Drop {
                seen.fate = Fate::BeingDropped;
            }
        });
        decision
    }

    fn change(&mut self, id: &str, change: impl FnOnce(&mut SeenRequest)) {
        if let Some(known) = self.requests.iter_mut().find(|known| known.id == id) {
            change(&mut known.seen);
            self.version += 1;
        }
    }

    pub(super) fn is_following(&self, id: &str) -> bool {
        self.requests.iter().any(|known| known.id == id && known.seen.fate == Fate::Unanswered)
    }

    pub(super) fn note_dropped(&mut self, id: &str) {
        self.change(id, |seen| seen.fate = Fate::Dropped);
    }

    pub(super) fn note_redirect(&mut self, id: &str, to: &str) {
        self.change(id, |seen| seen.redirected_to = Some(text::shorten(to, 2000)));
    }

    /// The first word of its end counts: a page may abort what the server has answered already.
    pub(super) fn note_end(&mut self, id: &str, fate: Fate, answer: Option<&str>) {
        self.change(id, |seen| {
            if seen.fate == Fate::Unanswered {
                (seen.fate, seen.answer) = (fate, answer.map(|answer| text::prefix(answer, MAX_ANSWER_CHARS).into()));
            }
        });
    }
}
