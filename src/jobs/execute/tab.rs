//! A run's own tab, with the popups that its steps open, and what the page has said meanwhile.

use std::{sync::Arc, time::Duration};

use futures::FutureExt;
use tokio::time::Instant;

use crate::{
    action_log::Call,
    client::Client,
    error::{Code, Error, Result},
    jobs::definition::step::ReadyStep,
    output::{About, Body, CallResult, Failure, Output},
    page::{
        ids::TabId,
        op::{Answer, Area, ImageFormat, Op, ScreenshotRequest, Target},
        question::{Ask, GuardRequests, HasTarget},
        report::{Location, News, Report, RequestSummary},
        wire::Guard,
    },
    progress::Delivery,
    request::{Placement, Request},
    runner::Popups,
    tools::Mode,
    web_url::host_of,
};

/// For a sign or a target, where the step gives no time.
pub const PATIENCE: Duration = Duration::from_secs(10);
const PICTURE_QUALITY: u8 = 50;
const MAX_ALERTS: usize = 20;

/// What the page has said since a row, or its commit, began.
#[derive(Default)]
pub struct Observations {
    pub alerts: Vec<String>,
    pub errors: Vec<String>,
    /// The first request for data that failed.
    pub failed_request: Option<RequestSummary>,
    /// The latest page that was an error.
    pub error_page: Option<Location>,
    pub has_navigated: bool,
}

pub struct JobTab {
    client: Arc<Client>,
    /// Where each row begins.
    home: TabId,
    current: TabId,
    popups: Popups,
    /// Those that stay for the whole run, and those that are closed after the row.
    lasting: Vec<TabId>,
    opened: Vec<TabId>,
    /// The address of the page that was last heard from.
    pub page: String,
    /// The tabs whose requests go to the guard.
    guarded: Vec<TabId>,
    pub observations: Observations,
    /// Why no step can run here any more.
    pub lost: Option<Error>,
}

fn opened_by(output: &Output) -> Result<TabId> {
    match (&output.body, &output.about) {
        (Body::TabOpened(id), _) => Ok(id.clone()),
        (_, About::Tab(tab)) => Ok(tab.id.clone()),
        _ => Err(Code::Internal.because("A new tab has no id.")),
    }
}

fn is_fatal(error: &Error) -> bool {
    use Code::*;
    let of_tab = [TabClosed, TabNotFound, TabCrashed, TabUnavailable, TabBusy, DeadlineExceeded];
    of_tab.contains(&error.code) || matches!(error.code, BrowserClosed | ExtensionOffline | UnknownSession | Paused)
}

impl JobTab {
    pub async fn open(client: &Client) -> Result<Self> {
        Self::open_at(client, Placement::default()).await
    }

    pub async fn open_at(client: &Client, placement: Placement) -> Result<Self> {
        let client = client.aside().await?;
        let opened = client.run(Request::NewTab { url: None, placement }).await;
        let home = opened_by(&opened.map_err(|failure| failure.error)?)?;
        let (current, lasting) = (home.clone(), vec![home.clone()]);
        let (popups, observations, opened, page, guarded) = Default::default();
        Ok(Self { client, home, current, popups, lasting, opened, page, guarded, observations, lost: None })
    }

