//! The second witness: which of the requests that left are the row's, and what became of them.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::{
    learning::{self, KnownRequest, Learned},
    reason::{Cause, RequestFault},
    verdict::RequestOutcome,
};
use crate::{
    jobs::definition::{
        job::Job,
        request::{RequestPart, Sent, StatedRequest},
        stage::Stage,
        step::JobStep,
        steps::Cells,
        template::Kept,
        value,
    },
    page::wire::{self, Check, Fate, Field, Guard, RowValue, Rule, SeenRequest, Wanted},
    secrets::fields,
    text,
    tools::Role,
    web_url::host_of,
};

const MAX_QUOTED_CHARS: usize = 200;
const TICKED: [&str; 5] = ["true", "on", "1", "yes", "checked"];
const UNTICKED: [&str; 5] = ["false", "off", "0", "no", ""];

static SIGN_IN_ADDRESS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)[/.#](?:wp-)?(?:log[_-]?[io]n|sign[_-]?in|sso|authorize)\b").ok());
static PASSWORD_FIELD: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?i)<input[^>]*type=["']?password"#).ok());

/// One value that a stage gives to the page.
struct Value {
    /// Its column, or the text with placeholders.
    name: String,
    columns: Vec<usize>,
    spellings: Vec<String>,
    /// Its option's own value. It is right where it stands, but is no sign of the row.
    ids: Vec<String>,
    role: Option<Role>,
    /// How many lines have it.
    times: usize,
}

/// What a commit's requests leave to wait for.
#[derive(Clone, Copy, PartialEq)]
pub enum Pending {
    Nothing,
    Answer,
    /// The request that is known to carry the row.
    KnownRequest,
    /// One that the page's timers may yet send.
    AnyRequest,
}

pub enum Testimony {
    Outcome(RequestOutcome, Option<Cause>),
    /// The row's request differed and was dropped, and nothing else carried the row.
    Stopped(Cause),
    PartlySent(Vec<Cause>),
}

pub struct Witness<'a> {
    job: &'a Job,
    stage: &'a Stage,
    cells: &'a Cells,
    learned: Learned,
    values: Vec<Value>,
    /// For a blank cell, the name of its value and what an earlier row wrote there.
    inherited: Vec<(String, String)>,
    kept: Kept,
}

