//! Pages from a seed, whose truth the test knows. Every answer must be right, or say that it does not know.

mod forms;
mod tables;

use std::ops::Range;

use fastrand::Rng;
use futures::future::join_all;
use serde_json::{Value, json};

use crate::support::{Agent, Everyday, Home, Site, fixture, reply};

/// The share of the pages that can be done which must be done, in percent.
const GOAL: usize = 90;

#[derive(Debug, PartialEq)]
enum Verdict {
    Done,
    /// It could be done, and the answer was that it is not, or is not known.
    NotDone,
    /// It could not be done, and the answer said so.
    Declined,
    FalseClaim(String),
}

/// One page, and the steps that a model would take on it.
trait Trial {
    const MODULE: &str;

    fn from_seed(random: &mut Rng) -> Self;
    fn plan(&self) -> Value;
    fn steps(&self) -> Vec<Value>;
    /// `seen` is what the page reported, in its order.
    fn judge(&self, batch: &Value, seen: &[Value]) -> Verdict;
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

async fn site_with_modules() -> Site {
    let site = Site::start().await;
    for name in ["dom", "pagers", "table", "lists", "form"] {
        let code = std::fs::read(fixture(&format!("generated/{name}.js"))).unwrap();
        site.file(&format!("/{name}.js"), &[("content-type", "text/javascript; charset=utf-8")], code);
    }
    site.route("/broken", |_| reply(500, &[], "broken"));
    site
}

/// Gives the verdict, and what it takes to look into it.
async fn try_seed<T: Trial>(agent: &Agent, prefix: &str, site: &Site, seed: u64) -> (Verdict, String) {
    let trial = T::from_seed(&mut Rng::with_seed(seed));
    let (mut plan, mut steps) = (trial.plan(), trial.steps());
    (plan["seed"], plan["randomClasses"]) = (seed.into(), seed.is_multiple_of(2).into());
    let scripts = format!(
        "<script id=plan type=application/json>{plan}</script><script type=module src=/{}.js></script>",
        T::MODULE
    );
    let url = site.page(&format!("/{seed}"), &format!("<title>Generated</title><body>{scripts}"));
    agent.ok(&format!("{prefix}navigate"), json!({"url": url})).await;
    agent.ok(&format!("{prefix}console"), json!({"clear": true})).await;
    for step in steps.iter_mut().filter(|_| !prefix.is_empty()) {
        *step = crate::cases::step_for_bridge(step.take());
    }
    let mut batch =
        agent.call(&format!("{prefix}batch"), json!({"steps": steps})).await.unwrap_or_else(|failure| failure);
    let console = agent.ok(&format!("{prefix}console"), json!({})).await;
    let messages = console["messages"].as_array().unwrap().iter();
    let reports = messages.filter_map(|message| message["text"].as_str()?.strip_prefix("seen:"));
    let seen: Vec<Value> = reports.map(|report| serde_json::from_str(report).unwrap()).collect();
    let verdict = trial.judge(&batch, &seen);
    for long in [plan.get_mut("rows"), batch["results"][0].get_mut("rows")].into_iter().flatten() {
        *long = long.as_array().map(Vec::len).into();
    }
    let account =
        format!("{} {seed}: {verdict:?}\n  plan {plan}\n  got {}\n  seen {}", T::MODULE, batch["results"], json!(seen));
    (verdict, account)
}

async fn try_seeds<T: Trial>(seeds: impl Iterator<Item = u64>, is_bridge: bool) -> Vec<(Verdict, String)> {
    let (home, site) = (Home::new(), site_with_modules().await);
    let (browser, agent) = if is_bridge {
        let (browser, agent) = Everyday::start(&home).await;
        agent.ok("edge_tab_new", json!({})).await;
        (Some(browser), agent)
    } else {
        (None, Agent::private(&home).await)
    };
    let mut verdicts = Vec::new();
    for seed in seeds {
        verdicts.push(try_seed::<T>(&agent, if is_bridge { "edge_" } else { "" }, &site, seed).await);
    }
    agent.end().await;
    if let Some(browser) = browser {
        browser.quit().await;
    }
    verdicts
}

fn hold_to_goals(name: &str, verdicts: &[(Verdict, String)]) {
    let count = |wanted: Verdict| verdicts.iter().filter(|(verdict, _)| *verdict == wanted).count();
    let (done, not_done, declined) = (count(Verdict::Done), count(Verdict::NotDone), count(Verdict::Declined));
    let false_claims = verdicts.len() - done - not_done - declined;
    for (verdict, account) in verdicts {
        if verdicts.len() == 1 || !matches!(verdict, Verdict::Done | Verdict::Declined) {
            println!("{account}");
        }
    }
    let possible = done + not_done;
    println!(
        "{name}: {} pages, {false_claims} false claims, {done} done of {possible} that can be done",
        verdicts.len()
    );
    assert_eq!(false_claims, 0);
    assert!(done * 100 >= possible * GOAL);
}

/// The last of the browsers is driven through the bridge.
async fn check<T: Trial>(seeds: Range<u64>, browsers: u64) {
    let share = |nth| seeds.clone().filter(move |seed| seed / 2 % browsers == nth);
    let runs = (0..browsers).map(|nth| try_seeds::<T>(share(nth), nth + 1 == browsers));
    hold_to_goals(T::MODULE, &join_all(runs).await.into_iter().flatten().collect::<Vec<_>>());
}

#[tokio::test]
async fn tables_are_whole_or_say_that_they_may_not_be() {
    check::<tables::Table>(1..25, 2).await;
}

#[tokio::test]
async fn forms_are_sent_as_written_or_say_that_they_were_not() {
    check::<forms::Form>(1..25, 2).await;
}

fn wanted_seeds() -> Range<u64> {
    let range = std::env::var("SEEDS").expect("SEEDS, such as 1..1001");
    let (from, to) = range.split_once("..").expect("SEEDS, such as 1..1001");
    from.parse().unwrap()..to.parse().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "scripts/claims runs it"]
async fn many_tables() {
    check::<tables::Table>(wanted_seeds(), 4).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "scripts/claims runs it"]
async fn many_forms() {
    check::<forms::Form>(wanted_seeds(), 4).await;
}
