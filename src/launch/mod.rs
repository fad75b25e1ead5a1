//! Starts Edge on the private profile, over a pipe, and ends it so that no cookie is lost.

pub mod find;
pub mod flags;
pub mod policies;
mod preferences;
pub mod profile;

use std::{
    ffi::OsString,
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use chromiumoxide::cdp::browser_protocol::browser::{CloseParams, GetVersionParams};
use serde::Deserialize;
use tokio::time::{Instant, timeout};

use self::{flags::Purpose, profile::Profile};
use crate::{
    cdp::{self, Connection},
    error::{Code, Error, Result},
    platform,
    settings::Settings,
    text,
};

pub const ASK_DOCTOR: &str = "Run `edge-profile-mcp doctor`.";
const START_LIMIT: Duration = Duration::from_secs(30);
const EXIT_LIMIT: Duration = Duration::from_secs(8);

/// A launch that has passed every check that needs no writing.
pub struct Plan {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    purpose: Purpose,
}

pub fn browser_closed() -> Error {
    Code::BrowserClosed.because("The browser was closed or crashed, and its tabs are gone. Navigate to start it again.")
}

impl Plan {
    pub fn new(settings: &Settings, profile: &Path, purpose: Purpose) -> Result<Self> {
        let arguments = flags::command_line(
            profile,
            purpose,
            &settings.browser_args,
            &settings.windows_sign_in,
            platform::is_root(),
        )?;
        let program = find::browser(settings)?;
        if find::is_edge(&program) {
            policies::OF_EDGE.check_launch(purpose)?;
        }
        if purpose != Purpose::Headless && !platform::has_display() {
            return Err(
                Code::LaunchFailed.because("There is no display for a browser window. Set DISPLAY, or run headless.")
            );
        }
        Ok(Self { program, arguments, purpose })
    }

    pub fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Code::LaunchFailed.because(format!("{} did not start: {cause}. {ASK_DOCTOR}", self.program.display()))
    }
}

/// The browser of a killed server takes a moment to save and exit, and says nothing when it has.
pub async fn wait_until_free(profile: &Profile) -> Result<()> {
    let deadline = Instant::now() + Duration::from_secs(5);
    while profile.has_running_browser() {
        if Instant::now() > deadline {
            return Err(profile::in_use(&profile.path, None, false));
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    Ok(())
}

fn last_words(mut log: &File) -> String {
    let mut tail = Vec::new();
    log.seek(SeekFrom::End(-600))
        .or_else(|_| log.seek(SeekFrom::Start(0)))
        .and_then(|_| log.take(600).read_to_end(&mut tail))
        .ok();
    text::squeeze(&String::from_utf8_lossy(&tail))
}

#[derive(Deserialize)]
struct Version {
    product: String,
}

pub struct Browser {
    pub connection: Arc<Connection>,
    /// Such as `Edg/150.0.1.2`.
    pub product: String,
    child: platform::Child,
    pub profile: Profile,
}

impl Browser {
    pub async fn launch(plan: &Plan, profile: Profile) -> Result<Self> {
        wait_until_free(&profile).await?;
        profile.prepare(plan.purpose)?;
        let log = tempfile::tempfile_in(&profile.path).map_err(|cause| Error::io("write in", &profile.path, cause))?;
        let spawned = log.try_clone().and_then(|log| platform::spawn_browser(&plan.program, &plan.arguments, log));
        let (child, pipes) = spawned.map_err(|cause| plan.failed(cause))?;
        let connection = Connection::open(pipes.from_browser, pipes.to_browser, cdp::pipe::FRAMING, browser_closed());
        let mut browser = Self { connection, product: String::new(), child, profile };
        let problem = match timeout(START_LIMIT, browser.connection.session("").ask(GetVersionParams::default())).await
        {
            Ok(Ok(Version { product })) => {
                browser.product = product;
                browser.profile.keep();
                return Ok(browser);
            }
            Ok(Err(refusal)) if refusal.code != Code::BrowserClosed => refusal.message,
            Ok(Err(_)) => "it exited at once".into(),
            Err(_) => "it did not answer within 30 s".into(),
        };
        browser.child.kill();
        browser.child.exited().await;
        let said = last_words(&log);
        Err(plan.failed(if said.is_empty() { problem } else { format!("{problem} ({said})") }))
    }

    /// Asks first, since a killed browser loses its fresh cookies.
    pub async fn close(mut self) {
        self.connection.session("").send(CloseParams::default());
        self.connection.close();
        if timeout(EXIT_LIMIT, self.child.exited()).await.is_err() {
            tracing::warn!("the browser did not exit when asked, and was killed");
        }
        self.child.kill();
        timeout(EXIT_LIMIT, self.child.exited()).await.ok();
    }
}

impl Drop for Browser {
    /// A closed pipe makes the browser exit by itself. One that has never answered would not notice.
    fn drop(&mut self) {
        self.connection.close();
        if self.product.is_empty() {
            self.child.kill();
        }
    }
}
