//! Writes `docs/tools.md` from the tool tables.

use super::{Effect, Mode, Tool, param::Param};
use crate::error::Code;

const INTRODUCTION: &str = "# Tool reference

Made by `edge-profile-mcp reference > docs/tools.md`. [Using pages](pages.md) explains snapshots, targets and outcomes.

A result is one text block, JSON unless the tool says otherwise, or an image. A failure sets `isError` and reads
`{\"success\": false, \"code\": ..., \"error\": ...}`; the [codes](#error-codes) are a closed set.
";

fn row(param: &Param) -> String {
    let default = match param.default {
        _ if param.required => "required".into(),
        None | Some("") => String::new(),
        Some(default) => format!("`{default}`"),
    };
    format!("| `{}` | {} | {default} | {} |\n", param.name, param.kind.allowed(), param.about)
}

fn section(name: &str, tool: &Tool, mode: Mode) -> String {
    let effect = match tool.effect {
        Effect::ReadOnly => " Read-only.",
        Effect::Harmless => "",
        Effect::Destructive => " Marked destructive.",
    };
    let rows: String = tool.params(mode).map(row).collect();
    let table = if rows.is_empty() {
        rows
    } else {
        format!("\n| Parameter | Takes | Default | Note |\n|---|---|---|---|\n{rows}")
    };
    format!("\n### {name}\n\n{}{effect}\n{table}", tool.about.replace("<select>", "`<select>`"))
}

pub fn page() -> String {
    let [private, bridge] = [Mode::Private, Mode::Bridge]
        .map(|mode| mode.tools().map(|(name, tool)| section(name, tool, mode)).collect::<String>());
    let codes: String =
        Code::MEANINGS.iter().map(|(code, meaning)| format!("| `{}` | {meaning} |\n", code.name())).collect();
    format!(
        "{INTRODUCTION}\n## Private mode\n{private}\n## Bridge mode\n{bridge}\n## Error codes\n\n| Code | Meaning |\n|---|---|\n{codes}"
    )
}
