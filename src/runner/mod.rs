//! Runs page operations and batches under their tab's lock, the same way in both modes.

mod batch;
mod host;

pub use host::{Host, Lease, TabLock, run_on};

use crate::{error::Result, output::Output, progress::Progress, request::Request};

pub async fn run(host: &impl Host, request: Request, progress: &Progress) -> Result<Output> {
    match request {
        Request::Page { tab, op } => {
            let lease = host.lease(tab.as_ref(), &op, progress).await?;
            run_on(host, &lease.page, op, progress).await
        }
        Request::Batch { tab, steps } => batch::run(host, tab, steps, progress).await,
        request => host.manage(request, progress).await,
    }
}
