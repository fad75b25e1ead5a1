//! Requests and responses, as the browser's events describe them.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use super::{request_log, site_needs};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Exchange {
    pub url: String,
    pub(super) status: u16,
    pub(super) mime_type: String,
    pub(super) method: String,
    pub(super) headers: BTreeMap<String, String>,
    pub(super) has_post_data: bool,
    pub(super) post_data: Option<String>,
    post_data_entries: Vec<BodyPart>,
    /// Of a socket's message.
    pub(super) payload_data: String,
}

#[derive(Deserialize)]
struct BodyPart {
    /// In Base64. A file's are not given.
    bytes: Option<String>,
}

impl Exchange {
    pub fn is_get(&self) -> bool {
        self.method == "GET"
    }

    pub(super) fn content_type(&self) -> &str {
        request_log::content_type(&self.headers)
    }

    /// None where it has one that the event leaves out.
    pub(super) fn body(&self) -> Option<Vec<u8>> {
        let parts = self.post_data_entries.iter().filter_map(|part| BASE64_STANDARD.decode(part.bytes.as_ref()?).ok());
        let body = Some(parts.flatten().collect::<Vec<u8>>()).filter(|body| !body.is_empty());
        body.or_else(|| self.post_data.clone().map(String::into_bytes)).or((!self.has_post_data).then(Vec::new))
    }
}

/// All that is needed to answer a paused request or a challenge whose other fields cannot be read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Waiting {
    pub request_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PausedResponse {
    pub request_id: String,
    pub request: Exchange,
    /// None where the request failed, or has not been sent yet.
    pub response_status_code: Option<u16>,
    #[serde(default)]
    pub response_headers: Vec<Header>,
    response_error_reason: Option<String>,
    pub(super) frame_id: Option<String>,
    #[serde(default)]
    pub(super) resource_type: String,
    pub(super) network_id: Option<String>,
    pub(super) redirected_request_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl PausedResponse {
    pub fn header(&self, name: &str) -> Option<&str> {
        Some(&self.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?.value)
    }

    /// What to tell the user, where the site refuses the profile for want of the Windows account.
    pub fn windows_sign_in_note(&self) -> Option<String> {
        let asks = |header: &Header| {
            header.name.eq_ignore_ascii_case("www-authenticate") && site_needs::is_windows_scheme(&header.value)
        };
        let is_refused = self.response_status_code == Some(401) && self.response_headers.iter().any(asks);
        site_needs::windows_sign_in_note(&self.request.url).filter(|_| is_refused)
    }

    pub fn redirect(&self) -> Option<&str> {
        self.header("location").filter(|_| matches!(self.response_status_code, Some(301..=303 | 307 | 308)))
    }

    pub(super) fn is_answered(&self) -> bool {
        self.response_status_code.is_some() || self.response_error_reason.is_some()
    }

    pub(super) fn gives_file(&self) -> bool {
        let kind = self.header("content-type").unwrap_or_default().to_lowercase();
        self.response_status_code == Some(200)
            && kind.starts_with("application/")
            && !kind.contains("html")
            && !kind.contains("json")
    }
}
