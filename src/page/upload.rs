//! Gives files to an input, or to the chooser that a styled button opens.

use std::{path::PathBuf, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::dom::SetFileInputFilesParams;
use chromiumoxide::cdp::browser_protocol::page::SetInterceptFileChooserDialogParams;
use serde_json::{Value, json};

use super::{
    Driver, Page,
    op::{Button, Target},
    outcome::Done,
    state::State,
    target::Found,
    world::Handle,
};
use crate::{
    error::{Code, Error, Result},
    sync::OnDrop,
};

/// A page may open its chooser a little after the click.
const CHOOSER_LINGER: Duration = Duration::from_secs(1);
const CHOOSER_WAIT: Duration = Duration::from_secs(2);
/// For files that have to travel through the extension.
const MAX_INLINE_BYTES: u64 = 25 << 20;
const INLINE_LIMIT: Duration = Duration::from_secs(45);

fn inline(files: &[PathBuf]) -> Result<Value> {
    if files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum::<u64>() > MAX_INLINE_BYTES {
        return Err(Code::TooLarge.because(
            "The files are over 25 MB. Ask the user to turn on \"Allow access to file URLs\" for the extension.",
        ));
    }
    let read = |file: &PathBuf| {
        let bytes = std::fs::read(file).map_err(|cause| Error::io("read", file, cause))?;
        let kind = mime_guess::from_path(file).first_raw().unwrap_or_default();
        Ok(
            json!({"name": file.file_name().unwrap_or_default().to_string_lossy(), "type": kind, "base64": BASE64_STANDARD.encode(bytes)}),
        )
    };
    files.iter().map(read).collect()
}

impl Page {
    fn intercept_file_choosers(&self, state: &State, on: bool) {
        let sessions = state.frames.values().filter_map(|frame| frame.session.as_ref()).chain([&self.session]);
        sessions.for_each(|session| session.send(SetInterceptFileChooserDialogParams::new(on)));
    }
}

impl Driver<'_> {
    /// Keeps the system's file dialog, which no tool could close, from opening until a moment after the result is dropped.
    pub(super) fn catch_file_chooser(&self) -> impl Sized + use<> {
        let mut state = self.state();
        state.file_chooser = None;
        state.chooser_catchers += 1;
        if state.chooser_catchers == 1 || state.frames.len() > 1 {
            self.page.intercept_file_choosers(&state, true);
        }
        let page = self.page.me.clone();
        OnDrop(move || {
            let page = page.clone();
            tokio::spawn(async move {
                tokio::time::sleep(CHOOSER_LINGER).await;
                let Some(page) = page.upgrade() else { return };
                let mut state = page.state.lock();
                state.chooser_catchers -= 1;
                if state.chooser_catchers == 0 {
                    page.intercept_file_choosers(&state, false);
                }
            });
        })
    }

    pub(super) async fn upload(&self, target: &Target, files: &[PathBuf]) -> Result<Done> {
        let _caught = self.catch_file_chooser();
        let step = |found: Found, attempt| async move {
            let world = &found.world;
            let _release = OnDrop(|| world.release_adopted("upload"));
            let own_input: Option<Handle> =
                match self.ask::<Option<u64>>(world, "findFileInput", json!({"id": found.id})).await? {
                    Some(id) => Some(self.answered(world.node(id)).await?),
                    None => None,
                };
            let input = match &own_input {
                Some(input) => input.id.clone(),
                None => {
                    let description = self.click_found(&found, attempt, target, Button::Left, 1).await?.description;
                    let no_chooser = || {
                        Code::NotActionable.because(format!("{description} was clicked, but opened no file chooser. Target the file input, or the button that opens it."))
                    };
                    let node =
                        tokio::time::timeout(CHOOSER_WAIT, self.page.state.until(|state| state.file_chooser.take()))
                            .await
                            .map_err(|_| no_chooser())?;
                    self.answered(async {
                        world.adopt("upload", json!({"backendNodeId": node})).await.ok_or_else(no_chooser)
                    })
                    .await?
                }
            };
            let objects = [input.as_str()];
            self.answered(world.call_with::<()>("expectFiles", json!({"count": files.len()}), &objects)).await?;
            self.note_input();
            let paths = files.iter().map(|file| file.to_string_lossy().into_owned()).collect();
            let set = world.session.call(SetFileInputFilesParams {
                object_id: Some(input.clone().into()),
                ..SetFileInputFilesParams::new(paths)
            });
            match self.answered(set).await {
                // An extension without file access may not name paths.
                Err(error) if error.message.contains("Not allowed") => {
                    self.answered_within(INLINE_LIMIT, world.call_with::<()>("giveFiles", inline(files)?, &objects))
                        .await?
                }
                result => drop(result?),
            }
            // An input that submits its form at once takes its document with it.
            Ok(tokio::select! {
                biased;
                names = self.answered(world.call_with::<Vec<String>>("filesReceived", Value::Null, &objects)) => names.ok(),
                () = self.leaving(world) => None,
            })
        };
        let (found, names) = self.on_target(target, step).await?;
        if names.as_ref().is_some_and(|names| names.len() != files.len()) {
            return Err(Code::WriteMismatch
                .because("The input did not take the files.")
                .with("expected", files)
                .with("readback", names)
                .with("attempts", 1));
        }
        let mut done = self.done(&found, "file input");
        done.fields["files"] = names.map_or(json!("unknown"), Value::from);
        Ok(done)
    }
}
