//! What the browser says back to our input: a file chooser that it opened, or a drag that it began.

use std::{sync::Arc, time::Duration};

use chromiumoxide::cdp::browser_protocol::page::SetInterceptFileChooserDialogParams;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use super::{TabState, TabWatch};
use crate::{cdp::Event, page::report::LastingTarget, sync::OnDrop};

/// A page may open its file chooser a little after the click.
const CHOOSER_LINGER: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct InputEvents {
    /// When the running call last sent input.
    pub(super) sent_at: Option<Instant>,
    /// When any call did.
    pub(super) last_sent_at: Option<Instant>,
    /// The page has asked to be closed, or has an opener that can close it.
    pub may_close_tab: bool,
    /// The node of the input whose file chooser was caught.
    file_chooser: Option<i64>,
    /// Counts the actions, running or just ended, for whose sake file choosers are caught.
    chooser_catchers: u32,
    /// What an HTML5 drag carries. It is only handed back to the browser.
    drag_data: Option<Value>,
    /// Those of the latest call.
    pub lasting: Vec<LastingTarget>,
}

impl InputEvents {
    pub fn begin_call(&mut self) {
        self.sent_at = None;
        self.lasting.clear();
    }

    pub fn was_sent(&self) -> bool {
        self.sent_at.is_some()
    }

    pub fn was_sent_before(&self, moment: Instant) -> bool {
        self.sent_at.is_some_and(|sent| sent <= moment)
    }

    pub fn take_file_chooser(&mut self) -> Option<i64> {
        self.file_chooser.take()
    }

    pub fn drag_data(&self) -> Option<Value> {
        self.drag_data.clone()
    }

    pub fn forget_drag(&mut self) {
        self.drag_data = None;
    }
}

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
