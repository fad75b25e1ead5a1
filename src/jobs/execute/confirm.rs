//! The first witness: what the screen shows after a commit that it did not show before.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    attempt::{Attempt, StepFailure, failed_at},
    tab::PATIENCE,
};
use crate::{
    error::Error,
    jobs::{
        definition::{stage::Stage, step::ReadyStep, steps::Turn},
        state::reason::{Awaited, Cause},
    },
    page::{
        op::{Condition, Op},
        question::{Alarms, AwaitSigns, MarkSigns, Sign},
    },
};

/// With several tabs in play, each is watched for this long in turn.
const TURN: Duration = Duration::from_millis(200);

/// What showed of each sign before the commit, and what has been seen since.
pub struct Screen {
    /// For each turn of `confirm`.
    signs: Vec<Vec<Sign>>,
    rejected: Option<Sign>,
    pub has_news: bool,
    /// The guard has dropped the row's request.
    is_stopped: bool,
}

fn awaited(condition: &Condition) -> Awaited {
    match condition {
        Condition::Text { text, shown: true } => Awaited::Text(text.clone()),
        Condition::Text { text, .. } => Awaited::TextToGo(text.clone()),
        Condition::Element { shown: true, .. } => Awaited::Element,
        Condition::Element { .. } => Awaited::ElementToGo,
        _ => Awaited::Address,
    }
}

pub fn leaves_page(ready: &ReadyStep) -> bool {
    matches!(ready.op(), Some(Op::Navigate(_)) | None)
}

impl Screen {
    /// Also fails where the page has undone one of the row's writes.
    pub async fn mark(attempt: &mut Attempt<'_>, stage: &Stage) -> Result<Self, StepFailure> {
        // A step that needs what is yet to be kept can show nothing of the page before.
        let of_turn = |turn: Turn| {
            let ready = attempt.ready(turn).ok().filter(|_| !turn.step.optional && turn.step.asking.is_none());
            ready.iter().flatten().flat_map(ReadyStep::conditions).collect()
        };
        let by_turn: Vec<Vec<_>> = attempt.turns(&stage.confirm).into_iter().map(of_turn).collect();
        let rejected = stage.rejected(attempt.values(0)).ok().flatten();
        let conditions: Vec<_> = by_turn.iter().flatten().chain(&rejected).cloned().collect();
        let mut all: Vec<_> =
            conditions.iter().map(|condition| Sign { condition: condition.clone(), before: Vec::new() }).collect();
        for showing in attempt.tab.ask_all(MarkSigns { conditions }).await.map_err(failed_at("commit"))? {
            all.iter_mut().zip(showing).for_each(|(sign, texts)| sign.before.extend(texts));
        }
        attempt.tab.observations = Default::default();
        let mut all = all.into_iter();
        let signs = by_turn.iter().map(|conditions| all.by_ref().take(conditions.len()).collect()).collect();
        Ok(Self { signs, rejected: all.next(), has_news: false, is_stopped: false })
    }

    /// Waits until `wanted` or the refusal is new on the page. True where `wanted` is.
    async fn sees(
        &mut self,
        attempt: &mut Attempt<'_>,
        wanted: Option<&Sign>,
        patience: Duration,
    ) -> Result<bool, Error> {
        let (deadline, signs) =
            (Instant::now() + patience, wanted.into_iter().chain(&self.rejected).cloned().collect::<Vec<_>>());
        loop {
            let (tabs, mut is_seen) = (attempt.tab.in_play(), false);
            for tab in &tabs {
                let left = deadline.saturating_duration_since(Instant::now());
                let patience = if tabs.len() > 1 || attempt.refusal.is_some() { left.min(TURN) } else { left };
                let question =
                    AwaitSigns { signs: signs.clone(), alerts: attempt.tab.observations.alerts.clone(), patience };
                let Some(appeared) = attempt.tab.ask(tab, question).await? else { continue };
                is_seen |= wanted.is_some() && appeared.texts.first().is_some_and(Option::is_some);
                self.is_stopped |= appeared.is_stopped;
                attempt.refusal = attempt.refusal.take().or(appeared
                    .texts
                    .last()
                    .cloned()
                    .flatten()
                    .filter(|_| self.rejected.is_some()));
            }
            if is_seen || attempt.refusal.is_some() || self.is_stopped || Instant::now() >= deadline {
                return Ok(is_seen);
            }
        }
    }

    pub async fn look_for_refusal(&mut self, attempt: &mut Attempt<'_>) {
        if self.rejected.is_some() && attempt.refusal.is_none() && attempt.tab.lost.is_none() {
            self.sees(attempt, None, Duration::ZERO).await.ok();
        }
    }

    /// On another page, the same class or words would be about something else.
    pub async fn leave_page(&mut self, attempt: &mut Attempt<'_>) {
        self.look_for_refusal(attempt).await;
        self.rejected = None;
    }

    /// Waits for the signs of the `nth` turn. True where that is all that the step does.
    pub async fn await_signs(
        &mut self,
        attempt: &mut Attempt<'_>,
        nth: usize,
        ready: &ReadyStep,
    ) -> Result<bool, StepFailure> {
        let wait = if let Some(Op::Wait(wait)) = ready.op() { Some(wait) } else { None };
        // An address that matched before, or a text that was gone, can hold, but can never be news.
        let can_be_new = |sign: &&Sign| sign.before.is_empty() || sign.condition.is_appearance();
        let signs: Vec<_> =
            self.signs[nth].iter().filter(can_be_new).filter(|_| wait.is_some() || !self.has_news).cloned().collect();
        for sign in &signs {
            let patience = wait.and_then(|wait| wait.timeout).unwrap_or(PATIENCE);
            if !self.sees(attempt, Some(sign), patience).await.map_err(failed_at(&ready.place))? {
                return Err(Cause::NotSeen { awaited: awaited(&sign.condition), was_showing: !sign.before.is_empty() }
                    .at(&ready.place)
                    .into());
            }
            self.has_news = true;
        }
        Ok(wait.is_some_and(|wait| wait.conditions.len() == signs.len()))
    }

    /// For a step of `confirm` that has worked. A download, or a text with what was just kept, is news in itself.
    pub fn note_step(&mut self, nth: usize, turn: Turn, ready: &ReadyStep) {
        self.has_news |=
            self.signs[nth].is_empty() && !turn.step.optional && turn.step.asking.is_none() && ready.may_show_success();
    }
}

/// Whether an error that answered the commit tells of a failure.
pub async fn hears_alarm(attempt: &mut Attempt<'_>) -> bool {
    if attempt.tab.observations.errors.is_empty() {
        return false;
    }
    let alarms = attempt.tab.ask_all(Alarms {}).await.unwrap_or_default().concat();
    alarms.iter().any(|alarm| attempt.tab.observations.errors.contains(alarm))
}
