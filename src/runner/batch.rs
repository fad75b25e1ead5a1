//! Steps in order, up to the first failure.

use futures::{FutureExt, future::BoxFuture};

use super::{
    host::{Host, Lease, bounded, run_on},
    popups::Popups,
};
use crate::{
    error::{Code, Result},
    output::{About, Body, CallResult, Failure, Output},
    page::{
        abridge,
        ids::TabId,
        op::{Op, Target},
        question::{HasTarget, Reply},
        report::Report,
    },
    progress::{Delivery, Progress},
    request::{Request, Step},
};

/// Clients cut longer results short.
const MAX_BYTES: usize = 400_000;
const MAX_IMAGES: usize = 5;

/// Hears of each finished step before the next begins. Another process's client then knows them even if we die.
pub type StepListener<'a> = &'a (dyn Fn(&Output) -> BoxFuture<'static, ()> + Sync);

struct Batch<'a> {
    progress: &'a Progress,
    /// For the steps that name none.
    tab: Option<TabId>,
    popups: Popups,
    /// Kept from step to step, so that no other call comes between them.
    lease: Option<(Option<TabId>, Lease)>,
    results: Vec<Output>,
    bytes: usize,
}

async fn has_target(host: &impl Host, tab: TabId, target: Target, progress: &Progress) -> Result<bool> {
    let op = Op::Ask(HasTarget { target }.into());
    let lease = host.lease(Some(&tab), &op, progress).await?;
    let output = run_on(host, &lease.page, op, progress).await.map_err(|failure| failure.error)?;
    Ok(matches!(output.body, Body::Page(Report::Reply { reply: Reply::HasTarget(true), .. })))
}

impl Batch<'_> {
    async fn run_in(&mut self, host: &impl Host, tab: Option<TabId>, op: Op, follows: bool) -> CallResult {
        let is_lost_to_viewer = |lease: &Lease| lease.page.tab.has_ended() && lease.page.tab.shows_pdf();
        let lease = match self.lease.take().filter(|(held, lease)| *held == tab && !is_lost_to_viewer(lease)) {
            Some((_, lease)) => lease,
            None => host.lease(tab.as_ref(), &op, self.progress).await?,
        };
        let page = &self.lease.insert((tab, lease)).1.page;
        let output = run_on(host, page, op, self.progress).await?;
        self.popups.note(&page.tab.id, &output, follows)?;
        Ok(output)
    }

    async fn step(&mut self, host: &impl Host, request: Request, follows: bool) -> CallResult {
        let Request::Page { tab, op } = request else {
            self.lease = None;
            if matches!(request, Request::NewTab { .. } | Request::SwitchTab { .. }) {
                (self.tab, self.popups) = (None, Popups::default());
            }
            return host.manage(request, self.progress).await;
        };
        if tab.is_some() {
            return self.run_in(host, tab, op, follows).await;
        }
        while !self.popups.is_empty() {
            self.lease = None;
            let (progress, deadline) = (self.progress, self.progress.after(host.limits(&op).timeout));
            let has_target = |tab, target| has_target(host, tab, target, progress).boxed();
            let tab = self.popups.tab_for(&op, deadline, &has_target).await?;
            match self.run_in(host, Some(tab.clone()), op.clone(), follows).await {
                // The popup closed before the step began there, so the step is meant for its opener.
                Err(failure)
                    if self.progress.delivery() == Delivery::None && self.popups.has_closed(&tab, &failure.error) => {}
                result => return result,
            }
        }
        let tab = self.popups.first_opener().or_else(|| self.tab.clone());
        self.run_in(host, tab, op, follows).await
    }

    fn make_room_for(&mut self, output: &Output) -> Result<()> {
        self.bytes += output.to_json().to_string().len();
        let images = self.results.iter().chain([output]).flat_map(Output::images).count();
        if self.bytes > MAX_BYTES || images > MAX_IMAGES {
            return Err(Code::TooLarge.because(
                "The step ran, but the batch's results are too large. Send it and the rest as another call.",
            ));
        }
        Ok(())
    }
}

pub async fn run(
    host: &impl Host,
    tab: Option<TabId>,
    steps: Vec<Step>,
    is_brief: bool,
    progress: &Progress,
    on_step: Option<StepListener<'_>>,
) -> CallResult {
    let mut batch = Batch { progress, tab, popups: Popups::default(), lease: None, results: Vec::new(), bytes: 0 };
    let last_action = steps.iter().rposition(|step| matches!(step.request, Request::Page { op: Op::Act(..), .. }));
    let mut steps = steps.into_iter().peekable();
    while let Some(Step { action, mut request, follows }) = steps.next() {
        if let Some(next) = steps.peek() {
            request.lead_to(&next.request);
        }
        progress.begin_step();
        let is_action = request.is_action();
        let step = async {
            let output = batch.step(host, request, follows).await?;
            batch.make_room_for(&output).map(|()| output).map_err(Failure::from)
        };
        let output = match bounded(progress, is_action, step).await {
            Ok(output) => output,
            Err(failure) => return Err(failure.after_steps(batch.results, &action, is_brief)),
        };
        if let Some(on_step) = on_step {
            on_step(&output).await;
        }
        batch.results.push(output);
    }
    for earlier in &mut batch.results[..last_action.unwrap_or(0)] {
        if let Body::Page(Report::Outcome(outcome)) = &mut earlier.body {
            outcome.changes.iter_mut().for_each(abridge);
        }
    }
    // A batch is about the tab of its last step.
    let about = match (batch.results.last().map(|last| last.about.clone()), &batch.lease) {
        (Some(About::Unsaid), Some((_, lease))) if is_brief => About::Tab(lease.page.tab.summary()),
        (about, _) => about.unwrap_or(About::Unsaid),
    };
    Ok(Output::about(Body::Batch { steps: batch.results, is_brief }, about))
}
