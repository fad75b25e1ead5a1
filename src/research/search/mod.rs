//! Asks the engines in turn until one gives results that answer the query.

mod ask;
mod pace;
mod relevance;
pub mod results;
mod rss;
mod trust;

use std::time::Duration;

pub use pace::Pace;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::results::{Answer, Hit};
use super::pool::Pool;
use crate::{
    error::{Code, Error, Result},
    progress::Progress,
    settings::SearchSettings,
    text,
};

/// Four engines then fit in 45 s.
const ENGINE_LIMIT: Duration = Duration::from_millis(10_500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    Bing,
    So360,
    Sogou,
    BingRss,
}

pub const ENGINES: [Engine; 4] = [Engine::Bing, Engine::So360, Engine::Sogou, Engine::BingRss];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Query {
    pub text: String,
    pub trusted_only: bool,
    pub limit: usize,
    pub engines: Vec<Engine>,
    pub settings: SearchSettings,
}

impl Query {
    pub fn new(text: String, trusted_only: bool, limit: usize, settings: &SearchSettings) -> Result<Self> {
        let text = text::squeeze(&text.replace(char::is_control, " "));
        if !(1..=500).contains(&text.chars().count()) {
            return Err(Error::invalid("query", "must hold 1 to 500 characters."));
        }
        Ok(Self { text, trusted_only, limit, engines: ENGINES.into(), settings: settings.clone() })
    }
}

enum Verdict {
    Usable(Vec<Hit>),
    /// It gave no results page.
    Blocked(String),
    /// Its results page was of no use.
    Degraded(&'static str),
}

async fn try_engine(
    pool: Option<&Pool>,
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
            None => rss::ask(query).await,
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
pub(super) async fn run(pool: Option<&Pool>, pace: &Pace, query: &Query, progress: &Progress) -> Result<Value> {
    let mut result = json!({"query": query.text, "engine": null, "total": 0, "results": []});
    let (mut blocked, mut degraded, mut reasons, mut untrusted) = (Vec::new(), Vec::new(), Map::new(), 0);
    for &engine in &query.engines {
        let (list, reason) = match try_engine(pool, pace, engine, query, progress).await? {
            Verdict::Blocked(reason) => (&mut blocked, reason),
            Verdict::Degraded(reason) => (&mut degraded, reason.into()),
            Verdict::Usable(mut hits) => {
                untrusted = untrusted.max(hits.len());
                hits.retain(|hit| !query.trusted_only || trust::is_trusted(&hit.url, &query.settings.trusted_domains));
                hits.truncate(query.limit);
                if hits.is_empty() {
                    continue;
                }
                result = json!({"query": query.text, "engine": engine, "total": hits.len(), "results": hits});
                break;
            }
        };
        list.push(engine);
        reasons.insert(json!(engine).as_str().unwrap_or_default().into(), reason.into());
    }
    for (key, list) in
        [("blocked_engines", blocked), ("degraded_engines", degraded)].into_iter().filter(|(_, list)| !list.is_empty())
    {
        result[key] = json!(list);
        result["reasons"] = json!(reasons);
    }
    if result["total"] == 0 {
        result["hint"] = json!(match untrusted {
            0 => "No engine gave usable results. Reword the query, try later, or fetch a known site directly.".into(),
            count => format!(
                "{count} results exist, but none is on a trusted domain. Pass trusted_only: false (--all) to see them."
            ),
        });
    }
    Ok(result)
}

pub async fn without_browser(pace: &Pace, query: &Query) -> Result<Value> {
    run(
        None,
        pace,
        &Query { engines: vec![Engine::BingRss], ..query.clone() },
        &Progress::new(crate::progress::CALL_LIMIT),
    )
    .await
}
