//! Which tab a batch's next step goes to, once an earlier step has opened another.

use futures::future::BoxFuture;
use tokio::time::Instant;

use crate::{
    error::{Code, Error, Result},
    output::{Body, Output},
    page::{
        ids::TabId,
        op::{Locator, Op, Target, Within},
        report::Report,
    },
};

struct Opened {
    opener: TabId,
    tab: TabId,
    /// The caller asked for later steps to go there.
    is_followed: bool,
    /// The latest step went there, and so does one that has no target, such as a key.
    was_used_last: bool,
}

#[derive(Default)]
pub struct Popups {
    /// Those that are still open, each opened later than the one before.
    open: Vec<Opened>,
    first_opener: Option<TabId>,
}

fn is_gone(error: &Error) -> bool {
    matches!(error.code, Code::TabClosed | Code::TabNotFound)
}

/// Says whether a tab has a target.
pub type HasTarget<'a> = &'a (dyn Fn(TabId, Target) -> BoxFuture<'a, Result<bool>> + Sync);

impl Popups {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// The earliest first.
    pub fn tabs(&self) -> impl DoubleEndedIterator<Item = &TabId> {
        self.open.iter().map(|opened| &opened.tab)
    }

    pub fn followed(&self) -> Option<&TabId> {
        self.open.iter().rfind(|opened| opened.is_followed).map(|opened| &opened.tab)
    }

    /// Where steps go once every popup has closed.
    pub fn first_opener(&self) -> Option<TabId> {
        self.first_opener.clone()
    }

    /// Takes in what a step in `tab` has opened or closed.
    pub fn note(&mut self, tab: &TabId, output: &Output, follows: bool) -> Result<()> {
        let Body::Page(Report::Outcome(outcome)) = &output.body else { return Ok(()) };
        if outcome.tab_closed {
            self.open.retain(|opened| opened.tab != *tab);
        }
        match outcome.news.new_tabs.iter().rfind(|new| follows || new.popup) {
            Some(new) => {
                self.first_opener.get_or_insert_with(|| tab.clone());
                self.open.push(Opened {
                    opener: tab.clone(),
                    tab: new.id.clone(),
                    is_followed: follows,
                    was_used_last: false,
                });
                Ok(())
            }
            None if follows => Err(Code::TabNotFound
                .because("The input was sent, but it opened no tab to follow. Take a snapshot to see what it did.")),
            None => Ok(()),
        }
    }

    /// Whether `error` says that the latest popup, which is `tab`, is gone. It is then forgotten.
    pub fn has_closed(&mut self, tab: &TabId, error: &Error) -> bool {
        self.open.pop_if(|latest| latest.tab == *tab && is_gone(error)).is_some()
    }

    /// A popup that is not followed gets the steps whose target it alone has.
    pub async fn tab_for(&mut self, op: &Op, deadline: Instant, has_target: HasTarget<'_>) -> Result<TabId> {
        let latest = self.open.last_mut().ok_or_else(|| Code::Internal.because("No popup is open."))?;
        let is_ref = |target: &Target| {
            matches!((&target.locator, &target.within), (Locator::Ref(_), _) | (_, Some(Within::Ref(_))))
        };
        latest.was_used_last = match op.target() {
            _ if latest.is_followed => true,
            None => latest.was_used_last,
            // The caller wrote the batch before the popup had any refs.
            Some(target) if is_ref(target) => false,
            Some(target) => latest.alone_has(target, deadline, has_target).await?,
        };
        Ok(if latest.was_used_last { latest.tab.clone() } else { latest.opener.clone() })
    }
}

impl Opened {
    /// True also where the popup has gone, which the step then finds out.
    async fn alone_has(&self, target: &Target, deadline: Instant, has_target: HasTarget<'_>) -> Result<bool> {
        loop {
            let in_popup = match has_target(self.tab.clone(), target.clone()).await {
                Err(error) if is_gone(&error) => return Ok(true),
                found => found?,
            };
            match (in_popup, has_target(self.opener.clone(), target.clone()).await?) {
                (true, true) => {
                    return Err(Code::AmbiguousTarget.because(format!(
                        "The target is both in the popup {} and in its opener {}. Give follow to the step that opens the popup, or name the tab.",
                        self.tab, self.opener
                    )));
                }
                (false, false) if Instant::now() < deadline => {}
                _ => return Ok(in_popup),
            }
        }
    }
}
