//! Saved jobs, checked against what the application has stored.

mod app;
mod drafts;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod rows;

use serde_json::{Value, json};

use crate::support::{Agent, Everyday, Home};

/// A client of either mode, whose tools go by private mode's names.
struct Caller {
    agent: Agent,
    browser: Option<Everyday>,
}

impl Caller {
    async fn start(home: &Home, is_bridge: bool) -> Self {
        if !is_bridge {
            return Self { agent: Agent::private(home).await, browser: None };
        }
        let (browser, agent) = Everyday::start(home).await;
        Self { agent, browser: Some(browser) }
    }

    fn name(&self, tool: &str) -> String {
        format!("{}{tool}", if self.browser.is_some() { "edge_" } else { "" })
    }

    async fn job(&self, arguments: Value) -> Value {
        self.agent.ok(&self.name("job"), arguments).await
    }

    async fn save(&self, job: Value) -> Value {
        self.job(json!({"do": "save", "name": "add", "job": job})).await
    }

    /// To its end, for the rows of a CSV.
    async fn run(&self, home: &Home, rows: &str, mut options: Value) -> Value {
        home.write("cache/rows.csv", rows);
        let fixed = json!({"do": "run", "name": "add", "rows": "rows.csv", "wait_ms": 600_000});
        options.as_object_mut().unwrap().extend(fixed.as_object().unwrap().clone());
        self.job(options).await
    }

    async fn end(self) {
        self.agent.end().await;
        if let Some(browser) = self.browser {
            browser.quit().await;
        }
    }
}
