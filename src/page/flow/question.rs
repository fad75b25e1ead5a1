//! What a job asks of a page between its steps. No question gives the page any input.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::BringToFrontParams;
use futures::{
    FutureExt,
    future::{self, join_all},
};
use tokio::time::{Instant, timeout};

use super::{errors, wait};
use crate::{
    cdp::Pending,
    error::Result,
    page::{
        input::{Driver, search, target},
        op::{Condition, Locator, Target},
        question::*,
        read::{Look, across_navigations, network},
        report::{News, Report},
        script::{FrameScript, answers::Moment},
    },
    sync::Shared,
};

const FRAME_PATIENCE: Duration = Duration::from_secs(2);

const HELD: &str = "held";

/// For each marked sign and frame, the answer that the script gives as soon as the sign appears. It arrives even where
/// the message is gone a moment later, with its page.
#[derive(Default)]
pub struct Sightings(Shared<Vec<(Locator, Sighting)>>);

type Sighting = future::Shared<Pending<Option<String>>>;

impl Sightings {
    fn of(&self, query: &Locator) -> Option<String> {
        let answers = self.0.lock();
        answers
            .iter()
            .filter(|(marked, _)| marked == query)
            .find_map(|(_, answer)| answer.clone().now_or_never()?.ok()?)
    }
}

/// None for a condition that is no appearance.
fn query_of(condition: &Condition) -> Option<Locator> {
    match condition {
        Condition::Text { text, shown: true } => Some(Locator::Text(text.clone())),
        Condition::Element { locator, shown: true } => Some(locator.clone()),
        _ => None,
    }
}

/// A frame that does not answer in time says nothing. The main frame's refusal, as of a bad selector, is an error.
async fn in_each_frame<T>(driver: Driver<'_>, ask: impl Fn(&FrameScript) -> Pending<T>) -> Result<Vec<T>> {
    let main = driver.call.main_script().await?;
    let first = driver.call.unless_stalled(ask(&main)).await?;
    let has_frames = driver.tab.state.lock().frames.has_children();
    let mut frames = if has_frames { driver.reader.scripts().await?.0 } else { Vec::new() };
    frames.retain(|script| script.parent.is_some());
    let others = join_all(frames.iter().map(|script| timeout(FRAME_PATIENCE, ask(script)))).await;
    Ok([first].into_iter().chain(others.into_iter().flatten().flatten()).collect())
}

async fn is_at_rest(driver: Driver<'_>) -> Result<bool> {
    let is_loading = || {
        let state = driver.tab.state.lock();
        state.frames.navigations().next().is_some() || state.requests.is_drawing_page()
    };
    Ok(!is_loading()
        && in_each_frame(driver, FrameScript::is_at_rest).await?.into_iter().all(|rests| rests)
        && !is_loading())
}

/// Looks until it finds, or has not found on a page that was at rest. Gives the last look, and whether the page had
/// come to rest by then.
async fn look_until_rest<T, F: Future<Output = Result<T>>>(
    driver: Driver<'_>,
    look: impl Fn() -> F,
    is_found: impl Fn(&T) -> bool,
) -> Result<(T, bool)> {
    let deadline = driver.call.progress.after(driver.call.limits.timeout);
    let mut was_at_rest = false;
    loop {
        let seen = across_navigations(&look).await?;
        if is_found(&seen) {
            return Ok((seen, was_at_rest));
        }
        let rests = across_navigations(|| is_at_rest(driver)).await?;
        if (rests && was_at_rest) || Instant::now() >= deadline {
            return Ok((seen, rests));
        }
        was_at_rest = rests;
        if !rests {
            driver.call.pause().await?;
        }
    }
}

