//! The tool that saves and runs jobs, and how a job's steps relate to calls of the other tools.

use serde_json::{Map, Value, json};

use super::{
    acting::STEP,
    args::Args,
    param::{
        COUNT,
        Kind::{Choice, Flag, List, Object, RowOrRows, Rows, Whole},
        Mode, Role, SHORT_TEXT, param,
    },
    tool::{Effect::Destructive, Tool, tool},
};
use crate::{
    error::{Error, Result},
    request::{JobRequest, Request, RowSource, RunOptions, Step},
    settings::Settings,
};

const ABOUT: &str = "Repeat a task for each spreadsheet row, with no model. No row is sent twice. \
1) Enter one record yourself, in one batch, ending with a wait for success. \
2) draft, with its row (or rows) as example, gives a job with {{Column}} placeholders. \
3) save it: {key: [identifying columns], setup: [sign-in], prepare: [open the form, fill it], commit: [the click that stores], confirm: [wait for a text, css or url that is new after it], \
rejected: {text or css}, lookup: {steps: [search for it], row: [cells of its table row]}, \
existing: \"skip\" or {prepare, commit, confirm} to update what lookup found, then: [later stages: {name, prepare, commit, confirm}]}. \
Steps are batch's, with exact targets and no refs; when: \"{{Column}}\" skips one on a blank cell, keep: \"Name\" makes what text gave {{Name}}, split: \";\" makes a cell a list, {{Column|%d/%m/%Y}} formats a date. \
Rows with one key are lines: {for_each: \"line\", between: [add a line], steps: [{target: column header, nth: \"{{#}}\", ...}]}. \
{action: \"ask\", text, until: {text}} waits for a person. \
4) run, with from_row past your record; then status while running. Tell the user of problems; retry only if asked. \
Or record (name, rows, url): the user shows one row.";
const MAX_TABS: u64 = 8;

pub const TOOLS: &[Tool] =
    &[tool(Destructive, ABOUT, job).private("job").bridge_without_command("edge_job").never_a_step().taking(&[&[
        param("do", Choice(&["draft", "save", "run", "status", "stop", "list", "record"]), "").required(),
        param("name", SHORT_TEXT, ""),
        param("example", RowOrRows, ""),
        param("job", Object(&[param("about", SHORT_TEXT, "")]), ""),
        param("rows", SHORT_TEXT, "In the upload or download folder"),
        param("url", SHORT_TEXT, ""),
        param("values", Rows, ""),
        param("sheet", SHORT_TEXT, ""),
        param("from_row", COUNT, ""),
        param("limit", Whole(1, 1 << 53), ""),
        param("dry_run", Flag, "Send nothing"),
        param("retry", List(&COUNT), "Unknown rows to resend"),
        param("skip", List(&COUNT), "Rows settled by hand"),
        param("hidden", Choice(&["run", "skip"]), ""),
        param("tabs", Whole(1, MAX_TABS), ""),
        param("moved", Flag, ""),
        param("ledger", SHORT_TEXT, "A new name starts afresh"),
        param("wait_ms", Whole(0, 3_600_000), "").or("40000"),
    ]])];

fn job(args: &Args) -> Result<Request> {
    let action: String = args.get("do")?;
    let needed = |name: &str| Error::invalid(name, format!("is required for {action}."));
    let (name, wait) = (args.text("name").ok_or_else(|| needed("name")), args.millis("wait_ms")?);
    Ok(Request::Job(match action.as_str() {
        "draft" => JobRequest::Draft { example: args.optional("example").unwrap_or_default() },
        "save" => JobRequest::Save { name: name?, job: args.optional("job").ok_or_else(|| needed("job"))? },
        "status" => JobRequest::Status { name: name?, wait },
        "stop" => JobRequest::Stop { name: name?, wait },
        "list" => JobRequest::List,
        "record" => JobRequest::Record {
            name: name?,
            rows: args.text("rows").ok_or_else(|| needed("rows"))?,
            sheet: args.text("sheet"),
            from_row: args.optional("from_row"),
            url: crate::web_url::parse("url", &args.text("url").ok_or_else(|| needed("url"))?)?,
            wait,
        },
        _ => {
            let rows = match (args.text("rows"), args.optional("values")) {
                (Some(file), None) => RowSource::File(file),
                (None, Some(values)) => RowSource::Values(values),
                _ => return Err(Error::invalid("rows, values", "give exactly one of them.")),
            };
            let options = RunOptions {
                sheet: args.text("sheet"),
                from_row: args.optional("from_row"),
                limit: args.optional("limit"),
                dry_run: args.flag("dry_run"),
                retry: args.optional("retry").unwrap_or_default(),
                skip: args.optional("skip").unwrap_or_default(),
                hidden: args.optional("hidden"),
                moved: args.flag("moved"),
                tabs: args.optional("tabs").unwrap_or(1),
                ledger: args.text("ledger"),
            };
            JobRequest::Run { name: name?, rows, options, wait }
        }
    }))
}

