//! What belongs to a client and to no tab. It outlives every attachment, browser and daemon.

use std::{path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{dialogs::DialogPolicy, outgoing::SharedOutgoing, recorded::Happenings};
use crate::{
    page::op::Answer,
    secrets::{Secrets, StoredSecret},
    sync::Shared,
};

/// All clones share their contents.
#[derive(Clone, Default)]
pub struct ClientMemory {
    pub policy: DialogPolicy,
    pub secrets: Secrets,
    pub standing: Arc<Shared<Standing>>,
    pub outgoing: SharedOutgoing,
    pub happenings: Happenings,
}

/// What the client's user has set up. It goes with each call to the process that runs the client's tabs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Standing {
    pub stored: Vec<StoredSecret>,
    pub action_log: Option<PathBuf>,
}

/// A copy of it, on its way to or from the process that runs the client's tabs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Remembered {
    pub policy: (Answer, Option<String>),
    passwords: Vec<String>,
}

impl ClientMemory {
    /// That of a new client, which masks the same passwords.
    pub fn beside(&self) -> Self {
        Self { secrets: self.secrets.clone(), ..Self::default() }
    }

    pub fn is_same_client(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.standing, &other.standing)
    }

    pub fn standing(&self) -> Standing {
        self.standing.lock().clone()
    }

    pub fn set_standing(&self, standing: Standing) {
        standing.stored.iter().flat_map(StoredSecret::hidden_texts).for_each(|text| self.secrets.add_stored(&text));
        *self.standing.lock() = standing;
    }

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
