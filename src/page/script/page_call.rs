//! One call's way to a tab's scripts. Every wait on the page's own thread is bounded here.

use std::{pin::pin, sync::Arc, time::Duration};

use tokio::time::{Instant, timeout, timeout_at};

use super::{FrameScript, Scripts};
use crate::{
    error::{Code, Result},
    page::{
        ids::ElementId,
        op::Limits,
        watch::{BrowserKind, Phase, TabState, TabWatch},
    },
    progress::{InputEvent, Progress},
};

/// However short the caller's timeout, a busy page gets this long to answer a script.
const MIN_STALL: Duration = Duration::from_secs(5);
/// The user's browser has other work too, and the bridge has no setting for a longer timeout.
const MIN_EVERYDAY_STALL: Duration = Duration::from_secs(10);
/// An answer may already be on its way when its document begins to leave.
const LAST_WORD: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct PageCall<'a> {
    pub tab: &'a Arc<TabWatch>,
    pub scripts: &'a Scripts,
    pub progress: &'a Progress,
    pub limits: Limits,
}

impl PageCall<'_> {
    pub async fn main_script(&self) -> Result<Arc<FrameScript>> {
        self.unless_stalled(Box::pin(self.scripts.in_frame(self.tab, &self.tab.main_frame, None))).await
    }

    /// The script inside the `<iframe>` that has this id in `parent`.
    pub async fn child_script(&self, parent: &Arc<FrameScript>, owner: ElementId) -> Result<Arc<FrameScript>> {
        let child = Box::pin(self.scripts.in_child(self.tab, parent, owner)).await?;
        if self.has_site_rules() {
            self.tab.check_site(&child.own_origin().await?)?;
        }
        Ok(child)
    }

    /// Fails only where the frame is known to be a forbidden site's.
    pub async fn require_allowed_frame(&self, parent: &Arc<FrameScript>, owner: ElementId) -> Result<()> {
        let inside = self.unless_stalled(self.child_script(parent, owner)).await;
        inside.err().filter(|error| error.code == Code::SiteBlocked).map_or(Ok(()), Err)
    }

    pub fn has_site_rules(&self) -> bool {
        !self.tab.state.lock().sites.rules.is_empty()
    }

    /// Fails with `timeout` where the page is frozen, or held by a navigation.
    pub async fn unless_stalled<T>(&self, reply: impl Future<Output = Result<T>>) -> Result<T> {
        let least = if self.tab.kind == BrowserKind::Everyday { MIN_EVERYDAY_STALL } else { MIN_STALL };
        self.unless_stalled_for(self.limits.timeout.max(least), reply).await
    }

    /// `reply` may take many calls. Each answer renews the patience, for a slow page is not a frozen one.
    pub async fn unless_stalled_for<T>(&self, patience: Duration, reply: impl Future<Output = Result<T>>) -> Result<T> {
        let (mut reply, mut until) = (pin!(reply), self.progress.after(patience));
        loop {
            if let Ok(reply) = timeout_at(until, &mut reply).await {
                return reply;
            }
            // A page that opens one dialog after another is alive too.
            let heard_at = self
                .tab
                .state
                .lock()
                .dialogs
                .last_opened_at()
                .into_iter()
                .fold(self.tab.session.answered_at(), Instant::max);
            until = self.progress.after(patience.saturating_sub(heard_at.elapsed()));
            if until <= Instant::now() {
                break;
            }
        }
        let is_loading = self.tab.state.lock().frames.main_navigation().is_some();
        Err(self.tab.timed_out(if is_loading {
            "The tab is still waiting for a page to load. Wait, or navigate elsewhere"
        } else if self.tab.kind == BrowserKind::Everyday {
            "The page is not responding in time, so input sent to it may still take effect. Try again, or ask the user whether the tab shows a dialog, such as the one for printing"
        } else {
            "The page is not responding in time, so input sent to it may still take effect. Try again, or close the tab"
        }))
    }

    /// For a script whose document our input may have taken away. None where it did.
    pub async fn unless_left<T>(
        &self,
        script: &FrameScript,
        reply: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let is_leaving = |state: &mut TabState| {
            let mut navigations = script.and_ancestors().filter_map(|script| state.frames.navigation(&script.frame));
            navigations.any(|going| going.phase != Phase::Requested && state.is_our_doing(&going)).then_some(())
        };
        let mut answer = pin!(self.unless_stalled(reply));
        let answer = tokio::select! {
            biased;
            answer = &mut answer => answer,
            () = self.tab.state.until(is_leaving) => return Ok(timeout(LAST_WORD, answer).await.ok().and_then(Result::ok)),
        };
        match answer {
            Err(error) if error.transient => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// Waits for the page to change, or a moment.
    pub async fn pause(&self) -> Result<()> {
        ignoring_lost_document(async { self.unless_stalled(self.main_script().await?.pause()).await }.await)
    }

    pub async fn next_frame(&self) -> Result<()> {
        ignoring_lost_document(async { self.unless_stalled(self.main_script().await?.next_frame()).await }.await)
    }

    /// Waits for the browser to acknowledge input events. A page that they took away acknowledges nothing.
    pub async fn acknowledged(&self, events: Vec<crate::cdp::Pending<()>>) -> Result<()> {
        ignoring_lost_document(self.unless_stalled(futures::future::try_join_all(events)).await.map(drop))
    }

    /// Waits for input that no guard stands in the way of. The browser answers once the page has handled it.
    pub async fn delivered<T>(&self, input: impl Future<Output = Result<T>>) -> Result<T> {
        self.progress.input(InputEvent::Dispatched);
        let answer = self.unless_stalled(input).await?;
        self.progress.input(InputEvent::Arrived);
        Ok(answer)
    }

    /// From now on, what the page does counts as this call's doing.
    pub fn note_input(&self) {
        self.tab.state.lock().note_input();
    }
}

fn ignoring_lost_document(result: Result<()>) -> Result<()> {
    match result {
        Err(error) if error.transient => Ok(()),
        result => result,
    }
}
