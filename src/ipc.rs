//! Calls between our own processes: lines of JSON over a socket or pipe that only this user can open.

use std::{collections::HashMap, io, sync::Arc, time::Duration};

use futures::{SinkExt, StreamExt};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::{mpsc, oneshot},
    task::{AbortHandle, JoinSet},
};
use tokio_util::codec::{Framed, LinesCodec};

use crate::{
    platform,
    sync::{OnDrop, Shared},
};

/// Any change to the source may change a message, so only the same build is spoken to.
const GREETING: &str = concat!("edge-profile-mcp build ", env!("SOURCE_DIGEST"));
const MAX_LINE_BYTES: usize = 128 << 20;
const MAX_QUEUED: usize = 1024;
/// The other end may be starting its browser.
const GREETING_LIMIT: Duration = Duration::from_secs(35);

#[derive(Serialize, Deserialize)]
enum Message<Q> {
    Call(u64, Q),
    Cancel(u64),
}

async fn greet<S: AsyncRead + AsyncWrite + Unpin>(stream: S) -> io::Result<Framed<S, LinesCodec>> {
    let mut lines = Framed::new(stream, LinesCodec::new_with_max_length(MAX_LINE_BYTES));
    lines.send(GREETING).await.map_err(io::Error::other)?;
    match tokio::time::timeout(GREETING_LIMIT, lines.next()).await? {
        Some(Ok(line)) if line == GREETING => Ok(lines),
        Some(Ok(_)) => Err(io::Error::new(io::ErrorKind::Unsupported, "it is another version of this program")),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// Whether a file is this program, in any version.
pub fn is_this_program(file: &[u8]) -> bool {
    Regex::new("edge-profile-mcp (protocol|build) [0-9a-f]").is_ok_and(|greeting| greeting.is_match(file))
}

pub fn is_another_build(file: &[u8]) -> bool {
    is_this_program(file) && Regex::new(GREETING).is_ok_and(|own| !own.is_match(file))
}

/// Answers one connection's calls until it ends, which cancels those still running. It fails only in the greeting.
pub async fn serve<Q, R, F>(stream: impl AsyncRead + AsyncWrite + Unpin, answer: impl Fn(Q) -> F) -> io::Result<()>
where
    Q: DeserializeOwned,
    R: Serialize + Send + 'static,
    F: Future<Output = R> + Send + 'static,
{
    let mut lines = greet(stream).await?;
    let (mut running, mut by_id) = (JoinSet::new(), HashMap::<u64, AbortHandle>::new());
    loop {
        tokio::select! {
            line = lines.next(), if running.len() < MAX_QUEUED => {
                match line.and_then(|line| serde_json::from_str(&line.ok()?).ok()) {
                    Some(Message::Call(id, call)) => {
                        let reply = answer(call);
                        by_id.insert(id, running.spawn(async move { (id, reply.await) }));
                    }
                    Some(Message::Cancel(id)) => {
                        if let Some(call) = by_id.remove(&id) {
                            call.abort();
                        }
                    }
                    None => return Ok(()),
                }
            }
            Some(ended) = running.join_next() => {
                let Ok(reply) = ended else { continue };
                by_id.remove(&reply.0);
                let Ok(line) = serde_json::to_string(&reply) else { return Ok(()) };
                if lines.send(line).await.is_err() {
                    return Ok(());
                }
            }
        }
    }
}

struct Waiting<R> {
    last_id: u64,
    callers: HashMap<u64, oneshot::Sender<R>>,
}

/// The calling end. Dropping it closes the connection.
pub struct Peer<R> {
    outgoing: mpsc::Sender<String>,
    /// None once the other end has gone.
    waiting: Arc<Shared<Option<Waiting<R>>>>,
    _tasks: JoinSet<()>,
}

impl<R: DeserializeOwned + Send + 'static> Peer<R> {
    pub async fn connect(address: &str) -> io::Result<Self> {
        let (mut sink, mut lines) = greet(platform::connect(address).await?).await?.split::<String>();
        let (outgoing, mut unsent) = mpsc::channel(MAX_QUEUED);
        let waiting = Arc::new(Shared::new(Some(Waiting { last_id: 0, callers: HashMap::new() })));
        let mut tasks = JoinSet::new();
        tasks.spawn(async move {
            while let Some(line) = unsent.recv().await {
                sink.send(line).await.ok();
            }
        });
        let replies = waiting.clone();
        tasks.spawn(async move {
            while let Some((id, reply)) =
                lines.next().await.and_then(|line| serde_json::from_str::<(u64, R)>(&line.ok()?).ok())
            {
                if let Some(caller) = replies.lock().as_mut().and_then(|waiting| waiting.callers.remove(&id)) {
                    caller.send(reply).ok();
                }
            }
            replies.update(|waiting| *waiting = None);
        });
        Ok(Self { outgoing, waiting, _tasks: tasks })
    }

    pub fn is_closed(&self) -> bool {
        self.waiting.lock().is_none()
    }

    pub async fn closed(&self) {
        self.waiting.until(|waiting| waiting.is_none().then_some(())).await;
    }

    /// None where the other end went away. Dropping the future cancels the call there too.
    pub async fn call(&self, call: impl Serialize) -> Option<R> {
        let (caller, reply) = oneshot::channel();
        let id = self.waiting.lock().as_mut().map(|waiting| {
            waiting.last_id += 1;
            waiting.callers.insert(waiting.last_id, caller);
            waiting.last_id
        })?;
        let _cancel = OnDrop(|| {
            if self.waiting.lock().as_mut().is_some_and(|waiting| waiting.callers.remove(&id).is_some()) {
                self.outgoing.try_send(serde_json::json!(Message::<()>::Cancel(id)).to_string()).ok();
            }
        });
        let line = serde_json::to_string(&Message::Call(id, call)).ok()?;
        self.outgoing.send(line).await.ok()?;
        reply.await.ok()
    }
}
