//! Keeps a worker supplied with a tab in which the job's `setup` has run, whatever becomes of the browser.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{attempt::Attempt, run::Run, tab::JobTab};
use crate::{
    error::Code,
    jobs::{
        definition::{steps::Cells, template::Kept},
        state::reason::{Cause, Reason, StopReason},
    },
    page::{op::Op, question::HasTarget},
};

/// A browser or a daemon that was lost gets this long to come back.
const COMEBACK_WAIT: Duration = Duration::from_secs(20);
/// Its coming back raises no event.
const COMEBACK_GAP: Duration = Duration::from_millis(250);
const MAX_LOSSES_IN_SETUP: usize = 5;

pub struct JobSession<'a> {
    run: &'a Run,
    pub tab: Option<JobTab>,
    pub needs_setup: bool,
    has_worked: bool,
    /// Why `setup` failed when it was last repeated. The row is still tried: it may need none.
    pub setup_failure: Option<Reason>,
}

impl<'a> JobSession<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self { run, tab: None, needs_setup: true, has_worked: false, setup_failure: None }
    }

    pub fn live_tab(&mut self) -> Option<&mut JobTab> {
        self.tab.as_mut().filter(|tab| tab.lost.is_none())
    }

    async fn replace_tab(&mut self) -> Result<(), StopReason> {
        let lost = self.tab.as_ref().and_then(|tab| tab.lost.as_ref());
        if let Some(paused) = lost.filter(|error| error.code == Code::Paused) {
            return Err(StopReason::Paused(paused.message.clone()));
        }
        let deadline = Instant::now() + if lost.is_some() { COMEBACK_WAIT } else { Duration::ZERO };
        if let Some(tab) = self.tab.take() {
            tab.close().await;
        }
        loop {
            match JobTab::open(&self.run.client).await {
                Ok(tab) => break (self.tab, self.needs_setup) = (Some(tab), true),
                Err(error) if error.code == Code::Paused || Instant::now() >= deadline => {
                    return Err(StopReason::NoTab(error.message));
                }
                Err(_) => sleep(COMEBACK_GAP).await,
            }
        }
        Ok(())
    }

    /// After a failure. A secret was turned down where the page asks for it again, before anything has worked.
    pub async fn doubt_secrets(&mut self) {
        let sign_in = &self.run.sign_in;
        for (name, field) in sign_in.in_doubt() {
            let Some((tab, target)) = self.live_tab().zip(field) else { continue };
            if tab.any_has(HasTarget { target }).await.unwrap_or(false) {
                sign_in.note_turned_down(&name);
            }
        }
    }

    fn require_good_secrets(&self) -> Result<(), StopReason> {
        self.run.sign_in.turned_down().map_or(Ok(()), |name| Err(StopReason::SecretTurnedDown { name }))
    }

    async fn run_setup(&mut self) -> Result<(), StopReason> {
        let run = self.run;
        let mut home = run.sign_in.home.lock().await;
        self.require_good_secrets()?;
        let Some(tab) = &mut self.tab else { return Ok(()) };
        tab.end_row().await;
        tab.go_to_first_tab();
        // A further tab shares the first one's sign-in, and only goes where that ended.
        let signs_in = run.job.setup.all().any(|step| step.fixed.contains_key("secret") || step.asking.is_some());
        let shared = home.as_ref().filter(|_| signs_in && !self.has_worked).and_then(|url| url.parse().ok());
        let (cells, kept) = (Cells::default(), Kept::new());
        self.setup_failure = match shared {
            Some(url) => tab.read(Op::visit(url)).await.err().map(|_| Cause::SetupFailed.into()),
            None => {
                let mut attempt = Attempt::new(run, tab, &cells, kept);
                attempt.run(&run.job.setup).await.err().map(|failure| attempt.explained(*failure.reason))
            }
        };
        if tab.lost.is_some() {
            return Ok(());
        }
        let has_complained = !tab.observations.errors.is_empty() || !tab.observations.alerts.is_empty();
        let is_first = home.is_none();
        home.get_or_insert(tab.page.clone());
        if self.setup_failure.is_some() {
            self.doubt_secrets().await;
            run.sign_in
                .in_doubt()
                .iter()
                .take(usize::from(has_complained))
                .for_each(|(name, _)| run.sign_in.note_turned_down(name));
        }
        if let Some(tab) = self.live_tab() {
            tab.make_home().await;
        }
        (self.needs_setup, self.has_worked) = (false, true);
        self.require_good_secrets()?;
        // A person who is not there now will not be for the next row either.
        let ends_run = |failure: &Reason| is_first || matches!(failure.cause, Cause::NobodyAnswered { .. });
        self.setup_failure.clone().filter(ends_run).map_or(Ok(()), |failure| Err(StopReason::Setup(Box::new(failure))))
    }

    pub async fn ready(&mut self) -> Result<&mut JobTab, StopReason> {
        self.require_good_secrets()?;
        for _ in 0..MAX_LOSSES_IN_SETUP {
            if self.live_tab().is_none() {
                self.replace_tab().await?;
            }
            if self.needs_setup {
                self.run_setup().await?;
            }
            if self.live_tab().is_some() {
                break;
            }
        }
        let failure = self.setup_failure.clone().map(Box::new);
        self.live_tab().ok_or(StopReason::TabLostInSetup(failure))
    }
}
