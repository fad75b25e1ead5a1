//! Steps in order, up to the first failure.

use super::host::{Host, Lease, run_on};
use crate::{
    error::{Code, Error, Origin, Result},
    output::{About, Body, Output},
    page::{abridge, ids::TabId, op::Op, report::Report},
    progress::Progress,
    request::{Request, Step},
};

/// Clients cut longer results short.
const MAX_BYTES: usize = 400_000;
const MAX_IMAGES: usize = 5;

struct Batch<'a> {
    progress: &'a Progress,
    /// For the steps that name none.
    tab: Option<TabId>,
    /// Kept from step to step, so that no other call comes between them.
    lease: Option<(Option<TabId>, Lease)>,
    results: Vec<Output>,
    bytes: usize,
}

impl Batch<'_> {
    async fn step(&mut self, host: &impl Host, request: Request) -> Result<Output> {
        let Request::Page { tab, op } = request else {
            self.lease = None;
            if matches!(request, Request::NewTab { .. } | Request::SwitchTab { .. }) {
                self.tab = None;
            }
            return host.manage(request, self.progress).await;
        };
        let tab = tab.or_else(|| self.tab.clone());
        let lease = match self.lease.take().filter(|(held, _)| *held == tab) {
            Some((_, lease)) => lease,
            None => host.lease(tab.as_ref(), &op, self.progress).await?,
        };
        run_on(host, &self.lease.insert((tab, lease)).1.page, op, self.progress).await
    }

    fn record(&mut self, output: Output) -> Result<()> {
        let json = output.to_json();
        self.bytes += json.to_string().len();
        let images = self.results.iter().chain([&output]).flat_map(Output::images).count();
        if self.bytes > MAX_BYTES || images > MAX_IMAGES {
            return Err(Code::TooLarge.because(
                "The step ran, but the batch's results are too large. Send it and the rest as another call.",
            ));
        }
        self.progress.finished_step(json);
        self.results.push(output);
        Ok(())
    }

    fn failed(&self, action: &str, error: Error) -> Error {
        let at = self.results.len();
        let results: Vec<_> = self.results.iter().map(Output::to_json).chain([error.to_json()]).collect();
        Error {
            message: format!(
                "steps[{at}] ({action}) failed, after {at} that worked, and none after it was begun: {error}"
            ),
            ..error
        }
        .with("failed_step", at)
        .with("results", results)
        .arising_in(Origin::Step(at))
    }
}

pub async fn run(host: &impl Host, tab: Option<TabId>, steps: Vec<Step>, progress: &Progress) -> Result<Output> {
    let mut batch = Batch { progress, tab, lease: None, results: Vec::new(), bytes: 0 };
    progress.begin_steps();
    let last_action = steps.iter().rposition(|step| matches!(step.request, Request::Page { op: Op::Act(_), .. }));
    for Step { action, request } in steps {
        let output = batch.step(host, request).await;
        output.and_then(|output| batch.record(output)).map_err(|error| batch.failed(&action, error))?;
    }
    for earlier in &mut batch.results[..last_action.unwrap_or(0)] {
        if let Body::Page(Report::Outcome(outcome)) = &mut earlier.body {
            outcome.changes.iter_mut().for_each(abridge);
        }
    }
    // A batch is about the tab of its last step.
    let about = batch.results.last().map_or(About::Unsaid, |last| last.about.clone());
    Ok(Output { body: Body::Batch(batch.results), about })
}
