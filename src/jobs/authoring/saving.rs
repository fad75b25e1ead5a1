//! Which of a person's presses saved the row, and what went wrong with that.

use std::ops::RangeInclusive;

use super::{
    cells::Cells,
    demonstration::{Deed, Demonstration},
    history::PastAction,
    request,
};
use crate::{
    jobs::report::notes::Note,
    page::{
        recording::FieldValue,
        wire::{Fate, SeenRequest},
    },
};

fn is_same_kind(a: &SeenRequest, b: &SeenRequest) -> bool {
    (&a.method, &a.url, &a.operation) == (&b.method, &b.url, &b.operation)
}

pub fn tells_success(deed: &Deed) -> bool {
    deed.answers.iter().any(|message| message.success.is_some())
}

impl Demonstration {
    pub fn numbered_requests(&self) -> Vec<(u64, SeenRequest)> {
        (0..).zip(self.requests.iter().cloned()).collect()
    }

    /// From the press whose request carried the row to the one that the page confirmed, where that is a later one.
    pub fn commit_among(&self, deeds: &[Deed], cells: &Cells) -> Option<(RangeInclusive<usize>, Option<SeenRequest>)> {
        let first_cell = deeds.iter().position(|deed| cells.holds_cell(deed))?;
        let of_deed = |deed: &Deed| PastAction {
            sent: deed.requests.clone().map(|at| at as u64).collect(),
            ..PastAction::default()
        };
        let presses: Vec<_> = (first_cell..deeds.len()).filter(|&at| deeds[at].press().is_some()).collect();
        let mut past = self.numbered_requests();
        past.retain(|(id, seen)| {
            seen.carries_row && presses.iter().any(|&at| deeds[at].requests.contains(&(*id as usize)))
        });
        // One that was turned down still shows which press saves.
        past.iter_mut().filter(|(_, seen)| seen.was_turned_down()).for_each(|(_, seen)| seen.fate = Fate::Unanswered);
        let carrying = request::carrying(&past, &deeds.iter().map(of_deed).collect::<Vec<_>>());
        let sent = carrying
            .and_then(|(id, _)| presses.iter().copied().find(|&at| deeds[at].requests.contains(&(*id as usize))));
        let carrying = carrying.map(|(id, _)| self.requests[*id as usize].clone());
        let last_cell = deeds.iter().rposition(|deed| cells.holds_cell(deed))?;
        let is_confirmed = |at: &usize| tells_success(&deeds[*at]);
        let Some(sent) = sent else {
            let confirmed = presses.iter().copied().rfind(is_confirmed);
            let first = (0..=confirmed.unwrap_or(deeds.len() - 1))
                .rfind(|&at| deeds[at].value().is_some_and(|field| !field.is_untouched))?;
            let first = presses.iter().copied().find(|&at| at > first.min(last_cell))?;
            return Some((first..=confirmed.unwrap_or(first).max(first), None));
        };
        let was_confirmed =
            presses.iter().any(|&at| at <= sent && deeds[at].is_same_press(&deeds[sent]) && is_confirmed(&at));
        let mut following =
            (sent..deeds.len()).take_while(|&at| deeds[at].value().is_none_or(|field| field.is_untouched));
        let confirmed = following.find(|at| is_confirmed(at) && (*at == sent || !deeds[*at].requests.is_empty()));
        Some((sent..=confirmed.filter(|_| !was_confirmed).unwrap_or(sent), carrying))
    }

    /// Takes the earlier tries at saving out of `form`, and gives them.
    pub fn take_earlier_saves(&self, form: &mut Vec<Deed>, commit: &Deed, carrying: Option<&SeenRequest>) -> Vec<Deed> {
        let has_sent = |deed: &Deed| {
            let is_alike = |seen: &SeenRequest| seen.carries_row && carrying.is_some_and(|own| is_same_kind(seen, own));
            self.requests[deed.requests.clone()].iter().any(is_alike)
        };
        let was_answered = |deed: &Deed| deed.answers.iter().any(|each| each.is_error || each.success.is_some());
        let mut earlier = Vec::new();
        for at in (0..form.len()).rev().filter(|&at| form[at].press().is_some()).collect::<Vec<_>>() {
            // A wizard has the same button on each of its pages. A try leaves the person with the fields that they had.
            let next = form[at..].iter().filter_map(Deed::value).find(|field| !field.is_untouched);
            let is_known =
                |field: &FieldValue| form[..at].iter().filter_map(Deed::value).any(|each| each.key == field.key);
            let is_try = form[at].is_same_press(commit) && (was_answered(&form[at]) || next.is_none_or(is_known));
            if is_try || (has_sent(&form[at]) && (was_answered(&form[at]) || next.is_none())) {
                earlier.insert(0, form.remove(at));
            }
        }
        earlier
    }

    pub fn notes_on_saving(&self, saves: &[Deed], carrying: Option<&SeenRequest>, notes: &mut Vec<Note>) {
        let was_refused =
            |deed: &Deed| deed.answers.iter().find(|each| each.is_error).filter(|_| !tells_success(deed)).cloned();
        let Some(own) = carrying else { return notes.push(Note::NoRequest) };
        let may_store = |seen: &&SeenRequest| seen.carries_row && is_same_kind(seen, own) && !seen.was_turned_down();
        let accepted = saves.iter().filter(|deed| was_refused(deed).is_none());
        let times = accepted.flat_map(|deed| &self.requests[deed.requests.clone()]).filter(may_store).count();
        let in_all = self.requests.iter().filter(may_store).count();
        let by_presses = saves.iter().flat_map(|deed| &self.requests[deed.requests.clone()]).filter(may_store).count();
        notes.extend((times > 1).then_some(Note::SavedAgain { times }));
        notes.extend((in_all > by_presses).then_some(Note::SavesItself));
        let words = match own.fate {
            Fate::Answered(status @ 400..) => Some(format!("{} ({status}).", own.url)),
            _ => saves.last().and_then(was_refused).map(|message| message.text),
        };
        notes.extend(
            words.filter(|_| times == 0 || own.fate != Fate::Answered(200)).map(|words| Note::Refused { words }),
        );
    }
}
