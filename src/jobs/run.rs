//! Takes a run through its rows, and each row from its task to its status.

use std::sync::Arc;

use super::{
    board::REHEARSED,
    books::Books,
    file::{Job, ReadyLookup, ReadyRow},
    ledger::RowState,
    plan::Task,
    row::{Attempt, Baseline, Stumble, may_send},
    runs::Order,
    signs::Evidence,
    workplace::{Stopped, Workplace},
};
use crate::{client::Client, output::job::Status, text};

const MAX_FAILURES_IN_A_ROW: usize = 3;
const NOT_FOUND: &str = "The lookup does not find it.";

pub struct Run {
    pub client: Arc<Client>,
    pub job: Job,
    pub books: Books,
    pub workplace: Workplace,
    pub limit: Option<usize>,
    pub is_dry: bool,
}

/// How far one try at a row got.
enum Reached {
    /// Nothing was sent, or the job sends nothing.
    End(RowState),
    Commit {
        evidence: Evidence,
        state: RowState,
    },
}

fn stumbled(status: Status, attempt: &Attempt, stumble: &Stumble) -> RowState {
    RowState { kept: attempt.kept.clone(), ..RowState::new(status, &stumble.step, attempt.explained(&stumble.message)) }
}

/// Runs the steps of the commit. Says whether any may have sent the row, and where one failed.
async fn commit(
    attempt: &mut Attempt<'_>,
    row: &ReadyRow,
    baseline: &Baseline,
    books: &mut Books,
    at: usize,
) -> Result<(bool, Option<Stumble>), Stopped> {
    let mut may_be_sent = false;
    for ready in &row.commit {
        if may_be_sent {
            attempt.look_for_refusal(baseline).await;
        }
        match attempt.skips(ready).await {
            Ok(is_skipped) if is_skipped || attempt.refusal.is_some() => continue,
            Ok(_) => {}
            Err(stumble) => return Ok((may_be_sent, Some(stumble))),
        }
        if may_send(ready) && books.in_hand.is_none() {
            books.begin_commit(at, attempt.kept.clone()).await?;
        }
        match attempt.perform(ready, false).await {
            Ok(()) => may_be_sent |= may_send(ready),
            Err(stumble) => return Ok((may_be_sent || !stumble.sent_nothing, Some(stumble))),
        }
    }
    Ok((may_be_sent, None))
}

impl Run {
    async fn try_once(&mut self, at: usize, row: &ReadyRow) -> Result<Reached, Stopped> {
        let mut attempt = Attempt::new(self.workplace.ready().await?);
        let not_sent = |attempt: &Attempt, stumble| Ok(Reached::End(stumbled(Status::NotSent, attempt, &stumble)));
        if !self.job.commits() {
            // Nothing will confirm what was read, so "Not found" must not pass for it.
            attempt.failing_status = 400;
            let read = async {
                attempt.run(&row.prepare).await?;
                attempt.run(&row.confirm).await
            };
            return match read.await {
                Ok(()) => Ok(Reached::End(RowState { kept: attempt.kept, ..RowState::new(Status::Done, "", "") })),
                Err(stumble) => not_sent(&attempt, stumble),
            };
        }
        let prepared = async {
            attempt.run(&row.prepare).await?;
            attempt.baseline(row).await
        };
        let baseline = match prepared.await {
            Ok(baseline) => baseline,
            Err(stumble) => return not_sent(&attempt, stumble),
        };
        if self.is_dry {
            return Ok(Reached::End(RowState { kept: attempt.kept, ..RowState::new(Status::NotSent, "", REHEARSED) }));
        }
        // The commit may be answered with a refusal under any status.
        attempt.failing_status = u16::MAX;
        let stumble = match commit(&mut attempt, row, &baseline, &mut self.books, at).await? {
            (false, stumble) => {
                return not_sent(&attempt, stumble.unwrap_or(Stumble::at("commit", "No step of it sent anything.")));
            }
            (true, None) => attempt.confirm(&row.confirm, &baseline).await.err(),
            (true, stumble) => stumble,
        };
        attempt.look_for_refusal(&baseline).await;
        let evidence = attempt.evidence(stumble.is_none(), row);
        let stumble = match (&attempt.tab.heard.breakdown, stumble) {
            (Some(breakdown), _) => {
                Stumble::at("commit", format!("{breakdown} The row may have been stored all the same."))
            }
            _ if evidence.is_plain_refusal() => Stumble::at("", ""),
            (_, Some(stumble)) => stumble,
            _ if evidence.was_refused => Stumble::at("confirm", "It held, but so did rejected."),
            _ => match &attempt.contradiction {
                Some(contradiction) => Stumble::at("confirm", format!("It held, but {contradiction}")),
                None => Stumble::at("lookup", "It was confirmed."),
            },
        };
        Ok(Reached::Commit { evidence, state: stumbled(Status::Unknown, &attempt, &stumble) })
    }

