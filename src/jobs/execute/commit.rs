//! One try at a stage that commits: its steps, and what the screen and the request then show.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    attempt::{Attempt, StepFailure, failed_at},
    confirm::{self, Screen},
    leftovers::Leftovers,
    tab::PATIENCE,
};
use crate::{
    jobs::{
        definition::{stage::Stage, step::ReadyStep, steps::Turn},
        input::key::Fingerprint,
        state::{
            event::Event,
            reason::{Cause, Reason, RequestFault, StopReason},
            verdict::{Evidence, RequestOutcome, Verdict},
            witness::{Lesson, Pending, Testimony, Witness},
        },
    },
    page::{
        question::{AwaitRest, GuardedRequests, Rewritten, SeenRequests, TimersDue, ValueOf},
        report::{Detail, Known},
        wire::SeenRequest,
    },
};

/// A timer's request needs a moment to reach us.
const TIMER_GRACE: Duration = Duration::from_millis(300);
const OPENING_TIME: Duration = Duration::from_secs(5);

/// What a try comes to.
pub struct Tried {
    pub events: Vec<Event>,
    pub lesson: Option<Lesson>,
    /// Its request was held against a rule, and then accepted.
    pub was_compared: bool,
}

pub struct Commit<'a, 'b> {
    pub attempt: &'b mut Attempt<'a>,
    pub stage: &'a Stage,
    /// The record's position in the run.
    pub at: usize,
    pub cells: Fingerprint,
    pub has_lookup: bool,
    pub witness: Witness<'a>,
    /// Its request is known to be one that can be held, and this is the first try.
    pub hurries: bool,
    pub has_begun: bool,
    /// None until the commit's requests have been waited for.
    pub seen: Option<SeenRequests>,
}

impl Commit<'_, '_> {
    fn note_readback(&mut self, turn: Turn, detail: Option<Detail>) {
        let (shown, ids) = match detail {
            Some(Detail::Wrote(wrote)) if wrote.matches == Known::Is(true) => {
                (Vec::from_iter(wrote.readback), Vec::new())
            }
            Some(Detail::Chosen { selected: Known::Is(labels) }) => (Vec::new(), labels),
            Some(Detail::Selected { values }) => (Vec::new(), values),
            _ => return,
        };
        for given in turn.step.given(self.attempt.values(turn.line)) {
            self.witness.note_readback(given.template.name(), &given.text, &shown, &ids);
        }
    }

    async fn guard(&mut self, is_commit: bool, afresh: bool) -> Result<(), StepFailure> {
        self.attempt
            .tab
            .set_guard(Some(self.witness.guard(is_commit, self.hurries)), afresh)
            .await
            .map_err(failed_at("request"))
    }

    async fn prepare(&mut self, leftovers: &mut Leftovers) -> Result<Screen, StepFailure> {
        let (turns, commit) = (self.attempt.turns(&self.stage.prepare), self.attempt.turns(&self.stage.commit));
        let all = [&turns[..], &commit].concat();
        self.guard(false, true).await?;
        for (at, &turn) in turns.iter().enumerate() {
            if self.attempt.tab.has_unguarded_tab() {
                self.guard(false, false).await?;
            }
            leftovers.before_step(self.attempt, turn).await;
            let is_last = turns[at + 1..]
                .iter()
                .all(|later| later.step.is_skipped_by(self.attempt.values(later.line)) == Ok(true));
            let detail = self.attempt.run_turn(turn, &all[at + 1..], is_last).await?;
            self.note_readback(turn, detail);
            leftovers.after_step(self.attempt, turn).await;
        }
        for &turn in &turns {
            if let Some(earlier) = leftovers.require_none(self.attempt, turn).await? {
                turn.step
                    .templates()
                    .for_each(|template| self.witness.note_inherited(template.name(), earlier.clone()));
            }
        }
        // A page that has only just been opened may yet draw its button anew, between the press and the release.
        if turns.last().is_some_and(|last| last.step.action == "navigate") {
            self.attempt.tab.ask_all(AwaitRest { patience: OPENING_TIME }).await.map_err(failed_at("commit"))?;
        }
        let screen = Screen::mark(self.attempt, self.stage).await?;
        self.guard(true, false).await.map(|()| screen)
    }

