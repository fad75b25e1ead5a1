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

#[tokio::test]
async fn a_form_waits_for_a_person_and_a_call_that_ends_is_cancelled() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = "<form action=/booked toolname=book tooldescription='Books a table'><label>Guest <input name=guest></label><button>Book</button></form>\
        <script>document.modelContext.registerTool({name: 'pay', description: 'Pays', annotations: {consequentialHint: true}, \
            execute: (_, {signal}) => new Promise(() => { signal.onabort = () => fetch('/cancelled'); fetch('/paying') })})</script>";
    let caller = Caller::start(&home, false).await;
    caller.go(&site.page("/", page)).await;
    let tools = caller.ok("page_tool", json!({})).await;
    let marks = |name: &str| {
        let tool = tools["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
        (tool["consequential"] == true, tool["waits_for_person"] == true)
    };
    assert_eq!([marks("book"), marks("pay")], [(false, true), (true, false)], "{tools}");
    let filled = caller.ok("page_tool", json!({"name": "book", "input": {"guest": "Ann"}})).await;
    has!(filled, "waits for a person", "Ann");
    assert!(filled.get("result").is_none() && site.requests("/booked").is_empty());

    let paying = caller.agent.begin("page_tool", json!({"name": "pay"})).await;
    site.asked_for("/paying").await;
    paying.cancel(None).await.unwrap();
    site.asked_for("/cancelled").await;
    caller.ok("click", json!({"target": "Book"})).await;
    site.asked_for("/booked?guest=Ann").await;
    caller.end().await;
}
