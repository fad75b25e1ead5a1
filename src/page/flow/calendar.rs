//! Sets a read-only date, or a range of dates, as a person does: through its calendar.

use super::settle::settle;
use crate::{
    error::{Code, Error, Result},
    page::{
        compare::{self, Date, Match},
        input::{
            Driver, click,
            write::{Verdict, Written},
        },
        script::answers::CalendarStep,
    },
};

/// Enough for a century by months and years.
const MAX_TURNS: usize = 130;
const RANGE_MARKS: [&str; 8] = [" - ", "~", "～", "至", "到", " to ", "–", "→"];

/// One date, or the two of a range.
fn dates_in(text: &str) -> Option<Vec<Date>> {
    let range = RANGE_MARKS.iter().filter_map(|mark| text.split_once(mark));
    let mut both = range.filter_map(|(from, to)| Some(vec![Date::read(from)?, Date::read(to)?]));
    both.next().or_else(|| Some(vec![Date::read(text)?]))
}

async fn pick(driver: Driver<'_>, written: &Written, date: &Date) -> Result<()> {
    let (found, (year, month, day)) = (&written.found, date.day());
    let stuck = |problem: &str| {
        Code::NotActionable.because(format!("{} is read-only, and {problem}.", written.field.description))
    };
    let (mut has_opened, mut last_distance) = (false, u32::MAX);
    for _ in 0..MAX_TURNS {
        let step = driver.call.unless_stalled(found.script.calendar_step(found.id, year, month, day)).await?;
        let control = match step {
            CalendarStep::Closed if std::mem::replace(&mut has_opened, true) => {
                return Err(stuck("no calendar opened"));
            }
            CalendarStep::Closed => found.id,
            CalendarStep::Turn { arrow, months_away } if months_away < last_distance => {
                last_distance = months_away;
                arrow
            }
            CalendarStep::Turn { .. } | CalendarStep::NoArrow => break,
            CalendarStep::Refused => return Err(stuck("its calendar has that day disabled")),
            CalendarStep::Day(id) => id,
        };
        click::on_part(driver, found, control, 1).await?;
        settle(driver, Some(&found.script)).await;
        if matches!(step, CalendarStep::Day(_)) {
            return Ok(());
        }
    }
    Err(stuck("its calendar would not turn to that month. Take a snapshot, and click the day"))
}

pub async fn fill(driver: Driver<'_>, written: &mut Written) -> Result<Verdict> {
    let (call, found) = (driver.call, written.found.clone());
    let dates = dates_in(written.text()).filter(|dates| !dates.iter().any(Date::is_ambiguous));
    let dates = dates.ok_or_else(|| {
        Error::invalid(
            "value",
            "is set through a calendar. Give a date such as 2026-03-09, or 2026-03-09 ~ 2026-03-12.",
        )
    })?;
    for date in &dates {
        pick(driver, written, date).await?;
    }
    if let Some(button) = call.unless_left(&found.script, found.script.calendar_confirmation(found.id)).await?.flatten()
    {
        click::on_part(driver, &found, button, 1).await?;
        settle(driver, Some(&found.script)).await;
    }
    written.readback = call.unless_left(&found.script, found.script.read_dates(found.id, dates.len())).await?.flatten();
    let Some(readback) = &written.readback else { return Ok(Verdict::Unread) };
    let is_same = |held: Vec<Date>| held.len() == dates.len() && dates.iter().zip(&held).all(|(a, b)| a.may_equal(b));
    Ok(match compare::compare(written.text(), readback, written.spelling()) {
        Some(found) => Verdict::Holds(found),
        None if dates_in(readback).is_some_and(is_same) => Verdict::Holds(Match::Reformatted),
        None => Verdict::Different,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_two_dates() {
        let days = |text| dates_in(text).map(|dates| dates.iter().map(Date::day).collect::<Vec<_>>());
        assert_eq!(days("2026-03-09 - 2026-04-01"), Some(vec![(2026, 3, 9), (2026, 4, 1)]));
        assert_eq!(days("2026年3月9日"), Some(vec![(2026, 3, 9)]));
        assert_eq!(days("next week"), None);
    }
}
