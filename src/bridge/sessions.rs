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
}

impl Session {
    pub fn describe(&self) -> SessionInfo {
        let tab_id = self.pin.lock().as_ref().map(|pin| pin.tab);
        SessionInfo { session_token: self.token.clone(), name: self.name.clone(), tab_id }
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
