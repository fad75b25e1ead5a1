//! Calls between our own processes: lines of JSON over a socket or pipe that only this user can open.

use std::{collections::HashMap, io, sync::Arc, time::Duration};

use futures::{SinkExt, StreamExt, future::BoxFuture};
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

/// What the answering end sends: any number of notices about a call, and then its reply.
#[derive(Serialize, Deserialize)]
enum Answer<R, N> {
    Notice(u64, N),
    Reply(u64, R),
}

/// Tells the caller how its call is getting on.
pub struct Notices<N> {
    call: u64,
    unsent: mpsc::Sender<(u64, N, oneshot::Sender<()>)>,
}

impl<N: Send + 'static> Notices<N> {
    /// Resolves once the notice is written, so that it arrives even if this process then dies.
    pub fn send(&self, notice: N) -> BoxFuture<'static, ()> {
        let (call, unsent) = (self.call, self.unsent.clone());
        Box::pin(async move {
            let (written, is_written) = oneshot::channel();
            unsent.send((call, notice, written)).await.ok();
            is_written.await.ok();
        })
    }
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
pub async fn serve<Q, R, N, F>(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    answer: impl Fn(Q, Notices<N>) -> F,
) -> io::Result<()>
where
    Q: DeserializeOwned,
    R: Serialize + Send + 'static,
    N: Serialize,
    F: Future<Output = R> + Send + 'static,
{
    let mut lines = greet(stream).await?;
    let (mut running, mut by_id) = (JoinSet::new(), HashMap::<u64, AbortHandle>::new());
    let (unsent, mut notices) = mpsc::channel(MAX_QUEUED);
    loop {
        let (answer, written) = tokio::select! {
            line = lines.next(), if running.len() < MAX_QUEUED => {
                match line.and_then(|line| serde_json::from_str(&line.ok()?).ok()) {
                    Some(Message::Call(id, call)) => {
                        let reply = answer(call, Notices { call: id, unsent: unsent.clone() });
                        by_id.insert(id, running.spawn(async move { (id, reply.await) }));
                    }
                    Some(Message::Cancel(id)) => {
                        if let Some(call) = by_id.remove(&id) {
                            call.abort();
                        }
                    }
                    None => return Ok(()),
                }
                continue;
            }
            Some((id, notice, written)) = notices.recv() => (Answer::Notice(id, notice), Some(written)),
            Some(ended) = running.join_next() => {
                let Ok((id, reply)) = ended else { continue };
                by_id.remove(&id);
                (Answer::Reply(id, reply), None)
            }
        };
        let Ok(line) = serde_json::to_string(&answer) else { return Ok(()) };
        if lines.send(line).await.is_err() {
            return Ok(());
        }
        drop(written);
    }
}

/// Why a call has no reply.
pub enum Unanswered<N> {
    /// The other end had gone before the call was sent.
    NotSent,
    /// It went away during the call, after these notices.
    CutShort(Vec<N>),
}

struct Caller<R, N> {
    notices: Vec<N>,
    reply: oneshot::Sender<Result<R, Unanswered<N>>>,
}

struct Waiting<R, N> {
    last_id: u64,
    callers: HashMap<u64, Caller<R, N>>,
}

impl<R, N> Waiting<R, N> {
    fn deliver(&mut self, answer: Answer<R, N>) -> Option<()> {
        match answer {
            Answer::Notice(id, notice) => self.callers.get_mut(&id)?.notices.push(notice),
            Answer::Reply(id, reply) => drop(self.callers.remove(&id)?.reply.send(Ok(reply))),
        }
        Some(())
    }
}

/// The calling end. Dropping it closes the connection.
pub struct Peer<R, N> {
    outgoing: mpsc::Sender<String>,
    /// None once the other end has gone.
    waiting: Arc<Shared<Option<Waiting<R, N>>>>,
    _tasks: JoinSet<()>,
}

impl<R: DeserializeOwned + Send + 'static, N: DeserializeOwned + Send + 'static> Peer<R, N> {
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
            while let Some(answer) = lines.next().await.and_then(|line| serde_json::from_str(&line.ok()?).ok()) {
                replies.lock().as_mut().and_then(|waiting| waiting.deliver(answer));
            }
            for (_, Caller { notices, reply }) in
                replies.update(Option::take).into_iter().flat_map(|waiting| waiting.callers)
            {
                reply.send(Err(Unanswered::CutShort(notices))).ok();
            }
        });
        Ok(Self { outgoing, waiting, _tasks: tasks })
    }

    pub fn is_closed(&self) -> bool {
        self.waiting.lock().is_none()
    }

    pub async fn closed(&self) {
        self.waiting.until(|waiting| waiting.is_none().then_some(())).await;
    }

    /// Dropping the future cancels the call there too.
    pub async fn call(&self, call: impl Serialize) -> Result<R, Unanswered<N>> {
        let (caller, reply) = oneshot::channel();
        let id = self
            .waiting
            .lock()
            .as_mut()
            .map(|waiting| {
                waiting.last_id += 1;
                waiting.callers.insert(waiting.last_id, Caller { notices: Vec::new(), reply: caller });
                waiting.last_id
            })
            .ok_or(Unanswered::NotSent)?;
        let _cancel = OnDrop(|| {
            if self.waiting.lock().as_mut().is_some_and(|waiting| waiting.callers.remove(&id).is_some()) {
                self.outgoing.try_send(serde_json::json!(Message::<()>::Cancel(id)).to_string()).ok();
            }
        });
        let line = serde_json::to_string(&Message::Call(id, call)).map_err(|_| Unanswered::NotSent)?;
        self.outgoing.send(line).await.map_err(|_| Unanswered::NotSent)?;
        reply.await.unwrap_or(Err(Unanswered::CutShort(Vec::new())))
    }
}