/// The bridge's tools that private mode has as a parameter of another.
fn private_form_of(tool: &str) -> Option<Value> {
    Some(match tool {
        "edge_dblclick" => json!({"action": "click", "count": 2}),
        "edge_rightclick" => json!({"action": "click", "button": "right"}),
        "edge_back" | "edge_forward" | "edge_reload" => {
            json!({"action": "navigate", "history": tool.trim_start_matches("edge_")})
        }
        _ => return None,
    })
}

impl Role {
    /// Of a parameter of a job's step.
    pub fn of(action: &str, parameter: &str) -> Self {
        let params = Mode::Private.find(action).into_iter().flat_map(|tool| tool.params_as_step(Mode::Private));
        params.into_iter().find(|param| param.name == parameter).map_or(Role::Setting, |param| param.role)
    }
}

impl Mode {
    /// A step in private mode's words, to be run in this mode. The parameters in `literal` hold a row's cells.
    pub fn job_step(
        self,
        action: &str,
        arguments: Map<String, Value>,
        literal: &[&str],
        settings: &Settings,
    ) -> Result<Step> {
        let tool = Mode::Private.find(action)?;
        if !tool.batches || action == "close_tab" {
            return Err(Error::invalid(
                "action",
                format!("{action} cannot be a step of a job, whose run opens and closes its own tabs."),
            ));
        }
        let args = Args::check(action, tool.params_as_step(Mode::Private).collect(), arguments, self, settings)?
            .in_job(literal);
        Ok(Step { request: (tool.build)(&args)?, follows: args.follows_popup(), action: action.into() })
    }

    /// Each step of a batch as a call of its tool, or else the one call.
    pub fn calls_in(self, tool: &str, arguments: Map<String, Value>) -> Vec<(String, Map<String, Value>)> {
        let steps = arguments.get("steps").filter(|_| tool.trim_start_matches("edge_") == "batch");
        let Some(Value::Array(steps)) = steps.and_then(|steps| List(&STEP).coerce(steps)) else {
            return vec![(tool.into(), arguments)];
        };
        let call = |step: Value| {
            let mut arguments = step.as_object().cloned().unwrap_or_default();
            let action = arguments.shift_remove("action").unwrap_or_default();
            (self.tool_of_step(action.as_str().unwrap_or_default()), arguments)
        };
        steps.into_iter().map(call).collect()
    }

    /// A call of this mode as a job would have it. None where private mode has no such step.
    pub fn as_private_step(self, name: &str, arguments: Map<String, Value>) -> Option<Map<String, Value>> {
        let tool = self.find(name).ok().filter(|tool| tool.batches)?;
        let step = private_form_of(name).or_else(|| Some(json!({"action": tool.name(Mode::Private)?})))?;
        let (private, mut step) = (Mode::Private.find(step["action"].as_str()?).ok()?, step.as_object()?.clone());
        for (given, value) in arguments {
            let param = tool.params_as_step(self).find(|param| param.name == given)?;
            let key = if param.key == "by_text" { "target" } else { param.key };
            let same = private
                .params_as_step(Mode::Private)
                .find(|same| same.key == key && !["tab", "exact", "fallback"].contains(&key));
            if let (Some(same), Some(value)) = (same, param.accept(Some(value)).ok()?) {
                let only_item =
                    value.as_array().filter(|items| items.len() == 1 && key == "option").map(|items| items[0].clone());
                step.insert(same.name.into(), only_item.unwrap_or(value));
            }
        }
        Some(step)
    }
}
