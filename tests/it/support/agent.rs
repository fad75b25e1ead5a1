//! An MCP client on the binary.

use rmcp::{
    RoleClient, ServiceExt,
    model::{CallToolRequest, CallToolRequestParams, ClientConfig, ClientRequest, Implementation},
    service::{PeerRequestOptions, RequestHandle, RunningService},
};
use serde_json::{Value, json};
use tokio::process::Child;

use super::{Home, PROGRAM};

pub struct Agent {
    pub service: RunningService<RoleClient, ClientConfig>,
    pub server: Child,
}

fn parameters(tool: &str, arguments: Value) -> CallToolRequestParams {
    CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments.as_object().cloned().unwrap_or_default())
}

/// The ref on the `nth` line that has one and holds `text`.
pub fn ref_in(snapshot: &str, text: &str, nth: usize) -> Option<String> {
    let pattern = regex::Regex::new(r" \[((?:f\d+)?e\d+)\]").unwrap();
    snapshot
        .lines()
        .filter(|line| line.contains(text))
        .filter_map(|line| Some(pattern.captures(line)?[1].to_owned()))
        .nth(nth)
}

impl Agent {
    pub async fn spawn(home: &Home, arguments: &[&str]) -> Self {
        Self::named(home, arguments, "test").await
    }

    pub async fn named(home: &Home, arguments: &[&str], name: &str) -> Self {
        let config = ClientConfig::new(Default::default(), Implementation::new(name, "1"));
        let mut server = home.command(PROGRAM).args(arguments).spawn().unwrap();
        let service = config.serve((server.stdout.take().unwrap(), server.stdin.take().unwrap())).await.unwrap();
        Self { service, server }
    }

    pub async fn private(home: &Home) -> Self {
        Self::spawn(home, &[]).await
    }

    /// The first block: parsed where it is JSON, and whole where it is an image.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, Value> {
        let result = json!(self.service.call_tool(parameters(tool, arguments)).await.unwrap());
        assert!(result.get("structuredContent").is_none());
        let block = &result["content"][0];
        let value = block["text"]
            .as_str()
            .map_or_else(|| block.clone(), |text| serde_json::from_str(text).unwrap_or_else(|_| text.into()));
        if result["isError"] != true {
            return Ok(value);
        }
        assert!(value["success"] == false && value["error"].is_string() && value["code"].is_string(), "{value}");
        Err(value)
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments.clone()).await.unwrap_or_else(|error| panic!("{tool} {arguments}: {error}"))
    }

    pub async fn fails(&self, code: &str, tool: &str, arguments: Value) -> Value {
        let error = self.call(tool, arguments.clone()).await.expect_err(&format!("{tool} {arguments}"));
        assert_eq!(error["code"], code, "{tool} {arguments}: {error}");
        error
    }

    pub async fn begin(&self, tool: &str, arguments: Value) -> RequestHandle<RoleClient> {
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(parameters(tool, arguments)));
        self.service.send_cancellable_request(request, PeerRequestOptions::no_options()).await.unwrap()
    }

    pub async fn go(&self, url: impl AsRef<str>) -> Value {
        self.ok("navigate", json!({"url": url.as_ref()})).await
    }

    pub async fn snapshot(&self) -> String {
        self.ok("snapshot", json!({})).await["text"].as_str().unwrap().into()
    }

    #[cfg(target_os = "linux")]
    pub async fn daemon_id(&self) -> u32 {
        self.ok("edge_status", json!({})).await["daemon"]["pid"].as_u64().unwrap() as u32
    }

    #[cfg(target_os = "linux")]
    pub async fn restart_daemon(&self) {
        let former = self.daemon_id().await;
        super::processes::signal(former, libc::SIGKILL);
        let is_new =
            async || self.call("edge_status", json!({})).await.is_ok_and(|status| status["daemon"]["pid"] != former);
        super::eventually("another daemon serves", is_new).await;
    }

    /// Ends the server's input, and waits for it to exit.
    pub async fn end(mut self) {
        self.service.cancel().await.unwrap();
        assert!(self.server.wait().await.unwrap().success());
    }
}
