//! Catches the file choosers and the drags that our input begins.

use std::{sync::Arc, time::Duration};

use chromiumoxide::cdp::browser_protocol::page::SetInterceptFileChooserDialogParams;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    cdp::Event,
    page::watch::{TabState, TabWatch},
    sync::OnDrop,
};

/// A page may open its file chooser a little after the click.
const CHOOSER_LINGER: Duration = Duration::from_secs(1);

pub fn on_file_chooser(tab: &TabWatch, event: &Event) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Opened {
        #[serde(default)]
        backend_node_id: i64,
    }
    if let Some(Opened { backend_node_id }) = event.read() {
        tab.state.update(|state| state.input.file_chooser = Some(backend_node_id));
    }
}

pub fn on_drag(tab: &TabWatch, event: &Event) {
    #[derive(Deserialize)]
    struct Intercepted {
        data: Value,
    }
    if let Some(Intercepted { data }) = event.read() {
        tab.state.update(|state| state.input.drag_data = Some(data));
    }
}

fn intercept_file_choosers(tab: &TabWatch, state: &TabState, intercept: bool) {
    for session in state.frames.sessions().map(|(_, session)| session).chain([&tab.session]) {
        session.send(SetInterceptFileChooserDialogParams::new(intercept));
    }
}

impl TabWatch {
    /// Keeps the system's file dialog, which no tool could close, from opening until a moment after the result is dropped.
    pub(in crate::page) fn catch_file_choosers(self: &Arc<Self>) -> impl Sized + use<> {
        let mut state = self.state.lock();
        state.input.file_chooser = None;
        state.input.chooser_catchers += 1;
        if state.input.chooser_catchers == 1 || state.frames.has_children() {
            intercept_file_choosers(self, &state, true);
        }
        let tab = Arc::downgrade(self);
        OnDrop(move || {
            let tab = tab.clone();
            tokio::spawn(async move {
                tokio::time::sleep(CHOOSER_LINGER).await;
                let Some(tab) = tab.upgrade() else { return };
                let mut state = tab.state.lock();
                state.input.chooser_catchers -= 1;
                if state.input.chooser_catchers == 0 {
                    intercept_file_choosers(&tab, &state, false);
                }
            });
        })
    }
}
