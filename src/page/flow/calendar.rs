//! Sets a date that takes no plain text as a person does: through its calendar, or section by section.

use super::settle::settle;
use crate::{
    error::{Code, Error, Result},
    page::{
        compare::{self, Date, Match},
        input::{
            Chord, Driver, click, keyboard,
            target::Found,
            write::{self, Verdict, Written},
        },
        op::{Entry, Pace, Write},
        script::answers::{CalendarStep, ControlKind},
    },
    sync::OnDrop,
};

/// Enough for a century by months and years.
const MAX_TURNS: usize = 130;
/// So many controls may be tried that bring the day no nearer.
const MAX_USELESS: usize = 4;
const NEAR_MONTHS: u32 = 3;
/// A day that is no month's number.
const TELLING_DAY: u32 = 15;
const RANGE_MARKS: [&str; 8] = [" - ", "~", "～", "至", "到", " to ", "–", "→"];

/// One date, or the two of a range.
fn dates_in(text: &str) -> Option<Vec<Date>> {
    // A field may add a remark, such as the number of nights.
    let text = text.split(['(', '（']).next().unwrap_or(text);
    let range = RANGE_MARKS.iter().filter_map(|mark| text.split_once(mark));
    let mut both = range.filter_map(|(from, to)| Some(vec![Date::read(from)?, Date::read(to)?]));
    both.next().or_else(|| Some(vec![Date::read(text)?]))
}

