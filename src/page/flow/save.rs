//! Writes the page, a picture of it or an address to a file.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::{
    io::{CloseParams, ReadParams},
    network::{LoadNetworkResourceOptions, LoadNetworkResourceParams},
    page::{PrintToPdfParams, PrintToPdfTransferMode},
};
use serde::Deserialize;
use url::Url;

use super::{concealing::conceal, picture::picture};
use crate::{
    cdp::Session,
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

const CHUNK_BYTES: i64 = 1 << 19;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk {
    data: String,
    #[serde(default)]
    base64_encoded: bool,
    eof: bool,
}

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
    let _close = OnDrop(|| session.send(CloseParams::new(handle.clone())));
    let (mut draft, mut written) = (file.draft()?, 0);
    loop {
        let chunk = session.ask(ReadParams { size: Some(CHUNK_BYTES), ..ReadParams::new(handle.clone()) }).await;
        let Chunk { data, base64_encoded, eof } =
            chunk.map_err(|error| if error.code == Code::BrowserError { broken() } else { error })?;
        let bytes = if base64_encoded { BASE64_STANDARD.decode(data).map_err(|_| broken())? } else { data.into() };
        written += bytes.len() as u64;
        if written.max(length.unwrap_or(0)) > MAX_DOWNLOAD_BYTES {
            return Err(Code::TooLarge.because("The file is over 2 GB, and was not saved."));
        }
        draft.write_all(&bytes).map_err(|cause| file.failed(cause))?;
        if eof {
            let flaw = if length.is_some_and(|length| written < length) {
                Some(broken())
            } else {
                kind::mismatch(draft.as_file(), &file.name)
            };
            flaw.map_or(Ok(()), Err)?;
            let (note, file) = (files::mark_as_from_web(draft.path(), source), file.clone());
            return Ok(Saved { note, ..off_thread(move || file.finish(draft)).await? });
        }
    }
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

/// The request is the tab's own, so it carries the cookies that the page's own would.
async fn load(call: PageCall<'_>, url: &Url, file: &NewFile) -> Result<Saved> {
    #[derive(Deserialize)]
    struct Loaded {
        resource: Resource,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Resource {
        success: bool,
        net_error_name: Option<String>,
        http_status_code: Option<f64>,
        stream: Option<String>,
    }
    let request = LoadNetworkResourceParams {
        frame_id: Some(call.tab.main_frame.clone().into()),
        ..LoadNetworkResourceParams::new(url.as_str(), LoadNetworkResourceOptions::new(false, true))
    };
    let Loaded { resource } = call.unless_stalled(call.tab.session.ask(request)).await.map_err(|error| match error.cause().contains("CSP") {
        true => Code::DownloadFailed.because("This page's content security policy forbids the address, and nothing was saved. Save it from another tab, such as a new one."),
        false => error,
    })?;
    match resource {
        Resource { success: true, stream: Some(stream), .. } => {
            save_stream(&call.tab.session, stream, url.as_str(), None, file).await
        }
        Resource { net_error_name, http_status_code, .. } => {
            let cause =
                http_status_code.map(|status| format!("status {status}")).or(net_error_name).unwrap_or_default();
            Err(Code::DownloadFailed
                .because(format!("The address gave {cause}, and nothing was saved. Try from a tab on the same site.")))
        }
    }
}
