//! Gives files to an input, to the chooser or picker that a button opens, or to a drop zone.

use std::{path::PathBuf, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::dom::SetFileInputFilesParams;

use super::{
    Driver, SentInput, click,
    target::{self, Attempt, Found},
};
use crate::{
    error::{Code, Error, Result},
    page::{
        op::{Click, Pace, Target},
        report::Detail,
        script::{FrameScript, Node, answers::InlineFile},
    },
    progress::InputEvent,
    sync::{OnDrop, off_thread},
};

const CHOOSER_WAIT: Duration = Duration::from_secs(2);
/// For files that have to travel through the extension.
const MAX_INLINE_BYTES: u64 = 25 << 20;
const INLINE_LIMIT: Duration = Duration::from_secs(45);

fn read_files(files: &[PathBuf]) -> Result<Vec<InlineFile>> {
    if files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum::<u64>() > MAX_INLINE_BYTES {
        return Err(Code::TooLarge.because(
            "The files are over 25 MB. Ask the user to turn on \"Allow access to file URLs\" for the extension.",
        ));
    }
    let read = |file: &PathBuf| {
        Ok(InlineFile {
            name: file.file_name().unwrap_or(file.as_os_str()).to_string_lossy().into_owned(),
            r#type: mime_guess::from_path(file).first_raw().unwrap_or(""),
            base64: BASE64_STANDARD.encode(std::fs::read(file).map_err(|cause| Error::io("read", file, cause))?),
        })
    };
    files.iter().map(read).collect()
}

/// How a page takes files where the target is no file input.
enum Taker {
    /// The browser's handle to the input whose chooser a click has opened.
    Chooser(String),
    Picker,
    DropZone,
}

async fn click_for_taker(
    driver: Driver<'_>,
    found: &Found,
    attempt: Attempt,
    target: &Target,
) -> Result<(Taker, String)> {
    let picked = found.script.catch_file_picker();
    let description = click::on_element(driver, found, attempt, target, &Click::PLAIN).await?.description;
    let taker = tokio::select! {
        node = driver.tab.state.until(|state| state.input.take_file_chooser()) => {
            let adopted = found.script.adopt("upload", Node::BackendNodeId(node));
            Taker::Chooser(driver.call.unless_stalled(async { adopted.await.map_err(|_| not_taken(&description)) }).await?)
        }
        Ok(()) = picked => Taker::Picker,
        () = tokio::time::sleep(CHOOSER_WAIT) => Taker::DropZone,
    };
    Ok((taker, description))
}

fn not_taken(description: &str) -> Error {
    Code::NotActionable.because(format!(
        "{description} was clicked, but opened no file chooser and took no drop. Target the file input, or the button that opens it."
    ))
}

/// No input of the page's shows what it took, so the files count as taken only once it shows their names.
async fn give_without_input(
    driver: Driver<'_>,
    found: &Found,
    taker: Taker,
    description: &str,
    files: &[PathBuf],
) -> Result<Option<Vec<String>>> {
    let (call, script) = (driver.call, &found.script);
    let stage = call.unless_stalled(script.stage_files()).await?;
    let names = give(driver, script, &call.unless_stalled(script.handle_of(stage)).await?.id, files).await?;
    if matches!(taker, Taker::Picker) {
        call.unless_stalled(script.hand_files_to_picker()).await?;
    } else if call.unless_left(script, script.drop_files(found.id)).await? == Some(false) {
        return Err(not_taken(description));
    }
    driver.at(Pace::Last).await_redraws(script, CHOOSER_WAIT).await?;
    let are_shown = call.unless_left(script, script.shows_file_names()).await? == Some(true);
    if !are_shown {
        driver.tab.note("The page was handed the files, and does not show their names. See changes.");
    }
    Ok(names.filter(|_| are_shown))
}

/// The names that the input took. None where it submitted its form at once, and left with its document.
async fn give(driver: Driver<'_>, script: &FrameScript, input: &str, files: &[PathBuf]) -> Result<Option<Vec<String>>> {
    let call = driver.call;
    call.unless_stalled(script.expect_files(files.len(), &[input])).await?;
    call.note_input();
    let paths = files.iter().map(|file| file.to_string_lossy().into_owned()).collect();
    let by_path =
        SetFileInputFilesParams { object_id: Some(input.to_owned().into()), ..SetFileInputFilesParams::new(paths) };
    match call.delivered(script.session.call(by_path)).await {
        // An extension without file access may not name paths.
        Err(error) if error.cause().contains("Not allowed") => {
            let files = files.to_vec();
            let files = off_thread(move || read_files(&files)).await?;
            call.unless_stalled_for(INLINE_LIMIT, script.give_files(&files, &[input])).await?
        }
        result => result?,
    }
    call.progress.input(InputEvent::Arrived);
    Ok(call.unless_left(script, script.files_received(&[input])).await.ok().flatten())
}

pub async fn upload(driver: Driver<'_>, target: &Target, files: &[PathBuf]) -> Result<SentInput> {
    let _caught = driver.tab.catch_file_choosers();
    let step = |found: Found, attempt| async move {
        let script = &found.script;
        let _release = OnDrop(|| script.release_adopted("upload"));
        match driver.call.unless_stalled(script.find_file_input(found.id)).await? {
            Some(id) => give(driver, script, &driver.call.unless_stalled(script.handle_of(id)).await?.id, files).await,
            None => {
                let _end = OnDrop(|| drop(script.end_upload()));
                match click_for_taker(driver, &found, attempt, target).await? {
                    (Taker::Chooser(input), _) => give(driver, script, &input, files).await,
                    (taker, description) => give_without_input(driver, &found, taker, &description, files).await,
                }
            }
        }
    };
    let (found, names) = target::retry(driver, target, step).await?;
    if names.as_ref().is_some_and(|names| names.len() != files.len()) {
        return Err(Error::mismatch("The input did not take the files.", files, names, 1));
    }
    Ok(found.done("file input").with(Detail::Uploaded { files: names.into() }))
}