/// A field that can be typed in gets there faster that way, and stops turning when the day is over `reach` months away.
async fn pick(driver: Driver<'_>, written: &Written, (year, month, day): (u32, u32, u32), reach: u32) -> Result<()> {
    let found = &written.found;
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
        let look = || driver.call.unless_stalled(found.script.calendar_step(found.id, year, month, day, &useless));
        let mut step = look().await?;
        let has_not_moved = |step: &CalendarStep, before: u32| match step {
            CalendarStep::Closed { .. } => true,
            CalendarStep::Turn { months_away, .. } => *months_away >= before,
            _ => false,
        };
        // The month that is sliding out may still show its days.
        let has_turned = last.as_ref().is_some_and(|(_, before)| *before != u32::MAX);
        if has_turned && !matches!(step, CalendarStep::Turn { .. }) {
            settle(driver, Some(&found.script)).await;
            step = look().await?;
        }
        if last.as_ref().is_some_and(|(_, before)| has_not_moved(&step, *before)) {
            settle(driver.at(Pace::Last), Some(&found.script)).await;
            step = look().await?;
        }
        let (control, distance) = match step {
            CalendarStep::Closed { opener } => (opener, u32::MAX),
            CalendarStep::Turn { arrow, months_away } => (arrow.filter(|_| months_away <= reach), months_away),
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
        if distance == u32::MAX {
            press(control.id).await?;
        } else {
            // The next look shows whether it has turned, and waits where it has not.
            click::on_calendar_arrow(driver, found, control.id).await?;
            driver.call.next_frame().await?;
        }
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

/// `date` in the spelling of `sample`, which is the `TELLING_DAY` of some month, in figures.
fn spelt_like(sample: &str, date: &Date) -> Option<String> {
    let (year, month, day) = date.day();
    let runs: Vec<_> = sample.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    let width = if runs.iter().any(|run| run.len() == 1) { 1 } else { 2 };
    let is_telling = runs.len() == 3 && Date::read(sample)?.day().2 == TELLING_DAY;
    let (mut spelt, mut rest) = (String::new(), sample);
    for run in runs {
        let (before, after) = rest.split_once(run)?;
        let number = if run.len() == 4 {
            year
        } else if run.parse() == Ok(TELLING_DAY) {
            day
        } else {
            month
        };
        (spelt, rest) = (format!("{spelt}{before}{number:0width$}"), after);
    }
    is_telling.then(|| spelt + rest)
}

async fn close(driver: Driver<'_>, Found { script, id, .. }: &Found) -> Result<()> {
    if driver.call.unless_left(script, script.close_calendar(*id)).await? == Some(true) {
        settle(driver, Some(script)).await;
    }
    Ok(())
}

/// Many a field reads its date only as it is left. Gives whether it still holds `written` then.
async fn judge_once_left(driver: Driver<'_>, written: &mut Written) -> Result<Verdict> {
    let (call, Found { script, id, .. }) = (driver.call, written.found.clone());
    call.unless_left(&script, script.leave_date_field(id)).await?;
    settle(driver, Some(&script)).await;
    // One that was slow to open is there only now.
    close(driver, &written.found).await?;
    written.read(driver).await?;
    let is_refused = call.unless_left(&script, script.is_date_refused(id)).await? == Some(true);
    let is_emptied = written.readback.as_deref() == Some("");
    if is_refused || is_emptied { Ok(Verdict::Different) } else { written.judge(driver, Entry::Whole).await }
}

/// Picks any day to see how the field spells one, and types the date that way.
async fn type_as_it_spells(driver: Driver<'_>, written: &mut Written, wanted: &Write, date: &Date) -> Result<Verdict> {
    pick(driver, written, (0, 0, TELLING_DAY), 0).await?;
    read_picked(driver, written, &[]).await?;
    let Some(text) = written.readback.as_deref().and_then(|sample| spelt_like(sample, date)) else {
        return Ok(Verdict::Different);
    };
    let respelt = Write { text, target: Some(written.found.as_target(driver).await?), ..wanted.clone() };
    let mut again = write::open(driver, &respelt).await?;
    write::send(driver, &again, &respelt).await?;
    settle(driver, Some(&again.found.script)).await;
    let verdict = judge_once_left(driver, &mut again).await?;
    written.readback = again.readback;
    Ok(if matches!(verdict, Verdict::Holds(_)) { Verdict::Holds(Match::Reformatted) } else { verdict })
}

/// A field with a calendar reads a typed date only in its own spelling. Where it does not keep the date, the calendar
/// sets it, or shows that spelling. None for any other field or text.
pub async fn check_typed(driver: Driver<'_>, written: &mut Written, wanted: &Write) -> Result<Option<Verdict>> {
    let (call, Found { script, id, .. }) = (driver.call, written.found.clone());
    let date = Date::read(&wanted.text).filter(|date| !date.is_ambiguous() && date.time() == [0; 3]);
    let Some(date) = date else { return Ok(None) };
    if call.unless_left(&script, script.has_calendar(id)).await? != Some(true) {
        return Ok(None);
    }
    let verdict = judge_once_left(driver, written).await?;
    if verdict != Verdict::Different {
        return Ok(Some(verdict));
    }
    if pick(driver, written, date.day(), NEAR_MONTHS).await.is_ok() {
        match read_picked(driver, written, std::slice::from_ref(&date)).await? {
            Verdict::Different => {}
            verdict => return Ok(Some(verdict)),
        }
    }
    match type_as_it_spells(driver, written, wanted, &date).await? {
        Verdict::Different => pick(driver, written, date.day(), u32::MAX).await?,
        verdict => return Ok(Some(verdict)),
    }
    read_picked(driver, written, &[date]).await.map(Some)
}

pub async fn fill(driver: Driver<'_>, written: &mut Written) -> Result<Verdict> {
    let dates = dates_in(written.text()).filter(|dates| !dates.iter().any(Date::is_ambiguous));
    let dates = dates.ok_or_else(|| {
        Error::invalid(
            "value",
            "is set through a calendar. Give a date such as 2026-03-09, or 2026-03-09 ~ 2026-03-12.",
        )
    })?;
    for date in &dates {
        match written.field.kind {
            ControlKind::Sections => type_sections(driver, &written.found, date).await?,
            _ => pick(driver, written, date.day(), u32::MAX).await?,
        }
    }
    read_picked(driver, written, &dates).await
}

async fn read_picked(driver: Driver<'_>, written: &mut Written, dates: &[Date]) -> Result<Verdict> {
    let (call, found) = (driver.call, written.found.clone());
    if let Some(button) = call.unless_left(&found.script, found.script.calendar_confirmation(found.id)).await?.flatten()
    {
        click::on_part(driver, &found, button, 1).await?;
        settle(driver, Some(&found.script)).await;
    }
    close(driver, &found).await?;
    written.readback = call.unless_left(&found.script, found.script.read_dates(found.id, dates.len())).await?.flatten();
    let Some(readback) = &written.readback else { return Ok(Verdict::Unread) };
    // The text that it refused may still stand there.
    let is_as_typed = readback == written.text();
    if is_as_typed && call.unless_left(&found.script, found.script.is_date_refused(found.id)).await? == Some(true) {
        return Ok(Verdict::Different);
    }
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

    #[test]
    fn a_date_is_spelt_like_the_sample() {
        let like = |sample| spelt_like(sample, &Date::read("1984-03-09").unwrap());
        assert_eq!(like("1/15/2027").as_deref(), Some("3/9/1984"));
        assert_eq!(like("15.01.2015").as_deref(), Some("09.03.1984"));
        assert_eq!(like("2027年11月15日").as_deref(), Some("1984年03月09日"));
        assert_eq!((like("Jan 15, 2027"), like("01/02/2027")), (None, None));
    }
}
