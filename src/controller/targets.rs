//! Follows the private browser's tabs as they come and go, and gives each to its owner.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use chromiumoxide::cdp::browser_protocol::target::{CloseTargetParams, CreateTargetParams};
use serde::Deserialize;
use serde_json::Value;

use super::{downloads::Downloads, seat::Seat, windows::Windows};
use crate::{
    cdp::{Event, Session},
    error::{Code, Result},
    launch::Browser,
    page::{self, Home, Page, RefCounter, TargetInfo},
    research::{Research, TabSource},
    sync::Shared,
    web_url,
};

const REF_COUNTER_FILE: &str = "edge-profile-mcp.refs";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Attached {
    session_id: String,
    pub target_info: TargetInfo,
}

#[derive(Default)]
struct State {
    /// The first is the process that owns the browser.
    seats: Vec<Weak<Seat>>,
    /// Every page that we drive, by session.
    pages: HashMap<String, Weak<Page>>,
    /// A new tab attaches before we learn its id, so it waits here while any is being made.
    creating: usize,
    unclaimed: Vec<Attached>,
}

pub struct Targets {
    pub browser: Session,
    pub downloads: Downloads,
    pub research: Research,
    windows: Windows,
    refs: Arc<RefCounter>,
    state: Shared<State>,
}

impl Targets {
    pub async fn watch(browser: &Browser, headless: bool, refs: Arc<RefCounter>) -> Result<Arc<Self>> {
        refs.keep_in(browser.profile.path.join(REF_COUNTER_FILE));
        let session = browser.connection.session("");
        let targets = Arc::new_cyclic(|targets: &Weak<Self>| Self {
            downloads: Downloads::new(browser),
            research: Research::new(targets.clone()),
            windows: Windows { browser: session.clone(), headless },
            browser: session.clone(),
            refs,
            state: Shared::default(),
        });
        let listener = Arc::downgrade(&targets);
        session.listen(move |event| listener.upgrade().into_iter().for_each(|targets| targets.on_event(event)));
        futures::try_join!(targets.downloads.allow(false), session.call(page::auto_attach()))?;
        Ok(targets)
    }

    pub fn add_seat(&self, seat: &Arc<Seat>) {
        let seats = &mut self.state.lock().seats;
        seats.retain(|seat| seat.strong_count() > 0);
        seats.push(Arc::downgrade(seat));
    }

    pub fn seats(&self) -> Vec<Arc<Seat>> {
        self.state.lock().seats.iter().filter_map(Weak::upgrade).collect()
    }

    fn pages(&self) -> Vec<Arc<Page>> {
        self.state.lock().pages.values().filter_map(Weak::upgrade).collect()
    }

    fn owner_of(&self, page: &Page) -> Option<Arc<Seat>> {
        self.seats().into_iter().find(|seat| seat.owns(page))
    }

    fn on_event(self: &Arc<Self>, event: &Event) {
        match event.method {
            "Target.attachedToTarget" => self.on_attached(event.read().unwrap_or_default()),
            "Target.detachedFromTarget" => {
                let Attached { session_id, .. } = event.read().unwrap_or_default();
                let page = self.state.lock().pages.remove(&session_id);
                if let Some(page) = page.and_then(|page| page.upgrade()) {
                    page.end(Code::TabClosed.because(format!(
                        "{} was closed. The next call uses another tab, or opens one.",
                        page.id.as_str().unwrap_or("The tab")
                    )));
                }
                self.browser.connection.session(&session_id).end();
            }
            "Browser.downloadWillBegin" => {
                let begun: Value = event.read().unwrap_or_default();
                let page =
                    self.pages().into_iter().find(|page| page.has_frame(begun["frameId"].as_str().unwrap_or_default()));
                let seat = page.as_ref().map_or_else(|| self.seats().into_iter().next(), |page| self.owner_of(page));
                // A window opened only to download is about to close; its opener is the one to tell.
                let teller = page.map(|page| {
                    seat.as_ref()
                        .filter(|_| !page.has_document())
                        .and_then(|seat| seat.opener_of(&page))
                        .unwrap_or(page)
                });
                self.downloads.begin(&begun, seat.and_then(|seat| seat.options().download_dir), teller.as_deref());
            }
            "Browser.downloadProgress" => self.downloads.progress(&event.read().unwrap_or_default()),
            _ => {}
        }
    }

