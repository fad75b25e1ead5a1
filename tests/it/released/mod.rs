//! What the releases promised their users. `fixtures/released/README.md` says how that was recorded.

mod interface;
#[cfg(target_os = "linux")]
mod jobs;
mod results;
#[cfg(target_os = "linux")]
mod stored;

use std::collections::BTreeSet;

use crate::support::fixture;

/// One line for each thing that a user's program may rely on.
type Facts = BTreeSet<String>;

fn recorded(name: &str) -> Facts {
    std::fs::read_to_string(fixture(&format!("released/{name}.txt"))).unwrap().lines().map(Into::into).collect()
}

#[track_caller]
fn assert_still_true(name: &str, current: &Facts) {
    if let Some(folder) = std::env::var_os("RECORD_RELEASE_IN") {
        let lines: String = current.iter().map(|fact| format!("{fact}\n")).collect();
        std::fs::write(std::path::Path::new(&folder).join(format!("{name}.txt")), lines).unwrap();
    }
    let promised = recorded(name);
    let broken: Vec<_> = promised.difference(current).collect();
    assert!(!promised.is_empty() && broken.is_empty(), "no longer true: {broken:#?}");
}
