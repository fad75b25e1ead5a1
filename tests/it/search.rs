//! `search_web` and its commands, against the mock engines in `fixtures/engines`.

use axum::extract::Request;
use serde_json::{Value, json};

use crate::{
    has,
    support::{Agent, Home, Site, fixture, reply},
};

const QUERY: &str = "高血压防治指南";

#[derive(Clone, Copy, PartialEq)]
enum Mood {
    Good,
    /// Answers the query's first character.
    Degraded,
    Challenging,
    Slow,
}
use Mood::*;

fn answer(request: &Request, page: &str, mood: Mood) -> axum::response::Response {
    let html = [("content-type", "text/html; charset=utf-8")];
    let asked = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes())
        .find(|(name, _)| name == "q" || name == "query");
    let query = asked.map(|(_, query)| query.into_owned()).unwrap_or_default();
    let subject: String = query.chars().take(if mood == Degraded { 1 } else { 500 }).collect();
    match (mood, page) {
        (Slow, _) => reply(302, &[("location", "/hang")], ""),
        (Challenging, "sogou.html") => reply(302, &[("location", "/antispider/")], ""),
        (Challenging, "so360.html") => reply(200, &html, "<title>访问异常页面</title>"),
        (Challenging, _) => reply(200, &html, "<div id=b_captcha></div>"),
        _ => reply(
            200,
            &html,
            std::fs::read_to_string(fixture(&format!("engines/{page}")))
                .unwrap()
                .replace("{query}", &query)
                .replace("{subject}", &subject),
        ),
    }
}

/// Bing, So.com and Sogou; the moods end with that of Bing's feed.
async fn engines(moods: [Mood; 4]) -> (Home, [Site; 3]) {
    let (mut home, [bing, so360, sogou]) =
        (Home::new(), [Site::start().await, Site::start().await, Site::start().await]);
    bing.route("/", |request| answer(request, "bing.html", Good));
    bing.route("/search", move |request| {
        if request.uri().to_string().contains("format=rss") {
            answer(request, "bing-rss.xml", moods[3])
        } else {
            answer(request, "bing.html", moods[0])
        }
    });
    so360.route("/s", move |request| answer(request, "so360.html", moods[1]));
    sogou.route("/", |request| answer(request, "sogou.html", Good));
    sogou.route("/web", move |request| answer(request, "sogou.html", moods[2]));
    sogou.page("/link", "<script>window.location.replace(\"https://www.chinacdc.cn/qa\")</script>");
    for (name, site) in [("BING", &bing), ("SO360", &so360), ("SOGOU", &sogou)] {
        home.set(&format!("EDGE_AUTOMATION_{name}_URL"), site.url(""));
    }
    (home, [bing, so360, sogou])
}

