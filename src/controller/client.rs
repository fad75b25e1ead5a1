//! Private mode as one process sees it: starts a browser when one is needed, and again when it has gone.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};

use super::{
    downloads,
    link::{self, HandOver, Link, Opening},
};
use crate::{
    error::{Code, Result},
    files::folders,
    launch::profile::Role,
    output::Output,
    page::{RefCounter, op::Limits, op::Op},
    progress::Progress,
    request::{Request, SeatOptions, Start},
    research::{Lookup, Shelf},
    settings::Settings,
    sync::Shared,
};

const TAKE_OVER_WAIT: Duration = Duration::from_secs(10);
/// Research has no tabs to lose, so it goes on in the next browser. A shared one may well close several times.
const RESEARCH_TRIES: usize = 20;
const RESEARCH_CRASHES: usize = 2;

struct State {
    start: Start,
    /// By `start`, and not by a first call.
    is_started: bool,
    last_tab: u32,
    /// The client has used tabs in this browser, and must hear if they are lost.
    has_tabs: bool,
}

pub struct PrivateClient {
    me: Weak<Self>,
    settings: Settings,
    role: Role,
    link: Arc<Mutex<Option<Arc<Link>>>>,
    state: Shared<State>,
    refs: Arc<RefCounter>,
    shelf: Shelf,
}

impl State {
    fn fresh(settings: &Settings) -> Self {
        let seat = SeatOptions { limits: Limits::default(), max_tabs: 20, download_dir: settings.download_dir.clone() };
        let start = Start {
            headless: settings.headless,
            profile_dir: settings.profile_dir.clone(),
            cache_dir: settings.cache_dir.clone(),
            seat,
        };
        Self { start, is_started: false, last_tab: 0, has_tabs: false }
    }
}

fn downloads_anything(request: &Request) -> bool {
    match request {
        Request::Batch { steps, .. } => steps.iter().any(|step| downloads_anything(&step.request)),
        request => matches!(request, Request::Page { op: Op::Download { .. }, .. }),
    }
}

impl PrivateClient {
    pub fn new(settings: Settings, role: Role) -> Arc<Self> {
        let state = Shared::new(State::fresh(&settings));
        Arc::new_cyclic(|me| Self {
            me: me.clone(),
            settings,
            role,
            link: Arc::default(),
            state,
            refs: Arc::default(),
            shelf: Shelf::default(),
        })
    }

    /// Runs a change of the link to its end, even if the call that wanted it is cancelled.
    async fn change<T, F>(
        &self,
        change: impl FnOnce(Arc<Self>, tokio::sync::OwnedMutexGuard<Option<Arc<Link>>>) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let me = self.me.upgrade().ok_or_else(|| Code::Cancelled.because("The server is ending."))?;
        let slot = self.link.clone().lock_owned().await;
        tokio::spawn(change(me, slot))
            .await
            .map_err(|cause| Code::Internal.because(format!("Starting or closing the browser failed: {cause}.")))?
    }

    async fn open(&self, start: &Start, may_be_guest: bool) -> Result<Arc<Link>> {
        if let Some(folder) = &start.seat.download_dir {
            folders::outside_daily_profiles("download_dir", folder, &self.settings.places)?;
        }
        let (hand_overs, asked) = mpsc::channel(1);
        let last_tab = self.state.lock().last_tab;
        let link = Arc::new(
            Opening {
                settings: &self.settings,
                start,
                role: self.role,
                may_be_guest,
                last_tab,
                refs: self.refs.clone(),
                hand_overs,
            }
            .open()
            .await?,
        );
        tokio::spawn(Self::give_way(self.link.clone(), asked));
        if let Some(exit) = link.browser_exit() {
            // The profile is free for others as soon as its browser has gone.
            let link = Arc::downgrade(&link);
            tokio::spawn(async move {
                exit.await;
                if let Some(link) = link.upgrade() {
                    link.close().await;
                }
            });
        }
        Ok(link)
    }

    async fn give_way(slot: Arc<Mutex<Option<Arc<Link>>>>, mut asked: mpsc::Receiver<HandOver>) {
        let Some(HandOver { released, taken }) = asked.recv().await else { return };
        let mut slot = slot.lock().await;
        release(&mut slot).await;
        drop((released, asked));
        tokio::time::timeout(TAKE_OVER_WAIT, taken).await.ok();
    }

    async fn link(&self, needs_tabs: bool) -> Result<Arc<Link>> {
        self.change(|me, mut slot| async move {
            if let Some(link) = slot.clone().filter(|link| !link.is_closed()) {
                return Ok(link);
            }
            release(&mut slot).await;
            if needs_tabs && std::mem::take(&mut me.state.lock().has_tabs) {
                return Err(Code::BrowserClosed.because(
                    "The browser was closed or crashed, and its tabs are gone. The next call starts it again.",
                ));
            }
            let start = me.state.lock().start.clone();
            Ok(slot.insert(me.open(&start, true).await?).clone())
        })
        .await
    }

