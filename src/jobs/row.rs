//! One row's way through a job's parts. Only `signs::Evidence` says what became of it.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::Instant;

use super::{
    file::{ReadyLookup, ReadyRow},
    signs::{self, Evidence},
    step::ReadyStep,
    tab::{JobTab, PATIENCE},
};
use crate::{
    error::{Code, Error},
    output::{Body, Failure, Output},
    page::{
        op::{Op, Question, Sign, TableRequest},
        report::{DownloadReport, Finding, Report},
    },
    research, text,
};

/// As much as a cell of a spreadsheet holds.
const MAX_KEPT_CHARS: usize = 32_000;
/// With several tabs in play, each is watched for this long in turn.
const TURN: Duration = Duration::from_millis(200);
const ALL_PAGES_TIME: Duration = Duration::from_secs(45);

/// A step that did not work.
pub struct Stumble {
    pub step: String,
    pub message: String,
    /// The step gave the page no input.
    pub sent_nothing: bool,
}

impl Stumble {
    pub fn at(step: &str, message: impl Into<String>) -> Self {
        Self { step: step.into(), message: message.into(), sent_nothing: true }
    }

    fn of(step: &str) -> impl Fn(Error) -> Self {
        move |error| Self::at(step, error.without_advice())
    }
}

/// Whether a step may change what the application holds.
pub fn may_send(ready: &ReadyStep) -> bool {
    !matches!(
        ready.op(),
        Some(Op::Wait(_) | Op::Text(_) | Op::Snapshot(_) | Op::Screenshot(_) | Op::Console { .. } | Op::Network(_))
    )
}

fn kept_from(output: &Output) -> Option<String> {
    let path = |download: &DownloadReport| {
        if let DownloadReport::Saved { path, .. } = download { Some(path.clone()) } else { None }
    };
    let part = |text: &str, is_cut| text::shorten(text, MAX_KEPT_CHARS) + if is_cut { "…" } else { "" };
    match &output.body {
        Body::Page(Report::Text(text)) => Some(part(text.text.trim(), text.truncated)),
        Body::Fetched(research::Fetched::One(page)) => Some(part(&page.part.text(), page.next_offset.is_some())),
        Body::Fetched(research::Fetched::Many(pages)) => pages.index.clone(),
        Body::Page(Report::Saved(saved)) | Body::Research(research::ResearchResult::Saved(saved)) => {
            Some(saved.path.clone())
        }
        Body::Page(Report::Download(download)) => path(download),
        Body::Page(Report::Table(table)) => table.path.clone().or_else(|| {
            Some(part(&table.rows.iter().map(|row| row.join("\t")).collect::<Vec<_>>().join("\n"), !table.complete))
        }),
        _ => output.outcome()?.news.downloads.iter().find_map(path),
    }
}

/// What the commit is compared with: what showed of each sign before it.
pub struct Baseline {
    /// For each step of `confirm`.
    confirm: Vec<Vec<Sign>>,
    rejected: Option<Sign>,
}

pub struct Attempt<'a> {
    pub tab: &'a mut JobTab,
    pub kept: BTreeMap<String, String>,
    /// An error page of this status or above fails a step that went there.
    pub failing_status: u16,
    /// The application's own words, where `rejected` has appeared.
    pub refusal: Option<String>,
    /// What else speaks against a confirmation.
    pub contradiction: Option<String>,
}

impl<'a> Attempt<'a> {
    pub fn new(tab: &'a mut JobTab) -> Self {
        Self { tab, kept: BTreeMap::new(), failing_status: 500, refusal: None, contradiction: None }
    }

    pub async fn skips(&mut self, ready: &ReadyStep) -> Result<bool, Stumble> {
        let Some(target) = ready.op().and_then(Op::target).filter(|_| ready.optional) else { return Ok(false) };
        Ok(!self.tab.ask_any(Question::HasTargetAtRest(target.clone())).await.map_err(Stumble::of(&ready.place))?)
    }

