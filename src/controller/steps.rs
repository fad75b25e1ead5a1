//! Runs page operations and batches under their tab's lock, the same way in both modes.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::{
    error::{Code, Error, Result},
    output::Output,
    page::{
        Page,
        op::{Limits, Op, Write},
    },
    progress::Progress,
    request::{Request, Step},
};

const LOCK_WAIT: Duration = Duration::from_secs(10);
/// Clients cut longer results short.
const MAX_BATCH_CHARS: usize = 400_000;
const MAX_BATCH_IMAGES: usize = 5;

/// Gives its tab to one call at a time, in the order of arrival.
#[derive(Clone, Default)]
pub struct TabLock(Arc<Mutex<()>>);

impl TabLock {
    pub async fn take(&self, progress: &Progress) -> Result<OwnedMutexGuard<()>> {
        progress.waiting_for("another call on the tab");
        let held = tokio::time::timeout(LOCK_WAIT, self.0.clone().lock_owned()).await;
        progress.waiting_for("");
        held.map_err(|_| {
            Code::TabBusy.because(
                "Another call has held the tab for 10 s, and this one did nothing. Try again, or use another tab.",
            )
        })
    }

    pub fn is_free(&self) -> bool {
        self.0.try_lock().is_ok()
    }
}

pub struct Lease {
    pub page: Arc<Page>,
    pub _held: OwnedMutexGuard<()>,
}

/// One client's view of a browser.
pub trait Host: Sync {
    /// Takes a tab, for `op` and perhaps more.
    fn lease(&self, tab: Option<&str>, op: &Op, progress: &Progress) -> impl Future<Output = Result<Lease>> + Send;
    fn limits(&self, op: &Op) -> Limits;
    /// Gives a result the form that this mode promises.
    fn shape(&self, page: &Page, result: Result<Value>) -> Result<Value>;
    /// Every request that is not about one page.
    fn manage(&self, request: Request, progress: &Progress) -> impl Future<Output = Result<Output>> + Send;
}

pub async fn run_on(host: &impl Host, page: &Page, op: Op, progress: &Progress) -> Result<Output> {
    match page.drive(progress, host.limits(&op)).run(op).await {
        Ok(Output { value, images }) => Ok(Output { value: host.shape(page, Ok(value))?, images }),
        Err(error) => host.shape(page, Err(error)).map(Output::from),
    }
}

pub async fn run(host: &impl Host, request: Request, progress: &Progress) -> Result<Output> {
    match request {
        Request::Page { tab, op } => {
            run_on(host, &host.lease(tab.as_deref(), &op, progress).await?.page, op, progress).await
        }
        Request::Batch { tab, steps } => {
            let mut batch = Batch { progress, tab, lease: None, results: Vec::new(), output: Output::default() };
            let actions: Vec<_> = steps.iter().map(|step| step.action.clone()).collect();
            match batch.run(host, steps).await {
                Ok(()) => Ok(Output { value: json!({"success": true, "results": batch.results}), ..batch.output }),
                Err(error) => Err(batch.failed(&actions, error)),
            }
        }
        request => host.manage(request, progress).await,
    }
}

struct Batch<'a> {
    progress: &'a Progress,
    tab: Option<String>,
    /// Kept from step to step, so that no other call comes between them.
    lease: Option<(Option<String>, Lease)>,
    results: Vec<Value>,
    output: Output,
}

fn as_fill<'a>(step: &'a Step, on: &Option<String>) -> Option<&'a Write> {
    match &step.request {
        Request::Page { tab, op: Op::Write(write) } if tab == on && write.key_delay.is_none() => Some(write),
        _ => None,
    }
}

impl Batch<'_> {
    async fn page(&mut self, host: &impl Host, tab: Option<String>, op: &Op) -> Result<Arc<Page>> {
        let tab = tab.or_else(|| self.tab.clone());
        let lease = match self.lease.take().filter(|(held, _)| *held == tab) {
            Some((_, lease)) => lease,
            None => host.lease(tab.as_deref(), op, self.progress).await?,
        };
        Ok(self.lease.insert((tab, lease)).1.page.clone())
    }

    fn record(&mut self, Output { value, images }: Output) -> Result<()> {
        self.results.push(if value.is_null() { json!({"success": true}) } else { value });
        self.output.images.extend(images);
        let results = json!(self.results);
        let is_full = results.to_string().len() > MAX_BATCH_CHARS || self.output.images.len() > MAX_BATCH_IMAGES;
        self.progress.finished_steps(results);
        if is_full {
            self.results.pop();
            return Err(Code::TooLarge.because(
                "The step ran, but the batch's results are too large. Send it and the rest as another call.",
            ));
        }
        Ok(())
    }

    async fn run(&mut self, host: &impl Host, steps: Vec<Step>) -> Result<()> {
        while let Some(step) = steps.get(self.results.len()) {
            let Request::Page { tab, op } = step.request.clone() else {
                self.lease = None;
                if matches!(step.request, Request::NewTab { .. } | Request::SwitchTab { .. }) {
                    self.tab = None;
                }
                let output = host.manage(step.request.clone(), self.progress).await?;
                self.record(output)?;
                continue;
            };
            let fills: Vec<Write> =
                steps[self.results.len()..].iter().map_while(|step| as_fill(step, &tab)).cloned().collect();
            let page = self.page(host, tab, &op).await?;
            if fills.is_empty() {
                let output = run_on(host, &page, op, self.progress).await?;
                self.record(output)?;
                continue;
            }
            let (outcomes, failure) = page.drive(self.progress, host.limits(&op)).run_writes(&fills).await;
            for result in outcomes.into_iter().map(Ok).chain(failure.map(Err)) {
                self.record(host.shape(&page, result)?.into())?;
            }
        }
        Ok(())
    }

    fn failed(mut self, actions: &[String], error: Error) -> Error {
        let at = self.results.len();
        self.results.push(error.to_json());
        let message = format!(
            "steps[{at}] ({}) failed, after {at} that worked: {error}",
            actions.get(at).map_or("", String::as_str)
        );
        Error { message, ..error }.with("failed_step", at).with("results", self.results)
    }
}
