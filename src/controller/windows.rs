//! Gives the private browser's tabs their size.

use chromiumoxide::cdp::browser_protocol::{
    browser::{Bounds, GetWindowForTargetParams, SetWindowBoundsParams, WindowId, WindowState},
    emulation::SetDeviceMetricsOverrideParams,
};
use serde::Deserialize;

use crate::{cdp::Session, error::Result, launch::flags::HEADLESS_VIEWPORT, page::Page};

pub struct Windows {
    pub browser: Session,
    pub headless: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Window {
    window_id: WindowId,
}

impl Windows {
    /// A headless tab has the same viewport in a window of any size.
    pub fn fit(&self, page: &Page) {
        if self.headless {
            let [width, height] = HEADLESS_VIEWPORT;
            page.tab.session.send(SetDeviceMetricsOverrideParams::new(width, height, 1.0, false));
        }
    }

    /// For a visible window. The flag for this holds only for a start-up window, and we ask for none.
    pub async fn maximize(&self, page: &Page) -> Result<()> {
        if self.headless {
            return Ok(());
        }
        let target_id = Some(page.tab.main_frame.clone().into());
        let Window { window_id } = self.browser.ask(GetWindowForTargetParams { target_id }).await?;
        let bounds = Bounds { window_state: Some(WindowState::Maximized), ..Bounds::default() };
        self.browser.call(SetWindowBoundsParams::new(window_id, bounds)).await
    }
}
