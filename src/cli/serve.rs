//! Runs a command that has a client, to its end or until it is stopped.

use std::sync::Arc;

use super::print::Exit;
use crate::{client::Client, error::Result, mcp, platform};

/// Whatever ends the work, a browser of our own is closed so that it saves its cookies.
pub async fn with_client<F: Future<Output = Result<Exit>>>(
    client: Arc<Client>,
    stopped: Exit,
    work: impl FnOnce(Arc<Client>) -> F,
) -> Result<Exit> {
    let stop = platform::stop_signal();
    let exit = tokio::select! { exit = work(client.clone()) => exit, () = stop => Ok(stopped) };
    client.finish().await;
    exit
}

pub async fn serve(client: Arc<Client>) -> Result<Exit> {
    with_client(client, Exit::Done, async |client| {
        mcp::serve(client).await;
        Ok(Exit::Done)
    })
    .await
}
