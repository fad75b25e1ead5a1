//! Keeps requests to one engine apart, and leaves an engine alone after a challenge.

use std::{collections::HashMap, time::Duration};

use tokio::time::Instant;

use crate::research::engines::Engine;
use crate::sync::Shared;

const GAP: Duration = Duration::from_secs(1);
const REST: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct Pace {
    next_turn: Shared<HashMap<Engine, Instant>>,
    resting_until: Shared<HashMap<Engine, Instant>>,
}

impl Pace {
    pub async fn take_turn(&self, engine: Engine) {
        let turn = self.next_turn.update(|turns| {
            let turn = turns.get(&engine).map_or(Instant::now(), |&next| next.max(Instant::now()));
            turns.insert(engine, turn + GAP);
            turn
        });
        tokio::time::sleep_until(turn).await;
    }

    pub fn rest(&self, engine: Engine) {
        self.resting_until.lock().insert(engine, Instant::now() + REST);
    }

    pub fn resting_for(&self, engine: Engine) -> Option<Duration> {
        self.resting_until.lock().get(&engine)?.checked_duration_since(Instant::now())
    }
}
