mod agent;
mod caller;
mod everyday;
mod home;
#[cfg(target_os = "linux")]
pub mod processes;
#[cfg(target_os = "linux")]
mod screen;
mod site;

use std::{path::PathBuf, time::Duration};

pub use agent::{Agent, ref_in};
pub use caller::Caller;
pub use everyday::Everyday;
pub use home::{Home, LOOPBACK_ONLY, PROGRAM, UNUSED_FEATURES, browser};
#[cfg(target_os = "linux")]
pub use screen::Screen;
pub use site::{Site, reply};

pub fn fixture(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

/// For what raises no event that a test can see, such as another program's exit.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let mut ticks = tokio::time::interval(Duration::from_millis(20));
    let wait = async {
        while !holds().await {
            ticks.tick().await;
        }
    };
    tokio::time::timeout(Duration::from_secs(40), wait).await.unwrap_or_else(|_| panic!("never: {what}"));
}

#[macro_export]
macro_rules! has {
    ($text:expr, $($part:expr),+) => {{
        let text = $text.to_string();
        $(assert!(text.contains($part), "{:?} is not in {text}", $part);)+
    }};
}
