//! Matches replies to calls, and hands each event to its session's listener in the order of arrival.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    mem::take,
    sync::Arc,
};

use chromiumoxide::types::Command;
use futures::{FutureExt, future::BoxFuture};
use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::value::RawValue;
use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};

use super::{
    message::{Event, Incoming, Outgoing, document_gone},
    trace,
};
use crate::{
    error::{Code, Error, Result},
    surrogates,
    sync::{OnDrop, Shared, off_thread},
};

/// The reply to a call that has been sent already. It may be awaited later, or never.
pub type Pending<T> = BoxFuture<'static, Result<T>>;

/// A longer reply is parsed off the main thread.
const LARGE_REPLY_BYTES: usize = 1 << 20;
const MAX_UNSENT: usize = 65_536;
const MAX_BURST: usize = 100;
/// A flood of events then slows the browser down, instead of filling our memory.
const MAX_UNREAD: usize = 64;

/// How a transport marks where a message ends.
#[derive(Clone, Copy)]
pub struct Framing {
    pub read: fn(&mut dyn BufRead) -> io::Result<Vec<u8>>,
    pub write: fn(&mut dyn Write, &[String]) -> io::Result<()>,
}

type RawReply = Result<Option<Box<RawValue>>>;
type Listener = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Default)]
struct State {
    /// None once the connection is closed.
    outgoing: Option<mpsc::Sender<String>>,
    last_id: u64,
    pending: HashMap<u64, (Arc<str>, oneshot::Sender<RawReply>)>,
    listeners: HashMap<Arc<str>, Listener>,
}

pub struct Connection {
    state: Shared<State>,
    when_closed: Error,
}

impl Connection {
    /// Pipes cannot be polled on Windows, so each direction has a thread.
    pub fn open(
        input: impl Read + Send + 'static,
        output: impl Write + Send + 'static,
        framing: Framing,
        when_closed: Error,
    ) -> Arc<Self> {
        let (outgoing, mut unsent) = mpsc::channel::<String>(MAX_UNSENT);
        let (bursts, mut unwritten) = mpsc::channel(1);
        // This runs once the sender pauses, so that calls made together wake the other side once.
        tokio::spawn(async move {
            let mut burst = Vec::new();
            while unsent.recv_many(&mut burst, MAX_BURST).await > 0 && bursts.send(take(&mut burst)).await.is_ok() {}
        });
        std::thread::spawn(move || -> io::Result<()> {
            let mut output = BufWriter::new(output);
            while let Some(burst) = unwritten.blocking_recv() {
                (framing.write)(&mut output, &burst)?;
                output.flush()?;
            }
            Ok(())
        });
        let (incoming, mut unread) = mpsc::channel(MAX_UNREAD);
        std::thread::spawn(move || {
            let mut input = BufReader::with_capacity(1 << 16, input);
            while let Ok(mut message) = (framing.read)(&mut input) {
                surrogates::mend(&mut message);
                let message = String::from_utf8_lossy(&message);
                trace::received(&message);
                if Incoming::read(&message).is_some_and(|message| incoming.blocking_send(message).is_err()) {
                    break;
                }
            }
        });
        let state = Shared::new(State { outgoing: Some(outgoing), ..State::default() });
        let connection = Arc::new(Self { state, when_closed });
        let reader = connection.clone();
        tokio::spawn(async move {
            let _close = OnDrop(|| reader.close());
            while let Some(message) = unread.recv().await {
                reader.dispatch(message);
            }
        });
        connection
    }

    fn dispatch(&self, incoming: Incoming) {
        if let Some(method) = &incoming.method {
            let session = incoming.session_id.as_deref().unwrap_or("");
            let listener = self.state.lock().listeners.get(session).cloned();
            if let Some(listener) = listener {
                listener(&Event::new(method, incoming.params.as_deref()));
            }
        } else if let Some((_, caller)) = incoming.id.and_then(|id| self.state.lock().pending.remove(&id)) {
            caller.send(incoming.error.map_or(Ok(incoming.result), |refusal| Err(refusal.into()))).ok();
        }
    }

    /// Fails every waiting call, and closes our end of the transport.
    pub fn close(&self) {
        // Listeners may own pages, whose drop takes the lock again.
        drop(self.state.update(take));
    }

