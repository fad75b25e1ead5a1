//! Writes that are long, or run out of time.

use serde_json::json;

use crate::support::{Agent, Home, Site};

#[tokio::test]
async fn twenty_thousand_lines_go_in_whole() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    // The browser itself takes many seconds over so much text on a slow machine.
    agent.ok("start", json!({"timeout_ms": 50_000})).await;
    agent.go(site.page("/", "<textarea oninput='document.title = value.length'></textarea>")).await;
    let lines: String = (0..20_000).map(|line| format!("  line {line}\n")).collect();
    let outcome = agent.ok("fill", json!({"css": "textarea", "value": lines})).await;
    assert_eq!((&outcome["match"], &outcome["tab"]["title"]), (&json!(true), &json!(lines.len().to_string())));
    assert!(outcome.to_string().len() < 3000, "{outcome}");
    agent.end().await;
}

#[tokio::test]
async fn a_batch_that_runs_out_of_time_says_how_far_it_got() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", "<input><button onclick='textContent++'>0</button>")).await;
    let click = json!({"action": "click", "css": "button"});
    let slow = json!({"action": "type", "css": "input", "text": "abcdefghij", "delay": 10_000});
    let error = agent.fails("deadline_exceeded", "batch", json!({"steps": [click, slow, click]})).await;
    let typed = error["typedSoFar"].as_u64().unwrap() as usize;
    assert_eq!((&error["failed_step"], &error["remaining"]), (&json!(1), &json!("abcdefghij"[typed..])));
    assert_eq!(agent.ok("text", json!({"css": "input"})).await["text"], "abcdefghij"[..typed]);
    assert_eq!(agent.ok("text", json!({"css": "button"})).await["text"], "1");
    agent.end().await;
}
