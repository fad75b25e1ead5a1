//! Runs one operation on a page, until it ends or the page is taken from under it.

use std::sync::{Arc, MutexGuard};

use serde_json::{Value, json};
use tokio::{sync::OnceCell, time::Instant};

use super::{
    Page,
    capture::Effort,
    op::{Action, Limits, Locator, Op, Spot, Target, Write},
    state::State,
    tree::Lines,
};
use crate::{
    error::{Code, Error, Result},
    output::Output,
    progress::Progress,
    sync::OnDrop,
};

const READ_TRIES: usize = 5;

/// One call's use of a page.
pub struct Driver<'a> {
    pub page: &'a Page,
    pub(super) progress: &'a Progress,
    pub(super) limits: Limits,
    pub(super) before: OnceCell<Arc<Lines>>,
}

impl Page {
    pub fn drive<'a>(&'a self, progress: &'a Progress, limits: Limits) -> Driver<'a> {
        Driver { page: self, progress, limits, before: OnceCell::new() }
    }
}

/// Reading changes nothing, so it starts again where the document was replaced under it.
pub(super) async fn across_navigations<T, F: Future<Output = Result<T>>>(read: impl Fn() -> F) -> Result<T> {
    for _ in 1..READ_TRIES {
        match read().await {
            Err(error) if error.transient => {}
            result => return result,
        }
    }
    read().await
}

impl Driver<'_> {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.page.state.lock()
    }

    pub(super) fn timed_out(&self, problem: &str) -> Error {
        let inflight = self.state().inflight();
        Code::Timeout.because(format!("{problem}.")).with("url", self.page.url()).with("inflight", inflight)
    }

    /// Resolves when the page can no longer answer. Navigating is the one thing that a crashed page can do.
    async fn interruption(&self, survives_crash: bool) -> Error {
        let crashed = || Code::TabCrashed.because("The tab crashed. Navigate or reload to revive it.");
        let own = self.page.state.until(|state| {
            state
                .ended
                .clone()
                .or_else(|| (state.crashed && !survives_crash).then(crashed))
                .or_else(|| state.dialogs.blocking())
        });
        tokio::select! { biased; error = self.page.session.connection.closed() => error, error = own => error }
    }

    /// Runs `work` until it ends or the page is taken from under it.
    pub async fn guarded<T>(
        &self,
        acts: bool,
        survives_crash: bool,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.state().input_at = None;
        if acts {
            self.state().dialogs.begin_action();
        }
        let _leave = OnDrop(|| {
            let dialogs = &mut self.state().dialogs;
            dialogs.acting_calls -= u32::from(acts);
            dialogs.last_acted = acts.then(Instant::now).or(dialogs.last_acted);
        });
        let work = async {
            self.page.watched().await;
            work.await
        };
        tokio::select! { biased; error = self.interruption(survives_crash) => Err(error), result = work => result }
    }

    fn masked(&self, result: Result<Value>) -> Result<Value> {
        let secrets = &self.state().secrets;
        result
            .map(|mut value| {
                secrets.mask_all(&mut value);
                value
            })
            .map_err(|mut error| {
                error.message = secrets.mask(&error.message);
                error.details.values_mut().for_each(|detail| secrets.mask_all(detail));
                error
            })
    }

    /// A run of writes, whose waits overlap. Gives an outcome for each, up to the first failure.
    pub async fn run_writes(&self, writes: &[Write]) -> (Vec<Value>, Option<Error>) {
        let mut outcomes = Vec::new();
        let result = self.guarded(true, false, self.write_all(writes, &mut outcomes)).await;
        outcomes.iter_mut().for_each(|outcome| self.page.mask_secrets(outcome));
        (outcomes, self.masked(result.map(Value::from)).err())
    }

    async fn act(&self, action: Action) -> Result<Value> {
        // Finding anything but a ref needs the survey that the baseline brings.
        if !matches!(action, Action::Click { spot: Spot::On(Target { locator: Locator::Ref(_), .. }), .. }) {
            self.baseline().await?;
        }
        let mark = self.mark();
        let (fields, effort) = match action {
            Action::Click { spot, button, count } => {
                self.settled(self.click(&spot, button, count).await?, Effort::Quick).await
            }
            Action::Hover(spot) => self.settled(self.hover(&spot).await?, Effort::Walk).await,
            Action::Press { target, chord } => {
                self.settled(self.press(target.as_ref(), &chord).await?, Effort::Quick).await
            }
            Action::Scroll { target, by } => self.settled(self.scroll(target.as_ref(), by).await?, Effort::Walk).await,
            Action::Drag { from, to, steps } => self.settled(self.drag(&from, &to, steps).await?, Effort::Quick).await,
            Action::Upload { target, files } => self.settled(self.upload(&target, &files).await?, Effort::Quick).await,
            Action::Select { target, value, label } => self.select(&target, value, label).await?,
            Action::Check { target, checked, value } => self.check(&target, checked, value).await?,
        };
        Ok(self.outcome(&mark, Some((self.baseline().await?, effort)), fields).await)
    }

    /// A press that closes its own tab has worked.
    async fn act_to_the_end(&self, action: Action) -> Result<Value> {
        let presses = matches!(action, Action::Click { .. } | Action::Press { .. });
        match self.guarded(true, false, self.act(action)).await {
            Err(error) if error.code == Code::TabClosed && presses && self.state().input_at.is_some() => {
                Ok(self.plain_outcome(json!({"tab_closed": true})))
            }
            result => result,
        }
    }

    pub async fn run(&self, op: Op) -> Result<Output> {
        let result = match op {
            Op::Navigate(navigation) => {
                let was_crashed = self.state().crashed;
                self.guarded(true, was_crashed, self.navigate(&navigation)).await
            }
            Op::Snapshot(request) => self.guarded(false, false, self.snapshot(&request)).await,
            Op::Screenshot(request) => {
                let image = self.guarded(false, false, across_navigations(|| self.screenshot(&request))).await?;
                return Ok(Output { value: Value::Null, images: vec![image] });
            }
            Op::Act(action) => self.act_to_the_end(action).await,
            Op::Write(write) => match self.run_writes(&[write]).await {
                (_, Some(error)) => Err(error),
                (mut outcomes, None) => Ok(outcomes.pop().unwrap_or_default()),
            },
            Op::Download { target, timeout } => self.guarded(true, false, self.download(target, timeout)).await,
            Op::Wait(wait) => self.guarded(true, false, self.wait(&wait)).await,
            Op::Console { clear } => Ok(self.state().console.report(clear)),
            Op::Dialog { answer, prompt_text } => self.dialog(answer, prompt_text).await,
            Op::Text(target) => self.guarded(false, false, across_navigations(|| self.text(target.as_ref()))).await,
            Op::Eval(code) => return self.guarded(true, false, self.eval(&code)).await.map(Output::from),
        };
        self.masked(result).map(Output::from)
    }
}
