//! What a job asks of a page between its steps. No question gives the page any input.

use std::time::Duration;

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
        input::{Driver, search},
        op::{Condition, Locator, Question, Sign},
        read::{Look, across_navigations},
        report::{Finding, News, Report},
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

/// Looks until it finds, or has not found on a page that was at rest. One that never rests is taken as it is in the end.
async fn finds_by_rest<F: Future<Output = Result<bool>>>(driver: Driver<'_>, look: impl Fn() -> F) -> Result<bool> {
    let deadline = driver.call.progress.after(driver.call.limits.timeout);
    let mut was_at_rest = false;
    loop {
        if across_navigations(&look).await? {
            return Ok(true);
        }
        let rests = across_navigations(|| is_at_rest(driver)).await?;
        if (rests && was_at_rest) || Instant::now() >= deadline {
            return Ok(false);
        }
        was_at_rest = rests;
        if !rests {
            driver.call.pause().await?;
        }
    }
}

async fn mark(driver: Driver<'_>, sightings: &Sightings, conditions: &[Condition]) -> Result<Vec<Vec<String>>> {
    // Not every commit is a click on a button, which would check this by itself.
    driver.writes.review(driver.call, Moment::After, false).await;
    driver.writes.withhold("commit").map_or(Ok(()), Err)?;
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

async fn appears(
    driver: Driver<'_>,
    sightings: &Sightings,
    signs: &[Sign],
    alerts: &[String],
    patience: Duration,
) -> Result<Vec<Option<String>>> {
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
        if texts.iter().any(Option::is_some) || has_dialog || Instant::now() >= deadline {
            return Ok(texts);
        }
        driver.call.pause().await?;
    }
}

pub async fn answer(driver: Driver<'_>, sightings: &Sightings, question: &Question) -> Result<Report> {
    let has_match = |target| async move {
        driver.reader.main_frame(Look::IfChanged).await?;
        search::has_match(driver, target).await
    };
    let finding = match question {
        Question::HasTarget(target) => Finding::Whether(wait::has_target(driver, target).await?),
        Question::HasTargetAtRest(target) => Finding::Whether(finds_by_rest(driver, || has_match(target)).await?),
        Question::HasRow(cells) => {
            let has_row = || async { Ok(in_each_frame(driver, |script| script.has_row(cells)).await?.contains(&true)) };
            Finding::Whether(finds_by_rest(driver, has_row).await?)
        }
        Question::Mark(conditions) => {
            Finding::Showing(across_navigations(|| mark(driver, sightings, conditions)).await?)
        }
        Question::Alarms => Finding::Showing(vec![errors::alarms(driver).await]),
        Question::Appears { signs, alerts, patience } => {
            Finding::Appeared(appears(driver, sightings, signs, alerts, *patience).await?)
        }
    };
    // A batch asks this between two steps, and the second is to tell the news.
    let news = if matches!(question, Question::HasTarget(_)) { News::default() } else { driver.tab.take_news() };
    let page = driver.tab.state.lock().address.location().clone();
    Ok(Report::Finding { finding, page, news })
}
