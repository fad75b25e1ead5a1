//! What has been learned of the pages in a tab, for when they are loaded again, as a job's form is for each row.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

const MAX_PAGES: usize = 20;

/// For each kind of timer that was waited for, whether it has always left its form alone.
pub type TimerKinds = BTreeMap<String, bool>;

/// What a page's script cannot see for itself.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageHabits {
    timer_kinds: TimerKinds,
    has_workers: bool,
}

#[derive(Default)]
pub struct Habits {
    timers_by_page: HashMap<String, TimerKinds>,
    /// A form was sent before a poller had taken its text, so none is sent at once any more.
    pub has_sent_too_early: bool,
    /// Some page in the tab has had one. A service worker starts before the page that it serves.
    pub(super) has_workers: bool,
}

/// The forms of two records differ only in an id.
fn page_at(url: &str) -> String {
    url.replace(|c: char| c.is_ascii_digit(), "")
}

impl Habits {
    pub fn of(&self, url: &str) -> PageHabits {
        let timer_kinds = self.timers_by_page.get(&page_at(url)).cloned().unwrap_or_default();
        PageHabits { timer_kinds, has_workers: self.has_workers }
    }

    pub fn keep(&mut self, url: &str, kinds: TimerKinds) {
        if self.timers_by_page.len() >= MAX_PAGES {
            self.timers_by_page.clear();
        }
        self.timers_by_page.extend((!kinds.is_empty()).then(|| (page_at(url), kinds)));
    }
}