    async fn requests(&mut self, known: Option<u64>, patience: Duration) -> Option<SeenRequests> {
        self.attempt.tab.ask_own(GuardedRequests { known, patience }).await.ok()
    }

    async fn has_sent_data(&mut self) -> bool {
        let seen = self.requests(None, Duration::ZERO).await;
        seen.is_none_or(|seen| {
            seen.requests.iter().any(|request| request.is_of_commit && (request.carries_row || !request.is_beacon))
        })
    }

    /// Between two steps of the commit, the page has had time to change what was written.
    async fn require_values_intact(&mut self, step: &str) -> Result<(), StepFailure> {
        let rewritten = self.attempt.tab.ask_all(Rewritten {}).await.unwrap_or_default().concat();
        match rewritten.into_iter().next() {
            Some(undone) if !undone.now.is_empty() && !self.has_sent_data().await => {
                Err(Cause::Rewritten(undone).at(step).into())
            }
            _ => Ok(()),
        }
    }

    /// Runs the steps of the commit. Says whether any may have sent the row, and where one failed.
    async fn press(&mut self, screen: &mut Screen) -> Result<(bool, Option<StepFailure>), StopReason> {
        let (turns, confirm) = (self.attempt.turns(&self.stage.commit), self.attempt.turns(&self.stage.confirm));
        let (all, mut may_be_sent) = ([&turns[..], &confirm].concat(), false);
        for (at, &turn) in turns.iter().enumerate() {
            let steps = match self.attempt.paced(turn, &all[at + 1..], at + 1 == turns.len()) {
                Ok(steps) => steps,
                Err(failure) => return Ok((may_be_sent, Some(failure))),
            };
            for ready in &steps {
                if may_be_sent {
                    screen.look_for_refusal(self.attempt).await;
                }
                match self.attempt.skips(turn, ready).await {
                    Ok(is_skipped) if is_skipped || self.attempt.refusal.is_some() => continue,
                    Ok(_) => {}
                    Err(failure) => return Ok((may_be_sent, Some(failure))),
                }
                if may_be_sent
                    && ready.may_send()
                    && let Err(failure) = self.before_further_step(ready).await
                {
                    return Ok((!matches!(failure.reason.cause, Cause::Rewritten(_)), Some(failure)));
                }
                if ready.may_send() && !std::mem::replace(&mut self.has_begun, true) {
                    let began = Event::CommitBegan {
                        stage: self.stage.id.clone(),
                        cells: self.cells.clone(),
                        has_lookup: self.has_lookup,
                    };
                    self.attempt.run.log.lock().await.record(self.at, began).await?;
                }
                match self.attempt.perform(turn, ready, false).await {
                    Ok(_) => may_be_sent |= ready.may_send(),
                    Err(failure) => return Ok((may_be_sent || !failure.sent_nothing, Some(failure))),
                }
            }
        }
        Ok((may_be_sent, None))
    }

    async fn before_further_step(&mut self, ready: &ReadyStep) -> Result<(), StepFailure> {
        if self.attempt.tab.has_unguarded_tab() {
            self.guard(true, false).await?;
        }
        // Its button may come late, and the values must be right as it is pressed.
        if let Some(target) = ready.target().cloned() {
            self.attempt.tab.ask_all(ValueOf { target, waits: true }).await.ok();
        }
        self.require_values_intact(&ready.place).await
    }

    async fn time_for(&mut self, pending: Pending) -> Duration {
        match pending {
            Pending::Nothing => Duration::ZERO,
            Pending::Answer => PATIENCE,
            _ if self.attempt.refusal.is_some() => Duration::ZERO,
            Pending::KnownRequest => PATIENCE,
            Pending::AnyRequest => {
                let due = self
                    .attempt
                    .tab
                    .ask_all(TimersDue {})
                    .await
                    .unwrap_or_default()
                    .into_iter()
                    .max()
                    .unwrap_or_default();
                if due.is_zero() { due } else { due + TIMER_GRACE }
            }
        }
    }

