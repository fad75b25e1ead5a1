//! What an MCP client sees of the protocol itself.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{
    has,
    support::{Agent, Everyday, Home, PROGRAM, eventually, fixture},
};

fn initialize() -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}})
}

fn assert_flat(schema: &Value) {
    assert!(schema["type"].is_string(), "{schema}");
    assert!(["$ref", "oneOf", "anyOf", "allOf", "format"].iter().all(|key| schema.get(key).is_none()), "{schema}");
    let is_bare_object = |inner: &Value| {
        inner["type"] == "object" && inner["properties"].as_object().is_none_or(|fields| fields.is_empty())
    };
    let mut inner =
        schema["properties"].as_object().into_iter().flat_map(|fields| fields.values()).chain([&schema["items"]]);
    assert!(!inner.any(is_bare_object), "{schema}");
    if schema["type"] == "array" {
        assert_flat(&schema["items"]);
    }
    schema["properties"].as_object().into_iter().flat_map(|properties| properties.values()).for_each(assert_flat);
}

#[tokio::test]
async fn tool_lists_are_flat_small_and_honest() {
    let home = Home::new();
    for (arguments, count, prefix) in [(&[][..], 34, ""), (&["bridge", "mcp"], 40, "edge_")] {
        let agent = Agent::spawn(&home, arguments).await;
        let tools = json!(agent.service.list_all_tools().await.unwrap());
        let tool = |name: &str| tools.as_array().unwrap().iter().find(|tool| tool["name"] == format!("{prefix}{name}"));
        assert_eq!(tools.as_array().unwrap().len(), count);
        tools.as_array().unwrap().iter().for_each(|tool| assert_flat(&tool["inputSchema"]));
        assert_eq!(tool("snapshot").unwrap()["annotations"]["readOnlyHint"], true);
        assert_eq!(tool("click").unwrap()["annotations"]["destructiveHint"], true);
        assert_eq!(tool("eval").is_some(), prefix == "edge_");
        assert!(prefix == "edge_" || tools.to_string().len() < 21_000, "{}", tools.to_string().len());
        has!(json!(agent.service.peer_info()), "untrusted");
        agent.end().await;
    }
    assert!(home.list("").is_empty());
}

#[tokio::test]
async fn bad_arguments_are_named_and_start_nothing() {
    let home = Home::new();
    let agent = Agent::private(&home).await;
    for (tool, arguments, named) in [
        ("navigate", json!({}), "url"),
        ("navigate", json!({"url": "file:///etc/hostname"}), "http or https"),
        ("navigate", json!({"url": "http://a.test", "history": "back"}), "exactly one"),
        ("start", json!({"timeout_ms": 0}), "timeout_ms: must be a whole number from 1 to 60000"),
        ("start", json!({"browser": "/bin/sh"}), "browser: is not a parameter"),
        ("start", json!({"download_dir": "~/.ssh"}), "dot-folder"),
        ("click", json!({}), "exactly one of ref, css or role"),
        ("click", json!({"ref": "e1", "css": "a"}), "exactly one"),
        ("click", json!({"x": 1}), "x, y"),
        ("click", json!({"ref": "button"}), "ref:"),
        ("fill", json!({"css": "a"}), "value: is required"),
        ("select", json!({"css": "a"}), "value, label"),
        ("snapshot", json!({"mode": "all"}), "full, interactive, compact"),
        ("screenshot", json!({"path": "a.png"}), "path"),
        ("wait", json!({}), "something to wait for"),
        ("batch", json!({"steps": [{"action": "batch"}]}), "steps[0].action"),
        ("batch", json!({"steps": [{"action": "eval", "code": "1"}]}), "steps[0]"),
        ("search_web", json!({"query": " "}), "query"),
        ("edge_eval", json!({"code": "1"}), "edge_eval"),
    ] {
        has!(agent.fails("invalid_argument", tool, arguments).await["error"], named);
    }
    agent.fails("upload_refused", "upload", json!({"css": "a", "files": "a.txt"})).await;
    assert!(home.list("").is_empty());
}

