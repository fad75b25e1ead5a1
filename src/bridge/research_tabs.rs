//! Background tabs of the everyday browser, in which `fetch_text` reads with the user's cookies.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};

use super::tabs::Tabs;
use crate::{
    error::Result,
    page::{Page, ids::TabId},
    progress::{CALL_LIMIT, Progress},
    research::TabSource,
    sync::Undo,
};

const HOLDER: &str = "reading";

impl TabSource for Tabs {
    fn open_hidden(self: Arc<Self>) -> BoxFuture<'static, Result<Arc<Page>>> {
        async move {
            let id = self.browser.open_tab(false, false).await?.id;
            let close = Undo::new(|| drop(self.browser.tell("tabs.remove", [id])));
            self.browser.await_blank(id).await?;
            let lease = self.lease(id, HOLDER, &Progress::new(CALL_LIMIT)).await?;
            close.disarm();
            Ok(lease.page)
        }
        .boxed()
    }

    fn close_hidden(&self, page: &Page) {
        if let TabId::Everyday(id) = page.tab.id {
            drop(self.browser.tell("tabs.remove", [id]));
        }
    }

    /// The user sees them.
    fn idle_life(&self) -> Duration {
        Duration::from_secs(1)
    }
}