    /// The page is not left before the row's request has gone, and has its answer.
    async fn await_requests(&mut self) {
        let mut seen = self.requests(None, Duration::ZERO).await;
        let mut waits: Vec<(Pending, Instant)> = Vec::new();
        while let Some(now) = &seen {
            let (pending, version) = (self.witness.pending(&now.requests, &self.attempt.tab.page), now.version);
            if waits.iter().all(|(kind, _)| *kind != pending) {
                let has_waited = self.seen.is_some() && pending != Pending::Answer;
                waits.push((
                    pending,
                    Instant::now() + if has_waited { Duration::ZERO } else { self.time_for(pending).await },
                ));
            }
            let until = waits.iter().find(|(kind, _)| *kind == pending).map(|(_, until)| *until);
            let Some(left) = until.and_then(|until| until.checked_duration_since(Instant::now())) else { break };
            seen = self.requests(Some(version), left).await;
        }
        self.seen = seen;
    }

    async fn confirm(&mut self, screen: &mut Screen) -> Result<(), StepFailure> {
        let turns = self.attempt.turns(&self.stage.confirm);
        for (nth, &turn) in turns.iter().enumerate() {
            if self.attempt.ready(turn).is_err() {
                self.await_requests().await;
                self.keep_from_answer();
            }
            for ready in self.attempt.ready(turn)? {
                if turn.step.asking.is_none() && screen.await_signs(self.attempt, nth, &ready).await? {
                    continue;
                }
                if confirm::leaves_page(&ready) || (ready.may_send() && screen.has_news) {
                    self.await_requests().await;
                }
                if confirm::leaves_page(&ready) {
                    screen.leave_page(self.attempt).await;
                    if self.attempt.refusal.is_some() && !screen.has_news {
                        return Err(Cause::Refused.at(&ready.place).into());
                    }
                }
                if !self.attempt.skips(turn, &ready).await? {
                    self.attempt.perform(turn, &ready, true).await?;
                    screen.note_step(nth, turn, &ready);
                }
            }
        }
        if screen.has_news { Ok(()) } else { Err(Cause::NoNews.at("confirm").into()) }
    }

    fn seen_requests(&self) -> &[SeenRequest] {
        self.seen.as_ref().map_or(&[], |seen| &seen.requests)
    }

    fn keep_from_answer(&mut self) {
        let kept = self.witness.kept_from_answer(self.seen_requests());
        self.attempt.kept.extend(kept);
    }

    /// With the page's own status, where no request says more.
    fn testimony(&self) -> Testimony {
        let (tab, lost) = (&self.attempt.tab, |fault| Cause::Request { url: self.attempt.tab.page.clone(), fault });
        let page = tab.observations.error_page.as_ref().map(|page| page.status.filter(|_| page.error.is_none()));
        match (self.witness.testimony(self.seen_requests(), &tab.page), page) {
            _ if self.seen.is_none() => Testimony::Outcome(RequestOutcome::Lost, None),
            (Testimony::Outcome(RequestOutcome::Unseen | RequestOutcome::Missing, _), Some(status)) => {
                let outcome =
                    if matches!(status, Some(..500)) { RequestOutcome::TurnedDown } else { RequestOutcome::Lost };
                Testimony::Outcome(outcome, Some(lost(status.map_or(RequestFault::NoAnswer, RequestFault::Status))))
            }
            (testimony, _) => testimony,
        }
    }

    fn ended(&self, events: impl IntoIterator<Item = Event>) -> Tried {
        Tried { events: events.into_iter().collect(), lesson: None, was_compared: false }
    }

    fn partly_sent(&self, reasons: Vec<Reason>) -> Tried {
        self.ended([Event::PartlySent { stage: self.stage.id.clone(), cells: self.cells.clone(), reasons }])
    }

    fn nothing_sent(&self, reason: Reason) -> Tried {
        self.ended(
            self.has_begun
                .then_some(Event::CommitWithdrawn)
                .into_iter()
                .chain([Event::Failed { reasons: vec![reason], is_final: false }]),
        )
    }

