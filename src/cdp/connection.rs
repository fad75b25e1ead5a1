//! Matches replies to calls, and hands each event to its session's listener in the order of arrival.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    mem::take,
    sync::Arc,
};

use chromiumoxide::types::Command;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};
use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};

use crate::{
    error::{Code, Error, Result},
    surrogates,
    sync::{OnDrop, Shared},
};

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

pub struct Event<'a> {
    pub method: &'a str,
    params: Option<&'a RawValue>,
}

impl Event<'_> {
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.params?.get()).ok()
    }
}

type Listener = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Default)]
struct State {
    /// None once the connection is closed.
    outgoing: Option<mpsc::Sender<String>>,
    last_id: u64,
    pending: HashMap<u64, (Arc<str>, oneshot::Sender<Result<Value>>)>,
    listeners: HashMap<Arc<str>, Listener>,
}

pub struct Connection {
    state: Shared<State>,
    when_closed: Error,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
    /// The extension names its own refusals.
    ours: Option<Code>,
}

impl From<Refusal> for Error {
    fn from(Refusal { message, ours }: Refusal) -> Self {
        const DOCUMENT_GONE: [&str; 8] = [
            "Cannot find context",
            "Could not find object",
            "navigated or closed",
            "context was destroyed",
            "No frame for given id",
            "Session with given id not found",
            "Not attached to an active page",
            "Promise was collected",
        ];
        match ours {
            Some(code) => code.because(message),
            None if DOCUMENT_GONE.iter().any(|sign| message.contains(sign)) => document_gone(),
            None => {
                let cause = crate::text::shorten(message.trim_end_matches('.'), 300);
                Code::BrowserError
                    .because(format!("The browser refused a command: {cause}. Take a snapshot and try again."))
                    .with("cause", cause)
            }
        }
    }
}

fn document_gone() -> Error {
    Code::StaleSnapshot.because("The document was replaced during the call. Take a new snapshot.").transient()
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
                if incoming.blocking_send(message).is_err() {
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
                reader.dispatch(&String::from_utf8_lossy(&message));
            }
        });
        connection
    }

    fn dispatch(&self, message: &str) {
        let incoming: Incoming = match serde_json::from_str(message) {
            Ok(incoming) => incoming,
            Err(cause) => return tracing::warn!("unreadable message from the browser: {cause}"),
        };
        if let Some(method) = incoming.method {
            let listener = self.state.lock().listeners.get(incoming.session_id.unwrap_or_default()).cloned();
            if let Some(listener) = listener {
                listener(&Event { method, params: incoming.params });
            }
        } else if let Some((_, caller)) = incoming.id.and_then(|id| self.state.lock().pending.remove(&id)) {
            let reply = match incoming.error {
                Some(refusal) => Err(refusal.into()),
                None => serde_json::from_str(incoming.result.map_or("null", RawValue::get)).map_err(|cause| {
                    Code::BrowserError.because(format!("The browser's reply is unreadable: {cause}."))
                }),
            };
            caller.send(reply).ok();
        }
    }

    /// Fails every waiting call, and closes our end of the transport.
    pub fn close(&self) {
        // Listeners may own pages, whose drop takes the lock again.
        drop(self.state.update(take));
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().outgoing.is_none()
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

    /// Sends at once; the reply may be awaited later, or never.
    pub fn call<C: Command>(&self, command: C) -> impl Future<Output = Result<Value>> + use<C> {
        self.call_named(&command.identifier(), json!(command))
    }

    pub fn send(&self, command: impl Command) {
        drop(self.call(command));
    }

    pub fn call_named(&self, method: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        let (caller, reply) = oneshot::channel();
        let connection = self.connection.clone();
        let mut state = self.connection.state.lock();
        state.last_id += 1;
        let id = state.last_id;
        let mut message = json!({"id": id, "method": method});
        message["params"] = params;
        if !self.id.is_empty() {
            message["sessionId"] = json!(*self.id);
        }
        if state.outgoing.as_ref().is_some_and(|outgoing| outgoing.try_send(message.to_string()).is_ok()) {
            state.pending.insert(id, (self.id.clone(), caller));
        }
        drop(state);
        let session = self.clone();
        let forget = OnDrop(move || drop(connection.state.lock().pending.remove(&id)));
        async move {
            let _forget = forget;
            let reply = reply.await;
            *session.answered_at.lock() = Instant::now();
            reply.unwrap_or_else(|_| Err(session.connection.when_closed.clone()))
        }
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
