//! A client of either mode, for a test that is the same in both.

use serde_json::{Value, json};

use super::{Agent, Everyday, Home};

pub struct Caller {
    pub agent: Agent,
    browser: Option<Everyday>,
}

impl Caller {
    pub async fn start(home: &Home, is_bridge: bool) -> Self {
        if !is_bridge {
            return Self { agent: Agent::private(home).await, browser: None };
        }
        let (browser, agent) = Everyday::start_with(home, &["--enable-features=WebMCP"]).await;
        Self { agent, browser: Some(browser) }
    }

    /// `tool` and its arguments are in private mode's words.
    pub async fn call(&self, tool: &str, mut arguments: Value) -> Result<Value, Value> {
        if self.browser.is_none() {
            return self.agent.call(tool, arguments).await;
        }
        if let Some(value) = arguments.as_object_mut().unwrap().remove("value") {
            arguments["text"] = value;
        }
        self.agent.call(&format!("edge_{}", if tool == "press" { "key" } else { tool }), arguments).await
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments.clone()).await.unwrap_or_else(|error| panic!("{tool} {arguments}: {error}"))
    }

    pub async fn fails(&self, code: &str, tool: &str, arguments: Value) -> Value {
        let error = self.call(tool, arguments.clone()).await.expect_err(&format!("{tool} {arguments}"));
        assert_eq!(error["code"], code, "{tool} {arguments}: {error}");
        error
    }

    pub async fn go(&self, url: &str) -> Value {
        self.ok("navigate", json!({"url": url})).await
    }

    pub async fn snapshot(&self) -> String {
        let page = self.ok("snapshot", json!({"mode": "full"})).await;
        page.get("text").unwrap_or(&page).as_str().unwrap().into()
    }

    pub async fn end(self) {
        self.agent.end().await;
        if let Some(browser) = self.browser {
            browser.quit().await;
        }
    }
}