    fn on_attached(self: &Arc<Self>, attached: Attached) {
        let info = &attached.target_info;
        let is_browsers_own = ["edge://", "chrome://", "devtools://", "chrome-extension://"]
            .iter()
            .any(|scheme| info.url.starts_with(scheme));
        if info.r#type != "page" || (is_browsers_own && info.opener_id.is_none() && !info.url.ends_with("://newtab/")) {
            return page::release(&self.browser, &attached.session_id);
        }
        let mut state = self.state.lock();
        if state.creating > 0 && info.opener_id.is_none() {
            drop(state);
            return self.state.update(|state| state.unclaimed.push(attached));
        }
        state.pages.retain(|_, page| page.strong_count() > 0);
        drop(state);
        self.adopt(attached);
    }

    /// Gives a tab that we did not open to the owner of the page that did, or else to the browser's owner.
    fn adopt(&self, attached: Attached) {
        let pages = self.pages();
        let opener = match &attached.target_info.opener_id {
            Some(id) => pages.iter().find(|page| page.has_frame(id)),
            None => pages.iter().find(|page| page.expects_popup()),
        };
        let url =
            opener.and_then(|opener| opener.take_expected_popup()).unwrap_or_else(|| attached.target_info.url.clone());
        let admit = |seat: &Seat, opener| seat.admit(&attached, opener).inspect(|page| self.windows.fit(page));
        let Some(opener) = opener else {
            if self.seats().first().and_then(|seat| admit(seat, None).ok()).is_none() {
                page::release(&self.browser, &attached.session_id);
            }
            return;
        };
        let is_allowed = web_url::is_web(&url) || url.is_empty() || url.starts_with("about:blank");
        let refusal = match self.owner_of(opener).filter(|_| is_allowed).map(|seat| admit(&seat, Some(opener))) {
            Some(Ok(page)) => return opener.add_popup(page.id.clone(), url, Arc::downgrade(&page)),
            Some(Err(_)) => "A popup was closed, because max_tabs are open.".into(),
            None => page::blocked_note(&url),
        };
        opener.note(refusal);
        // The opener's script waits until the new window runs.
        self.browser.send(CloseTargetParams::new(attached.target_info.target_id.clone()));
        page::release(&self.browser, &attached.session_id);
    }

    pub fn attach(&self, id: Value, attached: &Attached) -> Arc<Page> {
        let session = self.browser.connection.session(&attached.session_id);
        let page = Page::attach(
            id,
            session,
            &attached.target_info,
            Home::Private { headless: self.windows.headless },
            self.refs.clone(),
        );
        self.state.lock().pages.insert(attached.session_id.clone(), Arc::downgrade(&page));
        let pages = self.pages();
        if pages.len() > 1 {
            pages.iter().for_each(|page| page.keep_drawing());
        }
        page
    }

    /// Opens a blank tab for `claim`. It runs in a task of its own, so that a cancelled call leaves no stray tab.
    pub async fn create(
        self: &Arc<Self>,
        background: bool,
        claim: impl FnOnce(&Attached) -> Result<Arc<Page>> + Send + 'static,
    ) -> Result<Arc<Page>> {
        let targets = self.clone();
        let is_first = self.pages().is_empty();
        self.state.lock().creating += 1;
        let created = self.browser.call(CreateTargetParams {
            background: Some(background && !is_first),
            ..CreateTargetParams::new("about:blank")
        });
        let task = tokio::spawn(async move {
            let page = async {
                let created = created.await?;
                let is_it = |attached: &Attached| created["targetId"] == attached.target_info.target_id;
                let attached = tokio::select! {
                    attached = targets.state.until(|state| Some(state.unclaimed.remove(state.unclaimed.iter().position(is_it)?))) => attached,
                    error = targets.browser.connection.closed() => return Err(error),
                };
                claim(&attached).inspect_err(|_| {
                    targets.browser.send(CloseTargetParams::new(attached.target_info.target_id.clone()))
                })
            };
            let page = page.await;
            let strangers = targets.state.update(|state| {
                state.creating -= 1;
                if state.creating == 0 { std::mem::take(&mut state.unclaimed) } else { Vec::new() }
            });
            strangers.into_iter().for_each(|attached| targets.adopt(attached));
            page
        });
        let page = task.await.map_err(|cause| Code::Internal.because(format!("Opening a tab failed: {cause}.")))??;
        self.windows.fit_created(&page, is_first).await;
        Ok(page)
    }

    pub fn close(&self, page: &Page) -> impl Future<Output = Result<Value>> + use<> {
        self.browser.call(CloseTargetParams::new(page.main_frame.clone()))
    }
}

impl TabSource for Targets {
    fn open_hidden(self: Arc<Self>) -> futures::future::BoxFuture<'static, Result<Arc<Page>>> {
        let targets = self.clone();
        Box::pin(async move { self.create(true, move |attached| Ok(targets.attach(Value::Null, attached))).await })
    }
}
