//! Serves a tool table over MCP on standard input and output.

mod input;

use std::{convert::Infallible, sync::Arc, time::Duration};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult, ErrorCode,
        Implementation, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
        ServerConfig, Tool, ToolAnnotations,
    },
    service::RequestContext,
};

use crate::{
    error::Code,
    jobs::JobManager,
    output::{self, Body, CallResult},
    page::report::Report,
    tools::{self, Effect, Mode},
};

const PROGRESS_PERIOD: Duration = Duration::from_secs(2);

struct Server(Arc<JobManager>);

fn declare(name: &'static str, tool: &tools::Tool, mode: Mode) -> Tool {
    let hints = ToolAnnotations::new()
        .read_only(tool.effect == Effect::ReadOnly)
        .destructive(tool.effect == Effect::Destructive);
    Tool::new(name, tool.about, tool.schema(mode)).with_annotations(hints)
}

fn present(result: CallResult, mode: Mode) -> CallToolResult {
    let output = match result {
        Ok(output) => output,
        Err(failure) => return CallToolResult::error(vec![ContentBlock::text(failure.to_json().to_string())]),
    };
    let images = output.images().into_iter().map(|image| ContentBlock::image(&image.base64, &image.mime));
    let json = || ContentBlock::text(output.to_json().to_string());
    CallToolResult::success(match (&output.body, mode) {
        (Body::Started(tab) | Body::TabOpened(tab), _) => vec![ContentBlock::text(tab.to_string())],
        (Body::Page(Report::Snapshot(snapshot)), Mode::Bridge) => {
            vec![ContentBlock::text(output::plain_text(&snapshot.part, &output.notes))]
        }
        (Body::Page(Report::Image(image)), Mode::Private) if image.note.is_none() => images.collect(),
        (Body::Page(Report::Image(_)), _) => images.chain([json()]).collect(),
        _ => [json()].into_iter().chain(images).collect(),
    })
}

/// Tells a client that asked for it that the call is alive, which also keeps some from giving up on it.
async fn send_progress(context: &RequestContext<RoleServer>, tool: &str) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let started = tokio::time::Instant::now();
    let mut ticks = tokio::time::interval_at(started + PROGRESS_PERIOD, PROGRESS_PERIOD);
    loop {
        let seconds = (ticks.tick().await - started).as_secs();
        let mut progress = ProgressNotificationParam::new(token.clone(), seconds as f64);
        progress.message = Some(format!("{tool} has been running for {seconds} s"));
        context.peer.notify_progress(progress).await.ok();
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(self.0.client.mode().instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mode = self.0.client.mode();
        Ok(ListToolsResult::with_all_items(mode.tools().map(|(name, tool)| declare(name, tool, mode)).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = context.client_info().map(|info| info.name.clone());
        caller.iter().for_each(|name| self.0.client.introduce(name));
        let result = tokio::select! {
            biased;
            () = context.ct.cancelled() => Err(Code::Cancelled.because("The call was cancelled. The action may still have happened.").into()),
            result = self.0.call(caller.as_deref().unwrap_or(""), &call.name, call.arguments.unwrap_or_default()) => result,
            never = send_progress(&context, &call.name) => match never {},
        };
        Ok(present(result, self.0.client.mode()).into())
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
pub async fn serve(manager: Arc<JobManager>) {
    match Server(manager).serve((input::mended(), tokio::io::stdout())).await {
        Ok(running) => drop(running.waiting().await),
        Err(cause) => tracing::info!("no MCP session began: {cause}"),
    }
}
