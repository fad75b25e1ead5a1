//! What each mode gives the runner: its tabs, one call at a time.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use futures::FutureExt;
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::{
    decode,
    error::{Code, Result},
    output::{CallResult, Failure, Output, Trace},
    page::{
        Page,
        ids::TabId,
        op::{Limits, Op, Subject, TextRequest},
        report::{Failed, Report, Snapshot},
    },
    progress::Progress,
    request::Request,
    research,
    sites::SiteRules,
    text,
};

const LOCK_WAIT: Duration = Duration::from_secs(10);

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
    fn lease(&self, tab: Option<&TabId>, op: &Op, progress: &Progress) -> impl Future<Output = Result<Lease>> + Send;
    fn limits(&self, op: &Op) -> Limits;
    fn site_rules(&self) -> SiteRules;
    /// Gives a page's report the form that this mode promises.
    fn present(&self, page: &Page, report: Result<Report, Failed>) -> CallResult;
    /// Every request that is not about one page.
    fn manage(&self, request: Request, progress: &Progress) -> impl Future<Output = CallResult> + Send;
}

/// A viewer's own text is its buttons and page numbers.
async fn page_text(page: &Page, request: TextRequest, limits: Limits, progress: &Progress) -> Result<Report, Failed> {
    page.tab.check_site(&page.tab.url())?;
    match research::text_of_shown_pdf(page, &request, limits, progress).await {
        Ok(Some(text)) => Ok(Report::Text(text)),
        Err(error) if !error.transient => Err(error.into()),
        _ => page.run(Op::Text(request), limits, progress).await,
    }
}

/// The browser believes a page's label. Only `fetch_text` looks at its bytes.
fn with_note_on_encoding(mut report: Report) -> Report {
    const NOTE: &str = "This page is shown in the wrong encoding. fetch_text reads it right.";
    match &mut report {
        Report::Snapshot(Snapshot { part, .. }) | Report::Text(part) if decode::looks_garbled(&part.text) => {
            part.text += &format!("\n[{NOTE}]")
        }
        Report::Table(table) => {
            let sample = table.columns.iter().chain(table.rows.iter().take(50).flatten()).map(String::as_str);
            table.news.notes.extend(decode::looks_garbled(&sample.collect::<Vec<_>>().join(" ")).then(|| NOTE.into()));
        }
        _ => {}
    }
    report
}

pub async fn run_on(host: &impl Host, page: &Page, op: Op, progress: &Progress) -> CallResult {
    let limits = host.limits(&op);
    page.tab.set_site_rules(host.site_rules());
    let is_pictured = op.is_action() || matches!(op, Op::Navigate(_) | Op::Eval(_) | Op::Dialog { .. });
    let report = match op {
        // Only research can turn a page into text.
        Op::Save { subject: Subject::Markdown, file } => {
            research::save_as_markdown(page, &file, limits, progress).await.map(Report::Saved).map_err(Failed::from)
        }
        Op::Text(request) if request.target.is_none() => page_text(page, request, limits, progress).boxed().await,
        op => page.run(op, limits, progress).await,
    };
    let report = report.map(with_note_on_encoding);
    let (lasting, at) = (page.take_lasting_targets(), text::timestamp(SystemTime::now()));
    let picture = if is_pictured { page.picture_for_log(limits, progress).await } else { None };
    let trace = Trace { lasting, at, picture };
    match host.present(page, report) {
        Ok(output) => Ok(Output { trace, ..output }),
        Err(failure) => Err(Failure { trace: Some(Box::new(trace)), ..failure }),
    }
}

/// Ends `work` at the call's deadline. Whatever stops an action, its failure says whether the page got the input.
pub async fn bounded(progress: &Progress, is_action: bool, work: impl Future<Output = CallResult>) -> CallResult {
    progress.bound(work).await.map_err(|failure| match failure {
        Failure { input: None, batch: None, .. } if is_action => {
            Failure { input: Some(progress.delivery()), ..failure }
        }
        failure => failure,
    })
}
