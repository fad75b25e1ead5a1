//! The browser's PDF viewer is an extension, so the everyday browser takes our debugger off a tab that opens one.

use std::time::Duration;

use super::outcome;
use crate::{
    error::Code,
    page::{
        report::{ActionResult, Failed, Navigated, Outcome, Report},
        watch::{BrowserKind, TabWatch},
    },
};

const OPENING_WAIT: Duration = Duration::from_secs(2);
const NOTE: &str = "The tab shows a PDF. Use text to read it.";

/// The result of a navigation or an action that has opened a PDF. The next call attaches again.
pub async fn opened(tab: &TabWatch, is_navigation: bool, result: Result<Report, Failed>) -> Result<Report, Failed> {
    if tab.kind == BrowserKind::Everyday {
        tokio::time::timeout(OPENING_WAIT, tab.ended()).await.ok();
    }
    let location = tab.state.lock().address.location().clone();
    let mut report = match result {
        Err(failed) if failed.error.code != Code::TabUnavailable => return Err(failed),
        Err(_) if is_navigation => Report::Navigated(Navigated { location, loading: false, news: tab.take_news() }),
        Err(_) => {
            Outcome { navigation: Some(location), ..outcome::without_looking(tab, ActionResult::default()) }.into()
        }
        Ok(report) => report,
    };
    match &mut report {
        Report::Navigated(Navigated { news, .. }) => news.notes.push(NOTE.into()),
        Report::Outcome(outcome) => outcome.news.notes.push(NOTE.into()),
        _ => {}
    }
    Ok(report)
}
