//! Tidies what a person did: each field once, with its last value, and no press that came to nothing.

use std::ops::Range;

use crate::page::{
    ids::TabId,
    recording::{Aim, FieldKind, FieldValue, Happening, Manner, Message, Press, What},
    wire::SeenRequest,
};

/// All that was seen of a person's work.
#[derive(Clone, Default)]
pub struct Demonstration {
    pub happenings: Vec<Happening>,
    pub requests: Vec<SeenRequest>,
    /// Where the tab first came to, and where it was at the end.
    pub first_url: String,
    pub last_url: String,
}

/// A value, a press or a hover, and what followed it before the next.
#[derive(Clone)]
pub struct Deed {
    pub tab: TabId,
    pub url: String,
    pub what: What,
    /// Among the demonstration's.
    pub requests: Range<usize>,
    /// The messages that came after a press.
    pub answers: Vec<Message>,
}

impl Deed {
    pub fn value(&self) -> Option<&FieldValue> {
        if let What::Value(value) = &self.what { Some(value) } else { None }
    }

    pub fn press(&self) -> Option<&Press> {
        if let What::Press(press) = &self.what { Some(press) } else { None }
    }

    fn view(&self) -> Option<i64> {
        self.value().map(|value| value.view).or(self.press().map(|press| press.view))
    }

    pub fn is_same_press(&self, other: &Self) -> bool {
        let target = |press: &Press| press.aim.as_ref().map(|aim| aim.target.clone());
        self.press().zip(other.press()).is_some_and(|(a, b)| a.key == b.key && target(a) == target(b))
    }
}

/// The first of several alike has no number until the second is there.
fn is_same_target(a: &Aim, b: &Aim) -> bool {
    let parts = |aim: &Aim| aim.target.clone().map(|found| (found.locator, found.rows, found.nth.unwrap_or(1)));
    parts(a).is_some() && parts(a) == parts(b)
}

impl Demonstration {
    pub fn deeds(&self) -> Vec<Deed> {
        let mut deeds: Vec<Deed> = Vec::new();
        for Happening { tab, url, requests_before, what } in self.happenings.iter().cloned() {
            match (what, deeds.last_mut()) {
                (What::Said(messages), Some(Deed { what: What::Press(press), answers, .. })) => {
                    for message in messages.into_iter().filter(|message| !press.said.contains(message)) {
                        answers.extend((!answers.contains(&message)).then_some(message));
                    }
                }
                (What::Said(_) | What::Finish, _) => {}
                (what, last) => {
                    // Tabs are heard in turn, so a deed may be told after a later one.
                    let earliest = last.as_ref().map_or(0, |last| last.requests.start);
                    let requests = requests_before.clamp(earliest, self.requests.len())..self.requests.len();
                    last.into_iter().for_each(|last| last.requests.end = requests.start);
                    deeds.push(Deed { tab, url, what, requests, answers: Vec::new() });
                }
            }
        }
        without_idle_presses(without_helpers(with_double_clicks(deeds, &self.requests)))
    }
}

/// A double click is told after its two clicks, and takes their place.
/// Where it came with sending the row, it is left as clicks, so that no job presses Save twice.
fn with_double_clicks(deeds: Vec<Deed>, requests: &[SeenRequest]) -> Vec<Deed> {
    let mut kept: Vec<Deed> = Vec::new();
    for mut deed in deeds {
        if let What::Press(double @ Press { manner: Manner::Double, .. }) = &mut deed.what {
            let element = |press: &Press| press.aim.as_ref().map(|aim| aim.id);
            let is_its_click = |each: &&Deed| {
                each.press().is_some_and(|click| click.manner == Manner::Plain && element(click) == element(double))
            };
            let first = kept.len() - kept.iter().rev().take(2).take_while(is_its_click).count();
            let start = kept.get(first).map_or(deed.requests.start, |click| click.requests.start);
            if requests[start..deed.requests.end].iter().any(|seen| seen.carries_row) {
                double.manner = Manner::Plain;
            } else if let Some(What::Press(click)) = kept.drain(first..).next().map(|click| click.what) {
                (double.view, double.said, deed.requests.start) = (click.view, click.said, start);
            }
        }
        kept.push(deed);
    }
    kept
}

/// A press on a field's label or icon is a part of the value that followed.
fn without_helpers(deeds: Vec<Deed>) -> Vec<Deed> {
    let mut kept: Vec<Deed> = Vec::new();
    for deed in deeds {
        if let Some(FieldValue { key, kind, is_untouched: false, .. }) = deed.value() {
            let helps = |press: &Press| press.helps.as_ref() == Some(key);
            // Any button may open the file chooser.
            let opened_chooser =
                *kind == FieldKind::Files && kept.last().is_some_and(|last| last.view() == deed.view());
            kept.pop_if(|last| opened_chooser && last.press().is_some());
            while let Some(at) = kept.iter().rposition(|each| !each.value().is_some_and(|value| value.is_untouched))
                && kept[at].press().is_some_and(helps)
            {
                kept.remove(at);
            }
        }
        kept.push(deed);
    }
    kept
}

/// Presses after which the page is as it was before them, and has sent nothing, did nothing.
fn without_idle_presses(deeds: Vec<Deed>) -> Vec<Deed> {
    let mut kept: Vec<Deed> = Vec::new();
    for deed in deeds {
        let is_idle = |each: &&Deed| each.value().is_none() && each.requests.is_empty() && each.answers.is_empty();
        let idle = kept.iter().rev().take_while(|each| is_idle(each) && each.tab == deed.tab).count();
        let same = (kept.len() - idle..kept.len()).find(|&at| deed.view().is_some() && kept[at].view() == deed.view());
        if let Some(at) = same {
            kept.truncate(at);
            while kept.pop_if(|last| matches!(last.what, What::Hover(_))).is_some() {}
        }
        kept.push(deed);
    }
    kept
}

/// A field keeps its first place, and gets its last value.
pub fn with_last_values(deeds: Vec<Deed>) -> Vec<Deed> {
    let mut kept: Vec<Deed> = Vec::new();
    for deed in deeds {
        let Some(value) = deed.value() else {
            kept.push(deed);
            continue;
        };
        // After a press, a field of the same name may be that of another dialog or line.
        let last_press = kept.iter().rposition(|each| each.press().is_some());
        let is_same = |(at, each): &(usize, &Deed)| {
            each.value().is_some_and(|other| {
                other.key == value.key || (Some(*at) > last_press && is_same_target(&other.aim, &value.aim))
            })
        };
        match kept.iter().enumerate().rfind(is_same).map(|(at, _)| at) {
            Some(_) if value.is_untouched => {}
            Some(at) => {
                let Some(earlier) = kept[at].value().cloned() else { continue };
                let aim = if value.kind == FieldKind::Radio { value.aim.clone() } else { earlier.aim };
                let before = if earlier.is_untouched { earlier.values } else { earlier.before };
                kept[at].what = What::Value(FieldValue { aim, before, ..value.clone() });
            }
            None => kept.push(deed),
        }
    }
    kept
}