    pub async fn perform(&mut self, ready: &ReadyStep, may_repeat: bool) -> Result<(), Stumble> {
        let stumble = |failure: Failure| Stumble {
            sent_nothing: !may_send(ready)
                || failure.error.code == Code::WriteUndone
                || (failure.input.is_some() && failure.sent_nothing()),
            ..Stumble::of(&ready.place)(failure.error)
        };
        let output = self.tab.run(ready, may_repeat).await.map_err(stumble)?;
        let after_input =
            |message: String| Stumble { sent_nothing: !may_send(ready), ..Stumble::at(&ready.place, message) };
        let page = match &output.body {
            Body::Page(Report::Navigated(page)) => Some(&page.location),
            _ => output.outcome().and_then(|outcome| outcome.navigation.as_ref()),
        };
        if let Some(page) = page.filter(|page| page.error.is_some() || page.status >= Some(self.failing_status)) {
            let cause = page.error.clone().unwrap_or_else(|| format!("status {}", page.status.unwrap_or_default()));
            return Err(after_input(format!("It led to an error page ({cause}).")));
        }
        if let Some(column) = &ready.keep {
            let kept = kept_from(&output).ok_or_else(|| after_input("It gave no whole file to keep.".into()))?;
            self.kept.insert(column.clone(), kept);
        }
        Ok(())
    }

    pub async fn run(&mut self, steps: &[ReadyStep]) -> Result<(), Stumble> {
        for ready in steps {
            if !self.skips(ready).await? {
                self.perform(ready, true).await?;
            }
        }
        Ok(())
    }

    /// Also fails where the page has undone one of the row's writes.
    pub async fn baseline(&mut self, row: &ReadyRow) -> Result<Baseline, Stumble> {
        let by_step: Vec<_> = row.confirm.iter().map(signs::conditions_of).collect();
        let conditions: Vec<_> = by_step.iter().flatten().chain(&row.rejected).cloned().collect();
        let mut all: Vec<_> =
            conditions.iter().map(|condition| Sign { condition: condition.clone(), before: Vec::new() }).collect();
        for tab in self.tab.in_play() {
            let marked = self.tab.ask(&tab, Question::Mark(conditions.clone())).await.map_err(Stumble::of("commit"))?;
            if let Some(Finding::Showing(showing)) = marked {
                all.iter_mut().zip(showing).for_each(|(sign, texts)| sign.before.extend(texts));
            }
        }
        self.tab.heard = Default::default();
        let mut all = all.into_iter();
        let confirm = by_step.iter().map(|conditions| all.by_ref().take(conditions.len()).collect()).collect();
        Ok(Baseline { confirm, rejected: all.next() })
    }

    /// Waits until `wanted` or the refusal is new on the page. True where `wanted` is.
    async fn sees(
        &mut self,
        wanted: Option<&Sign>,
        rejected: Option<&Sign>,
        patience: Duration,
    ) -> Result<bool, Error> {
        let (deadline, signs) =
            (Instant::now() + patience, wanted.into_iter().chain(rejected).cloned().collect::<Vec<_>>());
        loop {
            let tabs = self.tab.in_play();
            let mut is_seen = false;
            for tab in &tabs {
                let left = deadline.saturating_duration_since(Instant::now());
                let patience = if tabs.len() > 1 || self.refusal.is_some() { left.min(TURN) } else { left };
                let question =
                    Question::Appears { signs: signs.clone(), alerts: self.tab.heard.alerts.clone(), patience };
                if let Some(Finding::Appeared(texts)) = self.tab.ask(tab, question).await? {
                    is_seen |= wanted.is_some() && texts.first().is_some_and(Option::is_some);
                    self.refusal =
                        self.refusal.take().or(texts.last().cloned().flatten().filter(|_| rejected.is_some()));
                }
            }
            if is_seen || self.refusal.is_some() || Instant::now() >= deadline {
                return Ok(is_seen);
            }
        }
    }

    pub async fn look_for_refusal(&mut self, baseline: &Baseline) {
        if baseline.rejected.is_some() && self.refusal.is_none() && self.tab.lost.is_none() {
            self.sees(None, baseline.rejected.as_ref(), Duration::ZERO).await.ok();
        }
    }

    async fn await_sign(&mut self, ready: &ReadyStep, sign: &Sign, rejected: Option<&Sign>) -> Result<(), Stumble> {
        let patience = if let Some(Op::Wait(wait)) = ready.op() { wait.timeout } else { None };
        if self.sees(Some(sign), rejected, patience.unwrap_or(PATIENCE)).await.map_err(Stumble::of(&ready.place))? {
            return Ok(());
        }
        let stale = if sign.before.is_empty() { "" } else { " What was showing before the commit does not count." };
        Err(Stumble::at(&ready.place, format!("Waited in vain for {}.{stale}", sign.condition.describe())))
    }

