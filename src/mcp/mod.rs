//! Serves a tool table over MCP on standard input and output.

mod input;

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult, ErrorCode,
        Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
        ToolAnnotations,
    },
    service::RequestContext,
};
use serde_json::Value;

use crate::{
    client::Client,
    error::{Code, Result},
    output::Output,
    tools::{self, Effect},
};

struct Server(Arc<Client>);

fn declare(tool: &tools::Tool) -> Tool {
    let hints = ToolAnnotations::new()
        .read_only(tool.effect == Effect::ReadOnly)
        .destructive(tool.effect == Effect::Destructive);
    Tool::new(tool.name, tool.about, tool.schema()).with_annotations(hints)
}

fn present(tool: &str, result: Result<Output>) -> CallToolResult {
    let Output { value, images } = match result {
        Ok(output) => output,
        Err(error) => return CallToolResult::error(vec![ContentBlock::text(error.to_json().to_string())]),
    };
    let text = match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        _ if tool == "edge_snapshot" => Some(Output::snapshot_text(&value)),
        _ => Some(value.to_string()),
    };
    let images = images.into_iter().map(|image| ContentBlock::image(image.base64, image.mime));
    // A lone screenshot is its image first.
    let blocks = if tool.ends_with("screenshot") {
        images.chain(text.map(ContentBlock::text)).collect()
    } else {
        text.map(ContentBlock::text).into_iter().chain(images).collect()
    };
    CallToolResult::success(blocks)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(self.0.table().instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.table().tools.iter().map(declare).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some(info) = context.peer.peer_info() {
            self.0.introduce(&info.client_info.name);
        }
        let result = tokio::select! {
            biased;
            () = context.ct.cancelled() => Err(Code::Cancelled.because("The call was cancelled. The action may still have happened.")),
            result = self.0.call(&call.name, call.arguments.unwrap_or_default()) => result,
        };
        Ok(present(&call.name, result).into())
    }

    async fn on_custom_request(
        &self,
        CustomRequest { method, .. }: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        if method != input::OVERSIZED {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method, None));
        }
        let limit = input::MAX_LINE_BYTES >> 20;
        let error = Code::TooLarge
            .because(format!("The request is over {limit} MB, and nothing was done. Send less at a time."));
        Err(ErrorData::invalid_request(error.message.clone(), Some(error.to_json())))
    }
}

/// Returns at the end of input.
pub async fn serve(client: Arc<Client>) {
    match Server(client).serve((input::mended(), tokio::io::stdout())).await {
        Ok(running) => drop(running.waiting().await),
        Err(cause) => tracing::info!("no MCP session began: {cause}"),
    }
}
