//! The one task that owns the private browser. It alone launches, shares, loses and closes it, a message at a time,
//! and never waits for a page. What it has begun runs to its end, even if the call that wanted it is cancelled; only
//! `close` gives up on a browser that hangs as it starts.

use std::{collections::VecDeque, mem::take, sync::Arc, time::Duration};

use tokio::sync::{mpsc, oneshot};

use super::{
    link::{self, Access, Link, Opening},
    sharing::HandOver,
};
use crate::{
    error::{Code, Result},
    files::folders,
    launch::{browser_closed, profile::Role},
    page::{ClientMemory, RefCounter, ids::TabId, op::Limits},
    request::{ClientOptions, Start},
    settings::Settings,
};

/// Further callers wait for room.
const MAX_QUEUED: usize = 256;
/// A browser that is starting gets this long to finish before a `close` gives up on it.
const CLOSE_GRACE: Duration = Duration::from_secs(5);
const TAKE_OVER_WAIT: Duration = Duration::from_secs(10);

type Answer<T> = oneshot::Sender<Result<T>>;

/// What a call needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// It works in tabs of its own.
    Browser,
    /// It tells of the client's tabs as they are, blank or not.
    Tabs,
    NewPage,
    /// It is meant for a page that the client opened before.
    OpenPage,
}

enum Message {
    Access {
        need: Need,
        answer: Answer<(Access, ClientOptions)>,
    },
    Start(Start, Answer<TabId>),
    Close(Answer<&'static str>),
    Choices(Answer<Start>),
    /// A call has failed because this browser went away.
    Lost {
        access: Access,
        told_of_tabs: bool,
    },
}

enum BrowserState {
    Stopped,
    /// Launching a browser, or joining another process's, for this message.
    Opening(Message),
    Running(Link),
    Closing {
        link: Link,
        then: AfterClosing,
    },
    /// We have let go of the profile, and stay away until the process that asked for it has it.
    GivingWay(HandOver),
}

enum AfterClosing {
    Stop,
    Confirm(Answer<&'static str>),
    /// The message wants a browser, and this one would not do.
    Reopen(Message),
    GiveWay(HandOver),
}

/// The handle by which calls reach the task. The task ends when the last one is dropped.
#[derive(Clone)]
pub struct Owner(mpsc::Sender<Message>);

impl Owner {
    pub fn spawn(settings: Settings, role: Role, memory: ClientMemory) -> Self {
        let (sender, inbox) = mpsc::channel(MAX_QUEUED);
        let client = ClientState::fresh(&settings);
        tokio::spawn(
            Task {
                inbox: Inbox { receiver: inbox, put_off: VecDeque::new() },
                settings,
                role,
                refs: Arc::default(),
                memory,
                client,
            }
            .run(),
        );
        Self(sender)
    }

    async fn ask<T>(&self, message: impl FnOnce(Answer<T>) -> Message) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        self.0.send(message(answer)).await.ok();
        answered.await.map_err(|_| Code::Internal.because("The task that owns the browser has ended."))?
    }

    /// The browser, which is started if there is none.
    pub async fn access(&self, need: Need) -> Result<(Access, ClientOptions)> {
        self.ask(|answer| Message::Access { need, answer }).await
    }

    /// Gives the first tab.
    pub async fn start(&self, start: Start) -> Result<TabId> {
        self.ask(|answer| Message::Start(start, answer)).await
    }

    /// Says what was closed.
    pub async fn close(&self) -> Result<&'static str> {
        self.ask(Message::Close).await
    }

    /// What `start` chose, or else the settings.
    pub async fn choices(&self) -> Result<Start> {
        self.ask(Message::Choices).await
    }

    pub async fn report_loss(&self, access: Access, told_of_tabs: bool) {
        self.0.send(Message::Lost { access, told_of_tabs }).await.ok();
    }
}

/// What the client has chosen and been told, which outlives any one browser.
struct ClientState {
    start: Start,
    /// The running browser came by `start`, and not by a first call.
    is_started: bool,
    /// Tab ids go on from here, so that an id from before a crash never means a new tab.
    last_tab: u32,
    /// It has used tabs in the running browser.
    has_tabs: bool,
    /// Those tabs are gone, and no call has said so yet.
    is_owed_news: bool,
    /// It has opened no page since. Calls that were sent before it heard would otherwise work on a blank tab.
    has_lost_page: bool,
}

