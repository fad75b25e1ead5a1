//! Writes the page, a picture of it or an address to a file.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::page::{PrintToPdfParams, PrintToPdfTransferMode};
use serde::Deserialize;
use url::Url;

use super::{concealing::conceal, picture::picture};
use crate::{
    cdp::{Resource, Session, Stream},
    error::{Code, Error, Result},
    files::{self, NewFile, Saved, kind},
    page::{
        input::Driver,
        op::{Limits, Subject},
        script::PageCall,
        watch::MAX_DOWNLOAD_BYTES,
    },
    progress::CALL_LIMIT,
    sync::{OnDrop, off_thread},
};

fn broken() -> Error {
    Code::DownloadFailed.because("The transfer broke off, and nothing was saved. Try again.")
}

/// Copies one of the browser's streams into a file. With `length`, a shorter one is a failure.
pub async fn save_stream(
    session: &Session,
    handle: String,
    source: &str,
    length: Option<u64>,
    file: &NewFile,
) -> Result<Saved> {
    let (mut stream, mut draft, mut written) = (Stream::new(session, handle), file.draft()?, 0);
    let as_broken = |error: Error| if error.code == Code::BrowserError { broken() } else { error };
    while let Some(bytes) = stream.next_piece().await.map_err(as_broken)? {
        written += bytes.len() as u64;
        if written.max(length.unwrap_or(0)) > MAX_DOWNLOAD_BYTES {
            return Err(Code::TooLarge.because("The file is over 2 GB, and was not saved."));
        }
        draft.write_all(&bytes).map_err(|cause| file.failed(cause))?;
    }
    if length.is_some_and(|length| written < length) {
        return Err(broken());
    }
    kind::mismatch(draft.as_file(), &file.name).map_or(Ok(()), Err)?;
    let (note, file) = (files::mark_as_from_web(draft.path(), source), file.clone());
    Ok(Saved { note, ..off_thread(move || file.finish(draft)).await? })
}

pub async fn save(driver: Driver<'_>, subject: &Subject, file: &NewFile) -> Result<Saved> {
    let driver = driver.with_patience(CALL_LIMIT);
    match subject {
        Subject::Pdf => {
            let concealed = conceal(driver).await?;
            print(driver.call, file).await.map(|saved| Saved { note: concealed.noted(saved.note), ..saved })
        }
        Subject::Url(url) => load(driver.call, url, file).await,
        Subject::Picture(request) => {
            // The limit is for what goes into a conversation.
            let call =
                PageCall { limits: Limits { max_screenshot_bytes: usize::MAX, ..driver.call.limits }, ..driver.call };
            let image = picture(Driver { call, ..driver }, request).await?;
            let saved = file.write(&BASE64_STANDARD.decode(image.base64).map_err(|_| broken())?)?;
            Ok(Saved { note: image.note, ..saved })
        }
        Subject::Markdown => Err(Code::Internal.because("Markdown is written by the runner.")),
    }
}

async fn print(call: PageCall<'_>, file: &NewFile) -> Result<Saved> {
    #[derive(Deserialize)]
    struct Printed {
        stream: String,
    }
    let transfer_mode = Some(PrintToPdfTransferMode::ReturnAsStream);
    let printing = PrintToPdfParams {
        print_background: Some(true),
        prefer_css_page_size: Some(true),
        transfer_mode,
        ..Default::default()
    };
    let script = call.main_script().await?;
    let _fold_back = OnDrop(|| drop(script.fold_main_pane()));
    let is_whole = call.unless_stalled(script.unfold_main_pane()).await?;
    let Printed { stream } = call.unless_stalled(call.tab.session.ask(printing)).await?;
    let note = (!is_whole).then(|| "A pane or frame that scrolls, or draws only some of its rows, is cut short. Use table or text for the rest.".into());
    Ok(Saved { note, ..save_stream(&call.tab.session, stream, &call.tab.url(), None, file).await? })
}

async fn load(call: PageCall<'_>, url: &Url, file: &NewFile) -> Result<Saved> {
    let loading = Resource::load(&call.tab.session, &call.tab.main_frame, url.as_str());
    let resource = call.unless_stalled(loading).await.map_err(|error| match error.cause().contains("CSP") {
        true => Code::DownloadFailed.because("This page's content security policy forbids the address, and nothing was saved. Save it from another tab, such as a new one."),
        false => error,
    })?;
    match resource {
        Resource { stream: Some(stream), .. } => save_stream(&call.tab.session, stream, url.as_str(), None, file).await,
        Resource { net_error_name, http_status_code, .. } => {
            let cause =
                http_status_code.map(|status| format!("status {status}")).or(net_error_name).unwrap_or_default();
            Err(Code::DownloadFailed
                .because(format!("The address gave {cause}, and nothing was saved. Try from a tab on the same site.")))
        }
    }
}