async fn find_rows(driver: Driver<'_>, cells: &[String]) -> Result<ShownRows> {
    let look = || async {
        let mut all = ShownRows::default();
        for frame in in_each_frame(driver, |script| script.find_rows(cells)).await? {
            all.matches += frame.matches;
            all.echoes.extend(frame.echoes);
            all.notices.extend(frame.notices);
            all.has_records |= frame.has_records;
            all.shows_none |= frame.shows_none;
            all.asks_for_password |= frame.asks_for_password;
        }
        Ok(all)
    };
    let (rows, is_at_rest) = look_until_rest(driver, look, |rows| rows.matches > 0).await?;
    Ok(ShownRows { is_at_rest, ..rows })
}

async fn timers_due(driver: Driver<'_>) -> Result<Duration> {
    let dues = across_navigations(|| in_each_frame(driver, FrameScript::until_latest_timer)).await?;
    Ok(Duration::from_millis(dues.into_iter().max().unwrap_or(0)))
}

async fn await_rest(driver: Driver<'_>, patience: Duration) -> Result<bool> {
    let (driver, deadline) = (driver.with_patience(patience), driver.call.progress.after(patience));
    let is_fetching = || driver.tab.state.lock().requests.redrawing().next().is_some();
    while is_fetching() || !timers_due(driver).await?.is_zero() || !across_navigations(|| is_at_rest(driver)).await? {
        if Instant::now() >= deadline {
            return Ok(false);
        }
        driver.call.pause().await?;
    }
    Ok(true)
}

async fn value_of(driver: Driver<'_>, target: &Target, waits: bool) -> Result<Option<String>> {
    driver.reader.main_frame(Look::IfChanged).await?;
    let driver = if waits { driver } else { driver.with_patience(Duration::ZERO) };
    let read = |found: target::Found, _| driver.call.unless_stalled(found.script.value_of(found.id, target.wanted));
    Ok(target::retry(driver, target, read).await.ok().and_then(|(_, value)| value))
}

async fn show_notice(driver: Driver<'_>, ShowNotice { text, raises_window }: &ShowNotice) -> Result<()> {
    if *raises_window {
        driver.tab.session.send(BringToFrontParams::default());
    }
    let show =
        || async { driver.call.unless_stalled(driver.call.main_script().await?.show_notice(text.as_deref())).await };
    across_navigations(show).await
}

async fn guarded_requests(driver: Driver<'_>, GuardedRequests { known, patience }: &GuardedRequests) -> SeenRequests {
    let outgoing = driver.tab.outgoing();
    timeout(*patience, outgoing.until(|now| (Some(now.version()) != *known).then_some(()))).await.ok();
    outgoing.lock().seen()
}

async fn mark(driver: Driver<'_>, sightings: &Sightings, conditions: &[Condition]) -> Result<Vec<Vec<String>>> {
    // Not every commit is a click on a button, which would check this by itself.
    driver.writes.review(driver.call, Moment::After, false).await;
    driver.writes.withhold("commit").map_or(Ok(()), Err)?;
    driver.writes.mark();
    sightings.0.lock().clear();
    driver.reader.all_frames(Look::IfChanged).await?;
    let queries: Vec<_> = conditions.iter().filter_map(query_of).collect();
    let mark_in = |script: &FrameScript| {
        let showing = script.mark_signs(&queries);
        let answers = queries.iter().map(|query| (query.clone(), script.next_sighting(query).shared()));
        sightings.0.lock().extend(answers);
        showing
    };
    let (by_frame, mut showing, mut nth) = (in_each_frame(driver, mark_in).await?, Vec::new(), 0);
    for condition in conditions {
        showing.push(if condition.is_appearance() {
            nth += 1;
            by_frame.iter().filter_map(|frame| frame.get(nth - 1)).flatten().cloned().collect()
        } else {
            Vec::from_iter(wait::holds_now(driver, condition).await?.then(|| HELD.into()))
        });
    }
    Ok(showing)
}