    async fn start(&self, start: Start) -> Result<Value> {
        self.change(|me, mut slot| async move {
            let (before, is_started) = me.state.update(|state| (state.start.clone(), state.is_started));
            let running = slot.clone().filter(|link| !link.is_closed());
            if is_started && running.is_some() {
                return Err(Code::AlreadyStarted
                    .because("The browser is already started. Call close first to change its settings."));
            }
            let real = |start: &Start| folders::profile(&start.profile_dir, &me.settings.places);
            let is_same_profile = real(&start)? == real(&before).unwrap_or_default();
            let link = match running.as_deref() {
                Some(Link::Own(own)) if is_same_profile && own.headless == link::is_headless(&start, me.role) => {
                    running
                }
                // Should the start fail, the shared tabs are still there.
                Some(Link::Guest(_)) => None,
                _ => release(&mut slot).await.and(None),
            };
            let link = match link {
                Some(link) => link,
                None => {
                    let last_tab = me.state.update(|state| std::mem::take(&mut state.last_tab));
                    let link = me.open(&start, false).await.inspect_err(|_| me.state.lock().last_tab = last_tab)?;
                    release(&mut slot).await;
                    slot.insert(link).clone()
                }
            };
            let Link::Own(own) = &*link else {
                return Err(Code::Internal.because("start was given a shared browser."));
            };
            own.seat.configure(start.seat.clone()).await?;
            let first_tab = own.seat.first_tab().await?;
            *me.state.lock() = State { start, is_started: true, last_tab: own.seat.last_number(), has_tabs: true };
            Ok(first_tab)
        })
        .await
    }

    pub async fn close(&self) -> Value {
        let closed = self.change(|me, mut slot| async move {
            let link = release(&mut slot).await;
            *me.state.lock() = State::fresh(&me.settings);
            Ok(link.map(|link| matches!(*link, Link::Own(_))))
        });
        let message = match closed.await {
            Ok(Some(true)) => "The browser is closed.",
            Ok(Some(false)) => "This client's tabs are closed. The shared browser goes on.",
            _ => "No browser was running.",
        };
        json!({"success": true, "message": message})
    }

    async fn forward(&self, request: Request, progress: &Progress) -> Result<Output> {
        let needs_tabs = !matches!(request, Request::Research(_));
        progress.waiting_for("the browser to start");
        let link = self.link(needs_tabs).await?;
        progress.waiting_for("");
        let (options, last_tab) = self.state.update(|state| (state.start.seat.clone(), state.last_tab));
        if options.download_dir.is_none() && downloads_anything(&request) {
            return Err(downloads::refused());
        }
        let (result, last_tab) = link.run(request, options, last_tab, progress).await;
        let is_lost = result.as_ref().is_err_and(|error| error.code == Code::BrowserClosed);
        self.state.update(|state| {
            state.last_tab = state.last_tab.max(last_tab);
            state.has_tabs =
                if needs_tabs { !is_lost && (state.has_tabs || !link.is_closed()) } else { state.has_tabs };
        });
        if is_lost {
            self.link.lock().await.take_if(|current| Arc::ptr_eq(current, &link) && matches!(*link, Link::Guest(_)));
        }
        result
    }

    async fn research(&self, lookup: Lookup, progress: &Progress) -> Result<Output> {
        let (mut tries, mut crashes) = (0, 0);
        loop {
            let result = self.forward(Request::Research(lookup.clone()), progress).await;
            let Some(lost) = result.as_ref().err().filter(|error| error.code == Code::BrowserClosed) else {
                return result;
            };
            tries += 1;
            crashes += usize::from(lost.details.get("shared").is_none());
            if tries == RESEARCH_TRIES || crashes > RESEARCH_CRASHES {
                return result;
            }
        }
    }

    pub async fn run(&self, request: Request, progress: &Progress) -> Result<Output> {
        match request {
            Request::Start(start) => self.start(start).await.map(Output::from),
            Request::Close => Ok(self.close().await.into()),
            Request::Research(lookup) => self.research(lookup, progress).await,
            Request::FetchText(reading, paging) => {
                let cache = self.state.lock().start.cache_dir.clone();
                let cache = folders::outside_daily_profiles("cache_dir", &cache, &self.settings.places)?;
                let fetch = async { Ok(self.research(Lookup::Text(reading.clone()), progress).await?.value) };
                self.shelf.page(&reading, &paging, &cache, fetch).await.map(Output::from)
            }
            request => self.forward(request, progress).await,
        }
    }
}

async fn release(slot: &mut Option<Arc<Link>>) -> Option<Arc<Link>> {
    let link = slot.take()?;
    link.close().await;
    Some(link)
}
