//! Asks the engines in turn until one gives results that answer the query.

mod ask;
mod pace;
mod query;
mod relevance;
pub mod results;
mod rss;
mod trust;

use std::{collections::BTreeMap, time::Duration};

pub use pace::Pace;
pub use query::{ENGINES, Engine, Query};
use serde::{Deserialize, Serialize};

use self::results::{Answer, Hit};
use super::pool::Lender;
use crate::{
    error::{Code, Result},
    progress::Progress,
};

/// Four engines then fit in 45 s.
const ENGINE_LIMIT: Duration = Duration::from_millis(10_500);

/// The result of `search_web`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SearchResults {
    pub query: String,
    pub engine: Option<Engine>,
    pub total: usize,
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
    Ok(match tokio::time::timeout_at(progress.after(ENGINE_LIMIT), asking).await {
        Err(_) => Verdict::Blocked("too slow".into()),
        Ok(Err(error)) if error.code == Code::BrowserClosed => return Err(error),
        Ok(Err(error)) => Verdict::Blocked(format!("unreachable: {error}")),
        Ok(Ok(Answer::Challenge)) => {
            pace.rest(engine);
            Verdict::Blocked("showed a challenge".into())
        }
        Ok(Ok(Answer::Hits(hits))) if hits.is_empty() => Verdict::Degraded("gave no results"),
        Ok(Ok(Answer::Hits(hits))) if !relevance::answers(&query.text, &hits) => {
            Verdict::Degraded("gave results on another subject")
        }
        Ok(Ok(Answer::Hits(hits))) => Verdict::Usable(hits),
    })
}

/// Without a pool, only the RSS feed can be asked.
pub(super) async fn run(
    pool: Option<&Lender<'_>>,
    pace: &Pace,
    query: &Query,
    progress: &Progress,
) -> Result<SearchResults> {
    let mut found = SearchResults { query: query.text.clone(), ..SearchResults::default() };
    let mut untrusted = 0;
    for &engine in &query.engines {
        let (list, reason) = match try_engine(pool, pace, engine, query, progress).await? {
            Verdict::Blocked(reason) => (&mut found.blocked_engines, reason),
            Verdict::Degraded(reason) => (&mut found.degraded_engines, reason.into()),
            Verdict::Usable(mut hits) => {
                untrusted = untrusted.max(hits.len());
                hits.retain(|hit| !query.trusted_only || trust::is_trusted(&hit.url, &query.settings.trusted_domains));
                hits.truncate(query.limit);
                if hits.is_empty() {
                    continue;
                }
                return Ok(SearchResults { engine: Some(engine), total: hits.len(), results: hits, ..found });
            }
        };
        list.push(engine);
        found.reasons.insert(engine, reason);
    }
    let hint = match untrusted {
        0 => "No engine gave usable results. Reword the query, try later, or fetch a known site directly.".into(),
        count => format!(
            "{count} results exist, but none is on a trusted domain. Pass trusted_only: false (--all) to see them."
        ),
    };
    Ok(SearchResults { hint: Some(hint), ..found })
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
