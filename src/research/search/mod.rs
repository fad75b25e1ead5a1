//! Asks the engines in turn until one gives results that answer the query.

mod ask;
mod pace;
mod query;
mod relevance;
mod rss;

use std::{
    collections::{BTreeMap, HashSet},
    time::Duration,
};

pub use pace::Pace;
pub use query::Query;
use serde::{Deserialize, Serialize};
use tokio::time::timeout_at;

use super::{
    engines::{
        Engine,
        results::{Answer, Hit},
        trust,
    },
    pool::Lender,
};
use crate::{
    error::{Code, Result},
    progress::Progress,
};

/// Four engines then fit in 45 s.
const ENGINE_LIMIT: Duration = Duration::from_millis(10_500);

/// With fewer results than this, the next engine is asked too.
const ENOUGH: usize = 3;
const MAX_PAGES: usize = 5;

/// The result of `search_web`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SearchResults {
    pub query: String,
    pub engine: Option<Engine>,
    pub total: usize,
    /// How many more the trust filter took.
    pub dropped: usize,
    pub results: Vec<Hit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocked_engines: Vec<Engine>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded_engines: Vec<Engine>,
    /// Why each of those was passed over.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reasons: BTreeMap<Engine, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

enum Verdict {
    Usable(Vec<Hit>),
    /// It gave no results page.
    Blocked(String),
    /// Its results page was of no use.
    Degraded(&'static str),
}

async fn try_engine(
    pool: Option<&Lender<'_>>,
    pace: &Pace,
    engine: Engine,
    query: &Query,
    progress: &Progress,
) -> Result<Verdict> {
    if let Some(left) = pace.resting_for(engine) {
        return Ok(Verdict::Blocked(format!("resting for {} s more after a challenge", left.as_secs())));
    }
    let asking = async {
        pace.take_turn(engine).await;
        match pool.filter(|_| engine != Engine::BingRss) {
            Some(pool) => ask::in_browser(&pool.borrow(progress).await?.page, engine, query, progress).await,
            None => {
                pool.map_or(Ok(()), |pool| pool.sites.check(query.settings.bing.as_str()))?;
                rss::ask(query).await
            }
        }
    };
    let deadline = progress.after(ENGINE_LIMIT);
    Ok(match timeout_at(deadline, asking).await {
        Err(_) => Verdict::Blocked("too slow".into()),
        Ok(Err(error)) if error.code == Code::BrowserClosed => return Err(error),
        Ok(Err(error)) => Verdict::Blocked(format!("unreachable: {error}")),
        Ok(Ok(Answer::Challenge)) => {
            pace.rest(engine);
            Verdict::Blocked("showed a challenge".into())
        }
        Ok(Ok(Answer::Hits(hits, _))) if hits.is_empty() => Verdict::Degraded("gave no results"),
        Ok(Ok(Answer::Hits(hits, _))) if !relevance::answers(&query.text, &hits) => {
            Verdict::Degraded("gave results on another subject")
        }
        Ok(Ok(Answer::Hits(mut hits, next_page))) => {
            if let Some(pool) = pool {
                timeout_at(deadline, read_on(pool, pace, engine, query, next_page, &mut hits, progress)).await.ok();
            }
            Verdict::Usable(hits)
        }
    })
}

/// Adds the results of further pages. One that fails leaves those that were read.
async fn read_on(
    pool: &Lender<'_>,
    pace: &Pace,
    engine: Engine,
    query: &Query,
    mut next_page: Option<String>,
    hits: &mut Vec<Hit>,
    progress: &Progress,
) -> Result<()> {
    for _ in 1..MAX_PAGES {
        let Some(url) = next_page.take().filter(|_| hits.len() < query.limit) else { break };
        pace.take_turn(engine).await;
        match ask::further_page(&pool.borrow(progress).await?.page, engine, &url, progress).await? {
            Answer::Challenge => pace.rest(engine),
            Answer::Hits(more, next) if relevance::answers(&query.text, &more) => {
                hits.extend(more);
                next_page = next;
            }
            Answer::Hits(..) => {}
        }
    }
    Ok(())
}

/// Without a pool, only the RSS feed can be asked.
pub(super) async fn run(
    pool: Option<&Lender<'_>>,
    pace: &Pace,
    query: &Query,
    progress: &Progress,
) -> Result<SearchResults> {
    let mut found = SearchResults { query: query.text.clone(), ..SearchResults::default() };
    let mut seen = HashSet::new();
    for &engine in &query.engines {
        let (list, reason) = match try_engine(pool, pace, engine, query, progress).await? {
            Verdict::Blocked(reason) => (&mut found.blocked_engines, reason),
            Verdict::Degraded(reason) => (&mut found.degraded_engines, reason.into()),
            Verdict::Usable(hits) => {
                for hit in hits.into_iter().filter(|hit| seen.insert(hit.url.clone())) {
                    match !query.trusted_only || trust::is_trusted(&hit.url, &query.settings.trusted_domains) {
                        true => found.results.push(Hit { engine: Some(engine), ..hit }),
                        false => found.dropped += 1,
                    }
                }
                if found.results.len() >= ENOUGH.min(query.limit) {
                    break;
                }
                continue;
            }
        };
        list.push(engine);
        found.reasons.insert(engine, reason);
    }
    found.results.truncate(query.limit);
    let hint = match (found.results.len(), found.dropped) {
        (0, 0) => {
            Some("No engine gave usable results. Reword the query, try later, or fetch a known site directly.".into())
        }
        (0, count) => Some(format!(
            "{count} results exist, but none is on a trusted domain. Pass trusted_only: false (--all) to see them."
        )),
        _ => None,
    };
    Ok(SearchResults {
        engine: found.results.first().and_then(|hit| hit.engine),
        total: found.results.len(),
        hint,
        ..found
    })
}

pub async fn without_browser(pace: &Pace, query: &Query) -> Result<SearchResults> {
    run(
        None,
        pace,
        &Query { engines: vec![Engine::BingRss], ..query.clone() },
        &Progress::new(crate::progress::CALL_LIMIT),
    )
    .await
}
