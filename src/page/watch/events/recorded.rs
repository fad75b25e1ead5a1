//! Gathers what the script tells of a person, in the order in which it happened among their requests.

use serde::Deserialize;

use super::holding;
use crate::{
    cdp::Event,
    page::{
        recording::{Happening, What},
        watch::{TabWatch, recorded::BINDING},
    },
};

/// Those that wait to be asked for.
const MAX_HAPPENINGS: usize = 2000;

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