    /// No step of the commit sent the row, but a form may save itself.
    async fn failed(&mut self, failure: StepFailure) -> Tried {
        let (reason, seen) = (self.attempt.explained(*failure.reason), self.requests(None, Duration::ZERO).await);
        match seen.and_then(|seen| self.witness.partly_sent(&seen.requests)) {
            Some(cause) => self.partly_sent(vec![reason, cause.into()]),
            None => self.nothing_sent(reason),
        }
    }

    fn observed(&self, failure: Option<StepFailure>, has_alarm: bool) -> Tried {
        let (request, of_request) = match self.testimony() {
            Testimony::Stopped(cause) => return self.nothing_sent(cause.at("request")),
            Testimony::PartlySent(causes) => {
                return self.partly_sent(causes.into_iter().map(|cause| cause.at("request")).collect());
            }
            Testimony::Outcome(outcome, cause) => (outcome, cause),
        };
        // A page takes the repeat that we dropped for a failure of its own.
        let is_our_doing = failure.is_none()
            && request == RequestOutcome::Accepted
            && self.seen_requests().iter().any(|request| request.is_repeat);
        let (has_alarm, was_refused) = (has_alarm && !is_our_doing, self.attempt.refusal.is_some() && !is_our_doing);
        let evidence = Evidence { is_confirmed: failure.is_none(), has_alarm, was_refused, request };
        let of_screen = match failure {
            _ if evidence.verdict() == Verdict::Rejected || (was_refused && request == RequestOutcome::Lost) => {
                Cause::Refused.into()
            }
            Some(failure) => *failure.reason,
            None if was_refused => Cause::AlsoRefused.at("confirm"),
            None if has_alarm => Cause::AlsoAlarm.at("confirm"),
            None => Cause::Confirmed.into(),
        };
        let reasons = [self.attempt.explained(of_screen)].into_iter().chain(of_request.map(|cause| cause.at("commit")));
        let reasons = reasons.filter(|_| evidence.verdict() != Verdict::Done || self.has_lookup).collect();
        let event =
            Event::Observed { stage: self.stage.id.clone(), evidence, reasons, kept: self.attempt.kept.clone() };
        let teaches = matches!(request, RequestOutcome::Accepted | RequestOutcome::Unseen);
        let was_compared = request == RequestOutcome::Accepted
            && self.seen_requests().iter().any(|seen| seen.rule.is_some() && seen.was_held);
        Tried { events: vec![event], lesson: teaches.then(|| self.witness.lesson(self.seen_requests())), was_compared }
    }

    async fn rehearsed(&mut self) -> Tried {
        if let Some(&first) = self.attempt.turns(&self.stage.commit).first()
            && let Err(failure) = self.attempt.require_target(first).await
        {
            return self.failed(failure).await;
        }
        self.ended([Event::Rehearsed { kept: self.attempt.kept.clone() }])
    }

    async fn send(&mut self, leftovers: &mut Leftovers) -> Result<Tried, StopReason> {
        let mut screen = match self.prepare(leftovers).await {
            Ok(screen) => screen,
            Err(failure) => return Ok(self.failed(failure).await),
        };
        if self.attempt.run.options.dry_run {
            return Ok(self.rehearsed().await);
        }
        // The commit may be answered with a refusal under any status.
        self.attempt.failing_status = u16::MAX;
        let (may_be_sent, mut failure) = self.press(&mut screen).await?;
        if !may_be_sent {
            return Ok(self.failed(failure.unwrap_or(Cause::NothingPressed.at("commit").into())).await);
        }
        // Asked first, since a later step may leave the page.
        let has_alarm = confirm::hears_alarm(self.attempt).await;
        if failure.is_none() {
            failure = self.confirm(&mut screen).await.err();
        }
        self.await_requests().await;
        self.keep_from_answer();
        screen.look_for_refusal(self.attempt).await;
        Ok(self.observed(failure, has_alarm))
    }

    pub async fn run(mut self, leftovers: &mut Leftovers) -> Result<Tried, StopReason> {
        let tried = self.send(leftovers).await;
        if self.attempt.tab.lost.is_none() {
            self.attempt.tab.set_guard(None, true).await.ok();
        }
        tried
    }
}