/// What the sign says, where it is new.
async fn sighting(driver: Driver<'_>, sightings: &Sightings, sign: &Sign, alerts: &[String]) -> Result<Option<String>> {
    let Some(query) = query_of(&sign.condition) else {
        return Ok((sign.before.is_empty() && wait::holds_now(driver, &sign.condition).await?).then(String::new));
    };
    if let Some(text) = sightings.of(&query) {
        return Ok(Some(text));
    }
    Ok(in_each_frame(driver, |script| script.new_sign(&query, &sign.before, alerts))
        .await?
        .into_iter()
        .flatten()
        .next())
}

async fn appears(driver: Driver<'_>, sightings: &Sightings, awaited: &AwaitSigns) -> Result<Appeared> {
    let (AwaitSigns { signs, alerts, .. }, patience) = (awaited, awaited.patience);
    let (driver, deadline) = (driver.with_patience(patience), driver.call.progress.after(patience));
    loop {
        let mut texts = Vec::new();
        for sign in signs {
            texts.push(match sighting(driver, sightings, sign, alerts).await {
                Err(error) if error.transient => None,
                text => text?,
            });
        }
        // The caller hears of a dialog with the news, and asks again with its message.
        let has_dialog = driver.tab.state.lock().journal.has_dialogs();
        let is_stopped = driver.tab.has_stopped_row();
        if texts.iter().any(Option::is_some) || has_dialog || is_stopped || Instant::now() >= deadline {
            return Ok(Appeared { texts, is_stopped });
        }
        driver.call.pause().await?;
    }
}

pub async fn answer(driver: Driver<'_>, sightings: &Sightings, question: &Question) -> Result<Report> {
    let has_match = |target| async move {
        driver.reader.main_frame(Look::IfChanged).await?;
        search::has_match(driver, target).await
    };
    let reply = match question {
        Question::HasTarget(HasTarget { target }) => Reply::HasTarget(wait::has_target(driver, target).await?),
        Question::HasTargetAtRest(HasTargetAtRest { target }) => {
            Reply::HasTargetAtRest(look_until_rest(driver, || has_match(target), |has| *has).await?.0)
        }
        Question::ValueOf(ValueOf { target, waits }) => Reply::ValueOf(value_of(driver, target, *waits).await?),
        Question::FindRows(FindRows { cells }) => Reply::FindRows(find_rows(driver, cells).await?),
        Question::MarkSigns(MarkSigns { conditions }) => {
            Reply::MarkSigns(across_navigations(|| mark(driver, sightings, conditions)).await?)
        }
        Question::Rewritten(_) => Reply::Rewritten(driver.writes.rewritten_since_mark(driver.call).await),
        Question::Alarms(_) => Reply::Alarms(errors::alarms(driver).await),
        Question::AwaitSigns(awaited) => Reply::AwaitSigns(appears(driver, sightings, awaited).await?),
        Question::AwaitRest(AwaitRest { patience }) => Reply::AwaitRest(await_rest(driver, *patience).await?),
        Question::TimersDue(_) => Reply::TimersDue(timers_due(driver).await?),
        Question::GuardRequests(GuardRequests { guard, afresh }) => {
            driver.tab.outgoing().update(|outgoing| outgoing.set_guard(guard.clone(), *afresh));
            Reply::GuardRequests(())
        }
        Question::GuardedRequests(asked) => Reply::GuardedRequests(guarded_requests(driver, asked).await),
        Question::PastRequests(PastRequests { guard }) => {
            Reply::PastRequests(network::as_guarded(driver.call, guard).await)
        }
        Question::Record(asked) => Reply::Record(super::recording::record(driver, asked).await?),
        Question::ShowNotice(notice) => Reply::ShowNotice(show_notice(driver, notice).await?),
    };
    // These are asked between a model's steps, and the next is to tell the news.
    let keeps_news = matches!(question, Question::HasTarget(_) | Question::PastRequests(_));
    let news = if keeps_news { News::default() } else { driver.tab.take_news() };
    let page = driver.tab.state.lock().address.location().clone();
    Ok(Report::Reply { reply, page, news })
}
