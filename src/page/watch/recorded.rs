//! Gathers what the script tells of a person, in the order in which it happened among their requests.

use std::sync::Arc;

use serde::Deserialize;
use tokio::time::Instant;

use super::{holding, tab::TabWatch};
use crate::{
    cdp::Event,
    page::recording::{Happening, What},
    sync::Shared,
};

/// The function by which the script tells it. It exists in our own world alone.
pub const BINDING: &str = "tellRecorder";
/// Those that wait to be asked for.
const MAX_HAPPENINGS: usize = 2000;

/// One for all of a client's tabs, so that it outlives a popup.
pub type Happenings = Arc<Shared<Vec<Happening>>>;

/// Of a tab that is being recorded.
#[derive(Clone)]
pub struct Recorded {
    pub happenings: Happenings,
    /// When its frames were last looked for, and which documents they showed. None where it is time to look again.
    pub last_look: Option<(Instant, u64)>,
}

pub(super) fn note(tab: &TabWatch, what: What) {
    let Some(happenings) = tab.state.lock().recorded.as_mut().map(|recorded| {
        recorded.last_look.take_if(|_| matches!(what, What::Press(_)));
        recorded.happenings.clone()
    }) else {
        return;
    };
    let requests_before = holding::guarding(tab).map_or(0, |outgoing| outgoing.lock().count());
    let happening = Happening { tab: tab.id.clone(), url: tab.url(), requests_before, what };
    if tab.check_site(&happening.url).is_ok() {
        happenings.update(|all| all.extend((all.len() < MAX_HAPPENINGS).then_some(happening)));
    }
}

pub(super) fn on_binding_called(tab: &TabWatch, event: &Event) {
    #[derive(Deserialize)]
    struct Called {
        name: String,
        payload: String,
    }
    let Some(Called { payload, .. }) = event.read().filter(|called: &Called| called.name == BINDING) else { return };
    match serde_json::from_str(&payload) {
        Ok(what) => note(tab, what),
        Err(cause) => tracing::warn!("The recorder's news is unreadable: {cause}"),
    }
}
