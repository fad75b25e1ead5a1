//! Runs a command that has a client, to its end or until it is stopped.

use std::sync::Arc;

use super::print::Exit;
use crate::{client::Client, error::Result, jobs::JobManager, mcp, platform};

/// Whatever ends the work, a browser of our own is closed so that it saves its cookies.
pub async fn with_client<F: Future<Output = Result<Exit>>>(
    client: Arc<Client>,
    stopped: Exit,
    work: impl FnOnce(Arc<JobManager>) -> F,
) -> Result<Exit> {
    let (stop, manager) = (platform::stop_signal(), JobManager::new(client));
    let exit = tokio::select! { exit = work(manager.clone()) => exit, _ = stop => Ok(stopped) };
    manager.finish().await;
    exit
}

pub async fn serve(client: Arc<Client>) -> Result<Exit> {
    with_client(client, Exit::Done, async |manager| {
        mcp::serve(manager).await;
        Ok(Exit::Done)
    })
    .await
}