    fn hear(&mut self, news: &News) {
        let alerts = news.dialogs.iter().filter(|dialog| dialog.r#type == "alert").map(|dialog| dialog.message.clone());
        let is_own =
            |request: &&RequestSummary| request.r#type != "script" && host_of(&request.url) == host_of(&self.page);
        let failed = news.failed_requests.iter().find(is_own).cloned();
        self.observations.failed_request = self.observations.failed_request.take().or(failed);
        self.observations.alerts.extend(alerts);
        self.observations.alerts.truncate(MAX_ALERTS);
        self.opened.extend(news.new_tabs.iter().map(|tab| tab.id.clone()));
    }

    fn hear_of(&mut self, result: &CallResult) {
        let outcome = result.as_ref().map_or_else(|failure| failure.outcome.as_deref(), Output::outcome);
        if let Some(outcome) = outcome {
            self.page.clone_from(&outcome.tab.url);
            self.hear(&outcome.news);
            self.observations.has_navigated |= outcome.navigation.is_some();
            if !outcome.errors.is_empty() {
                self.observations.errors.clone_from(&outcome.errors);
            }
        }
        match result.as_ref().map(|output| &output.body) {
            Ok(Body::Page(Report::Navigated(page))) => {
                self.page.clone_from(&page.location.url);
                self.hear(&page.news);
                self.observations.has_navigated = true;
            }
            Ok(Body::Page(Report::Table(table))) => self.hear(&table.news),
            _ => {}
        }
    }

    /// The tabs that a step may mean, the latest first.
    pub fn in_play(&self) -> Vec<TabId> {
        self.popups.tabs().rev().chain([&self.current]).cloned().collect()
    }

    /// None where the tab was a popup, and has closed.
    pub async fn ask<Q: Ask>(&mut self, tab: &TabId, question: Q) -> Result<Option<Q::Answer>> {
        match self.client.ask(Some(tab.clone()), question).await {
            Ok((answer, page, news)) => {
                self.page.clone_from(&page.url);
                self.hear(&news);
                if page.error.is_some() || page.status >= Some(400) {
                    self.observations.error_page = Some(page);
                }
                Ok(Some(answer))
            }
            Err(error) if self.popups.has_closed(tab, &error) => Ok(None),
            Err(error) => Err(self.noting_loss(error.into()).error),
        }
    }

    /// Its own tab, and those that the pages have opened.
    pub fn with_popups(&self) -> Vec<TabId> {
        [&self.home].into_iter().chain(&self.opened).cloned().collect()
    }

    /// For tabs that a person works in. None where there is no answer now. One that has been closed is asked no more.
    pub async fn ask_while_open<Q: Ask>(&mut self, tab: &TabId, question: Q) -> Option<Q::Answer> {
        let lost = self.lost.clone();
        let answer = self.ask(tab, question).await;
        let is_gone =
            self.lost.as_ref().is_some_and(|error| ![Code::TabBusy, Code::DeadlineExceeded].contains(&error.code));
        if *tab != self.home || !is_gone {
            self.opened.retain(|opened| opened != tab || !is_gone);
            self.lost = lost;
        }
        answer.ok()?
    }

    /// The answer of each tab in play.
    pub async fn ask_all<Q: Ask>(&mut self, question: Q) -> Result<Vec<Q::Answer>> {
        let mut answers = Vec::new();
        for tab in self.in_play() {
            answers.extend(self.ask(&tab, question.clone()).await?);
        }
        Ok(answers)
    }

    /// For what all of the client's tabs share.
    pub async fn ask_own<Q: Ask<Answer: Default>>(&mut self, question: Q) -> Result<Q::Answer> {
        Ok(self.ask(&self.current.clone(), question).await?.unwrap_or_default())
    }

    pub async fn any_has<Q: Ask<Answer = bool>>(&mut self, question: Q) -> Result<bool> {
        for tab in self.in_play() {
            if self.ask(&tab, question.clone()).await? == Some(true) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub async fn set_guard(&mut self, guard: Option<Guard>, afresh: bool) -> Result<()> {
        self.guarded = self.in_play();
        self.ask_all(GuardRequests { guard, afresh }).await.map(drop)
    }

    pub fn has_unguarded_tab(&self) -> bool {
        self.in_play().iter().any(|tab| !self.guarded.contains(tab))
    }

    fn noting_loss(&mut self, failure: Failure) -> Failure {
        self.lost = self.lost.take().or(Some(failure.error.clone()).filter(is_fatal));
        failure
    }

    pub async fn read(&mut self, op: Op) -> CallResult {
        let result = self.client.run(Request::Page { tab: self.in_play().into_iter().next(), op }).await;
        self.hear_of(&result);
        result
    }

    /// What a row left in a form is ours to give up, so a page that asks before it is left gets a yes.
    async fn agree_to_leave(&self, tab: &TabId) {
        let op = Op::Dialog { answer: Answer::Accept, prompt_text: None };
        self.client.run(Request::Page { tab: Some(tab.clone()), op }).await.ok();
    }

    async fn logged(&self, request: Request, ready: &ReadyStep) -> CallResult {
        let by = format!("job, {}", ready.place);
        self.client
            .logged(Call::new(&by, Mode::Private, &ready.step.action, &ready.arguments), self.client.run(request))
            .await
    }

    async fn run_in(&mut self, tab: &TabId, op: &Op, ready: &ReadyStep, may_repeat: bool) -> CallResult {
        let request = || Request::Page { tab: Some(tab.clone()), op: op.clone() };
        let mut result = self.logged(request(), ready).await;
        let failed_by = |result: &CallResult, code| result.as_ref().is_err_and(|failure| failure.error.code == code);
        if matches!(op, Op::Navigate(_)) && failed_by(&result, Code::DialogOpen) {
            self.agree_to_leave(tab).await;
            if may_repeat {
                result = self.logged(request(), ready).await;
            }
        }
        // A page that cannot even be left may be frozen.
        if matches!(op, Op::Navigate(_)) && failed_by(&result, Code::Timeout) {
            self.lost = result.as_ref().err().map(|failure| failure.error.clone());
        }
        self.hear_of(&result);
        let output = result?;
        self.popups
            .note(tab, &output, ready.step.follows)
            .map_err(|error| Failure { input: Some(Delivery::Sent), ..error.into() })?;
        Ok(output)
    }

    async fn run_anywhere(&mut self, ready: &ReadyStep, may_repeat: bool) -> CallResult {
        let Some(op) = ready.op() else {
            let output = self.logged(ready.step.request.clone(), ready).await?;
            if matches!(ready.step.request, Request::NewTab { .. }) {
                (self.current, self.popups) = (opened_by(&output)?, Popups::default());
                self.opened.push(self.current.clone());
            }
            return Ok(output);
        };
        while !self.popups.is_empty() {
            let client = &self.client;
            let has_target = |tab, target: Target| {
                client.ask(Some(tab), HasTarget { target }).map(|answer| answer.map(|(has, ..)| has)).boxed()
            };
            let tab = self.popups.tab_for(op, Instant::now() + PATIENCE, &has_target).await;
            let tab = tab.map_err(|error| Failure { input: Some(Delivery::None), ..error.into() })?;
            match self.run_in(&tab, op, ready, may_repeat).await {
                Err(failure) if failure.sent_nothing() && self.popups.has_closed(&tab, &failure.error) => {}
                result => return result,
            }
        }
        self.run_in(&self.current.clone(), op, ready, may_repeat).await
    }

    /// `may_repeat` is false for a step of the commit.
    pub async fn run(&mut self, ready: &ReadyStep, may_repeat: bool) -> CallResult {
        self.run_anywhere(ready, may_repeat).await.map_err(|failure| self.noting_loss(failure))
    }

    /// As Base64.
    pub async fn picture(&mut self) -> Option<String> {
        let request = ScreenshotRequest {
            area: Area::Viewport,
            format: ImageFormat::Jpeg,
            quality: PICTURE_QUALITY,
            marks: false,
        };
        let taken = tokio::time::timeout(PATIENCE, self.read(Op::Screenshot(request))).await.ok()?.ok()?;
        taken.images().first().map(|image| image.base64.clone())
    }

    async fn close_each(&self, tabs: Vec<TabId>) {
        for tab in tabs {
            let closed = self.client.run(Request::CloseTab(tab.clone())).await;
            if closed.is_err_and(|failure| failure.error.code == Code::DialogOpen) {
                self.agree_to_leave(&tab).await;
            }
        }
    }

    /// Rows begin where `setup` ended, which may be a tab that it opened.
    pub async fn make_home(&mut self) {
        self.home = self.popups.followed().unwrap_or(&self.current).clone();
        let former = std::mem::take(&mut self.lasting);
        self.lasting.push(former[0].clone());
        self.lasting.extend(Some(self.home.clone()).filter(|home| *home != former[0]));
        self.opened.extend(former);
        self.opened.retain(|tab| !self.lasting.contains(tab));
        self.end_row().await;
    }

    /// `setup` always begins in the run's first tab.
    pub fn go_to_first_tab(&mut self) {
        self.current = self.lasting[0].clone();
    }

    pub async fn end_row(&mut self) {
        (self.current, self.popups, self.observations) =
            (self.home.clone(), Popups::default(), Observations::default());
        if self.lost.is_none() {
            let opened = std::mem::take(&mut self.opened);
            self.close_each(opened).await;
        }
    }

    pub async fn close(mut self) {
        self.opened.append(&mut self.lasting);
        // After a restart of the everyday browser, our tabs' numbers may be those of the user's.
        let is_ours = |listed: Output| match listed.about {
            About::Tab(pinned) => self.opened.contains(&pinned.id),
            about => matches!(about, About::Unsaid),
        };
        if self.lost.is_none() || self.client.run(Request::ListTabs).await.is_ok_and(is_ours) {
            self.close_each(self.opened.clone()).await;
        }
    }
}
