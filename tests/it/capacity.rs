//! Results that fit the client.

use serde_json::json;

use crate::support::{Agent, Home, Site};

#[tokio::test]
async fn long_text_comes_in_pages_and_a_large_picture_as_a_jpeg() {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_MAX_TEXT_BYTES", "3000").set("EDGE_AUTOMATION_MAX_IMAGE_BYTES", "200000");
    let lines: String = (0..200).map(|line| format!("<p>第{line}行，会议决定继续推进。")).collect();
    let noise = "<canvas id=c width=400 height=400></canvas><script>const d = new ImageData(400, 400); d.data.forEach((_, i) => d.data[i] = i % 4 == 3 ? 255 : Math.random() * 256); c.getContext('2d').putImageData(d, 0, 0)</script>";
    let url = site.page("/", &format!("<meta charset=utf-8>{noise}{lines}"));
    let agent = Agent::private(&home).await;
    agent.go(&url).await;
    for (tool, mut arguments) in [("snapshot", json!({})), ("text", json!({})), ("fetch_text", json!({"url": url}))] {
        let mut whole = String::new();
        loop {
            let part = agent.ok(tool, arguments.clone()).await;
            assert!(part.to_string().len() <= 3000, "{tool}");
            whole += part["text"].as_str().unwrap();
            let Some(next) = part.get("next_offset") else { break };
            arguments["offset"] = next.clone();
        }
        assert!((0..200).all(|line| whole.matches(&format!("第{line}行，会议决定继续推进。")).count() == 1), "{tool}");
    }
    assert_eq!(agent.ok("screenshot", json!({})).await["mimeType"], "image/jpeg");
    agent.fails("too_large", "screenshot", json!({"format": "png"})).await;
    agent.end().await;
}

#[tokio::test]
async fn each_known_client_gets_no_more_than_it_takes() {
    let (home, site) = (Home::new(), Site::start().await);
    let noisy = "<script>for (let n = 0; n < 120; n++) { console.log('长'.repeat(150)); fetch('/data?' + 'x'.repeat(150) + n) }</script>";
    let links: String =
        (0..400).map(|line| format!("<p><a href=/{line}>第{line}行</a>{}", "会议决定继续推进。".repeat(12))).collect();
    let url = site.page("/", &format!("<meta charset=utf-8>{noisy}{links}"));
    let host = Agent::private(&home).await;
    host.ok("start", json!({})).await;
    for (name, limit) in [
        ("opencode", 51_200),
        ("kimi-code", 50_000),
        ("github-copilot-developer", 20_480),
        ("codex-mcp-client", 10_000),
        ("Visual Studio Code", 8192),
    ] {
        let agent = Agent::named(&home, &[], name).await;
        agent.go(&url).await;
        let page = json!({"url": url, "whole": true});
        assert!(agent.ok("fetch_text", page).await["next_offset"].is_number(), "{name}");
        for (tool, arguments) in [
            ("snapshot", json!({})),
            ("network", json!({})),
            ("console", json!({})),
            ("fetch_links", json!({"url": url})),
            ("fetch_text", json!({"url": url, "whole": true})),
        ] {
            let bytes = agent.ok(tool, arguments).await.to_string().len();
            assert!((2000..limit).contains(&bytes), "{name} {tool}: {bytes}");
        }
        agent.end().await;
    }
    host.end().await;
}
