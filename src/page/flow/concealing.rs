//! Keeps stored secrets out of pictures and PDFs: for their moment, what shows one is drawn as dots. The recording
//! panel is left out too.

use std::sync::Arc;

use crate::{
    error::Result,
    page::{input::Driver, script::FrameScript},
    sync::off_thread,
};

const NOTE: &str = "Text that shows a stored secret is drawn as dots.";

/// The page is as it was once this is dropped.
#[derive(Default)]
pub struct Concealed {
    scripts: Vec<Arc<FrameScript>>,
    elements: usize,
    /// The script whose recording panel is hidden.
    panel: Option<Arc<FrameScript>>,
}

impl Concealed {
    /// Adds what was concealed to a picture's own note.
    pub fn noted(&self, note: Option<String>) -> Option<String> {
        note.into_iter()
            .chain((self.elements > 0).then(|| NOTE.into()))
            .reduce(|first, second| format!("{first} {second}"))
    }
}

impl Drop for Concealed {
    fn drop(&mut self) {
        self.scripts.iter().for_each(|script| drop(script.reveal()));
        self.panel.iter().for_each(|script| drop(script.hide_panel(false)));
    }
}

pub async fn conceal(driver: Driver<'_>) -> Result<Concealed> {
    let mut concealed = Concealed::default();
    if driver.tab.state.lock().recorded.is_some() {
        let script = concealed.panel.insert(driver.call.main_script().await?);
        driver.call.unless_stalled(script.hide_panel(true)).await?;
    }
    if !driver.tab.secrets().has_stored() {
        return Ok(concealed);
    }
    for script in driver.reader.scripts().await?.0 {
        // A frame is told only what it shows already.
        let (text, secrets) = (driver.call.unless_stalled(script.pictured_text()).await?, driver.tab.secrets());
        let found = off_thread(move || secrets.stored_in(&text)).await;
        concealed.scripts.push(script.clone());
        concealed.elements += driver.call.unless_stalled(script.conceal(&found)).await?;
    }
    Ok(concealed)
}
