//! Keeps a run supplied with a tab in which the job's `setup` has run, whatever becomes of the browser.

use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, sleep};

use super::{row::Attempt, step::ReadyStep, tab::JobTab};
use crate::{client::Client, error::Code};

/// A browser or a daemon that was lost gets this long to come back.
const COMEBACK_WAIT: Duration = Duration::from_secs(20);
/// Its coming back raises no event.
const COMEBACK_GAP: Duration = Duration::from_millis(250);
const MAX_LOSSES_IN_SETUP: usize = 5;

/// Why a run cannot go on.
pub type Stopped = String;

pub struct Workplace {
    client: Arc<Client>,
    setup: Vec<ReadyStep>,
    tab: Option<JobTab>,
    pub needs_setup: bool,
    has_worked: bool,
    /// Why `setup` failed when it was last repeated. The row is still tried: it may need none.
    pub setup_failure: Option<String>,
}

impl Workplace {
    pub fn new(client: Arc<Client>, setup: Vec<ReadyStep>) -> Self {
        Self { client, setup, tab: None, needs_setup: true, has_worked: false, setup_failure: None }
    }

    pub fn has_setup(&self) -> bool {
        !self.setup.is_empty()
    }

    pub fn tab(&mut self) -> Option<&mut JobTab> {
        self.tab.as_mut().filter(|tab| tab.lost.is_none())
    }

    pub async fn close(&mut self) {
        if let Some(tab) = self.tab.take() {
            tab.close().await;
        }
    }

    async fn replace_tab(&mut self) -> Result<(), Stopped> {
        let lost = self.tab.as_ref().and_then(|tab| tab.lost.as_ref());
        if let Some(paused) = lost.filter(|error| error.code == Code::Paused) {
            return Err(paused.message.clone());
        }
        let deadline = Instant::now() + if lost.is_some() { COMEBACK_WAIT } else { Duration::ZERO };
        self.close().await;
        loop {
            match JobTab::open(&self.client).await {
                Ok(tab) => break (self.tab, self.needs_setup) = (Some(tab), true),
                Err(error) if error.code == Code::Paused || Instant::now() >= deadline => {
                    return Err(format!("The run could get no tab: {error}"));
                }
                Err(_) => sleep(COMEBACK_GAP).await,
            }
        }
        Ok(())
    }

    async fn run_setup(&mut self) -> Result<(), Stopped> {
        let Some(tab) = &mut self.tab else { return Ok(()) };
        tab.end_row().await;
        tab.go_to_first_tab();
        let mut attempt = Attempt::new(tab);
        let failure = attempt.run(&self.setup).await.err();
        self.setup_failure =
            failure.map(|failure| format!("{}: {}", failure.step, attempt.explained(&failure.message)));
        if tab.lost.is_some() {
            return Ok(());
        }
        tab.make_home().await;
        self.needs_setup = false;
        let is_first = !std::mem::replace(&mut self.has_worked, true);
        self.setup_failure.clone().filter(|_| is_first).map_or(Ok(()), Err)
    }

    pub async fn ready(&mut self) -> Result<&mut JobTab, Stopped> {
        for _ in 0..MAX_LOSSES_IN_SETUP {
            if self.tab().is_none() {
                self.replace_tab().await?;
            }
            if self.needs_setup {
                self.run_setup().await?;
            }
            if self.tab().is_some() {
                break;
            }
        }
        let failure = self.setup_failure.clone().unwrap_or_default();
        self.tab().ok_or(format!("The tab was lost each time that setup ran. {failure}"))
    }
}
