//! Keeps the reading of a list of addresses polite: few at a time, and apart for each host.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tokio::{sync::Semaphore, time::Instant};
use url::Url;

use crate::sync::Shared;

const AT_ONCE: usize = 4;
const AT_ONCE_FOR_A_HOST: usize = 2;
const HOST_GAP: Duration = Duration::from_millis(250);

struct Host {
    room: Semaphore,
    next_turn: Shared<Instant>,
}

pub struct HostPace {
    room: Semaphore,
    hosts: Shared<HashMap<String, Arc<Host>>>,
}

impl Default for HostPace {
    fn default() -> Self {
        Self { room: Semaphore::new(AT_ONCE), hosts: Shared::default() }
    }
}

impl HostPace {
    pub async fn in_turn<T>(&self, url: &Url, work: impl Future<Output = T>) -> T {
        let fresh =
            || Arc::new(Host { room: Semaphore::new(AT_ONCE_FOR_A_HOST), next_turn: Shared::new(Instant::now()) });
        let host = self.hosts.lock().entry(url.host_str().unwrap_or_default().into()).or_insert_with(fresh).clone();
        let _permits = (host.room.acquire().await, self.room.acquire().await);
        let turn = host.next_turn.update(|next| std::mem::replace(next, Instant::now().max(*next) + HOST_GAP));
        tokio::time::sleep_until(turn).await;
        work.await
    }
}