#[tokio::test]
async fn junk_on_the_input_leaves_the_server_answering() {
    let lines = [
        json!({"jsonrpc": "2.0", "id": 0, "method": "logging/setLevel", "params": {"level": "info"}}).to_string(),
        initialize().to_string(),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        "not json".into(),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "fill", "arguments": {"value": "x".repeat(20 << 20)}}}).to_string(),
        json!({"method": "tools/call", "params": {"name": "fill", "arguments": {"value": "中".repeat(7 << 20), "id": 9}}, "jsonrpc": "2.0", "id": "last"}).to_string(),
        json!({"jsonrpc": "2.0", "id": 6, "method": "no/such"}).to_string(),
        json!({"jsonrpc": "2.0", "id": 3, "method": "logging/setLevel", "params": {"level": "info"}}).to_string(),
        json!({"jsonrpc": "2.0", "id": 4, "method": "tools/call", "params": {"name": "close", "arguments": null}}).to_string(),
        r#"{"jsonrpc": "2.0", "id": 5, "method": "tools/call", "params": {"name": "close", "arguments": {"\ud83d": 1}}}"#.into(),
    ];
    let replies = Home::new().run_as(PROGRAM, &[], (lines.join("\r\n") + "\n").as_bytes()).await.exits(0).json();
    assert!(replies.iter().all(|reply| reply["jsonrpc"] == "2.0"));
    let error = |id: Value| &replies.iter().find(|reply| reply["id"] == id).expect("a reply")["error"];
    for id in [json!(2), json!("last")] {
        has!(error(id), "-32600", "over 16 MB", "too_large");
    }
    assert_eq!(error(json!(6))["code"], -32601);
    for id in [0, 1, 3, 4, 5] {
        assert!(replies.iter().any(|reply| reply["id"] == id && reply["result"].is_object()), "{id}: {replies:?}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_request_larger_than_the_memory_cap_is_refused_within_it() {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

    use crate::support::processes::{MEMORY_CAP_MB, assert_kept_memory_cap};

    let home = Home::new();
    let mut server = home.command(PROGRAM).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    input.write_all(format!("{}\n", initialize()).as_bytes()).await.unwrap();
    replies.next_line().await.unwrap();
    input.write_all(br#"{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": ""#).await.unwrap();
    let megabyte = vec![b'x'; 1 << 20];
    for _ in 0..MEMORY_CAP_MB {
        input.write_all(&megabyte).await.unwrap();
    }
    input.write_all(b"\"}}\n").await.unwrap();
    has!(replies.next_line().await.unwrap().unwrap(), r#""id":2"#, "too_large");
    assert_kept_memory_cap(server.id().unwrap());
}

#[tokio::test]
async fn the_reference_page_is_current() {
    let committed = std::fs::read_to_string(fixture("../docs/tools.md")).unwrap().replace('\r', "");
    assert!(Home::new().run(&["reference"]).await.out == committed, "run: cargo run -- reference > docs/tools.md");
}

#[tokio::test]
async fn the_plugins_tool_names_fit_in_64_characters() {
    let home = Home::new();
    let agent = Agent::private(&home).await;
    let longest = agent.service.list_all_tools().await.unwrap().iter().map(|tool| tool.name.len()).max().unwrap();
    for manifest in ["../.claude-plugin/plugin.json", "../.zcode-plugin/plugin.json"] {
        let plugin: Value = serde_json::from_slice(&std::fs::read(fixture(manifest)).unwrap()).unwrap();
        let server = plugin["mcpServers"].as_object().unwrap().keys().next().unwrap();
        assert!(format!("mcp__plugin_{}_{server}__", plugin["name"].as_str().unwrap()).len() + longest <= 64);
    }
    agent.end().await;
}

#[tokio::test]
async fn a_client_on_the_newest_protocol_is_named_and_hears_of_a_long_calls_progress() {
    let home = Home::new();
    let (mut browser, _) = Everyday::start(&home).await;
    let about = json!({
        "progressToken": "mine",
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "Newest", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let call = json!({"name": "edge_wait", "arguments": {"text": "never", "timeout": 40_000}, "_meta": about});
    let mut server = home.command(PROGRAM).args(["bridge", "mcp"]).spawn().unwrap();
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call});
    server.stdin.as_mut().unwrap().write_all(format!("{request}\n").as_bytes()).await.unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    has!(lines.next_line().await.unwrap().unwrap(), "notifications/progress", "mine", "edge_wait");
    eventually("the popup has its name", async || {
        browser.in_worker("chrome.storage.session.get('holders')").await.to_string().contains("Newest")
    })
    .await;
    browser.quit().await;
}
