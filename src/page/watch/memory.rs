//! What belongs to a client and to no tab. It outlives every attachment, browser and daemon.

use serde::{Deserialize, Serialize};

use super::{Secrets, dialogs::DialogPolicy};
use crate::page::op::Answer;

/// All clones share their contents.
#[derive(Clone, Default)]
pub struct ClientMemory {
    pub policy: DialogPolicy,
    pub secrets: Secrets,
}

/// A copy of it, on its way to or from the process that runs the client's tabs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Remembered {
    pub policy: (Answer, Option<String>),
    passwords: Vec<String>,
}

impl ClientMemory {
    pub fn export(&self) -> Remembered {
        Remembered { policy: self.policy.get(), passwords: self.secrets.passwords() }
    }

    pub fn import(&self, Remembered { policy, passwords }: Remembered) {
        self.policy.set(policy);
        passwords.iter().for_each(|password| self.secrets.add(password));
    }
}

impl From<Remembered> for ClientMemory {
    fn from(remembered: Remembered) -> Self {
        let memory = Self::default();
        memory.import(remembered);
        memory
    }
}
