//! The record of what an agent did, and its report.

use serde_json::{Value, json};

use crate::{
    has,
    support::{Caller, Home, Site, eventually},
};

fn entries(home: &Home) -> Vec<Value> {
    let lines: String = home
        .list("log")
        .iter()
        .filter(|name| name.ends_with(".jsonl"))
        .map(|name| home.read(format!("log/{name}")))
        .collect();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

async fn each_call_and_step_is_recorded(is_bridge: bool) {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_ACTION_LOG", home.path.join("log"));
    let caller = Caller::start(&home, is_bridge).await;
    caller
        .go(&site.page("/", "<input type=password aria-label=Key><button>&lt;img src=x&gt;</button><p>Twin<p>Twin"))
        .await;
    let value = if is_bridge { "text" } else { "value" };
    let steps = json!([
        {"action": "fill", "target": "Key", value: "admin"},
        {"action": "click", "target": "button"},
        {"action": "fill", "target": "p", value: "never-typed"},
        {"action": "snapshot"},
    ]);
    caller.fails("ambiguous_target", "batch", json!({"steps": steps})).await;
    let mut logged = entries(&home);
    // The test itself has asked whether the bridge is up.
    logged.retain(|entry| entry["tool"] != "edge_status");
    let told =
        |entry: &Value| format!("{} {}", entry["tool"].as_str().unwrap().trim_start_matches("edge_"), entry["success"]);
    assert_eq!(
        logged.iter().map(told).collect::<Vec<_>>(),
        ["navigate true", "fill true", "click true", "fill false", "batch false"]
    );
    assert!(!["admin", "never-typed"].iter().any(|password| json!(logged).to_string().contains(password)));
    for entry in &logged[..4] {
        let picture = home.path.join("log").join(entry["picture"].as_str().unwrap());
        eventually("its picture is written", async || {
            std::fs::read(&picture).is_ok_and(|bytes| bytes.starts_with(b"\xff\xd8"))
        })
        .await;
    }
    caller.end().await;
    let report = home.read(home.run(&["report", "log"]).await.exits(0).out.trim());
    has!(report, "&lt;img src=x&gt;", "2 elements match", "data:image/jpeg");
    assert!(!report.contains("<img src=x"));
}

#[tokio::test]
async fn each_call_and_step_is_recorded_in_private_mode() {
    each_call_and_step_is_recorded(false).await;
}

#[tokio::test]
async fn each_call_and_step_is_recorded_in_the_bridge() {
    each_call_and_step_is_recorded(true).await;
}

#[tokio::test]
async fn the_oldest_lines_make_room_and_no_other_file_does() {
    let mut home = Home::new();
    home.set("EDGE_AUTOMATION_ACTION_LOG", home.path.join("log")).set("EDGE_AUTOMATION_ACTION_LOG_BYTES", "10000");
    home.write("log/picture-of-ann.jpg", [0; 20_000]);
    let caller = Caller::start(&home, false).await;
    for nth in 0..100 {
        caller.fails("invalid_argument", "navigate", json!({"url": format!("call {nth}")})).await;
    }
    caller.end().await;
    let kept = json!(entries(&home)).to_string();
    assert!(kept.len() <= 10_000 && kept.contains("call 99") && !kept.contains("call 10"), "{kept}");
    assert!(home.list("log").contains(&"picture-of-ann.jpg".into()));
}
