//! From a demonstration to a job: which of the deeds are the sign-in, the form, the commit and a search for the record.

use std::ops::RangeInclusive;

use serde_json::{Map, Value, json};

use super::{
    cells::{Cells, aimed},
    confirmation,
    demonstration::{Deed, Demonstration, with_last_values},
    draft_from,
    example::Example,
    history::PastAction,
    request,
    shown_row::ShownRow,
    sign_in,
};
use crate::{
    html::Language,
    jobs::{definition::template::placeholder, report::notes::Note, state::witness::is_sign_in_address},
    page::{
        recording::FieldValue,
        wire::{Fate, SeenRequest},
    },
    secrets::StoredSecret,
};

pub struct Author<'a> {
    pub shown: &'a Demonstration,
    pub row: &'a ShownRow,
    /// The page that the recording was begun on.
    pub url: &'a str,
    pub secrets: &'a [StoredSecret],
    pub language: Language,
}

#[derive(Default)]
pub struct RecordedJob {
    /// Without a commit where the row was not seen to be saved.
    pub job: Map<String, Value>,
    pub used: Vec<String>,
    pub notes: Vec<Note>,
    /// What the person searched for after saving, and the lookup that does the same. It counts once it is seen to find that.
    pub search: Option<(String, Value)>,
}

fn navigation(url: &str) -> PastAction {
    let mut past = aimed("navigate", None);
    past.step.insert("url".into(), json!(url));
    past
}

fn is_same_kind(a: &SeenRequest, b: &SeenRequest) -> bool {
    (&a.method, &a.url, &a.operation) == (&b.method, &b.url, &b.operation)
}

fn tells_success(deed: &Deed) -> bool {
    deed.answers.iter().any(|message| message.success.is_some())
}

