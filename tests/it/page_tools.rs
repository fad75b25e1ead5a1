//! A page's own tools, by WebMCP.

use serde_json::json;

use crate::{
    has,
    support::{Caller, Everyday, Home, Site},
};

const PAGE: &str = "<p id=cart>Empty</p><script>\
    const inputSchema = {type: 'object', properties: {item: {type: 'string'}}};\
    document.modelContext?.registerTool({name: 'add', description: 'Adds to the cart', inputSchema, \
        execute: async ({item}) => ({added: cart.textContent = item})});\
    document.modelContext?.registerTool({name: 'break', description: 'Fails', execute() { throw Error('Out of stock') }})</script>";

async fn a_page_tool_is_listed_and_called(is_bridge: bool) {
    let (home, site) = (Home::new(), Site::start().await);
    let caller = Caller::start(&home, is_bridge).await;
    caller.go(&site.page("/", PAGE)).await;
    has!(caller.ok("page_tool", json!({})).await["tools"], "Adds to the cart", r#""item":{"type":"string"}"#);
    has!(caller.snapshot().await, "for page_tool: \"add\", \"break\"");
    let added = caller.ok("page_tool", json!({"name": "add", "input": {"item": "Lamp"}})).await;
    assert_eq!(added["result"], json!({"added": "Lamp"}), "{added}");
    has!(added["changes"], "Lamp");
    has!(
        caller.fails("script_error", "page_tool", json!({"name": "break"})).await,
        "Out of stock",
        r#""input":"sent""#
    );
    caller.go(&site.page("/plain", "No tools")).await;
    assert_eq!(caller.ok("page_tool", json!({})).await["tools"], json!([]));
    assert_eq!(caller.fails("target_not_found", "page_tool", json!({"name": "add"})).await["input"], "none");
    caller.end().await;
}

#[tokio::test]
async fn a_page_tool_is_listed_and_called_in_private_mode() {
    a_page_tool_is_listed_and_called(false).await;
}

#[tokio::test]
async fn a_page_tool_is_listed_and_called_in_the_bridge() {
    a_page_tool_is_listed_and_called(true).await;
}

#[tokio::test]
async fn a_browser_without_webmcp_says_so() {
    let (home, site) = (Home::new(), Site::start().await);
    let (browser, agent) = Everyday::start_with(&home, &["--disable-blink-features=WebMCP"]).await;
    agent.ok("edge_navigate", json!({"url": site.page("/", PAGE)})).await;
    has!(agent.fails("page_tools_unavailable", "edge_page_tool", json!({})).await, "WebMCP");
    agent.end().await;
    browser.quit().await;
}