    /// Whether the record is there, or why that cannot be told. A miss may be due to a session that has expired.
    async fn look_up(&mut self, lookup: &ReadyLookup, state: &mut RowState) -> Result<Result<bool, String>, Stopped> {
        let mut may_try_again = true;
        loop {
            let mut attempt = Attempt::new(self.workplace.ready().await?);
            let found = attempt.finds(lookup).await;
            if matches!(found, Ok(true)) {
                state.kept.extend(attempt.kept);
                return Ok(Ok(true));
            }
            let is_worth_it = found.is_err() || self.workplace.has_setup();
            if !std::mem::take(&mut may_try_again) || !is_worth_it {
                return Ok(
                    found.map_err(|stumble| format!("The lookup failed at {}: {}", stumble.step, stumble.message))
                );
            }
            self.workplace.needs_setup = true;
        }
    }

    async fn keep_picture(&mut self, at: usize) {
        let picture = match self.workplace.tab() {
            Some(tab) => tab.picture().await,
            None => None,
        };
        self.books.keep_picture(at, picture);
    }

    async fn judge(
        &mut self,
        at: usize,
        row: &ReadyRow,
        mut evidence: Evidence,
        mut state: RowState,
    ) -> Result<(), Stopped> {
        let seems_done = Evidence { has_lookup: false, ..evidence }.verdict() == Status::Done;
        if !seems_done {
            self.keep_picture(at).await;
        }
        let mut stopped = Ok(());
        if let Some(lookup) = row.lookup.as_ref().filter(|_| !evidence.is_plain_refusal()) {
            let found = self.look_up(lookup, &mut state).await.unwrap_or_else(|reason| {
                stopped = Err(reason);
                Err("The lookup could not be run.".into())
            });
            evidence.was_found = found.clone().ok();
            state.message = format!("{} {}", state.message, found.err().unwrap_or(NOT_FOUND.into()));
        }
        state.status = evidence.verdict();
        match state.status {
            Status::Done => (state.step, state.message) = Default::default(),
            Status::Rejected if state.message.is_empty() => {
                state.message = "The job's sign of a refusal appeared.".into()
            }
            _ if seems_done => self.keep_picture(at).await,
            _ => {}
        }
        self.books.settle(at, state).await.and(stopped)
    }

    /// For a job that only reads, and has a lookup.
    async fn require_found(&mut self, lookup: &ReadyLookup, mut state: RowState) -> Result<RowState, Stopped> {
        Ok(match self.look_up(lookup, &mut state).await? {
            Ok(true) => state,
            found => RowState::new(Status::NotSent, "lookup", found.err().unwrap_or(NOT_FOUND.into())),
        })
    }

