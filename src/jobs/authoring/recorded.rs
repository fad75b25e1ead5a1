//! From a demonstration to a job: which of the deeds are the sign-in, the form, the commit and a search for the record.

use serde_json::{Map, Value, json};

use super::{
    cells::{Cells, aimed},
    confirmation,
    demonstration::{Deed, Demonstration, with_last_values},
    draft_from,
    example::Example,
    history::PastAction,
    saving::tells_success,
    shown_row::ShownRow,
    sign_in,
};
use crate::{
    html::Language,
    jobs::{definition::template::placeholder, report::notes::Note, state::witness::is_sign_in_address},
    page::wire::SeenRequest,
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

/// A demonstration in its parts, in their order.
struct Division {
    signing: Vec<Deed>,
    /// The first deed after the sign-in.
    landing: Deed,
    /// Where each row begins.
    url: String,
    form: Vec<Deed>,
    commit: Vec<Deed>,
    carrying: Option<SeenRequest>,
    /// The try at saving that the page answered best.
    answered: Deed,
    after: Vec<Deed>,
}

fn navigation(url: &str) -> PastAction {
    let mut past = aimed("navigate", None);
    past.step.insert("url".into(), json!(url));
    past
}

impl Author<'_> {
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

    /// Gives the deeds back where no press was seen to save the row.
    fn divide(&self, cells: &Cells, notes: &mut Vec<Note>) -> Result<Division, Vec<Deed>> {
        let first_cell = |deeds: &[Deed]| deeds.iter().position(|deed| cells.holds_cell(deed));
        let mut deeds = self.shown.deeds();
        let signing = sign_in::length(&deeds, first_cell(&deeds));
        let signing = with_last_values(deeds.drain(..signing).collect());
        let Some((commit, carrying)) = self.shown.commit_among(&deeds, cells) else { return Err(deeds) };
        let after = with_last_values(deeds.split_off(commit.end() + 1));
        let commit: Vec<_> = deeds.drain(commit).filter(|deed| deed.value().is_none()).collect();
        let (url, start) = self.opening(&deeds, first_cell(&deeds).unwrap_or(0));
        let landing = deeds[0].clone();
        let mut form = deeds.split_off(start);
        let saves = [self.shown.take_earlier_saves(&mut form, &commit[0], carrying.as_ref()), commit.clone()].concat();
        let repeats = after.iter().filter(|deed| deed.is_same_press(&commit[0]));
        let all_saves: Vec<_> = saves.iter().chain(repeats).cloned().collect();
        self.shown.notes_on_saving(&all_saves, carrying.as_ref(), notes);
        let answered = saves.iter().rfind(|deed| tells_success(deed)).unwrap_or(&saves[saves.len() - 1]).clone();
        Ok(Division { signing, landing, url, form: with_last_values(form), commit, carrying, answered, after })
    }

    fn confirmation(&self, Division { answered, after, .. }: &Division) -> Option<PastAction> {
        let texts: Vec<_> =
            self.row.lines[0].iter().map(|(_, cell)| cell.as_str()).filter(|cell| !cell.is_empty()).collect();
        let led_to = after.first().map_or(&self.shown.last_url, |deed| &deed.url);
        let step = confirmation::wait_for(&answered.answers, &answered.url, led_to, &texts)?;
        Some(PastAction { step, ..PastAction::default() })
    }

    /// As a model's actions are drafted. Rows that were not entered as lines are records of their own.
    fn draft(
        &self,
        actions: &[PastAction],
        parts: &Division,
        notes: &mut Vec<Note>,
    ) -> Option<(Map<String, Value>, Example)> {
        let (mut requests, mut examples) = (self.shown.numbered_requests(), self.row.examples());
        requests.retain(|(id, _)| parts.carrying.is_some() && parts.commit[0].requests.contains(&(*id as usize)));
        let mut draft = draft_from(actions, &requests, &mut examples);
        if examples[0].notes.contains(&Note::NoLines) {
            examples = self.row.examples()[..1].into();
            draft = draft_from(actions, &requests, &mut examples);
            notes.push(Note::NoLines);
        }
        Some((draft.job?, examples.swap_remove(0)))
    }

    fn sign_in_by_hand(&self, parts: &Division) -> Option<Value> {
        let first_url = Some(&self.shown.first_url).filter(|url| is_sign_in_address(url));
        let sign_in_url = parts.signing.first().map(|deed| &deed.url).or(first_url)?;
        Some(sign_in::by_hand(self.url, sign_in_url, &parts.landing, self.language))
    }

    pub fn job(&self) -> RecordedJob {
        let (cells, mut notes) = (Cells::of(self.row), Vec::new());
        let parts = match self.divide(&cells, &mut notes) {
            Ok(parts) => parts,
            Err(deeds) => return self.unsaved(deeds, &cells),
        };
        let entry = [&parts.form[..], &parts.commit].concat();
        let done =
            entry.iter().cloned().zip(cells.actions(&entry, &mut notes)).filter_map(|(deed, past)| Some((deed, past?)));
        let mut actions = cells.settle(done.collect(), &mut notes);
        let later_presses = actions.split_off(actions.len() + 1 - parts.commit.len());
        let wait = self.confirmation(&parts);
        notes.extend(wait.is_none().then_some(Note::NoSign));
        let signed =
            sign_in::with_secrets(&parts.signing, cells.actions(&parts.signing, &mut Vec::new()), self.secrets);
        let setup = signed.iter().flat_map(|signed| [navigation(self.url)].into_iter().chain(signed.iter().cloned()));
        let actions: Vec<_> = setup.chain([navigation(&parts.url)]).chain(actions).chain(wait).collect();

        let Some((mut job, mut example)) = self.draft(&actions, &parts, &mut notes) else {
            return self.unsaved(entry, &cells);
        };
        if let Some(steps) = job.get_mut("commit").and_then(Value::as_array_mut) {
            steps.extend(later_presses.iter().map(|past| json!(example.generalise(past))));
        }
        if let Some(setup) = self.sign_in_by_hand(&parts).filter(|_| signed.is_none()) {
            job.insert("setup".into(), setup);
            notes.push(Note::SignInByHand);
        }
        notes.append(&mut example.notes);
        self.fit_to_sheet(&mut job, &example, &mut notes);
        let has_entered_more = parts.after.iter().filter_map(Deed::value).any(|field| field.values != field.before);
        notes.extend(has_entered_more.then_some(Note::AfterSaving));
        RecordedJob { job, used: example.used, notes, search: self.search_among(&parts.after, &cells) }
    }
}