impl Author<'_> {
    fn requests(&self) -> Vec<(u64, SeenRequest)> {
        (0..).zip(self.shown.requests.iter().cloned()).collect()
    }

    /// From the press whose request carried the row to the one that the page confirmed, where that is a later one.
    fn commit_among(&self, deeds: &[Deed], cells: &Cells) -> Option<(RangeInclusive<usize>, Option<SeenRequest>)> {
        let first_cell = deeds.iter().position(|deed| cells.holds_cell(deed))?;
        let of_deed = |deed: &Deed| PastAction {
            sent: deed.requests.clone().map(|at| at as u64).collect(),
            ..PastAction::default()
        };
        let presses: Vec<_> = (first_cell..deeds.len()).filter(|&at| deeds[at].press().is_some()).collect();
        let mut past = self.requests();
        past.retain(|(id, seen)| {
            seen.carries_row && presses.iter().any(|&at| deeds[at].requests.contains(&(*id as usize)))
        });
        // One that was turned down still shows which press saves.
        past.iter_mut().filter(|(_, seen)| seen.was_turned_down()).for_each(|(_, seen)| seen.fate = Fate::Unanswered);
        let carrying = request::carrying(&past, &deeds.iter().map(of_deed).collect::<Vec<_>>());
        let sent = carrying
            .and_then(|(id, _)| presses.iter().copied().find(|&at| deeds[at].requests.contains(&(*id as usize))));
        let carrying = carrying.map(|(id, _)| self.shown.requests[*id as usize].clone());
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

    /// Where each row begins, and the first deed that it needs. The way there is left out where an address leads there.
    fn opening(&self, deeds: &[Deed], first_cell: usize) -> (String, usize) {
        let bare = |url: &str| url.split('#').next().unwrap_or_default().trim_end_matches('/').to_owned();
        let is_given = |deed: &Deed| deed.url == self.url;
        let is_redirected = bare(&deeds[0].url) != bare(self.url) && deeds[0].url != self.shown.first_url;
        match deeds[..=first_cell].iter().rposition(is_given) {
            Some(last) => (
                self.url.into(),
                deeds[..last]
                    .iter()
                    .rposition(|deed| !is_given(deed) && deed.tab == deeds[last].tab)
                    .map_or(0, |at| at + 1),
            ),
            None if is_redirected => (deeds[0].url.clone(), 0),
            None => (self.url.into(), 0),
        }
    }

    /// Takes the earlier tries at saving out of `form`, and gives them.
    fn take_earlier_saves(&self, form: &mut Vec<Deed>, commit: &Deed, carrying: Option<&SeenRequest>) -> Vec<Deed> {
        let has_sent = |deed: &Deed| {
            let is_alike = |seen: &SeenRequest| seen.carries_row && carrying.is_some_and(|own| is_same_kind(seen, own));
            self.shown.requests[deed.requests.clone()].iter().any(is_alike)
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

    fn notes_on_saving(&self, saves: &[Deed], carrying: Option<&SeenRequest>, notes: &mut Vec<Note>) {
        let was_refused =
            |deed: &Deed| deed.answers.iter().find(|each| each.is_error).filter(|_| !tells_success(deed)).cloned();
        let Some(own) = carrying else { return notes.push(Note::NoRequest) };
        let may_store = |seen: &&SeenRequest| seen.carries_row && is_same_kind(seen, own) && !seen.was_turned_down();
        let accepted = saves.iter().filter(|deed| was_refused(deed).is_none());
        let times = accepted.flat_map(|deed| &self.shown.requests[deed.requests.clone()]).filter(may_store).count();
        let in_all = self.shown.requests.iter().filter(may_store).count();
        let by_presses =
            saves.iter().flat_map(|deed| &self.shown.requests[deed.requests.clone()]).filter(may_store).count();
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

    /// From the last field that got a cell, by way of the presses after it. An address with that cell in it does alone.
    fn search_among(&self, after: &[Deed], cells: &Cells) -> Option<(String, Value)> {
        let first = after.iter().rposition(|deed| cells.holds_cell(deed))?;
        let mut example = self.row.examples().swap_remove(0);
        let actions = cells.actions(&after[first..], &mut Vec::new());
        let mut steps: Vec<_> = [navigation(&after[first].url)]
            .into_iter()
            .chain(actions.into_iter().flatten())
            .take(3)
            .map(|past| example.generalise(&past))
            .collect();
        let column = example.used.first()?.clone();
        let direct = example.generalise(&navigation(&self.shown.last_url));
        if direct["url"].as_str()?.contains(&placeholder(&column)) {
            steps = vec![direct];
        }
        Some((example.cell(&column).into(), json!({"steps": steps, "row": [placeholder(&column)]})))
    }

    /// A key that repeats would make records of different rows one, and a blank cell leaves its field alone.
    fn fit_to_sheet(&self, job: &mut Map<String, Value>, example: &Example, notes: &mut Vec<Note>) {
        let has_lines = json!(job.get("prepare")).to_string().contains("\"for_each\"");
        let drafted = job.get("key").and_then(|key| key[0].as_str()).map(String::from);
        let is_unique = |column: &String| !self.row.has_repeats(column) && !example.cell(column).is_empty();
        let key = drafted.filter(|key| has_lines || is_unique(key));
        match &key {
            Some(column) => notes.push(Note::Key { column: column.clone() }),
            None => {
                job.shift_remove("key");
                notes.push(Note::NoKey);
            }
        }
        for step in
            job.get_mut("prepare").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
        {
            let text = json!(step).to_string();
            let uses = |column: &&String| {
                [placeholder(column), format!("{{{{{column}|")].iter().any(|written| text.contains(written))
            };
            let mut columns = self.row.columns().filter(uses);
            let column = columns.next().filter(|column| columns.next().is_none() && Some(*column) != key.as_ref());
            let gives = step
                .get("action")
                .is_some_and(|action| ["fill", "select", "check", "upload"].iter().any(|name| action == name));
            if let Some(column) = column.filter(|column| {
                gives && !step.get("checked").is_some_and(Value::is_string) && self.row.has_blanks(column)
            }) {
                step.insert("when".into(), json!(placeholder(column)));
            }
        }
    }

    fn unsaved(&self, deeds: Vec<Deed>, cells: &Cells) -> RecordedJob {
        let mut example = self.row.examples().swap_remove(0);
        let actions = cells.actions(&with_last_values(deeds), &mut Vec::new()).into_iter().flatten();
        let steps: Vec<_> =
            [navigation(self.url)].into_iter().chain(actions).map(|past| example.generalise(&past)).collect();
        let job = Map::from_iter([("prepare".into(), json!(steps))]);
        RecordedJob { job, used: example.used, notes: vec![Note::NotSaved], search: None }
    }

    pub fn job(&self) -> RecordedJob {
        let (cells, mut notes) = (Cells::of(self.row), Vec::new());
        let mut deeds = self.shown.deeds();
        let first_cell = deeds.iter().position(|deed| cells.holds_cell(deed)).unwrap_or(deeds.len());
        let signing = with_last_values(deeds.drain(..sign_in::length(&deeds[..first_cell])).collect());
        let Some((commit, carrying)) = self.commit_among(&deeds, &cells) else { return self.unsaved(deeds, &cells) };
        let after = with_last_values(deeds.split_off(commit.end() + 1));
        let commit: Vec<_> = deeds.drain(commit).filter(|deed| deed.value().is_none()).collect();
        let (url, start) = self.opening(&deeds, deeds.iter().position(|deed| cells.holds_cell(deed)).unwrap_or(0));
        let landing = deeds[0].clone();
        let mut form = deeds.split_off(start);
        let saves = [self.take_earlier_saves(&mut form, &commit[0], carrying.as_ref()), commit.clone()].concat();
        let repeats = after.iter().filter(|deed| deed.is_same_press(&commit[0])).cloned();
        self.notes_on_saving(&saves.iter().cloned().chain(repeats).collect::<Vec<_>>(), carrying.as_ref(), &mut notes);

        let form = [with_last_values(form), commit.clone()].concat();
        let done =
            form.iter().cloned().zip(cells.actions(&form, &mut notes)).filter_map(|(deed, past)| Some((deed, past?)));
        let mut actions = cells.settle(done.collect(), &mut notes);
        let later_presses = actions.split_off(actions.len() + 1 - commit.len());
        let mut examples = self.row.examples();
        let texts: Vec<_> =
            examples[0].cells.iter().map(|(_, cell)| cell.as_str()).filter(|cell| !cell.is_empty()).collect();
        let answered = saves.iter().rfind(|deed| tells_success(deed)).unwrap_or(&saves[saves.len() - 1]);
        let led_to = after.first().map_or(&self.shown.last_url, |deed| &deed.url);
        let wait = confirmation::wait_for(&answered.answers, &answered.url, led_to, &texts);
        notes.extend(wait.is_none().then_some(Note::NoSign));
        actions.extend(wait.map(|step| PastAction { step, ..PastAction::default() }));
        let signed = sign_in::with_secrets(&signing, cells.actions(&signing, &mut Vec::new()), self.secrets);
        let setup = signed.iter().flat_map(|signed| [navigation(self.url)].into_iter().chain(signed.iter().cloned()));
        let actions: Vec<_> = setup.chain([navigation(&url)]).chain(actions).collect();

        let mut past = self.requests();
        past.retain(|(id, _)| carrying.is_some() && commit[0].requests.contains(&(*id as usize)));
        let mut draft = draft_from(&actions, &past, &mut examples);
        if examples[0].notes.contains(&Note::NoLines) {
            examples = self.row.examples()[..1].into();
            draft = draft_from(&actions, &past, &mut examples);
            notes.push(Note::NoLines);
        }
        let Some(mut job) = draft.job else { return self.unsaved(form, &cells) };
        let example = &mut examples[0];
        if let Some(steps) = job.get_mut("commit").and_then(Value::as_array_mut) {
            steps.extend(later_presses.iter().map(|past| json!(example.generalise(past))));
        }
        let sign_in_url =
            signing.first().map(|deed| &deed.url).or(Some(&self.shown.first_url).filter(|url| is_sign_in_address(url)));
        if let Some(sign_in_url) = sign_in_url.filter(|_| signed.is_none()) {
            job.insert("setup".into(), sign_in::by_hand(self.url, sign_in_url, &landing, self.language));
            notes.push(Note::SignInByHand);
        }
        notes.append(&mut example.notes);
        self.fit_to_sheet(&mut job, example, &mut notes);
        notes.extend(
            after.iter().filter_map(Deed::value).any(|field| field.values != field.before).then_some(Note::AfterSaving),
        );
        RecordedJob { job, used: example.used.clone(), notes, search: self.search_among(&after, &cells) }
    }
}