fn is_match(pattern: &Option<Regex>, text: &str) -> bool {
    pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

pub fn is_sign_in_address(url: &str) -> bool {
    is_match(&SIGN_IN_ADDRESS, url.split('?').next().unwrap_or_default())
}

/// Whether an answer says in so many words that it failed.
fn tells_failure(answer: &[Field]) -> bool {
    answer.iter().any(|Field { path, value, .. }| {
        match (path.to_lowercase().split('.').next().unwrap_or_default(), value.to_lowercase().as_str()) {
            ("success" | "ok", "false") | ("status" | "result", "error" | "fail" | "failed" | "failure") => {
                !path.contains('.')
            }
            ("error" | "errors", value) => !["", "0", "false", "ok", "none", "success", "200"].contains(&value),
            _ => false,
        }
    })
}

impl<'a> Witness<'a> {
    pub fn new(job: &'a Job, stage: &'a Stage, cells: &'a Cells, kept: &Kept, learned: Learned) -> Self {
        let mut witness =
            Self { job, stage, cells, learned, values: Vec::new(), inherited: Vec::new(), kept: kept.clone() };
        let turns = [&stage.prepare, &stage.commit].map(|steps| steps.turns(cells.lines.len())).concat();
        for turn in turns {
            let values = cells.values(turn.line, kept);
            for given in turn.step.given(values).into_iter().filter(|_| turn.step.is_skipped_by(values) == Ok(false)) {
                let cell = given
                    .template
                    .only_cell()
                    .and_then(|cell| cell.cell_in(values))
                    .filter(|_| turn.step.split.is_none());
                let spellings = [given.text].into_iter().chain(cell).collect();
                witness.add(
                    given.template.name(),
                    given.template.columns().collect(),
                    spellings,
                    Some(given.role),
                    turn.line > 0,
                );
            }
        }
        // A later stage's request may name the record, though no step writes that.
        for &at in job.key.iter().filter(|_| job.has_stated_key) {
            witness.add(&job.columns[at], vec![at], vec![cells.head[at].clone()], None, false);
        }
        kept.iter().for_each(|(name, text)| witness.add(name, Vec::new(), vec![text.clone()], None, false));
        witness
    }

    fn add(&mut self, name: &str, columns: Vec<usize>, spellings: Vec<String>, role: Option<Role>, is_of_line: bool) {
        match self
            .values
            .iter_mut()
            .find(|value| value.name == name && (role.is_none() || value.spellings[0] == spellings[0]))
        {
            Some(value) => value.times += usize::from(is_of_line),
            None if spellings[0].is_empty() || role == Some(Role::YesOrNo) => {}
            None => self.values.push(Value { name: name.into(), columns, spellings, ids: Vec::new(), role, times: 1 }),
        }
    }

    /// What the control was read to hold, once it had got `text`.
    pub fn note_readback(&mut self, name: &str, text: &str, shown: &[String], ids: &[String]) {
        for value in self.values.iter_mut().filter(|value| value.name == name && value.spellings[0] == text) {
            value.spellings.extend(shown.iter().filter(|shown| !shown.is_empty() && *shown != text).cloned());
            value.ids.extend_from_slice(ids);
        }
    }

    pub fn note_inherited(&mut self, name: &str, earlier: String) {
        self.inherited.push((name.into(), earlier));
    }

    fn stated(&self) -> Option<&StatedRequest> {
        self.stage.request.stated()
    }

    fn named_texts(&self) -> Vec<(&str, &str)> {
        self.values.iter().map(|value| (value.name.as_str(), value.spellings[0].as_str())).collect()
    }

    fn not_inherited(&self, name: &str) -> Option<Wanted> {
        self.inherited.iter().find(|(other, _)| other == name).map(|(_, earlier)| Wanted::Not(earlier.clone()))
    }

    fn stated_check(&self, sent: &Sent, line: usize) -> Option<Check> {
        let (values, name) = (self.cells.values(line, &self.kept), sent.value.name());
        let (path, text) = (sent.path.fill(values).ok()?, sent.value.fill(values).ok()?);
        let uses = |step: &&JobStep| step.templates().any(|template| template.name() == name);
        let step = self.stage.steps().find(uses);
        let is_skipped = step.map_or(text.is_empty(), |step| step.is_skipped_by(values) == Ok(true));
        let spellings = match value::yes_or_no(&text).ok().filter(|_| step.is_some_and(|step| step.action == "check")) {
            // The page's own default may stand where a blank cell skips its step.
            _ if is_skipped => {
                return self.not_inherited(name).map(|wanted| Check { name: name.into(), paths: vec![path], wanted });
            }
            Some(is_ticked) => {
                [text].into_iter().chain(if is_ticked { TICKED } else { UNTICKED }.map(String::from)).collect()
            }
            None => {
                let same = self.values.iter().filter(|value| value.name == name && value.spellings.contains(&text));
                [text.clone()]
                    .into_iter()
                    .chain(same.flat_map(|value| value.spellings.iter().chain(&value.ids)).cloned())
                    .collect()
            }
        };
        Some(Check { name: name.into(), paths: vec![path], wanted: Wanted::Value { spellings, times: 1 } })
    }

    fn stated_rule(&self, stated: &StatedRequest) -> Rule {
        let checks = |sent| {
            let lines = if Sent::is_of_line(sent) { 1..=self.cells.lines.len() } else { 0..=0 };
            lines.filter_map(move |line| self.stated_check(sent, line))
        };
        let StatedRequest { method, url, has, sends, .. } = stated;
        Rule {
            method: method.clone(),
            url: url.clone(),
            has: has.clone(),
            shape: None,
            checks: sends.iter().flat_map(checks).collect(),
        }
    }

    fn learned_rule(&self, known: &KnownRequest) -> Rule {
        let mut checks = Vec::new();
        for (name, known) in known.values.iter().filter(|(_, known)| known.only_seen.is_none()) {
            let wanted = |value: &Value| Wanted::Value {
                spellings: [&value.spellings[..], &value.ids].concat(),
                times: value.times,
            };
            let given = self.values.iter().filter(|value| value.name == *name).map(wanted).collect::<Vec<_>>();
            let inherited = self.not_inherited(name).filter(|_| given.is_empty());
            checks.extend(given.into_iter().chain(inherited).map(|wanted| Check {
                name: name.clone(),
                paths: known.paths.clone(),
                wanted,
            }));
        }
        let KnownRequest { method, url, has, shape, .. } = known.clone();
        Rule { method: Some(method), url: Some(url), has, shape: Some(shape), checks }
    }

    fn rules(&self) -> Vec<Rule> {
        match &self.stage.request {
            RequestPart::Stated(stated) => vec![self.stated_rule(stated)],
            RequestPart::Learned => self
                .learned
                .requests
                .iter()
                .filter(|known| known.is_sure())
                .map(|known| self.learned_rule(known))
                .collect(),
            RequestPart::NotHeld => Vec::new(),
        }
    }

    fn knows_request(&self) -> bool {
        self.stated().is_some() || self.learned.requests.iter().any(KnownRequest::is_sure)
    }

    pub fn guard(&self, is_commit: bool, hurries: bool) -> Guard {
        let value =
            |value: &Value| RowValue { spellings: value.spellings.clone(), is_typed: value.role == Some(Role::Value) };
        let may_drop = !matches!(self.stage.request, RequestPart::NotHeld);
        let values = self.values.iter().map(value).collect();
        Guard { values, rules: self.rules(), may_drop, is_commit, hurries, is_for_click: false }
    }

    /// Those that a rule names or, without one, that carry the most. Others count where they carry what those lack.
    fn row_requests<'s>(&self, seen: &'s [SeenRequest]) -> Vec<&'s SeenRequest> {
        let left =
            || seen.iter().filter(|request| request.is_of_commit && !request.is_repeat && request.may_have_left());
        let may_carry = |request: &&SeenRequest| request.carries_most || (request.carries_row && !self.knows_request());
        let rank = |request: &SeenRequest| match request.rule {
            Some(_) => (true, true, true, 0, true),
            None => {
                (false, request.carries_most, request.method != "GET", request.carried().count(), !request.is_beacon)
            }
        };
        let best = left().filter(|request| request.rule.is_some() || may_carry(request)).map(rank).max();
        let covered: BTreeSet<_> =
            left().filter(|request| Some(rank(request)) == best).flat_map(SeenRequest::carried).collect();
        let adds = |request: &SeenRequest| {
            let is_new = |at| !covered.contains(&at) && self.values[at].role == Some(Role::Value);
            best.is_some()
                && request.carries_row
                && request.method != "GET"
                && !request.is_beacon
                && request.carried().any(is_new)
        };
        let all: Vec<_> = left().filter(|request| Some(rank(request)) == best || adds(request)).collect();
        // A page may renew its sign-in, and send the row again.
        let is_replaced = |at: usize| {
            let is_same = |later: &&SeenRequest| {
                (&later.method, &later.url, &later.paths) == (&all[at].method, &all[at].url, &all[at].paths)
            };
            all[at].was_turned_down() && all[at + 1..].iter().any(is_same)
        };
        (0..all.len()).filter(|&at| !is_replaced(at)).map(|at| all[at]).collect()
    }

    /// Where nothing carries the row, what the commit sent to the page's own host stands in for it.
    fn stand_ins<'s>(&self, seen: &'s [SeenRequest], page: &str) -> Vec<&'s SeenRequest> {
        let may_store = |request: &&SeenRequest| request.is_of_commit && request.method != "GET" && !request.is_beacon;
        let all: Vec<_> =
            seen.iter().filter(may_store).filter(|request| host_of(&request.url) == host_of(page)).collect();
        // A page renews its sign-in after a 401, and its statistics often go to an address that is gone.
        let has_typed = self.values.iter().any(|value| value.role == Some(Role::Value));
        let is_harmless = |request: &&SeenRequest| match request.fate {
            Fate::Answered(404 | 405) if has_typed => true,
            Fate::Answered(401 | 404 | 405) => all.iter().any(|other| matches!(other.fate, Fate::Answered(..400))),
            _ => false,
        };
        all.iter().copied().filter(|request| !is_harmless(request)).collect()
    }

    pub fn pending(&self, seen: &[SeenRequest], page: &str) -> Pending {
        let own = self.row_requests(seen);
        let stand_ins = if own.is_empty() { self.stand_ins(seen, page) } else { Vec::new() };
        let is_open = |request: &&SeenRequest| matches!(request.fate, Fate::Unanswered | Fate::BeingDropped);
        match () {
            () if own.iter().any(is_open) => Pending::Answer,
            () if own.iter().any(|request| request.rule.is_some() || request.carries_most) => Pending::Nothing,
            () if seen.iter().any(|request| request.difference.is_some()) => Pending::Nothing,
            () if self.knows_request() => Pending::KnownRequest,
            () if stand_ins.iter().any(is_open) => Pending::Answer,
            () if self.learned.has_no_request() && !stand_ins.is_empty() => Pending::Nothing,
            () => Pending::AnyRequest,
        }
    }

    fn is_accepted(&self, request: &SeenRequest) -> bool {
        let answer = request.answer.as_deref().and_then(wire::json_fields).unwrap_or_default();
        let holds = |(path, value): (&String, &String)| {
            answer.iter().any(|field| wire::is_at(&field.path, path) && field.value == *value)
        };
        if let Some(stated) = self.stated().filter(|stated| !stated.accepted.is_empty() && request.rule.is_some()) {
            return stated.accepted.iter().all(|(path, value)| holds((path, value)));
        }
        let known = self.learned.requests.iter().find(|known| known.describes(request, &self.named_texts()));
        let agrees = |known: &KnownRequest| {
            // One row is enough for a verdict that is good everywhere, where this answer has that field too.
            let counts = |(path, value): &(&String, &String)| {
                known.is_sure() || (learning::is_good_verdict(value) && answer.iter().any(|field| field.path == **path))
            };
            request.answer.is_none() || known.verdict.iter().filter(counts).all(holds)
        };
        known.is_none_or(agrees) && !tells_failure(&answer)
    }

    fn fault_of(&self, request: &SeenRequest) -> Option<RequestFault> {
        let answer = request.answer.as_deref().unwrap_or_default();
        let is_sent_on = request
            .redirected_to
            .as_ref()
            .is_some_and(|to| is_sign_in_address(to) && !is_sign_in_address(&request.url));
        let has_password = request.shape.iter().any(|path| fields::names_password(path));
        let is_sign_in_page =
            answer.trim_start().starts_with('<') && is_match(&PASSWORD_FIELD, answer) && !has_password;
        match request.fate {
            Fate::SentBySocket => None,
            Fate::Answered(status @ 400..) => Some(RequestFault::Status(status)),
            Fate::Answered(_) if is_sent_on || is_sign_in_page => Some(RequestFault::SentToSignIn),
            Fate::Answered(_) if self.is_accepted(request) => None,
            Fate::Answered(_) => {
                Some(RequestFault::NotAccepted(text::shorten(&fields::mask(&text::squeeze(answer)), MAX_QUOTED_CHARS)))
            }
            _ if is_sent_on => Some(RequestFault::SentToSignIn),
            _ => Some(RequestFault::NoAnswer),
        }
    }

    /// A request that may have stored a part of the record: before the commit, one with its key and another cell.
    pub fn partly_sent(&self, seen: &[SeenRequest]) -> Option<Cause> {
        let has_key = |request: &SeenRequest| {
            let carries = |column| request.carried().any(|at| self.values[at].columns.contains(column));
            !self.job.has_stated_key
                || self.job.key.iter().all(|column| carries(column) || self.cells.head[*column].is_empty())
        };
        let has_more = |request: &SeenRequest| match self.job.has_stated_key {
            true => {
                request.carried().any(|at| self.values[at].columns.iter().any(|column| !self.job.key.contains(column)))
            }
            false => request.carried().count() > 1,
        };
        let may_have_stored = |request: &&SeenRequest| {
            let has_left =
                request.may_have_left() && !request.was_turned_down() && request.method != "GET" && request.carries_row;
            has_left && ((has_key(request) && has_more(request)) || (request.is_of_commit && request.carries_most))
        };
        seen.iter().find(may_have_stored).map(|request| Cause::PartlySent { url: request.url.clone() })
    }

    pub fn testimony(&self, seen: &[SeenRequest], page: &str) -> Testimony {
        if let Some((request, difference)) =
            seen.iter().find_map(|request| Some((request, request.difference.clone()?)))
        {
            let differs = Cause::Differs { difference, was_dropped: !request.may_have_left() };
            return match self.partly_sent(seen) {
                None if !request.may_have_left() => Testimony::Stopped(differs),
                other => Testimony::PartlySent([differs].into_iter().chain(other).collect()),
            };
        }
        let own = self.row_requests(seen);
        let judged = if own.is_empty() { self.stand_ins(seen, page) } else { own.clone() };
        let faults: Vec<_> = judged.iter().filter_map(|request| Some((*request, self.fault_of(request)?))).collect();
        let is_lost =
            |(_, fault): &&(_, RequestFault)| matches!(fault, RequestFault::NoAnswer | RequestFault::Status(500..));
        let Some((request, fault)) = faults.iter().find(is_lost).or(faults.first()) else {
            return match () {
                () if !own.is_empty() => Testimony::Outcome(RequestOutcome::Accepted, None),
                () if self.knows_request() => Testimony::Outcome(RequestOutcome::Missing, Some(Cause::NoRequest)),
                () => Testimony::Outcome(RequestOutcome::Unseen, None),
            };
        };
        // Where another request took other cells, a refusal of this one leaves those stored.
        let took_others = |other: &&SeenRequest| {
            self.fault_of(other).is_none() && other.carried().any(|at| !request.carried().any(|own| own == at))
        };
        let outcome = if faults.iter().any(|fault| is_lost(&fault)) || own.iter().any(took_others) {
            RequestOutcome::Lost
        } else {
            RequestOutcome::TurnedDown
        };
        Testimony::Outcome(outcome, Some(Cause::Request { url: request.url.clone(), fault: fault.clone() }))
    }

    pub fn kept_from_answer(&self, seen: &[SeenRequest]) -> Kept {
        let answers =
            self.row_requests(seen).into_iter().filter_map(|request| wire::json_fields(request.answer.as_deref()?));
        let fields: Vec<_> = answers.flatten().collect();
        let kept = |(column, path): &(String, String)| {
            Some((column.clone(), fields.iter().rfind(|field| wire::is_at(&field.path, path))?.value.clone()))
        };
        self.stated().into_iter().flat_map(|stated| &stated.keep).filter_map(kept).collect()
    }

    /// For a row that turns out to be done.
    pub fn lesson(&self, seen: &[SeenRequest]) -> Lesson {
        let requests = self.row_requests(seen);
        let held = requests.clone().into_iter().filter(|request| request.was_held);
        let in_fields = held.clone().flat_map(|request| request.carried().filter(|&at| !request.paths[at].is_empty()));
        let stated = self
            .stated()
            .filter(|_| held.clone().any(|request| request.rule.is_some()))
            .into_iter()
            .flat_map(|stated| &stated.sends);
        let checked = match self.stage.request {
            RequestPart::Learned => in_fields.flat_map(|at| self.values[at].columns.clone()).collect(),
            _ => stated.flat_map(|sent| sent.value.columns()).collect(),
        };
        let values = self.named_texts().into_iter().map(|(name, text)| (name.into(), text.into())).collect();
        Lesson {
            version: self.stage.version.clone(),
            requests: requests.into_iter().cloned().collect(),
            values,
            checked,
        }
    }
}

pub struct Lesson {
    /// Of the stage.
    pub version: String,
    requests: Vec<SeenRequest>,
    values: Vec<(String, String)>,
    /// The columns that a held request carried.
    pub checked: BTreeSet<usize>,
}

impl Lesson {
    pub fn teach(&self, learned: &mut Learned) {
        let values: Vec<_> = self.values.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        learned.add_done_row(&self.requests.iter().collect::<Vec<_>>(), &values);
    }
}
