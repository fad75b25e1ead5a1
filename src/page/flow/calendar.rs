//! Sets a date that takes no plain text as a person does: through its calendar, or section by section.

use super::settle::settle;
use crate::{
    error::{Code, Error, Result},
    page::{
        compare::{self, Date, Match},
        input::{
            Chord, Driver, click, keyboard,
            target::Found,
            write::{Verdict, Written},
        },
        op::Entry,
        script::answers::{CalendarStep, ControlKind},
    },
    sync::OnDrop,
};

/// Enough for a century by months and years.
const MAX_TURNS: usize = 130;
/// So many controls may be tried that bring the day no nearer.
const MAX_USELESS: usize = 4;
const RANGE_MARKS: [&str; 8] = [" - ", "~", "～", "至", "到", " to ", "–", "→"];

/// One date, or the two of a range.
fn dates_in(text: &str) -> Option<Vec<Date>> {
    // A field may add a remark, such as the number of nights.
    let text = text.split(['(', '（']).next().unwrap_or(text);
    let range = RANGE_MARKS.iter().filter_map(|mark| text.split_once(mark));
    let mut both = range.filter_map(|(from, to)| Some(vec![Date::read(from)?, Date::read(to)?]));
    both.next().or_else(|| Some(vec![Date::read(text)?]))
}

async fn pick(driver: Driver<'_>, written: &Written, date: &Date) -> Result<()> {
    let (found, (year, month, day)) = (&written.found, date.day());
    let stuck = |problem: &str| {
        Code::NotActionable.because(format!("{} takes no such text, and {problem}.", written.field.description))
    };
    let press = |id| async move {
        click::on_part(driver, found, id, 1).await?;
        settle(driver, Some(&found.script)).await;
        Ok(())
    };
    let (mut useless, mut last) = (Vec::new(), None::<(String, u32)>);
    for _ in 0..MAX_TURNS {
        let step = driver.call.unless_stalled(found.script.calendar_step(found.id, year, month, day, &useless)).await?;
        let (control, distance) = match step {
            CalendarStep::Closed { opener } => (opener, u32::MAX),
            CalendarStep::Turn { arrow, months_away } => (arrow, months_away),
            CalendarStep::Refused => return Err(stuck("its calendar has that day disabled")),
            CalendarStep::Day(id) => return press(id).await,
        };
        if let Some((tried, _)) = last.take().filter(|(_, before)| distance >= *before) {
            useless.push(tried);
            continue;
        }
        let Some(control) = control.filter(|_| useless.len() < MAX_USELESS) else {
            if distance == u32::MAX {
                return Err(stuck("no calendar opened"));
            }
            break;
        };
        press(control.id).await?;
        last = Some((control.place, distance));
    }
    Err(stuck("its calendar would not turn to that month. Take a snapshot, and click the day"))
}

async fn type_sections(driver: Driver<'_>, found: &Found, date: &Date) -> Result<()> {
    let (call, script, (year, month, day)) = (driver.call, &found.script, date.day());
    let _lift_guard = OnDrop(|| drop(script.lift_guard()));
    call.note_input();
    for nth in 0..3 {
        for digit in call.unless_stalled(script.open_section(found.id, nth, year, month, day)).await?.chars() {
            call.delivered(keyboard::send_chord(driver, &Chord::typing(digit))).await?;
        }
    }
    settle(driver, Some(script)).await;
    Ok(())
}

/// A field with a calendar reads a typed date only in its own spelling, and often only as it is left. Where it has not
/// kept the date by then, the calendar sets it. None for any other field or text.
pub async fn check_typed(driver: Driver<'_>, written: &mut Written) -> Result<Option<Verdict>> {
    let (call, found) = (driver.call, written.found.clone());
    let is_day = Date::read(written.text()).is_some_and(|date| !date.is_ambiguous() && date.time() == [0; 3]);
    if !is_day || call.unless_left(&found.script, found.script.has_calendar(found.id)).await? != Some(true) {
        return Ok(None);
    }
    call.unless_left(&found.script, found.script.leave_date_field(found.id)).await?;
    settle(driver, Some(&found.script)).await;
    written.read(driver).await?;
    match written.judge(driver, Entry::Whole).await? {
        Verdict::Different => fill(driver, written).await.map(Some),
        verdict => Ok(Some(verdict)),
    }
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
        match written.field.kind {
            ControlKind::Sections => type_sections(driver, &found, date).await?,
            _ => pick(driver, written, date).await?,
        }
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