    async fn send(&mut self, at: usize, row: &ReadyRow) -> Result<(), Stopped> {
        let earlier = Some(self.books.board.plan[at].state.clone()).filter(|state| state.status == Status::Unknown);
        let mut may_try_again = true;
        loop {
            let mut state = match self.try_once(at, row).await? {
                Reached::Commit { evidence, state } => return self.judge(at, row, evidence, state).await,
                Reached::End(state) => state,
            };
            if let Some(lookup) = row.lookup.as_ref().filter(|_| state.status == Status::Done) {
                state = self.require_found(lookup, state).await?;
            }
            let has_failed = state.status == Status::NotSent && state.message != REHEARSED;
            self.workplace.needs_setup |= state.status == Status::NotSent;
            if let Some(failure) = self.workplace.setup_failure.as_ref().filter(|_| has_failed) {
                state.message = format!("{} Before that, {failure}", state.message);
            }
            // That this try sent nothing says nothing of the earlier one.
            let lasting = match &earlier {
                Some(earlier) if has_failed => RowState {
                    message: format!("The retry was not sent. {}", state.message),
                    step: state.step,
                    ..earlier.clone()
                },
                _ => state.clone(),
            };
            let is_final = !(has_failed && std::mem::take(&mut may_try_again));
            if is_final && lasting.status != Status::Done {
                self.keep_picture(at).await;
            }
            match self.books.in_hand {
                Some(_) => self.books.settle(at, lasting).await?,
                None if is_final => self.books.show(at, lasting),
                None => {}
            }
            if is_final {
                return Ok(());
            }
        }
    }

    /// Looks up a row that may have been sent. True where it was seen not to be there.
    async fn is_missing(&mut self, at: usize, lookup: &ReadyLookup) -> Result<bool, Stopped> {
        let mut state = self.books.board.plan[at].state.clone();
        let found = self.look_up(lookup, &mut state).await?;
        if found == Ok(true) {
            return self
                .books
                .settle(at, RowState { kept: state.kept, ..RowState::new(Status::Done, "", "") })
                .await
                .map(|()| false);
        }
        let news = found.clone().err().unwrap_or(NOT_FOUND.into());
        if !state.message.ends_with(&news) {
            state.message = format!("{} {news}", state.message);
        }
        self.books.show(at, state);
        Ok(found.is_ok())
    }

    /// True where the row was tried.
    async fn take(&mut self, at: usize, task: Task) -> Result<bool, Stopped> {
        let rows = &self.books.board.rows;
        let row = match self.job.for_row(&rows.used_cells(&rows.rows[at]), self.client.mode(), &self.client.settings) {
            Ok(row) => row,
            Err(bad_cell) => {
                if task == Task::Try {
                    self.books.show(at, bad_cell.into());
                }
                return Ok(false);
            }
        };
        let is_missing = match &row.lookup {
            Some(lookup) if task != Task::Try => self.is_missing(at, lookup).await?,
            _ => true,
        };
        let sends = is_missing && task != Task::LookUp;
        if sends {
            self.send(at, &row).await?;
        }
        if let Some(tab) = self.workplace.tab() {
            tab.end_row().await;
        }
        Ok(sends)
    }

    pub async fn all_rows(&mut self) -> Result<(), Stopped> {
        let (mut tried, mut failures) = (0, 0);
        for at in 0..self.books.board.plan.len() {
            let task = self.books.board.plan[at].task;
            if task == Task::Skip || (self.is_dry && task != Task::Try) {
                continue;
            }
            if *self.books.handle.order.lock() != Order::GoOn {
                return Err("It was asked to stop. Run it again to go on from there.".into());
            }
            if self.limit == Some(tried) && task != Task::LookUp {
                return Err(format!("The limit of {tried} was reached. Run it again to go on from there."));
            }
            if !self.take(at, task).await? {
                tokio::task::yield_now().await;
                continue;
            }
            let state = &self.books.board.plan[at].state;
            tried += 1;
            failures = if state.status == Status::Done || state.message == REHEARSED { 0 } else { failures + 1 };
            if failures == MAX_FAILURES_IN_A_ROW {
                let (number, message) =
                    (self.books.board.rows.rows[at].number, text::shorten(&state.message_with_step(), 300));
                return Err(format!("Three rows failed one after another. The last was row {number}: {message}"));
            }
        }
        Ok(())
    }
}
