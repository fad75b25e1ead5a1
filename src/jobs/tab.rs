//! A run's own tab, with the popups that its steps open, and what the page has said meanwhile.

use std::{sync::Arc, time::Duration};

use futures::FutureExt;
use tokio::time::Instant;

use super::step::ReadyStep;
use crate::{
    action_log::Call,
    client::Client,
    error::{Code, Error, Result},
    output::{About, Body, CallResult, Failure, Output},
    page::{
        ids::TabId,
        op::{Answer, Area, ImageFormat, Op, Question, ScreenshotRequest, Target},
        report::{Finding, Location, News, Report},
    },
    progress::Delivery,
    request::{Placement, Request},
    runner::Popups,
    text,
    tools::Mode,
};

/// For a sign or a target, where the step gives no time.
pub const PATIENCE: Duration = Duration::from_secs(10);
const PICTURE_QUALITY: u8 = 50;
const MAX_HEARD: usize = 20;

/// What the page has said since a row, or its commit, began.
#[derive(Default)]
pub struct Heard {
    pub alerts: Vec<String>,
    pub errors: Vec<String>,
    /// A request that sent data to the page's own host broke, or the page is a server's error. It may have been stored.
    pub breakdown: Option<String>,
    /// Such a request, or the page, had a status from 400 to 499.
    pub was_turned_down: bool,
    /// The first of those that refused what it was sent.
    pub refused_request: Option<String>,
}

impl Heard {
    fn note_answer(&mut self, url: &str, status: Option<u16>) {
        self.was_turned_down |= matches!(status, Some(400..500));
        let answer = status.map_or("no answer".into(), |status| format!("status {status}"));
        let sentence = format!("{} gave {answer}.", text::shorten(url, 100));
        match status {
            None | Some(500..) => drop(self.breakdown.get_or_insert(sentence)),
            // A page renews its sign-in after the first, and its statistics often go to an address that is gone.
            Some(401 | 404 | 405) => {}
            Some(400..) => drop(self.refused_request.get_or_insert(sentence)),
            Some(_) => {}
        }
    }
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
    host: Option<String>,
    pub heard: Heard,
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

fn host_of(url: &str) -> Option<String> {
    url::Url::parse(url).ok()?.host_str().map(Into::into)
}

fn is_fatal(error: &Error) -> bool {
    use Code::*;
    let of_tab = [TabClosed, TabNotFound, TabCrashed, TabUnavailable, TabBusy, DeadlineExceeded];
    of_tab.contains(&error.code) || matches!(error.code, BrowserClosed | ExtensionOffline | UnknownSession | Paused)
}

async fn ask_in(client: &Client, tab: TabId, question: Question) -> Result<(Finding, Location, News)> {
    let output =
        client.run(Request::Page { tab: Some(tab), op: Op::Ask(question) }).await.map_err(|failure| failure.error)?;
    match output.body {
        Body::Page(Report::Finding { finding, page, news }) => Ok((finding, page, news)),
        _ => Err(Code::Internal.because("A question got no answer.")),
    }
}

impl JobTab {
    pub async fn open(client: &Client) -> Result<Self> {
        let client = client.aside().await?;
        let opened = client.run(Request::NewTab { url: None, placement: Placement::default() }).await;
        let home = opened_by(&opened.map_err(|failure| failure.error)?)?;
        let (current, lasting) = (home.clone(), vec![home.clone()]);
        let (popups, heard) = (Popups::default(), Heard::default());
        Ok(Self { client, home, current, popups, lasting, opened: Vec::new(), host: None, heard, lost: None })
    }

    fn hear(&mut self, news: &News) {
        let alerts = news.dialogs.iter().filter(|dialog| dialog.r#type == "alert").map(|dialog| dialog.message.clone());
        for request in &news.failed_requests {
            if request.method != "GET" && request.r#type != "ping" && host_of(&request.url) == self.host {
                self.heard.note_answer(&request.url, request.status);
            }
        }
        self.heard.alerts.extend(alerts);
        self.heard.alerts.truncate(MAX_HEARD);

        self.opened.extend(news.new_tabs.iter().map(|tab| tab.id.clone()));
    }

    fn hear_of(&mut self, result: &CallResult) {
        let outcome = result.as_ref().map_or_else(|failure| failure.outcome.as_deref(), Output::outcome);
        if let Some(outcome) = outcome {
            self.host = self.host.take().or(host_of(&outcome.tab.url));
            self.hear(&outcome.news);
            self.host = host_of(&outcome.tab.url);
            if !outcome.errors.is_empty() {
                self.heard.errors.clone_from(&outcome.errors);
            }
        }
        if let Ok(Output { body: Body::Page(Report::Navigated(page)), .. }) = result {
            self.hear(&page.news);
            self.host = host_of(&page.location.url);
        }
    }

    /// The tabs that a step may mean, the latest first.
    pub fn in_play(&self) -> Vec<TabId> {
        self.popups.tabs().rev().chain([&self.current]).cloned().collect()
    }

    /// None where the tab was a popup, and has closed.
    pub async fn ask(&mut self, tab: &TabId, question: Question) -> Result<Option<Finding>> {
        match ask_in(&self.client, tab.clone(), question).await {
            Ok((finding, page, news)) => {
                self.hear(&news);
                if page.error.is_some() || page.status.is_some() {
                    self.heard.note_answer(&page.url, page.status.filter(|_| page.error.is_none()));
                }
                Ok(Some(finding))
            }
            Err(error) if self.popups.has_closed(tab, &error) => Ok(None),
            Err(error) => Err(self.noting_loss(error.into()).error),
        }
    }

    pub async fn ask_any(&mut self, question: Question) -> Result<bool> {
        for tab in self.in_play() {
            if matches!(self.ask(&tab, question.clone()).await?, Some(Finding::Whether(true))) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn noting_loss(&mut self, failure: Failure) -> Failure {
        self.lost = self.lost.take().or(Some(failure.error.clone()).filter(is_fatal));
        failure
    }

    pub async fn read(&self, op: Op) -> CallResult {
        self.client.run(Request::Page { tab: self.in_play().into_iter().next(), op }).await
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
                let asked = ask_in(client, tab, Question::HasTarget(target));
                asked.map(|answer| answer.map(|(finding, ..)| matches!(finding, Finding::Whether(true)))).boxed()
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
    pub async fn picture(&self) -> Option<String> {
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
        (self.current, self.popups, self.heard) = (self.home.clone(), Popups::default(), Heard::default());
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
