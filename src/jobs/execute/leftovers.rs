//! A row never inherits from the last: neither a field's value, nor the answer that the page still shows.

use std::collections::HashMap;

use super::{
    attempt::{Attempt, StepFailure, failed_at},
    tab::PATIENCE,
};
use crate::{
    jobs::{
        definition::{steps::Turn, template::Values},
        state::reason::{Cause, Reason},
    },
    page::{
        op::Target,
        question::{AwaitRest, ValueOf},
    },
};

/// Of a field whose step a blank cell may skip.
struct Field {
    target: Target,
    at_first: String,
    /// What it held once a row had written it, and that row's text.
    written: Option<(String, String)>,
}

#[derive(Default)]
pub struct Leftovers {
    /// By the step's place and its line.
    fields: HashMap<(String, usize), Field>,
    /// What each column kept for the record before.
    answers: HashMap<String, String>,
}

async fn value_of(attempt: &mut Attempt<'_>, target: &Target, waits: bool) -> Option<String> {
    let tab = attempt.tab.in_play().into_iter().next()?;
    attempt.tab.ask(&tab, ValueOf { target: target.clone(), waits }).await.ok()??
}

fn id_of(turn: Turn) -> (String, usize) {
    (turn.step.place.clone(), turn.line)
}

fn is_skipped(turn: Turn, values: Values) -> bool {
    turn.step.is_skipped_by(values) == Ok(true)
}

impl Leftovers {
    pub async fn before_step(&mut self, attempt: &mut Attempt<'_>, turn: Turn<'_>) {
        if turn.step.when.is_none()
            || turn.step.given_columns().next().is_none()
            || self.fields.contains_key(&id_of(turn))
        {
            return;
        }
        let ready = attempt.ready(turn).unwrap_or_default();
        let Some(target) = ready.first().and_then(|ready| ready.target()).cloned() else { return };
        if let Some(at_first) = value_of(attempt, &target, !turn.step.optional).await {
            self.fields.insert(id_of(turn), Field { target, at_first, written: None });
        }
    }

    pub async fn after_step(&mut self, attempt: &mut Attempt<'_>, turn: Turn<'_>) {
        let Some(field) = self.fields.get_mut(&id_of(turn)).filter(|_| !is_skipped(turn, attempt.values(turn.line)))
        else {
            return;
        };
        let text =
            turn.step.given(attempt.values(turn.line)).into_iter().next().map(|given| given.text).unwrap_or_default();
        let held = value_of(attempt, &field.target, false).await;
        field.written = held.filter(|held| *held != field.at_first && !held.is_empty()).map(|held| (held, text));
    }

    /// For a step that this row skips. Gives the text that an earlier row wrote there, which its request must not carry.
    pub async fn require_none(&self, attempt: &mut Attempt<'_>, turn: Turn<'_>) -> Result<Option<String>, StepFailure> {
        let field = self.fields.get(&id_of(turn)).filter(|_| is_skipped(turn, attempt.values(turn.line)));
        let Some((target, (held, text))) = field.and_then(|field| Some((&field.target, field.written.as_ref()?)))
        else {
            return Ok(None);
        };
        if value_of(attempt, target, false).await.as_ref() != Some(held) {
            return Ok(Some(text.clone()));
        }
        let column = turn.step.when.as_ref().map_or("", |when| when.name()).to_owned();
        let target = ["target", "name", "css"]
            .iter()
            .find_map(|name| turn.step.fixed.get(*name)?.as_str())
            .unwrap_or(&column)
            .into();
        Err(Reason { line: turn.line, ..Cause::Inherited { column, target, held: held.clone() }.at(&turn.step.place) }
            .into())
    }

    /// For a step that has just kept something, on a page that the record before has used too.
    pub async fn require_own_answer(&mut self, attempt: &mut Attempt<'_>, turn: Turn<'_>) -> Result<(), StepFailure> {
        let Some(column) = turn.step.keep.as_ref().filter(|_| ["text", "table"].contains(&turn.step.action.as_str()))
        else {
            return Ok(());
        };
        let is_as_before = |attempt: &Attempt, answers: &HashMap<_, _>| {
            attempt.kept.get(column).is_some_and(|kept| answers.get(column) == Some(kept))
        };
        if is_as_before(attempt, &self.answers) {
            let rests =
                attempt.tab.ask_all(AwaitRest { patience: PATIENCE }).await.map_err(failed_at(&turn.step.place))?;
            attempt.run_turn(turn, &[], true).await?;
            let has_failed = rests.contains(&false) || attempt.tab.observations.failed_request.is_some();
            if has_failed && !attempt.tab.observations.has_navigated && is_as_before(attempt, &self.answers) {
                return Err(Cause::StaleAnswer { column: column.clone() }.at(&turn.step.place).into());
            }
        }
        self.answers.extend(attempt.kept.get(column).map(|kept| (column.clone(), kept.clone())));
        Ok(())
    }

    pub fn forget_answers(&mut self) {
        self.answers.clear();
    }
}
