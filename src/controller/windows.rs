//! Gives the private browser's tabs their size.

use chromiumoxide::cdp::browser_protocol::{
    browser::{Bounds, GetWindowForTargetParams, SetWindowBoundsParams, WindowId, WindowState},
    emulation::SetDeviceMetricsOverrideParams,
};
use serde_json::Value;

use crate::{cdp::Session, error::Result, launch::flags::HEADLESS_VIEWPORT, page::Page, platform};

pub struct Windows {
    pub browser: Session,
    pub headless: bool,
}

impl Windows {
    /// For a tab in a window of any size.
    pub fn fit(&self, page: &Page) {
        if self.headless {
            let [width, height] = HEADLESS_VIEWPORT;
            page.session.send(SetDeviceMetricsOverrideParams::new(width, height, 1.0, false));
        }
    }

    /// For a tab that we opened. The first brings a new window.
    pub async fn fit_created(&self, page: &Page, is_first: bool) {
        if is_first && !self.headless {
            self.enlarge(page, WindowState::Maximized).await.ok();
        } else if is_first && !platform::has_display() {
            // The browser paints its toolbar even for nobody, which is a tenth of the time of a page load.
            self.enlarge(page, WindowState::Fullscreen).await.ok();
        }
        // An emulated size costs each screenshot a further frame.
        if self.headless && !self.is_viewport_alone(page).await {
            self.fit(page);
        }
    }

    async fn is_viewport_alone(&self, page: &Page) -> bool {
        self.window_of(page).await.is_ok_and(|window| {
            let bounds = &window["bounds"];
            bounds["windowState"] == "fullscreen"
                && [&bounds["width"], &bounds["height"]].map(Value::as_i64) == HEADLESS_VIEWPORT.map(Some)
        })
    }

    async fn window_of(&self, page: &Page) -> Result<Value> {
        self.browser.call(GetWindowForTargetParams { target_id: Some(page.main_frame.clone().into()) }).await
    }

    /// The flags for this hold only for a start-up window, and we ask for none.
    async fn enlarge(&self, page: &Page, state: WindowState) -> Result<Value> {
        let id = WindowId::new(self.window_of(page).await?["windowId"].as_i64().unwrap_or_default());
        self.browser
            .call(SetWindowBoundsParams::new(id, Bounds { window_state: Some(state), ..Bounds::default() }))
            .await
    }
}
