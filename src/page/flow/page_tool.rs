//! Lists and calls the tools that a page offers by WebMCP. All that they say is page content.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{settle::settle, wait};
use crate::{
    error::{Code, Result},
    page::{
        input::{Driver, SentInput},
        op::PageToolCall,
        report::{ActionResult, Detail, PageToolInfo, PageToolList},
        watch::{BrowserKind, TabState, ToolResponse},
    },
    progress::InputEvent,
    sync::Undo,
    text,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invoked {
    invocation_id: String,
}

async fn require_support(driver: Driver<'_>) -> Result<()> {
    wait::until_drawn(driver).await?;
    let has_tools = !driver.tab.state.lock().offered_tools().is_empty();
    let unavailable = |cause: &str| {
        Code::PageToolsUnavailable.because(format!("{cause} Use the page as a person does, with snapshot and click."))
    };
    if has_tools {
        return Ok(());
    }
    if let Err(refusal) = driver.tab.session.tell("WebMCP.enable", json!({})).await {
        let is_relayed = driver.tab.kind == BrowserKind::Everyday;
        let cause =
            if is_relayed { "This browser lets no extension use WebMCP." } else { "This browser has no WebMCP." };
        return Err(if refusal.code == Code::BrowserError { unavailable(cause) } else { refusal });
    }
    match driver.call.unless_stalled(driver.call.main_script().await?.has_model_context()).await? {
        true => Ok(()),
        false => Err(unavailable("WebMCP is off in this browser, or on this page, which needs HTTPS for it.")),
    }
}

pub async fn list(driver: Driver<'_>) -> Result<PageToolList> {
    require_support(driver).await?;
    let (mut tools, mut chars, offered) = (Vec::new(), 0, driver.tab.state.lock().offered_tools());
    for tool in offered {
        let declared = tool.declared;
        let (consequential, waits_for_person) = (declared.annotations.consequential, declared.waits_for_person());
        chars += declared.description.len() + declared.input_schema.to_string().len();
        let (description, input_schema) = match chars <= driver.call.limits.max_snapshot_chars {
            true => (declared.description, declared.input_schema),
            false => ("[left out: the list is too long]".into(), Value::Null),
        };
        tools.push(PageToolInfo { name: declared.name, description, input_schema, consequential, waits_for_person });
    }
    Ok(PageToolList { tools })
}

pub async fn call(driver: Driver<'_>, PageToolCall { name, input }: &PageToolCall) -> Result<SentInput> {
    let (tab, call) = (driver.tab, driver.call);
    require_support(driver).await?;
    let mut offered = tab.state.lock().offered_tools();
    let names: Vec<_> = offered.iter().map(|tool| text::quote(text::prefix(&tool.declared.name, 60))).collect();
    offered.retain(|tool| tool.declared.name == *name);
    // As with a target, the main frame's comes first.
    let tool = match (offered.iter().find(|tool| tool.declared.frame_id == tab.main_frame), &offered[..]) {
        (Some(tool), _) | (_, [tool]) => tool,
        (_, []) => {
            return Err(
                Code::TargetNotFound.because(format!("The page has no such tool. It has: [{}].", names.join(", ")))
            );
        }
        _ => return Err(Code::AmbiguousTarget.because("Several frames offer a tool of that name.")),
    };
    let (script, frame) = (call.main_script().await?, &tool.declared.frame_id);
    call.unless_stalled(script.begin_action()).await?;
    let mut request = json!({"frameId": frame, "toolName": name, "input": input});
    tool.declared.tool_id.iter().for_each(|id| request["toolId"] = id.clone());
    call.note_input();
    call.progress.input(InputEvent::Dispatched);
    let Invoked { invocation_id } = call.unless_stalled(tool.session.ask_named("WebMCP.invokeTool", request)).await?;
    call.progress.input(InputEvent::Arrived);
    let result = ActionResult { target: Some(format!("tool {}", text::quote(name))), ..ActionResult::default() };
    let cancel =
        Undo::new(|| drop(tool.session.tell("WebMCP.cancelInvocation", json!({"invocationId": invocation_id}))));
    call.progress.waiting_for("the page's tool to answer");
    let answer = |state: &mut TabState| match state.page_tools.take_response(&invocation_id) {
        None if state.frames.shows(frame, tool.document) => None,
        response => Some(response),
    };
    if !tool.declared.waits_for_person() {
        let response = tab.state.until(answer).await;
        cancel.disarm();
        settle(driver, Some(&script)).await;
        return told(driver, response, result).map(|result| SentInput::new(script, result));
    }
    settle(driver, Some(&script)).await;
    // The form stays as the page has marked it for the person. Input that it refuses is answered at once.
    cancel.disarm();
    let early = answer(&mut tab.state.lock());
    if early.is_none() {
        tab.note("This tool is a form that waits for a person, so nothing was sent. Check it with a snapshot, and press its button only if the user wants that.");
    }
    Ok(SentInput::new(script, early.map_or(Ok(result.clone()), |response| told(driver, response, result))?))
}

/// `response` is None where the page has gone.
fn told(driver: Driver<'_>, response: Option<ToolResponse>, result: ActionResult) -> Result<ActionResult> {
    let (tab, call) = (driver.tab, driver.call);
    let Some(response) = response else {
        tab.note("The page was left before its tool answered, so what the tool did is not known.");
        return Ok(result);
    };
    if !["Completed", "Success"].contains(&response.status.as_str()) {
        let cause =
            response.exception.map(|thrown| thrown.describe()).or(response.error_text).unwrap_or(response.status);
        return Err(Code::ScriptError
            .because(format!("The page's tool failed: {}", text::shorten(&tab.secrets().mask(&cause), 1000))));
    }
    let detail = Detail::evaluated(tab.secrets().mask_foreign(response.output), call.limits.max_snapshot_chars);
    Ok(result.with(detail))
}
