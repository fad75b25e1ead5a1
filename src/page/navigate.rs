//! Going to an address, and back and forth.

use chromiumoxide::cdp::browser_protocol::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams, StopLoadingParams,
};
use serde_json::{Value, json};
use tokio::time::timeout_at;

use super::{
    Driver, Home,
    op::{Condition, Destination, Navigation, Readiness},
    state::{Phase, State},
};
use crate::{
    error::{Code, Result},
    sync::OnDrop,
    text,
};

impl Driver<'_> {
    /// Returns once the browser has taken the navigation on; for an address, once it has an answer.
    async fn start_navigation(&self, to: &Destination) -> Result<Value> {
        let session = &self.page.session;
        let step = match to {
            Destination::Url(url) => return session.call(NavigateParams::new(url.as_str())).await,
            Destination::Reload => return session.call(ReloadParams::default()).await,
            Destination::Back => -1,
            Destination::Forward => 1,
        };
        let history = session.call(GetNavigationHistoryParams::default()).await?;
        let index = usize::try_from(history["currentIndex"].as_i64().unwrap_or_default() + step).ok();
        let entry = index.and_then(|index| history["entries"][index]["id"].as_i64());
        let entry = entry.ok_or_else(|| {
            Code::NavigationFailed.because(format!(
                "There is no {} page in this tab's history.",
                if step < 0 { "earlier" } else { "later" }
            ))
        })?;
        session.call(NavigateToHistoryEntryParams::new(entry)).await
    }

    pub async fn navigate(&self, Navigation { to, until }: &Navigation) -> Result<Value> {
        let main = &self.page.main_frame;
        let (commits, soft_navigations, dialogs) = {
            let state = self.state();
            (state.commits, state.soft_navigations, state.journal.dialogs.len())
        };
        self.note_input();
        if let (Readiness::None, Destination::Url(url)) = (until, to) {
            self.page.session.send(NavigateParams::new(url.as_str()));
            return Ok(json!({"url": url, "status": null, "loading": true}));
        }
        // An unanswered navigation would hold back every later command, unless a dialog is what it waits for.
        let _stop_unanswered = OnDrop(|| {
            let state = self.state();
            if state.dialogs.blocking().is_none()
                && state.navigating(main).is_some_and(|going| going.phase == Phase::Started)
            {
                self.page.session.send(StopLoadingParams::default());
            }
        });
        let stayed = |state: &State| {
            state
                .journal
                .dialogs
                .iter()
                .skip(dialogs)
                .any(|dialog| dialog["type"] == "beforeunload" && dialog["answer"] == "dismissed")
        };
        let arrive = async {
            let reply = self.start_navigation(to).await?;
            if reply["isDownload"] == true || reply["errorText"] == "net::ERR_ABORTED" {
                return Ok(Some(reply));
            }
            // Going to the very fragment that is shown changes nothing.
            let stays_put = matches!(to, Destination::Url(url) if reply.get("loaderId").is_none() && url.as_str() == self.page.url());
            let has_arrived = |state: &mut State| {
                let has_moved = stays_put || state.commits != commits || state.soft_navigations != soft_navigations;
                (stayed(state) || (has_moved && state.navigating(main).is_none())).then_some(())
            };
            self.page.state.until(has_arrived).await;
            Ok(None)
        };
        let deadline = self.progress.after(self.limits.timeout);
        let arrived: Result<_> = timeout_at(deadline, arrive).await.unwrap_or_else(|_| {
            let has_answered = self.state().commits != commits;
            Err(self.timed_out(if has_answered {
                "The page is still loading. A snapshot shows what has arrived"
            } else {
                "The server did not answer in time, and the tab stays where it was"
            }))
        });
        let aborted = arrived?;
        if stayed(&self.state()) {
            // The page's own refusal is still on its way, and would cancel the next navigation. Any answer comes after it.
            self.refresh_title().await;
            return Err(Code::NavigationFailed.because(
                "The page asked before leaving, and the dialog policy dismissed that. Set it to accept to leave.",
            ));
        }
        if let Some(reply) = aborted {
            return Err(self.without_page(reply["isDownload"] == true).await);
        }
        let location = self.state().location.clone();
        if let Some(cause) = &location.error {
            return Err(Code::NavigationFailed.because(format!(
                "{} did not load: {cause}. Check the address, or try later.",
                text::shorten(&location.url, 200)
            )));
        }
        if *until == Readiness::Load {
            self.await_conditions(&[Condition::Loaded], deadline).await?;
        }
        if self.page.home == Home::Everyday {
            self.refresh_title().await;
        }
        let mut result = json!(self.state().location);
        self.add_journal(&mut result);
        Ok(result)
    }

    async fn without_page(&self, is_download: bool) -> crate::error::Error {
        if !is_download {
            return Code::NavigationFailed.because(
                "The address gave no page (an empty answer, or the load was stopped), and the tab stays where it was.",
            );
        }
        let begun = self.page.state.until(|state| (!state.journal.downloads.is_empty()).then_some(()));
        if self.page.home != Home::Everyday
            && tokio::time::timeout(std::time::Duration::from_secs(1), begun).await.is_ok()
        {
            self.settle(None).await;
        }
        let mut effects = json!({});
        self.add_journal(&mut effects);
        Code::NavigationFailed
            .because("The address is a download, not a page, and the tab stays where it was.")
            .with("downloads", &effects["downloads"])
    }

    pub(super) async fn refresh_title(&self) {
        if let Ok(title) = async { self.ask::<String>(&*self.main_world().await?, "title", Value::Null).await }.await {
            self.state().title = text::shorten(&title, 300);
        }
    }
}