    pub async fn confirm(&mut self, steps: &[ReadyStep], baseline: &Baseline) -> Result<(), Stumble> {
        // Asked first, since a later step may leave the page.
        let has_alarm = self.hears_alarm().await;
        let (mut has_seen_news, mut rejected) = (false, baseline.rejected.as_ref());
        for (ready, signs) in steps.iter().zip(&baseline.confirm) {
            let is_wait = matches!(ready.op(), Some(Op::Wait(_)));
            // An address that matched before, or a text that was gone, can hold, but can never be news.
            let can_be_new = |sign: &&Sign| sign.before.is_empty() || sign.condition.is_appearance();
            let awaited: Vec<_> = signs.iter().filter(can_be_new).filter(|_| is_wait || !has_seen_news).collect();
            for sign in &awaited {
                self.await_sign(ready, sign, rejected).await?;
                // A form also goes, and the address also changes, when the server turns the row down.
                has_seen_news |= sign.condition.is_appearance() || !self.tab.heard.was_turned_down;
            }
            if matches!(ready.op(), Some(Op::Wait(wait)) if wait.conditions.len() == awaited.len()) {
                continue;
            }
            // On another page, the same class or words would be about something else.
            if matches!(ready.op(), Some(Op::Navigate(_)) | None) && rejected.take().is_some() {
                self.look_for_refusal(baseline).await;
                if self.refusal.is_some() && !has_seen_news {
                    return Err(Stumble::at(&ready.place, "It was not run, since the row was refused."));
                }
            }
            self.run(std::slice::from_ref(ready)).await?;
            has_seen_news |= signs.is_empty() && signs::may_show_success(ready);
        }
        let alarm = has_alarm.then(|| "the page also shows an error.".into());
        self.contradiction = self.tab.heard.refused_request.clone().or(alarm);
        match has_seen_news {
            true => Ok(()),
            false => Err(Stumble::at(
                "confirm",
                "What it waits for shows nothing: it held before the commit too, or the server turned the request down.",
            )),
        }
    }

    /// Whether an error that answered the commit tells of a failure.
    async fn hears_alarm(&mut self) -> bool {
        if self.tab.heard.errors.is_empty() {
            return false;
        }
        let mut alarms = Vec::new();
        for tab in self.tab.in_play() {
            if let Ok(Some(Finding::Showing(texts))) = self.tab.ask(&tab, Question::Alarms).await {
                alarms.extend(texts.concat());
            }
        }
        alarms.iter().any(|alarm| self.tab.heard.errors.contains(alarm))
    }

    pub fn evidence(&self, is_confirmed: bool, row: &ReadyRow) -> Evidence {
        Evidence {
            is_confirmed,
            is_contradicted: self.contradiction.is_some(),
            was_refused: self.refusal.is_some(),
            has_failed_request: self.tab.heard.breakdown.is_some(),
            was_found: None,
            has_lookup: row.lookup.is_some(),
        }
    }

    pub async fn finds(&mut self, lookup: &ReadyLookup) -> Result<bool, Stumble> {
        self.run(&lookup.steps).await?;
        if self.tab.ask_any(Question::HasRow(lookup.row.clone())).await.map_err(Stumble::of("lookup.row"))? {
            return Ok(true);
        }
        // The record may be on a later page.
        let (max_rows, timeout) = (super::rows::MAX_ROWS, ALL_PAGES_TIME);
        let request =
            TableRequest { target: None, all: true, max_rows, columns: Vec::new(), links: false, file: None, timeout };
        let Ok(Output { body: Body::Page(Report::Table(table)), .. }) = self.tab.read(Op::Table(request)).await else {
            return Ok(false);
        };
        let holds =
            |row: &Vec<String>, wanted: &String| row.iter().any(|cell| text::squeeze(cell) == text::squeeze(wanted));
        Ok(table.left_at.is_some() && table.rows.iter().any(|row| lookup.row.iter().all(|wanted| holds(row, wanted))))
    }

    pub fn explained(&self, message: &str) -> String {
        match self.page_says() {
            said if said.is_empty() => message.into(),
            said => {
                let stop = if said.trim_end_matches('"').ends_with(['.', '!', '。', '！']) { "" } else { "." };
                format!("The page says {said}{stop} {message}").trim_end().into()
            }
        }
    }

    /// The page's own messages, each once.
    fn page_says(&self) -> String {
        let mut said: Vec<&String> = Vec::new();
        for text in self.refusal.iter().chain(&self.tab.heard.errors).chain(&self.tab.heard.alerts) {
            said.extend(
                (!text.is_empty() && said.iter().all(|earlier| !earlier.contains(text.as_str()))).then_some(text),
            );
        }
        said.iter().map(|said| text::quote(&text::shorten(said, 300))).collect::<Vec<_>>().join(", ")
    }
}
