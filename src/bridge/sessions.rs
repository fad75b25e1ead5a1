//! Each agent's pinned tab and memory.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::time::Instant;

use crate::{
    error::{Code, Result},
    output::everyday::SessionInfo,
    page::{ClientMemory, Remembered},
    request::Pin,
    sync::Shared,
};

const MAX_SESSIONS: usize = 1000;
const YOU: &str = "you";

pub struct Session {
    pub token: String,
    pub name: String,
    pub memory: ClientMemory,
    /// It stays on a closed tab, so that no call falls through to another.
    pub pin: Shared<Option<Pin>>,
    /// The pin is from before a restart, and the browser has not yet said that its number still means the same tab.
    pub is_pin_unchecked: Shared<bool>,
    /// An MCP server's session lasts exactly as long as its connection.
    connection: Option<Weak<()>>,
    used_at: Shared<Instant>,
    /// The other holders of its tab, as it was last told of them.
    known_holders: Shared<Vec<String>>,
}

impl Session {
    pub fn describe(&self) -> SessionInfo {
        let tab_id = self.pin.lock().as_ref().map(|pin| pin.tab);
        SessionInfo { session_token: self.token.clone(), name: self.name.clone(), tab_id, tab_closed: false }
    }

    fn is_alive(&self, life: Duration) -> bool {
        self.connection
            .as_ref()
            .map_or_else(|| self.used_at.lock().elapsed() < life, |connection| connection.strong_count() > 0)
    }
}

#[derive(Default)]
pub struct Sessions {
    by_token: Shared<HashMap<String, Arc<Session>>>,
    /// For callers without a session. All sessions share its passwords, as they share the tabs.
    pub common: ClientMemory,
}

impl Sessions {
    pub fn start(
        &self,
        name: &str,
        connection: Option<Weak<()>>,
        pin: Option<Pin>,
        remembered: Remembered,
    ) -> Result<Arc<Session>> {
        self.expire(Duration::MAX);
        let mut sessions = self.by_token.lock();
        if sessions.len() >= MAX_SESSIONS {
            return Err(Code::TooLarge.because(format!("{MAX_SESSIONS} sessions are open. Stop some first.")));
        }
        let token = uuid::Uuid::new_v4().to_string();
        let name = format!("{} {}", crate::text::prefix(name, 40), &token[..4]);
        let memory = ClientMemory { secrets: self.common.secrets.clone(), ..ClientMemory::default() };
        memory.import(remembered);
        let session = Arc::new(Session {
            token,
            name,
            memory,
            is_pin_unchecked: Shared::new(pin.is_some()),
            pin: Shared::new(pin),
            connection,
            known_holders: Shared::default(),
            used_at: Shared::new(Instant::now()),
        });
        sessions.insert(session.token.clone(), session.clone());
        Ok(session)
    }

    pub fn find(&self, token: &str) -> Result<Arc<Session>> {
        let unknown = || {
            Code::UnknownSession.because("The session has expired or was stopped, or the daemon has restarted. Start a new one with `bridge session start`.")
        };
        let session = self.by_token.lock().get(token).cloned().ok_or_else(unknown)?;
        *session.used_at.lock() = Instant::now();
        Ok(session)
    }

    pub fn stop(&self, token: &str) {
        self.by_token.lock().remove(token);
    }

    pub fn list(&self) -> Vec<SessionInfo> {
        self.expire(Duration::MAX);
        self.by_token.lock().values().map(|session| session.describe()).collect()
    }

    /// The names of the sessions that have pinned a tab. `own` is called "you".
    pub fn holders_of(&self, tab: u64, own: Option<&Session>) -> Vec<String> {
        self.expire(Duration::MAX);
        let holds = |session: &&Arc<Session>| session.pin.lock().as_ref().is_some_and(|pin| pin.tab == tab);
        let name = |session: &Arc<Session>| {
            if own.is_some_and(|own| own.token == session.token) { YOU.into() } else { session.name.clone() }
        };
        let mut names: Vec<_> = self.by_token.lock().values().filter(holds).map(name).collect();
        names.sort();
        names
    }

    /// Said once, where another session has come to hold the same tab.
    pub fn news_of_sharing(&self, own: &Session) -> Option<String> {
        let tab = own.pin.lock().as_ref().map(|pin| pin.tab).filter(|tab| *tab != Pin::CLOSED.tab)?;
        let others: Vec<_> = self.holders_of(tab, Some(own)).into_iter().filter(|name| name != YOU).collect();
        let known = std::mem::replace(&mut *own.known_holders.lock(), others.clone());
        others.iter().any(|name| !known.contains(name)).then(|| {
            format!("Another session also holds tab {tab}: {}. Each can change what the other wrote, so open a tab of your own unless that is meant.", others.join(", "))
        })
    }

    pub fn expire(&self, life: Duration) {
        self.by_token.lock().retain(|_, session| session.is_alive(life));
    }

    /// The browser gives a tab a new id when it discards it.
    pub fn move_pins(&self, old: u64, new: u64) {
        for session in self.by_token.lock().values() {
            if let Some(pin) = session.pin.lock().as_mut().filter(|pin| pin.tab == old) {
                pin.tab = new;
            }
        }
    }
}
