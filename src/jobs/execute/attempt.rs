//! Runs a list of steps for one record, filling in each as its turn comes.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use tempfile::TempPath;
use tokio::time::{Instant, sleep};

use super::{run::Run, sign_in::secret_of, tab::JobTab};
use crate::{
    error::{Code, Error},
    files,
    jobs::{
        definition::{
            step::{Asking, ReadyStep},
            steps::{Cells, Steps, Turn},
            template::{Kept, Values},
        },
        state::reason::{Cause, Reason, StepError},
    },
    output::{Body, Failure, Output},
    page::{
        op::{Op, Wait},
        question::{HasTargetAtRest, ShowNotice},
        report::{Detail, DownloadReport, Report},
    },
    research,
    secrets::MASK,
    sync::off_thread,
    text,
    tools::Role,
};

/// As much as a cell of a spreadsheet holds.
const MAX_KEPT_CHARS: usize = 32_000;
/// A person's turn is waited for in pieces, for each new page needs its notice again.
const ASKING_TURN: Duration = Duration::from_secs(1);

pub struct StepFailure {
    pub reason: Box<Reason>,
    /// The step gave the page no input.
    pub sent_nothing: bool,
}

impl From<Reason> for StepFailure {
    fn from(reason: Reason) -> Self {
        Self { reason: Box::new(reason), sent_nothing: true }
    }
}

/// For what is asked of the page between steps.
pub fn failed_at(step: &str) -> impl Fn(Error) -> StepFailure {
    move |error| {
        let error =
            StepError { code: error.code, target: String::new(), cells: Vec::new(), detail: error.without_advice() };
        Cause::Step(Box::new(error)).at(step).into()
    }
}

fn download_in(output: &Output) -> Option<&str> {
    let downloads = match &output.body {
        Body::Page(Report::Download(download)) => std::slice::from_ref(download),
        _ => &output.outcome()?.news.downloads,
    };
    downloads
        .iter()
        .find_map(|download| if let DownloadReport::Saved { path, .. } = download { Some(path.as_str()) } else { None })
}

fn kept_from(output: &Output) -> Option<String> {
    let part = |text: &str, is_cut| text::shorten(text, MAX_KEPT_CHARS) + if is_cut { "…" } else { "" };
    match &output.body {
        Body::Page(Report::Text(text)) => Some(part(text.text.trim(), text.truncated)),
        Body::Fetched(research::Fetched::One(page)) => Some(part(&page.part.text(), page.next_offset.is_some())),
        Body::Fetched(research::Fetched::Many(pages)) => pages.index.clone(),
        Body::Page(Report::Saved(saved)) | Body::Research(research::ResearchResult::Saved(saved)) => {
            Some(saved.path.clone())
        }
        Body::Page(Report::Table(table)) => table.path.clone().or_else(|| {
            Some(part(&table.rows.iter().map(|row| row.join("\t")).collect::<Vec<_>>().join("\n"), !table.complete))
        }),
        _ => download_in(output).map(Into::into),
    }
}

/// In its own folder, and in no other file's place. A name without an extension keeps the download's.
fn renamed(path: &Path, name: &str) -> std::io::Result<String> {
    let extension = path.extension().filter(|_| Path::new(name).extension().is_none());
    let name = extension.map_or(name.into(), |extension| format!("{name}.{}", extension.display()));
    if path.file_name().is_some_and(|own| *own == *name) {
        return Ok(path.to_string_lossy().into_owned());
    }
    let mut file = TempPath::try_from_path(path)?;
    file.disable_cleanup(true);
    Ok(files::publish(file, path.parent().unwrap_or(path), &name)?.to_string_lossy().into_owned())
}

pub struct Attempt<'a> {
    pub run: &'a Run,
    pub tab: &'a mut JobTab,
    pub cells: &'a Cells,
    pub kept: Kept,
    /// An error page of this status or above fails a step that went there.
    pub failing_status: u16,
    /// The application's own words, where `rejected` has appeared.
    pub refusal: Option<String>,
}

impl<'a> Attempt<'a> {
    pub fn new(run: &'a Run, tab: &'a mut JobTab, cells: &'a Cells, kept: Kept) -> Self {
        Self { run, tab, cells, kept, failing_status: 500, refusal: None }
    }

