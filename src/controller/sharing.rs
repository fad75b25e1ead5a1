//! Both ends of a shared browser: the guest that sends requests, and the owner that runs them.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tokio::sync::{OnceCell, mpsc, oneshot};

use super::{client_tabs::ClientTabs, registry::TabRegistry};
use crate::{
    error::{Code, Error, Origin},
    ipc::{self, Notices, Peer},
    output::{Body, CallResult, Failure, Output},
    page::{ClientMemory, Remembered, Standing},
    platform::Listener,
    progress::{InputEvent, Progress},
    request::{ClientOptions, Request},
    runner::{
        self,
        remote::{self, FinishedStep},
    },
};

#[derive(Serialize, Deserialize)]
enum Call {
    Run {
        request: Box<Request>,
        options: Box<ClientOptions>,
        last_tab: u32,
        limit: Duration,
        memory: Remembered,
        standing: Standing,
    },
    /// Closes the guest's tabs.
    Leave,
    /// A server asks a command for the profile.
    HandOver,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    result: CallResult,
    /// The number of the guest's latest tab.
    last_tab: u32,
    memory: Option<Remembered>,
}

/// Asks the owner to close its browser and drop `released`, then to stay away from the profile until `taken` ends.
pub struct HandOver {
    pub released: oneshot::Sender<()>,
    pub taken: oneshot::Receiver<()>,
}

/// Another process's browser, as its guest sees it.
pub struct SharedBrowser {
    peer: Peer<Reply, FinishedStep>,
    endpoint: String,
    last_tab: AtomicU32,
    memory: ClientMemory,
}

fn closed() -> Error {
    Code::BrowserClosed
        .because("The shared browser was closed, and its tabs are gone. Navigate to start a browser.")
        .with("shared", true)
        .arising_in(Origin::SharedBrowser)
}

impl SharedBrowser {
    pub async fn connect(endpoint: &str, last_tab: u32, memory: ClientMemory) -> io::Result<Self> {
        Ok(Self { peer: Peer::connect(endpoint).await?, endpoint: endpoint.into(), last_tab: last_tab.into(), memory })
    }

    /// Another guest of the same browser.
    pub async fn aside(&self, memory: ClientMemory) -> Result<Self, Error> {
        Self::connect(&self.endpoint, 0, memory).await.map_err(|_| closed())
    }

    pub fn last_tab(&self) -> u32 {
        self.last_tab.load(Ordering::Relaxed)
    }

    pub async fn run(&self, request: Request, options: ClientOptions, progress: &Progress) -> CallResult {
        let call = Call::Run {
            request: Box::new(request.clone()),
            options: Box::new(options),
            last_tab: self.last_tab(),
            limit: progress.to_lend(),
            memory: self.memory.export(),
            standing: self.memory.standing(),
        };
        progress.input(InputEvent::Dispatched);
        let Reply { result, last_tab, memory } =
            self.peer.call(call).await.map_err(|how| remote::unanswered(&request, how, closed(), &self.memory))?;
        self.last_tab.fetch_max(last_tab, Ordering::Relaxed);
        if let Some(memory) = memory {
            self.memory.import(memory);
        }
        result.map_err(|failure| match failure.error.code {
            Code::BrowserClosed => Failure { error: closed(), ..failure },
            _ => failure,
        })
    }

    pub async fn ask_for_profile(&self) {
        self.peer.call(Call::HandOver).await.ok();
    }

    pub async fn leave(&self) {
        self.peer.call(Call::Leave).await.ok();
    }

    pub async fn closed(&self) {
        self.peer.closed().await;
    }
}

/// A guest, as the browser's owner sees it.
struct Guest {
    registry: Arc<TabRegistry>,
    tabs: OnceCell<Arc<ClientTabs>>,
    hand_overs: mpsc::Sender<HandOver>,
    /// Dropped with the connection, which tells a former owner that the profile has been taken.
    taking: OnceCell<oneshot::Sender<()>>,
}

impl Guest {
    async fn answer(&self, call: Call, notices: Notices<FinishedStep>) -> CallResult {
        match call {
            Call::Run { request, options, last_tab, limit, memory, standing } => {
                let progress = Progress::new(limit);
                let join = || ClientTabs::join(&self.registry, *options, last_tab, memory.into());
                let tabs = self.tabs.get_or_try_init(join).await?;
                tabs.memory.set_standing(standing);
                let on_step = |output: &Output| notices.send(FinishedStep::new(output, &tabs.memory));
                let is_action = request.is_action();
                return runner::bounded(
                    &progress,
                    is_action,
                    runner::run(&**tabs, *request, &progress, Some(&on_step)),
                )
                .await;
            }
            Call::Leave => {
                if let Some(tabs) = self.tabs.get() {
                    tabs.close_all().await;
                }
            }
            Call::HandOver => {
                let ((released, is_released), (taking, taken)) = (oneshot::channel(), oneshot::channel());
                self.taking.set(taking).ok();
                self.hand_overs.send(HandOver { released, taken }).await.ok();
                is_released.await.ok();
            }
        }
        Ok(Body::Done.into())
    }

    /// A guest goes with the browser, unless it is the one that takes the profile over.
    async fn dismissed(&self) {
        self.registry.browser.connection.closed().await;
        if self.taking.initialized() {
            std::future::pending::<()>().await;
        }
    }
}

pub async fn share(mut listener: Listener, registry: Arc<TabRegistry>, hand_overs: mpsc::Sender<HandOver>) {
    while let Ok(stream) = listener.accept().await {
        let (registry, hand_overs) = (registry.clone(), hand_overs.clone());
        let guest = Arc::new(Guest { registry, tabs: OnceCell::new(), hand_overs, taking: OnceCell::new() });
        tokio::spawn(async move {
            let answer = |call, notices| {
                let guest = guest.clone();
                async move {
                    let result = guest.answer(call, notices).await;
                    let tabs = guest.tabs.get();
                    Reply {
                        result,
                        last_tab: tabs.map_or(0, |tabs| tabs.last_number()),
                        memory: tabs.map(|tabs| tabs.memory.export()),
                    }
                }
            };
            tokio::select! { _ = ipc::serve(stream, answer) => {}, () = guest.dismissed() => {} }
        });
    }
}