    pub async fn closed(&self) -> Error {
        self.state.until(|state| state.outgoing.is_none().then_some(())).await;
        self.when_closed.clone()
    }

    /// The empty id is the browser itself, or the extension.
    pub fn session(self: &Arc<Self>, id: &str) -> Session {
        Session { connection: self.clone(), id: id.into(), answered_at: Arc::new(Shared::new(Instant::now())) }
    }
}

#[derive(Clone)]
pub struct Session {
    pub connection: Arc<Connection>,
    pub id: Arc<str>,
    answered_at: Arc<Shared<Instant>>,
}

impl Session {
    /// When a reply that somebody waited for last came.
    pub fn answered_at(&self) -> Instant {
        *self.answered_at.lock()
    }

    /// For a command whose reply says only that it worked.
    pub fn call(&self, command: impl Command) -> Pending<()> {
        self.tell(&command.identifier(), &command)
    }

    /// Reads the reply into a struct that names only the fields it needs.
    pub fn ask<T: DeserializeOwned + Send + 'static>(&self, command: impl Command) -> Pending<T> {
        self.ask_named(&command.identifier(), &command)
    }

    pub fn send(&self, command: impl Command) {
        drop(self.call(command));
    }

    /// `call`, for a command that has no type.
    pub fn tell(&self, method: &str, params: impl Serialize) -> Pending<()> {
        self.ask_named::<IgnoredAny>(method, params).map(|reply| reply.map(drop)).boxed()
    }

    /// `ask`, for a command that has no type.
    pub fn ask_named<T: DeserializeOwned + Send + 'static>(&self, method: &str, params: impl Serialize) -> Pending<T> {
        let (reply, method) = (self.exchange(method, serde_json::value::to_raw_value(&params)), method.to_owned());
        Box::pin(async move {
            let raw = reply.await?;
            let is_large = raw.as_ref().is_some_and(|raw| raw.get().len() > LARGE_REPLY_BYTES);
            let parse = move || T::deserialize(raw.as_deref().unwrap_or(RawValue::NULL));
            let parsed = if is_large { off_thread(parse).await } else { parse() };
            parsed.map_err(|cause| {
                Code::BrowserError.because(format!("The browser's reply to {method} is unreadable: {cause}."))
            })
        })
    }

    fn exchange(&self, method: &str, params: serde_json::Result<Box<RawValue>>) -> Pending<Option<Box<RawValue>>> {
        let (caller, reply) = oneshot::channel();
        let mut state = self.connection.state.lock();
        state.last_id += 1;
        let id = state.last_id;
        let written = params
            .and_then(|params| serde_json::to_string(&Outgoing { id, method, params: &params, session_id: &self.id }));
        let message = match written {
            Ok(message) => message,
            Err(cause) => {
                let error = Code::Internal.because(format!("{method} cannot be written: {cause}."));
                return Box::pin(std::future::ready(Err(error)));
            }
        };
        trace::sent(&message);
        if state.outgoing.as_ref().is_some_and(|outgoing| outgoing.try_send(message).is_ok()) {
            state.pending.insert(id, (self.id.clone(), caller));
        }
        drop(state);
        let (session, connection) = (self.clone(), self.connection.clone());
        let forget = OnDrop(move || drop(connection.state.lock().pending.remove(&id)));
        Box::pin(async move {
            let _forget = forget;
            let reply = reply.await;
            *session.answered_at.lock() = Instant::now();
            reply.unwrap_or_else(|_| Err(session.connection.when_closed.clone()))
        })
    }

    /// The listener runs on the connection's task, so it must not wait.
    pub fn listen(&self, listener: impl Fn(&Event) + Send + Sync + 'static) {
        let replaced = self.connection.state.lock().listeners.insert(self.id.clone(), Arc::new(listener));
        drop(replaced);
    }

    /// A detached session answers nothing more.
    pub fn end(&self) {
        let mut state = self.connection.state.lock();
        let listener = state.listeners.remove(&self.id);
        for (_, (_, caller)) in state.pending.extract_if(|_, (session, _)| *session == self.id) {
            caller.send(Err(document_gone())).ok();
        }
        drop(state);
        drop(listener);
    }
}
