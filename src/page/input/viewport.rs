//! Sets the size at which a tab lays its page out.

use chromiumoxide::cdp::browser_protocol::emulation::{
    ClearDeviceMetricsOverrideParams, SetDeviceMetricsOverrideParams, SetTouchEmulationEnabledParams,
};

use super::{Driver, SentInput};
use crate::{
    error::Result,
    launch::flags::HEADLESS_VIEWPORT,
    page::{op::Screen, report::ActionResult, watch::BrowserKind},
};

/// A common phone's, for `mobile` without a size.
const PHONE: [f64; 2] = [390.0, 844.0];

pub async fn resize(driver: Driver<'_>, screen: Option<Screen>) -> Result<SentInput> {
    let (call, session) = (driver.call, &driver.tab.session);
    let script = call.main_script().await?;
    let now = call.unless_stalled(script.measure_viewport()).await?;
    call.unless_stalled(script.begin_action()).await?;
    call.note_input();
    let resized = match screen {
        Some(Screen { width, height, mobile }) => {
            let [usual_width, usual_height] = if mobile { PHONE } else { [now.width, now.height] };
            let side = |given: Option<u32>, usual: f64| given.map_or(usual as i64, i64::from);
            session.call(SetDeviceMetricsOverrideParams::new(
                side(width, usual_width),
                side(height, usual_height),
                1.0,
                mobile,
            ))
        }
        None if driver.tab.kind == (BrowserKind::Private { headless: true }) => {
            let [width, height] = HEADLESS_VIEWPORT;
            session.call(SetDeviceMetricsOverrideParams::new(width, height, 1.0, false))
        }
        None => session.call(ClearDeviceMetricsOverrideParams::default()),
    };
    let touch = session.call(SetTouchEmulationEnabledParams::new(screen.is_some_and(|screen| screen.mobile)));
    call.acknowledged(vec![resized, touch]).await?;
    call.next_frame().await?;
    Ok(SentInput::new(script, ActionResult::default()))
}