    pub fn values(&self, line: usize) -> Values<'_> {
        self.cells.values(line, &self.kept)
    }

    pub fn turns<'s>(&self, steps: &'s Steps) -> Vec<Turn<'s>> {
        steps.turns(self.cells.lines.len())
    }

    pub fn ready(&self, turn: Turn) -> Result<Vec<ReadyStep>, StepFailure> {
        let failure = |cell| Reason { line: turn.line, ..Cause::BadCell(cell).at(&turn.step.place) }.into();
        turn.step.ready(self.values(turn.line), self.run.setting()).map_err(failure)
    }

    /// The same, set to overlap with the first of `later` that will run. With `is_last`, a value is settled in full.
    pub fn paced(&self, turn: Turn, later: &[Turn], is_last: bool) -> Result<Vec<ReadyStep>, StepFailure> {
        let mut all = self.ready(turn)?;
        let runs = |next: &&Turn| next.step.is_skipped_by(self.values(next.line)) != Ok(true);
        let next = later.iter().find(runs).filter(|next| !next.step.optional && next.step.asking.is_none());
        let next = next.and_then(|next| self.ready(*next).ok()?.into_iter().next());
        if let Some((last, next)) =
            all.last_mut().zip(next).filter(|(_, next)| !(is_last && next.op().is_some_and(Op::sets_value)))
        {
            last.step.request.lead_to(&next.step.request);
        }
        Ok(all)
    }

    pub async fn skips(&mut self, turn: Turn<'_>, ready: &ReadyStep) -> Result<bool, StepFailure> {
        let Some(target) = ready.target().filter(|_| turn.step.optional).cloned() else { return Ok(false) };
        Ok(!self.tab.any_has(HasTargetAtRest { target }).await.map_err(failed_at(&ready.place))?)
    }

    /// For a dry run, which must not take the step.
    pub async fn require_target(&mut self, turn: Turn<'_>) -> Result<(), StepFailure> {
        let Some(ready) = self.ready(turn)?.into_iter().next().filter(|_| !turn.step.optional) else { return Ok(()) };
        let Some(target) = ready.target().cloned() else { return Ok(()) };
        if self.tab.any_has(HasTargetAtRest { target }).await.map_err(failed_at(&ready.place))? {
            return Ok(());
        }
        Err(self.failure_of(turn, &ready, &Code::TargetNotFound.because("Nothing on show matches.").into()))
    }

    fn failure_of(&self, turn: Turn, ready: &ReadyStep, failure: &Failure) -> StepFailure {
        let names_it = |(name, _): &(&String, _)| {
            matches!(Role::of(&turn.step.action, name), Role::Target | Role::Name | Role::Phrase | Role::Locator)
        };
        let target =
            ready.arguments.iter().find(names_it).and_then(|(_, target)| target.as_str()).unwrap_or_default().into();
        let cells =
            turn.step.templates().flat_map(|template| template.placeholders()).filter(|cell| !cell.is_line_number());
        let cells = cells.filter_map(|cell| Some((cell.name.clone(), cell.cell_in(self.values(turn.line))?))).collect();
        let error = StepError { code: failure.error.code, target, cells, detail: failure.error.without_advice() };
        StepFailure {
            reason: Box::new(Reason { line: turn.line, ..Cause::Step(Box::new(error)).at(&ready.place) }),
            sent_nothing: !ready.may_send()
                || failure.error.code == Code::WriteUndone
                || (failure.input.is_some() && failure.sent_nothing()),
        }
    }

    async fn holds_within(&mut self, wait: &Wait, time: Duration) -> Result<bool, Error> {
        match self.tab.read(Op::Wait(Wait { timeout: Some(time), ..wait.clone() })).await {
            Err(failure) if matches!(failure.error.code, Code::Timeout | Code::SiteBlocked) => Ok(false),
            waited => waited.map(|_| true).map_err(|failure| failure.error),
        }
    }

    async fn await_person(&mut self, wait: &Wait, asking: &Asking) -> Result<bool, Error> {
        let (deadline, mut raises_window) = (Instant::now() + asking.timeout, true);
        while Instant::now() < deadline && !self.run.handle.is_to_stop() {
            self.tab
                .ask_all(ShowNotice {
                    text: Some(asking.text.clone()),
                    raises_window: std::mem::take(&mut raises_window),
                })
                .await
                .ok();
            if self.holds_within(wait, ASKING_TURN).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn ask_person(&mut self, ready: &ReadyStep, asking: &Asking) -> Result<(), StepFailure> {
        let Some(Op::Wait(wait)) = ready.op() else { return Ok(()) };
        if self.holds_within(wait, ASKING_TURN.min(asking.timeout)).await.map_err(failed_at(&ready.place))? {
            return Ok(());
        }
        self.run.set_asking(Some(asking.text.clone())).await;
        let has_answered = self.await_person(wait, asking).await;
        self.run.set_asking(None).await;
        self.tab.ask_all(ShowNotice { text: None, raises_window: false }).await.ok();
        let unanswered = || Cause::NobodyAnswered { text: asking.text.clone() }.at(&ready.place).into();
        has_answered.map_err(failed_at(&ready.place))?.then_some(()).ok_or_else(unanswered)
    }

    /// Gives what the step reported of its control.
    pub async fn perform(
        &mut self,
        turn: Turn<'_>,
        ready: &ReadyStep,
        may_repeat: bool,
    ) -> Result<Option<Detail>, StepFailure> {
        if let Some(asking) = &turn.step.asking {
            return self.ask_person(ready, asking).await.map(|()| None);
        }
        // A site takes each one-time code once.
        if let Some(next) = secret_of(ready).and_then(|name| self.run.sign_in.next_code_at(name)) {
            sleep(next.duration_since(SystemTime::now()).unwrap_or_default()).await;
        }
        let output = match self.tab.run(ready, may_repeat).await {
            Ok(output) => output,
            Err(failure) => return Err(self.failure_of(turn, ready, &failure)),
        };
        let (stored, sign_in) = (self.run.client.stored_secrets(), &self.run.sign_in);
        sign_in.note_step(ready, turn.step.has_cells(), &stored);
        let after_input = |cause: Cause| StepFailure {
            sent_nothing: !ready.may_send(),
            reason: Box::new(Reason { line: turn.line, ..cause.at(&ready.place) }),
        };
        let page = match &output.body {
            Body::Page(Report::Navigated(page)) => Some(&page.location),
            _ => output.outcome().and_then(|outcome| outcome.navigation.as_ref()),
        };
        page.iter()
            .filter(|page| page.status == Some(401))
            .for_each(|page| sign_in.note_unauthorized(&page.url, &stored));
        let is_locked_out = |status| status == Some(401) && may_repeat && sign_in.turned_down().is_some();
        if let Some(page) = page.filter(|page| {
            page.error.is_some() || page.status >= Some(self.failing_status) || is_locked_out(page.status)
        }) {
            return Err(after_input(Cause::ErrorPage { status: page.status, error: page.error.clone() }));
        }
        let mut kept = kept_from(&output).filter(|_| turn.step.keep.is_some());
        if let Some(name) = ready.download_name.clone() {
            let path = download_in(&output)
                .map(String::from)
                .ok_or_else(|| after_input(Cause::NothingToKeep { column: name.clone() }))?;
            let moved = off_thread(move || {
                renamed(Path::new(&path), &name).map_err(|cause| Error::io("rename", Path::new(&path), cause))
            })
            .await;
            kept = Some(moved.map_err(|error| StepFailure { sent_nothing: false, ..failed_at(&ready.place)(error) })?);
        }
        if let Some(column) = &turn.step.keep {
            self.kept.insert(
                column.clone(),
                kept.ok_or_else(|| after_input(Cause::NothingToKeep { column: column.clone() }))?,
            );
        }
        let detail = output.outcome().and_then(|outcome| outcome.result.detail.clone());
        if matches!(&detail, Some(Detail::Wrote(wrote)) if wrote.written == MASK) {
            self.run.log.lock().await.board.password_columns.extend(turn.step.given_columns());
        }
        Ok(detail)
    }

    /// `later` are the turns that follow it.
    pub async fn run_turn(
        &mut self,
        turn: Turn<'_>,
        later: &[Turn<'_>],
        is_last: bool,
    ) -> Result<Option<Detail>, StepFailure> {
        let mut detail = None;
        for ready in self.paced(turn, later, is_last)? {
            if !self.skips(turn, &ready).await? {
                detail = self.perform(turn, &ready, true).await?;
            }
        }
        Ok(detail)
    }

    pub async fn run(&mut self, steps: &Steps) -> Result<(), StepFailure> {
        for turn in self.turns(steps) {
            self.run_turn(turn, &[], true).await?;
        }
        Ok(())
    }

    /// With the page's own messages, each once.
    pub fn explained(&self, mut reason: Reason) -> Reason {
        for text in self.refusal.iter().chain(&self.tab.observations.errors).chain(&self.tab.observations.alerts) {
            let is_news = !text.is_empty() && reason.page_says.iter().all(|earlier| !earlier.contains(text.as_str()));
            reason.page_says.extend(is_news.then(|| text.clone()));
        }
        reason
    }
}