fn urls(result: &Value) -> Vec<&str> {
    result["results"].as_array().unwrap().iter().map(|hit| hit["url"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn bing_is_asked_by_its_form_and_its_links_are_unwrapped() {
    let (mut home, [bing, so360, _]) = engines([Good; 4]).await;
    let agent = Agent::private(&home).await;
    let hit = json!({"title": format!("{QUERY} 全文"), "url": "https://www.nhc.gov.cn/guide", "snippet": format!("官方发布的{QUERY}。"), "engine": "bing"});
    assert_eq!(
        agent.ok("search_web", json!({"query": QUERY, "limit": 1})).await,
        json!({"query": QUERY, "engine": "bing", "total": 1, "dropped": 1, "results": [hit]})
    );
    has!(bing.requests("/search").concat(), "form=QBLH");
    assert_eq!(
        agent.ok("search_web", json!({"query": "C++ & \"rust\" #1", "trusted_only": false, "limit": 2})).await["total"],
        2
    );
    assert_eq!(agent.ok("search_web", json!({"query": QUERY, "trusted_only": false, "limit": 1})).await["total"], 1);
    assert!(so360.requests("/").is_empty());
    agent.end().await;
    home.set("EDGE_AUTOMATION_TRUSTED_DOMAINS", "a.test, NotWho.int");
    let both = home.run(&["search", "--json", "--limit", "2", QUERY, "measles"]).await.exits(0).json();
    assert_eq!((both.len(), &both[1]["query"], &both[1]["total"]), (2, &json!("measles"), &json!(2)));
}

#[tokio::test]
async fn a_failing_engine_is_named_and_the_next_is_tried() {
    for (moods, engine, found, blocked, degraded) in [
        ([Degraded, Good, Good, Good], "so360", &["https://www.pku.edu.cn/a"][..], Value::Null, json!(["bing"])),
        (
            [Challenging, Slow, Good, Good],
            "sogou",
            &["https://www.who.int/zh", "https://www.chinacdc.cn/qa"],
            json!(["bing", "so360"]),
            Value::Null,
        ),
        (
            [Degraded, Challenging, Challenging, Good],
            "bing-rss",
            &["https://www.cdc.gov/a"],
            json!(["so360", "sogou"]),
            json!(["bing"]),
        ),
    ] {
        let (home, _sites) = engines(moods).await;
        let agent = Agent::private(&home).await;
        let result = agent.ok("search_web", json!({"query": QUERY, "limit": found.len()})).await;
        assert_eq!(
            (&result["engine"], &urls(&result)[..], &result["blocked_engines"], &result["degraded_engines"]),
            (&json!(engine), found, &blocked, &degraded),
            "{result}"
        );
        agent.end().await;
    }
}

#[tokio::test]
async fn with_nothing_usable_it_says_so_and_rests_the_challengers() {
    let (home, [_, so360, _]) = engines([Degraded, Challenging, Degraded, Degraded]).await;
    let agent = Agent::private(&home).await;
    for reason in ["challenge", "resting"] {
        let result = agent.ok("search_web", json!({"query": QUERY})).await;
        assert_eq!((&result["total"], &result["degraded_engines"]), (&json!(0), &json!(["bing", "sogou", "bing-rss"])));
        has!(result["reasons"]["so360"], reason);
        has!(result["hint"], "No engine");
    }
    assert_eq!(so360.requests("/s").len(), 1);
    has!(home.run(&["search", QUERY]).await.exits(1).err, "no engine gave usable results");
    agent.end().await;
}

#[tokio::test]
async fn the_feed_needs_no_browser_and_a_probe_asks_every_engine() {
    let (mut home, [bing, ..]) = engines([Good, Challenging, Degraded, Good]).await;
    let verdicts: Vec<_> =
        home.run(&["probe", "--json"]).await.exits(0).json().iter().map(|row| row["usable"] == true).collect();
    assert_eq!(verdicts, [true, false, false, true]);
    home.set("EDGE_AUTOMATION_BROWSER", "no-such-browser");
    has!(
        home.run(&["search-rss", "--all", QUERY]).await.exits(0).out,
        "& more",
        "https://blog.example/a",
        "From the feed."
    );
    bing.file(
        "/search",
        &[],
        format!("<rss><channel><item><title>{QUERY}</title><link>https://blog.example/</link></item></channel></rss>"),
    );
    has!(home.run(&["search-rss", "--json", QUERY]).await.exits(0).json()[0]["hint"], "none is on a trusted domain");
    home.run(&["search", QUERY]).await.exits(2);
}

#[tokio::test]
async fn few_results_bring_in_the_next_engine_and_a_large_limit_the_next_page() {
    let (home, [bing, _, sogou]) = engines([Good; 4]).await;
    let agent = Agent::private(&home).await;
    let merged = agent.ok("search_web", json!({"query": QUERY})).await;
    let sources: Vec<_> = merged["results"].as_array().unwrap().iter().map(|hit| &hit["engine"]).collect();
    assert_eq!(sources, ["bing", "so360", "sogou", "sogou"], "{merged}");
    bing.route("/search", |request| {
        let first = if request.uri().to_string().contains("first=11") { 11 } else { 1 };
        let hit = |nth| {
            format!(
                "<li class=b_algo><h2><a href=https://a.{}/{nth}>{QUERY}</a></h2>",
                if nth % 2 == 0 { "gov" } else { "test" }
            )
        };
        let hits: String = (first..first + 10).map(hit).collect();
        reply(
            200,
            &[("content-type", "text/html; charset=utf-8")],
            format!("<ol id=b_results>{hits}</ol><a class=sb_pagN href='/search?first=11'>Next</a>"),
        )
    });
    for (limit, total) in [(10, 5), (20, 10)] {
        let found = agent.ok("search_web", json!({"query": QUERY, "limit": limit})).await;
        assert_eq!((&found["total"], &found["dropped"]), (&json!(total), &json!(total)), "{found}");
    }
    assert_eq!(sogou.requests("/web").len(), 1);
    agent.end().await;
}