impl ClientState {
    fn fresh(settings: &Settings) -> Self {
        let start = Start {
            headless: settings.headless,
            profile_dir: settings.profile_dir.clone(),
            cache_dir: settings.cache_dir.clone(),
            options: ClientOptions {
                limits: Limits::default(),
                max_tabs: 20,
                sites: settings.sites.clone(),
                download_dir: settings.download_dir.clone(),
            },
        };
        Self { start, is_started: false, last_tab: 0, has_tabs: false, is_owed_news: false, has_lost_page: false }
    }
}

struct Inbox {
    receiver: mpsc::Receiver<Message>,
    /// What came while a browser was starting.
    put_off: VecDeque<Message>,
}

impl Inbox {
    async fn recv(&mut self) -> Option<Message> {
        match self.put_off.pop_front() {
            Some(message) => Some(message),
            None => self.receiver.recv().await,
        }
    }

    /// Does `work` unless `close` is asked for and it has not ended a moment later: a hung browser must not hold that up.
    /// Every message stays in its order.
    async fn unless_closing<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let close_is_waiting = async {
            while !self.put_off.iter().any(|message| matches!(message, Message::Close(_))) {
                match self.receiver.recv().await {
                    Some(message) if self.put_off.len() < MAX_QUEUED => self.put_off.push_back(message),
                    // Its caller hears that the task could not answer.
                    Some(_) => {}
                    None => break,
                }
            }
            tokio::time::sleep(CLOSE_GRACE).await;
        };
        tokio::select! {
            biased;
            result = work => result,
            () = close_is_waiting => Err(Code::BrowserClosed.because("The browser had not answered when close was called.")),
        }
    }
}

struct Task {
    inbox: Inbox,
    settings: Settings,
    role: Role,
    refs: Arc<RefCounter>,
    memory: ClientMemory,
    client: ClientState,
}

impl Task {
    async fn run(mut self) -> Option<()> {
        let mut state = BrowserState::Stopped;
        loop {
            state = match state {
                BrowserState::Stopped => {
                    let message = self.inbox.recv().await?;
                    self.while_stopped(message)
                }
                BrowserState::Opening(message) => self.open(message).await,
                BrowserState::Running(mut link) => tokio::select! {
                    biased;
                    hand_over = link.interrupted() => {
                        BrowserState::Closing { link, then: hand_over.map_or(AfterClosing::Stop, AfterClosing::GiveWay) }
                    }
                    message = self.inbox.recv() => self.while_running(link, message?).await,
                },
                BrowserState::Closing { link, then } => self.close(link, then).await,
                BrowserState::GivingWay(HandOver { released, taken }) => {
                    drop(released);
                    tokio::time::timeout(TAKE_OVER_WAIT, taken).await.ok();
                    BrowserState::Stopped
                }
            };
        }
    }

    fn while_stopped(&mut self, message: Message) -> BrowserState {
        match message {
            Message::Access { need, answer } if self.must_tell_of_loss(need) => self.tell_of_lost_tabs(answer),
            Message::Access { .. } | Message::Start(..) => return BrowserState::Opening(message),
            Message::Close(answer) => {
                self.forget_choices();
                answer.send(Ok("No browser was running.")).ok();
            }
            Message::Choices(answer) => drop(answer.send(Ok(self.client.start.clone()))),
            Message::Lost { told_of_tabs, .. } => self.client.is_owed_news &= !told_of_tabs,
        }
        BrowserState::Stopped
    }

    async fn while_running(&mut self, link: Link, message: Message) -> BrowserState {
        match message {
            Message::Access { need, answer } if self.must_tell_of_loss(need) => self.tell_of_lost_tabs(answer),
            Message::Access { need, answer } => {
                self.client.has_tabs |= need != Need::Browser;
                self.client.has_lost_page &= need != Need::NewPage;
                answer.send(Ok((link.access(), self.client.start.options.clone()))).ok();
            }
            Message::Start(start, answer) => return self.start_while_running(link, start, answer).await,
            Message::Close(answer) => return BrowserState::Closing { link, then: AfterClosing::Confirm(answer) },
            Message::Choices(answer) => drop(answer.send(Ok(self.client.start.clone()))),
            Message::Lost { access, told_of_tabs } if access.is_same(&link.access()) => {
                self.client.has_lost_page |= self.client.has_tabs;
                self.client.has_tabs &= !told_of_tabs;
                return BrowserState::Closing { link, then: AfterClosing::Stop };
            }
            Message::Lost { told_of_tabs, .. } => self.client.is_owed_news &= !told_of_tabs,
        }
        BrowserState::Running(link)
    }

