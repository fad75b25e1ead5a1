//! The small picture that the action log keeps of the page after each action.

use std::{
    path::PathBuf,
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::page::{CaptureScreenshotFormat, CaptureScreenshotParams};
use futures::{FutureExt, future};
use serde::Deserialize;
use tokio::time::timeout;

use super::{Page, concealing::conceal};
use crate::{
    files,
    page::op::Limits,
    progress::Progress,
    sync::{OnDrop, Shared, off_thread},
    text,
};

const QUALITY: i64 = 30;
const PICTURE_LIMIT: Duration = Duration::from_secs(2);

/// How many pictures of this process are on their way to the disk.
static UNWRITTEN: LazyLock<Shared<usize>> = LazyLock::new(Shared::default);

/// For whoever is about to close the browser.
pub async fn pictures_are_written() {
    timeout(PICTURE_LIMIT, UNWRITTEN.until(|count| (*count == 0).then_some(()))).await.ok();
}

#[derive(Deserialize)]
struct Shot {
    data: String,
}

async fn write(shot: impl Future<Output = Option<Shot>>, path: PathBuf) -> Option<()> {
    let _count_down = OnDrop(|| UNWRITTEN.update(|count| *count -= 1));
    let Shot { data } = timeout(PICTURE_LIMIT, shot).await.ok()??;
    off_thread(move || files::write_atomically(&path, &BASE64_STANDARD.decode(data).ok()?).ok()).await
}

impl Page {
    /// Gives the name that the picture will have in the log's folder, if it can be taken. The caller goes on meanwhile,
    /// unless the page may show what must stay out of it.
    pub async fn picture_for_log(&self, limits: Limits, progress: &Progress) -> Option<String> {
        let folder = self.tab.state.lock().client.standing.lock().action_log.clone()?;
        if self.tab.has_ended() || self.tab.has_open_dialog() || self.tab.check_site(&self.tab.url()).is_err() {
            return None;
        }
        let driver = self.driver(progress, limits);
        let take = || {
            // A clip, by which it could be scaled, would resize the page under the next step's input.
            let request = CaptureScreenshotParams {
                format: Some(CaptureScreenshotFormat::Jpeg),
                quality: Some(QUALITY),
                optimize_for_speed: Some(true),
                ..Default::default()
            };
            self.tab.session.ask::<Shot>(request)
        };
        let guarded = async {
            if driver.call.has_site_rules() && driver.reader.shows_blocked_frame().await.ok()? {
                return None;
            }
            let _concealed = conceal(driver).await.ok()?;
            take().await.ok()
        };
        let shot = match driver.call.has_site_rules() || self.tab.secrets().has_stored() {
            true => future::ready(Some(timeout(PICTURE_LIMIT, guarded).await.ok()??)).boxed(),
            false => take().map(Result::ok).boxed(),
        };
        let name = format!(
            "picture-{}-{:04x}.jpg",
            text::timestamp(SystemTime::now()).replace([':', '.'], "-"),
            fastrand::u16(..)
        );
        UNWRITTEN.update(|count| *count += 1);
        tokio::spawn(write(shot, folder.join(&name)));
        Some(name)
    }
}
