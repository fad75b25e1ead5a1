//! Reads a body up to its limit, and makes sure of one that may have broken off.

use serde::de::IgnoredAny;

use super::{formats::office, pool::Lender};
use crate::{
    cdp::{Resource, Stream},
    error::{Code, Error, Result},
};

pub const MAX_BODY_BYTES: usize = 50_000_000;
/// Scripts and comments may follow a page's closing tag.
const ENDING_BYTES: usize = 20_000;
/// In the names of the errors of a connection that was lost.
const BREAKS: [&str; 3] = ["EMPTY_RESPONSE", "_RESET", "_CLOSED"];

pub fn too_large() -> Error {
    Code::TooLarge.because("The body is over 50 MB, so it was not read. Download it instead.")
}

pub fn broken() -> Error {
    Code::NavigationFailed.because("The connection broke before the whole body had arrived. Try again.")
}

pub async fn read_to_end(mut stream: Stream) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(piece) = stream.next_piece().await? {
        body.extend(piece);
        if body.len() > MAX_BODY_BYTES {
            return Err(too_large());
        }
    }
    Ok(body)
}

/// Whether its own format tells that it is whole, or will refuse it where it is not.
pub fn shows_its_end(body: &[u8]) -> bool {
    let end = String::from_utf8_lossy(&body[body.len().saturating_sub(ENDING_BYTES)..]).to_lowercase();
    ["</html>", "</body>", "</rss>", "</feed>", "%%eof"].iter().any(|mark| end.contains(mark))
        || office::is_container(body)
        || serde_json::from_slice::<IgnoredAny>(body).is_ok()
}

/// The browser tells whether a body without a length is whole only where it has loaded that for itself, so the address
/// is asked for once more. Where that gives other content, it says nothing of the first.
pub async fn made_sure(tabs: &Lender<'_>, url: &str, body: Vec<u8>) -> Result<Vec<u8>> {
    // A tab that has shown a page may no longer reach the intranet.
    let unused = tabs.pool.open().await?;
    let tab = &unused.page().tab;
    match Resource::load(&tab.session, &tab.main_frame, url).await {
        Ok(Resource { stream: Some(handle), .. }) => {
            let again = read_to_end(Stream::new(&tab.session, handle)).await?;
            let is_same =
                again.starts_with(&body) || (again.starts_with(&body[..body.len() / 2]) && shows_its_end(&again));
            Ok(if is_same { again } else { body })
        }
        Ok(Resource { http_status_code: Some(200.0), .. }) => Err(broken()),
        Ok(Resource { net_error_name: Some(cause), .. }) if BREAKS.iter().any(|sign| cause.contains(sign)) => {
            Err(broken())
        }
        _ => Ok(body),
    }
}
