//! Puts a query to an engine in a tab, the way a person would.

use std::{sync::LazyLock, time::Duration};

use regex::Regex;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::Query;
use crate::{
    error::{Code, Result},
    page::{
        Page,
        op::{Action, Limits, Locator, Op, Press, Target, Write},
    },
    progress::Progress,
    research::{
        engines::{
            Engine,
            results::{self, Answer, Hit},
        },
        fetch,
        worker::{self, Job},
    },
    web_url,
};

const STEP_LIMIT: Duration = Duration::from_secs(8);
const FORM_WAIT: Duration = Duration::from_secs(1);
const RESULTS_WAIT: Duration = Duration::from_secs(2);
const UNWRAP_LIMIT: Duration = Duration::from_secs(3);

static SCRIPTED_REDIRECT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r#"(?i)(?:location(?:\.href)?\s*=\s*|location\.(?:replace|assign)\(\s*|url\s*=\s*)['"]?(https?://[^'"\s>]+)"#,
    )
    .ok()
});

pub fn address(base: &Url, path: &str, parameters: &[(&str, &str)]) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url.query_pairs_mut().extend_pairs(parameters);
    url
}

fn limits(timeout: Duration) -> Limits {
    Limits { timeout, ..Limits::default() }
}

async fn visit(page: &Page, url: Url, progress: &Progress) -> Result<()> {
    Ok(page.run(Op::visit(url), limits(STEP_LIMIT), progress).await.map(drop)?)
}

async fn read(page: &Page, engine: Engine, progress: &Progress) -> Result<Answer> {
    let html = page.reader(progress, limits(STEP_LIMIT)).source().await?;
    match (worker::run(Job::Results { engine, url: page.tab.url(), html }, &[]).await?, page.tab.status()) {
        (Answer::Hits(hits, _), Some(403 | 429)) if hits.is_empty() => Ok(Answer::Challenge),
        (Answer::Hits(hits, _), Some(status @ 400..)) if hits.is_empty() => {
            Err(Code::NavigationFailed.because(format!("HTTP {status}")))
        }
        (answer, _) => Ok(answer),
    }
}

async fn submit(page: &Page, field: &str, text: &str, progress: &Progress) -> Result<()> {
    let target = Target::new(Locator::Css(field.into()));
    let write = Write::fill(target, text.into());
    page.run(Op::act(Action::Write(write)), limits(FORM_WAIT), progress).await?;
    let home = page.tab.url();
    page.run(Op::act(Action::Press(Press::once("Enter".into()))), Limits::default(), progress).await?;
    if page.tab.url() == home { Err(Code::NotActionable.because("the form went nowhere")) } else { Ok(()) }
}

/// Reads where an engine's own link leads, without going there.
async fn follow_wrapper(page: &Page, link: &str) -> Option<String> {
    let response =
        fetch::first_response(page, &mut page.tab.intercept(), &Url::parse(link).ok()?, None, false).await.ok()?;
    if let Some(location) = response.redirect() {
        return Some(location.to_owned());
    }
    let body = response.body().await.ok()?.0;
    Some(SCRIPTED_REDIRECT.as_ref()?.captures(&String::from_utf8_lossy(&body))?[1].replace("&amp;", "&"))
}

async fn unwrap_links(page: &Page, mut hits: Vec<Hit>, engine: Engine) -> Vec<Hit> {
    let (own, deadline) = (page.tab.url(), Instant::now() + UNWRAP_LIMIT);
    for hit in hits.iter_mut().filter(|hit| results::is_wrapper(&hit.url, &own)) {
        hit.url = timeout_at(deadline, follow_wrapper(page, &hit.url)).await.ok().flatten().unwrap_or_default();
    }
    results::keep_real(hits, engine)
}

pub async fn in_browser(page: &Page, engine: Engine, query: &Query, progress: &Progress) -> Result<Answer> {
    let (home, field, path, parameter) = match engine {
        Engine::Bing | Engine::BingRss => (&query.settings.bing, Some("[name=q]:not([type=hidden])"), "search", "q"),
        Engine::So360 => (&query.settings.so360, None, "s", "q"),
        Engine::Sogou => (&query.settings.sogou, Some("#query"), "web", "query"),
    };
    let mark = page.tab.mark();
    let mut is_asked = false;
    if let Some(field) = field {
        visit(page, home.clone(), progress).await?;
        if let Ok(Answer::Challenge) = read(page, engine, progress).await {
            return Ok(Answer::Challenge);
        }
        is_asked = submit(page, field, &query.text, progress).await.is_ok();
    }
    if !is_asked {
        visit(page, address(home, path, &[(parameter, &query.text)]), progress).await?;
    }
    let mut answer = read(page, engine, progress).await;
    if answer
        .as_ref()
        .map_or_else(|error| error.transient, |answer| matches!(answer, Answer::Hits(hits, _) if hits.is_empty()))
    {
        let reader = page.reader(progress, limits(STEP_LIMIT));
        timeout(RESULTS_WAIT, reader.text_settles(mark, Instant::now() + RESULTS_WAIT)).await.ok();
        answer = read(page, engine, progress).await;
    }
    unwrapped(page, answer?, engine).await
}

async fn unwrapped(page: &Page, answer: Answer, engine: Engine) -> Result<Answer> {
    Ok(match answer {
        Answer::Hits(hits, next_page) => Answer::Hits(unwrap_links(page, hits, engine).await, next_page),
        challenge => challenge,
    })
}

pub async fn further_page(page: &Page, engine: Engine, url: &str, progress: &Progress) -> Result<Answer> {
    visit(page, web_url::parse("url", url)?, progress).await?;
    unwrapped(page, read(page, engine, progress).await?, engine).await
}
