//! Bodies as the browser hands them over: whole, or as a stream of pieces.

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::{
    io::{CloseParams, ReadParams},
    network::{LoadNetworkResourceOptions, LoadNetworkResourceParams},
};
use serde::Deserialize;

use super::Session;
use crate::{
    error::{Code, Result},
    sync::off_thread,
};

const PIECE_BYTES: i64 = 1 << 19;

/// A body, or a piece of one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Body {
    #[serde(alias = "data", alias = "postData")]
    pub body: String,
    #[serde(default)]
    pub base64_encoded: bool,
    #[serde(default)]
    eof: bool,
}

impl Body {
    pub async fn into_bytes(self) -> Result<Vec<u8>> {
        if !self.base64_encoded {
            return Ok(self.body.into());
        }
        let decoded = off_thread(move || BASE64_STANDARD.decode(self.body)).await;
        decoded.map_err(|_| Code::BrowserError.because("The browser gave a body that cannot be read."))
    }
}

/// It ends alike whether its body is whole or broke off.
pub struct Stream {
    session: Session,
    handle: String,
    has_ended: bool,
}

impl Stream {
    pub fn new(session: &Session, handle: String) -> Self {
        Self { session: session.clone(), handle, has_ended: false }
    }

    pub async fn next_piece(&mut self) -> Result<Option<Vec<u8>>> {
        if self.has_ended {
            return Ok(None);
        }
        let read = ReadParams { size: Some(PIECE_BYTES), ..ReadParams::new(self.handle.clone()) };
        let piece: Body = self.session.ask(read).await?;
        self.has_ended = piece.eof;
        piece.into_bytes().await.map(Some)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.session.send(CloseParams::new(self.handle.clone()));
    }
}

/// What the browser has loaded for a frame, outside its page.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub net_error_name: Option<String>,
    pub http_status_code: Option<f64>,
    /// Only for a good answer that arrived whole.
    pub stream: Option<String>,
}

impl Resource {
    /// The request carries the cookies that the frame's own would.
    pub async fn load(session: &Session, frame: &str, url: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Loaded {
            resource: Resource,
        }
        let request = LoadNetworkResourceParams {
            frame_id: Some(frame.to_owned().into()),
            ..LoadNetworkResourceParams::new(url, LoadNetworkResourceOptions::new(false, true))
        };
        Ok(session.ask::<Loaded>(request).await?.resource)
    }
}
