//! Follows the private browser's tabs as they come and go, and gives each to its owner.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use chromiumoxide::cdp::browser_protocol::target::{CloseTargetParams, CreateTargetParams, GetTargetsParams};
use futures::future::BoxFuture;
use serde::Deserialize;

use super::{
    downloads::{Begun, Downloads},
    windows::Windows,
};
use crate::{
    cdp::{Event, Pending, Session},
    error::{Code, Result},
    launch::{Browser, policies},
    page::{self, BrowserKind, ExpectedPopup, Page, RefCounter, TargetInfo, ids::TabId},
    research::{Research, TabSource},
    sync::Shared,
    web_url,
};

const STOP_LIMIT: Duration = Duration::from_secs(5);
/// A tab attaches before the browser says that it has made it, if it does at all.
const ATTACH_LIMIT: Duration = Duration::from_secs(2);
const REF_COUNTER_FILE: &str = "edge-profile-mcp.refs";
const BROWSER_SCHEMES: [&str; 4] = ["edge://", "chrome://", "devtools://", "chrome-extension://"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attached {
    session_id: String,
    target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Detached {
    session_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Created {
    target_id: String,
}

/// A client of the browser.
pub trait TabOwner: Send + Sync {
    fn owns(&self, page: &Page) -> bool;
    fn opener_of(&self, page: &Page) -> Option<Arc<Page>>;
    fn download_dir(&self) -> Option<PathBuf>;
    /// Takes a new tab as its own, unless it has too many.
    fn admit(&self, attached: &Attached, opener: Option<&Arc<Page>>) -> Result<Arc<Page>>;
}

#[derive(Default)]
struct State {
    /// The first is the process that launched the browser.
    owners: Vec<Weak<dyn TabOwner>>,
    /// Every page that we drive, by session.
    pages: HashMap<String, Weak<Page>>,
    /// How many tabs are being made. One attaches before we learn its id, so meanwhile new ones wait in `unclaimed`.
    creating: usize,
    unclaimed: Vec<Attached>,
}

pub struct TabRegistry {
    pub browser: Session,
    pub downloads: Downloads,
    pub research: Research,
    windows: Windows,
    refs: Arc<RefCounter>,
    state: Shared<State>,
}

impl TabRegistry {
    pub async fn watch(browser: &Browser, headless: bool, refs: Arc<RefCounter>) -> Result<Arc<Self>> {
        refs.keep_in(browser.profile.path.join(REF_COUNTER_FILE)).await;
        let session = browser.connection.session("");
        let registry = Arc::new_cyclic(|registry: &Weak<Self>| Self {
            downloads: Downloads::new(browser),
            research: Research::new(registry.clone()),
            windows: Windows { browser: session.clone(), headless },
            browser: session.clone(),
            refs,
            state: Shared::default(),
        });
        let weak = Arc::downgrade(&registry);
        session.listen(move |event| {
            if let Some(registry) = weak.upgrade() {
                registry.on_event(event);
            }
        });
        futures::try_join!(registry.downloads.allow(false), session.call(page::auto_attach()))?;
        Ok(registry)
    }

    pub fn add_owner(&self, owner: Weak<dyn TabOwner>) {
        let owners = &mut self.state.lock().owners;
        owners.retain(|owner| owner.strong_count() > 0);
        owners.push(owner);
    }

    /// Lets the browser download as long as any client has a folder.
    pub async fn allow_wanted_downloads(&self) -> Result<()> {
        let is_wanted = self.owners().iter().any(|owner| owner.download_dir().is_some());
        self.downloads.allow(is_wanted).await
    }

    /// By main frame. The browser knows the titles even of frozen tabs.
    pub async fn titles(&self) -> Result<HashMap<String, String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Targets {
            target_infos: Vec<TargetInfo>,
        }
        let Targets { target_infos } = self.browser.ask(GetTargetsParams::default()).await?;
        Ok(target_infos.into_iter().map(|target| (target.target_id, target.title)).collect())
    }

    fn owners(&self) -> Vec<Arc<dyn TabOwner>> {
        self.state.lock().owners.iter().filter_map(Weak::upgrade).collect()
    }

    fn pages(&self) -> Vec<Arc<Page>> {
        self.state.lock().pages.values().filter_map(Weak::upgrade).collect()
    }

    fn owner_of(&self, page: &Page) -> Option<Arc<dyn TabOwner>> {
        self.owners().into_iter().find(|owner| owner.owns(page))
    }

    fn on_event(&self, event: &Event) -> Option<()> {
        match event.method {
            "Target.attachedToTarget" => self.on_attached(event.read()?),
            "Target.detachedFromTarget" => self.on_detached(event.read()?),
            "Browser.downloadWillBegin" => self.on_download(event.read()?),
            "Browser.downloadProgress" => self.downloads.on_progress(event.read()?),
            _ => {}
        }
        Some(())
    }

    fn on_attached(&self, attached: Attached) {
        let info = &attached.target_info;
        let is_browsers_own = BROWSER_SCHEMES.iter().any(|scheme| info.url.starts_with(scheme));
        if info.r#type != "page" || (is_browsers_own && info.opener_id.is_none() && !info.url.ends_with("://newtab/")) {
            return page::release(&self.browser, &attached.session_id);
        }
        if self.state.lock().creating > 0 && info.opener_id.is_none() {
            return self.state.update(|state| state.unclaimed.push(attached));
        }
        self.state.lock().pages.retain(|_, page| page.strong_count() > 0);
        self.adopt(attached);
    }

    fn on_detached(&self, Detached { session_id }: Detached) {
        let page = self.state.lock().pages.remove(&session_id);
        if let Some(page) = page.and_then(|page| page.upgrade()) {
            let message = format!("{} was closed. The next call uses another tab, or opens one.", page.tab.id);
            page.tab.end(Code::TabClosed.because(message));
        }
        self.browser.connection.session(&session_id).end();
    }

    fn on_download(&self, mut begun: Begun) {
        let page = self.pages().into_iter().find(|page| page.tab.has_frame(&begun.frame_id));
        let owner = page.as_ref().map_or_else(|| self.owners().into_iter().next(), |page| self.owner_of(page));
        let folder = match page.as_ref().and_then(|page| page.tab.take_expected_download()) {
            Some(file) => {
                begun.suggested_filename = file.name;
                Some(file.folder)
            }
            None => owner.as_ref().and_then(|owner| owner.download_dir()),
        };
        let download = self.downloads.begin(&begun, folder);
        if let Some(page) = page {
            if let Err(forbidden) = page.tab.check_site(&begun.url) {
                self.downloads.refuse(&begun, forbidden);
            }
            // A window opened only to download is about to close; its opener is the one to tell.
            let opener = owner
                .filter(|_| !page.tab.has_document() || page.tab.url() == "about:blank")
                .and_then(|owner| owner.opener_of(&page));
            opener.unwrap_or(page).tab.add_download(download, &begun.frame_id);
        }
    }

    /// Gives a tab that we did not open to the owner of the page that did, or else to the browser's owner.
    fn adopt(&self, attached: Attached) {
        let pages = self.pages();
        let opener = match &attached.target_info.opener_id {
            Some(id) => pages.iter().find(|page| page.tab.has_frame(id)),
            None => pages.iter().find(|page| page.tab.expects_popup()),
        };
        let admit = |owner: &dyn TabOwner| owner.admit(&attached, opener).inspect(|page| self.windows.fit(page));
        let Some(opener) = opener else {
            if self.owners().first().is_none_or(|owner| admit(&**owner).is_err()) {
                page::release(&self.browser, &attached.session_id);
            }
            return;
        };
        let unasked = || ExpectedPopup { url: attached.target_info.url.clone(), is_window: false };
        let asked = opener.tab.take_expected_popup().unwrap_or_else(unasked);
        let url = asked.url.clone();
        let is_allowed = web_url::is_web(&url) || url.is_empty() || url.starts_with("about:blank");
        let is_forbidden = is_allowed && !opener.tab.may_move_to(&url);
        let refusal = match self.owner_of(opener).filter(|_| is_allowed).map(|owner| admit(&*owner)) {
            Some(Ok(page)) if is_forbidden => return self.close_once_stopped(page),
            Some(Ok(page)) => return opener.tab.add_popup(page.tab.id.clone(), asked, Some(Arc::downgrade(&page.tab))),
            Some(Err(_)) => "A popup was closed, because max_tabs are open.".into(),
            None => page::blocked_note(&url),
        };
        opener.tab.note(refusal);
        self.browser.send(CloseTargetParams::new(attached.target_info.target_id.clone()));
        // The opener's script waits until the new window runs.
        page::release(&self.browser, &attached.session_id);
    }

    /// Closing a popup any sooner would let its first request go.
    fn close_once_stopped(&self, popup: Arc<Page>) {
        let browser = self.browser.clone();
        tokio::spawn(async move {
            tokio::time::timeout(STOP_LIMIT, popup.tab.has_stopped_a_move()).await.ok();
            browser.send(CloseTargetParams::new(popup.tab.main_frame.clone()));
        });
    }

    pub fn attach(&self, id: TabId, attached: &Attached) -> Arc<Page> {
        let session = self.browser.connection.session(&attached.session_id);
        let kind = BrowserKind::Private { headless: self.windows.headless };
        let page = Page::attach(id, session, &attached.target_info, kind, self.refs.clone());
        self.state.lock().pages.insert(attached.session_id.clone(), Arc::downgrade(&page));
        let pages = self.pages();
        if pages.len() > 1 {
            pages.iter().for_each(|page| page.tab.keep_drawing());
        }
        page
    }

    async fn await_attachment(&self, created: Pending<Created>) -> Result<Attached> {
        let Created { target_id } = created.await?;
        let take_it = |state: &mut State| {
            let at = state.unclaimed.iter().position(|attached| attached.target_info.target_id == target_id)?;
            Some(state.unclaimed.remove(at))
        };
        tokio::select! {
            attached = tokio::time::timeout(ATTACH_LIMIT, self.state.until(take_it)) => attached.map_err(|_| {
                self.browser.send(CloseTargetParams::new(target_id.clone()));
                policies::tabs_cannot_be_driven()
            }),
            error = self.browser.connection.closed() => Err(error),
        }
    }

    /// Opens a blank tab for `claim`. It runs in a task of its own, so that a cancelled call leaves no stray tab.
    pub async fn create(
        self: &Arc<Self>,
        background: bool,
        claim: impl FnOnce(&Attached) -> Result<Arc<Page>> + Send + 'static,
    ) -> Result<Arc<Page>> {
        let (registry, is_first) = (self.clone(), self.pages().is_empty());
        self.state.lock().creating += 1;
        let created = self.browser.ask(CreateTargetParams {
            background: Some(background && !is_first),
            ..CreateTargetParams::new("about:blank")
        });
        let task = tokio::spawn(async move {
            let page = registry.await_attachment(created).await.and_then(|attached| {
                claim(&attached).inspect_err(|_| {
                    registry.browser.send(CloseTargetParams::new(attached.target_info.target_id.clone()))
                })
            });
            let strangers = registry.state.update(|state| {
                state.creating -= 1;
                if state.creating == 0 { std::mem::take(&mut state.unclaimed) } else { Vec::new() }
            });
            strangers.into_iter().for_each(|attached| registry.adopt(attached));
            page
        });
        let page = task.await.map_err(|cause| Code::Internal.because(format!("Opening a tab failed: {cause}.")))??;
        self.windows.fit(&page);
        if is_first {
            self.windows.maximize(&page).await.ok();
        }
        Ok(page)
    }

    pub fn close(&self, page: &Page) -> Pending<()> {
        self.browser.call(CloseTargetParams::new(page.tab.main_frame.clone()))
    }
}

impl TabSource for TabRegistry {
    fn open_hidden(self: Arc<Self>) -> BoxFuture<'static, Result<Arc<Page>>> {
        let registry = self.clone();
        let claim = move |attached: &Attached| Ok(registry.attach(TabId::Private("The tab".into()), attached));
        Box::pin(async move { self.create(true, claim).await })
    }

    fn close_hidden(&self, page: &Page) {
        drop(self.close(page));
    }

    fn idle_life(&self) -> Duration {
        Duration::from_secs(30)
    }
}
