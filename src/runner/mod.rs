//! Runs page operations and batches under their tab's lock, the same way in both modes.

mod batch;
mod host;
mod popups;
pub mod remote;

pub use batch::StepListener;
pub use host::{Host, Lease, TabLock, bounded, run_on};
pub use popups::Popups;

use crate::{output::CallResult, progress::Progress, request::Request};

pub async fn run(
    host: &impl Host,
    request: Request,
    progress: &Progress,
    on_step: Option<StepListener<'_>>,
) -> CallResult {
    match request {
        Request::Page { tab, op } => {
            let lease = host.lease(tab.as_ref(), &op, progress).await?;
            run_on(host, &lease.page, op, progress).await
        }
        Request::Batch { tab, steps, is_brief } => batch::run(host, tab, steps, is_brief, progress, on_step).await,
        request => host.manage(request, progress).await,
    }
}