    fn must_tell_of_loss(&self, need: Need) -> bool {
        (need != Need::Browser && self.client.is_owed_news) || (need == Need::OpenPage && self.client.has_lost_page)
    }

    /// After `close`, only the passwords are remembered.
    fn forget_choices(&mut self) {
        self.client = ClientState::fresh(&self.settings);
        self.memory.policy.set(Default::default());
    }

    fn tell_of_lost_tabs<T>(&mut self, answer: Answer<T>) {
        self.client.is_owed_news = answer.send(Err(browser_closed())).is_err();
    }

    async fn open_for(&mut self, start: &Start, may_be_guest: bool, last_tab: u32) -> Result<Link> {
        let (refs, memory) = (self.refs.clone(), self.memory.clone());
        let opening =
            Opening { settings: &self.settings, start, role: self.role, may_be_guest, last_tab, refs, memory };
        self.inbox.unless_closing(opening.open()).await
    }

    async fn open(&mut self, message: Message) -> BrowserState {
        let opened = match &message {
            Message::Start(start, _) => self.open_for(start, false, 0).await,
            _ => self.open_for(&self.client.start.clone(), true, self.client.last_tab).await,
        };
        match (opened, message) {
            (Ok(link), Message::Start(start, answer)) => self.finish_start(link, start, answer).await,
            (Ok(link), message) => self.while_running(link, message).await,
            (Err(error), Message::Start(_, answer)) => {
                answer.send(Err(error)).ok();
                BrowserState::Stopped
            }
            (Err(error), Message::Access { answer, .. }) => {
                answer.send(Err(error)).ok();
                BrowserState::Stopped
            }
            (Err(_), message) => self.while_stopped(message),
        }
    }

    async fn start_while_running(&mut self, link: Link, start: Start, answer: Answer<TabId>) -> BrowserState {
        let real = |start: &Start| folders::profile(&start.profile_dir, &self.settings.places);
        let headless = |start| link::is_headless(start, self.role);
        let refusal = match (real(&start), &link) {
            _ if self.client.is_started => {
                Code::AlreadyStarted.because("The browser is already started. Call close first to change its settings.")
            }
            (Err(error), _) => error,
            (Ok(profile), Link::Own(_)) => {
                let before = &self.client.start;
                if real(before).is_ok_and(|before| before == profile) && headless(before) == headless(&start) {
                    return self.finish_start(link, start, answer).await;
                }
                return BrowserState::Closing { link, then: AfterClosing::Reopen(Message::Start(start, answer)) };
            }
            // The shared tabs are given up only once a browser of our own is there.
            (Ok(_), Link::Guest(_)) => match self.open_for(&start, false, 0).await {
                Ok(own) => {
                    link.close().await;
                    return self.finish_start(own, start, answer).await;
                }
                Err(error) => error,
            },
        };
        answer.send(Err(refusal)).ok();
        BrowserState::Running(link)
    }

    async fn finish_start(&mut self, link: Link, start: Start, answer: Answer<TabId>) -> BrowserState {
        let first_tab = self.inbox.unless_closing(link.first_tab(start.options.clone())).await;
        if first_tab.is_ok() {
            self.client = ClientState {
                start,
                is_started: true,
                last_tab: 0,
                has_tabs: true,
                is_owed_news: false,
                has_lost_page: false,
            };
        }
        answer.send(first_tab).ok();
        BrowserState::Running(link)
    }

    async fn close(&mut self, link: Link, then: AfterClosing) -> BrowserState {
        let confirmation = match link {
            Link::Own(_) => "The browser is closed.",
            Link::Guest(_) => "This client's tabs are closed. The shared browser goes on.",
        };
        self.client.last_tab = link.access().last_tab();
        self.client.has_lost_page |= self.client.has_tabs;
        self.client.is_owed_news |= take(&mut self.client.has_tabs);
        self.client.is_started = false;
        link.close().await;
        match then {
            AfterClosing::Stop => BrowserState::Stopped,
            AfterClosing::Confirm(answer) => {
                self.forget_choices();
                answer.send(Ok(confirmation)).ok();
                BrowserState::Stopped
            }
            AfterClosing::Reopen(message) => BrowserState::Opening(message),
            AfterClosing::GiveWay(hand_over) => BrowserState::GivingWay(hand_over),
        }
    }
}
