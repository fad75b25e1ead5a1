//! Background tabs for research. A used tab is kept for a while, since a new one costs more.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use futures::future::BoxFuture;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{
    error::{Code, Error, Result},
    page::ClientMemory,
    page::Page,
    progress::Progress,
    sites::SiteRules,
    sync::Shared,
};

const MAX_TABS: usize = 4;
const BLANKING_LIMIT: Duration = Duration::from_secs(1);

pub trait TabSource: Send + Sync {
    fn open_hidden(self: Arc<Self>) -> BoxFuture<'static, Result<Arc<Page>>>;
    fn close_hidden(&self, page: &Page);
    /// How long an unused tab is kept.
    fn idle_life(&self) -> Duration;
}

/// Closes its tab when dropped.
pub struct Owned(Arc<Page>, Weak<dyn TabSource>);

impl Owned {
    pub fn page(&self) -> &Page {
        &self.0
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.1.upgrade().inspect(|source| source.close_hidden(&self.0));
    }
}

#[derive(Default)]
struct Idle {
    tabs: Vec<(u64, Owned)>,
    last_ticket: u64,
    /// Tabs on their way back, which are still cheaper than a new one.
    blanking: usize,
}

pub struct Pool {
    source: Weak<dyn TabSource>,
    idle: Arc<Shared<Idle>>,
    room: Arc<Semaphore>,
}

/// The pool as one client may use it.
pub struct Lender<'a> {
    pub pool: &'a Pool,
    pub sites: SiteRules,
    pub memory: ClientMemory,
}

impl Lender<'_> {
    pub async fn borrow(&self, progress: &Progress) -> Result<Borrowed> {
        let tab = self.pool.borrow(progress).await?;
        tab.page.tab.set_site_rules(self.sites.clone());
        tab.page.tab.set_client(&self.memory);
        Ok(tab)
    }
}

pub struct Borrowed {
    pub page: Arc<Page>,
    owned: Option<Owned>,
    idle: Arc<Shared<Idle>>,
    _room: OwnedSemaphorePermit,
}

fn closed() -> Error {
    Code::BrowserClosed.because("The browser was closed. The next call starts it again.")
}

impl Pool {
    pub fn new(source: Weak<dyn TabSource>) -> Self {
        Self { source, idle: Arc::default(), room: Arc::new(Semaphore::new(MAX_TABS)) }
    }

    /// A new tab, which the pool does not keep.
    pub async fn open(&self) -> Result<Owned> {
        let (opening, source) = (self.source.upgrade().ok_or_else(closed)?.open_hidden(), self.source.clone());
        let owned =
            tokio::spawn(async { opening.await.map(|page| Owned(page, source)) }).await.map_err(|_| closed())??;
        owned.0.tab.watched().await;
        Ok(owned)
    }

    async fn borrow(&self, progress: &Progress) -> Result<Borrowed> {
        progress.waiting_for("other fetches to finish");
        let room = self.room.clone().acquire_owned().await.map_err(|_| closed())?;
        progress.waiting_for("");
        let reusable = |idle: &mut Idle| {
            idle.tabs.retain(|(_, tab)| !tab.0.tab.has_ended());
            idle.tabs.pop().map(|(_, tab)| Some(tab)).or((idle.blanking == 0).then_some(None))
        };
        let owned = match self.idle.until(reusable).await {
            Some(owned) => owned,
            None => self.open().await?,
        };
        Ok(Borrowed { page: owned.0.clone(), owned: Some(owned), idle: self.idle.clone(), _room: room })
    }
}

impl Drop for Borrowed {
    /// A page left open would go on running its scripts.
    fn drop(&mut self) {
        let (Some(tab), idle) = (self.owned.take(), self.idle.clone()) else { return };
        idle.lock().blanking += 1;
        let life = tab.1.upgrade().map_or(Duration::ZERO, |source| source.idle_life());
        tokio::spawn(async move {
            let is_blank = tokio::time::timeout(BLANKING_LIMIT, tab.0.blank()).await.is_ok();
            let ticket = idle.update(|idle| {
                idle.blanking -= 1;
                idle.last_ticket += 1;
                idle.tabs.extend(is_blank.then_some((idle.last_ticket, tab)));
                idle.last_ticket
            });
            tokio::time::sleep(life).await;
            idle.lock().tabs.retain(|(kept, _)| *kept != ticket);
        });
    }
}
