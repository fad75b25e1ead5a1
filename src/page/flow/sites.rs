//! Holds every operation to the site rules, before it begins and again before its result is given.

use crate::{
    error::{Code, Error, Result},
    page::{
        input::Driver,
        op::{Action, Destination, Navigation, Op, Spot, Subject},
        watch::TabWatch,
    },
};

/// These take in whatever is drawn, and cannot be kept out of one frame.
fn sees_or_points_anywhere(op: &Op) -> bool {
    let is_point = |spot: &Spot| matches!(spot, Spot::At(_));
    match op {
        Op::Screenshot(_) | Op::Save { subject: Subject::Pdf | Subject::Picture(_), .. } => true,
        Op::Act(Action::Click { spot, .. } | Action::Hover(spot), _) => is_point(spot),
        Op::Act(Action::Drag(_), _) => true,
        _ => false,
    }
}

pub async fn admit(driver: Driver<'_>, op: &Op) -> Result<()> {
    let tab = driver.tab;
    match op {
        _ if !driver.call.has_site_rules() => return Ok(()),
        // A tab that has come to a forbidden site can still be led away from it.
        Op::Navigate(Navigation { to: Destination::Url(url), .. }) => return tab.check_site(url.as_str()),
        Op::Navigate(Navigation { to: Destination::Back | Destination::Forward, .. }) => return Ok(()),
        Op::Save { subject: Subject::Url(url), .. } => {
            tab.check_site(url.as_str())?;
            return Err(Code::SiteBlocked
                .because("Under site rules the bridge saves no URL, because it cannot see where that redirects."));
        }
        _ => tab.check_site(&tab.url())?,
    }
    if sees_or_points_anywhere(op) && driver.reader.shows_blocked_frame().await? {
        return Err(Code::SiteBlocked.because(
            "The page shows a frame of a site that the user's rules forbid. Use a snapshot, and act by target.",
        ));
    }
    Ok(())
}

/// Whatever the operation read may be of the site that it led to.
pub fn require_still_allowed(tab: &TabWatch) -> Result<()> {
    let after_it =
        |error: Error| Error { message: format!("The call ran, and led to a forbidden site. {error}"), ..error };
    tab.require_no_stopped_move().and_then(|()| tab.check_site(&tab.url())).map_err(after_it)
}
