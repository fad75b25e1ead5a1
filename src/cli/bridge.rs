//! The `bridge` commands. Each one that mirrors a tool takes that tool's parameters as flags.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::{Map, Value, json};

use super::{
    print::{Exit, Printer, text_of},
    session::save_image,
};
use crate::{
    bridge::{Caller, extension},
    client::Client,
    error::{Code, Error, Result},
    output::Output,
    request::{Request, SessionCommand},
    settings::Settings,
    setup,
    tools::{
        self, Tool,
        param::{Kind, Param},
    },
};

const EXAMPLES: &str = "Examples:\n  edge-bridge setup\n  edge-bridge snapshot\n  edge-bridge fill e7 \"text\"\n  edge-bridge click \"Sign in\" --tab 1459";

/// A command, its tool without `edge_`, and the parameters that it takes by position.
#[rustfmt::skip]
const MIRRORS: &[(&str, &str, &[&str])] = &[
    ("status", "status", &[]), ("tabs", "tabs", &[]), ("switch", "tab_switch", &["tabId"]), ("new", "tab_new", &["url"]), ("close", "tab_close", &[]),
    ("nav", "navigate", &["url"]), ("back", "back", &[]), ("forward", "forward", &[]), ("reload", "reload", &[]),
    ("snapshot", "snapshot", &[]), ("text", "text", &["target"]), ("screenshot", "screenshot", &["file"]), ("console", "console", &[]),
    ("eval", "eval", &["code"]), ("dialog", "dialog", &["policy"]),
    ("click", "click", &["target"]), ("dblclick", "dblclick", &["target"]), ("rightclick", "rightclick", &["target"]), ("hover", "hover", &["target"]),
    ("check-radio", "check_radio", &["target"]), ("fill", "fill", &["target", "text"]), ("type", "type", &["text"]), ("key", "key", &["key"]),
    ("select", "select", &["target"]), ("upload", "upload", &["target", "files"]), ("drag", "drag", &["from", "to"]), ("scroll", "scroll", &["target"]),
    ("wait", "wait", &[]), ("batch", "batch", &["steps"]),
    ("history search", "history_search", &["text"]), ("history delete", "history_delete", &["url"]),
    ("group list", "group_list", &[]), ("group move", "group_move", &["tabIds"]), ("group ungroup", "group_ungroup", &["tabIds"]),
];

fn tool(name: &str) -> Result<&'static Tool> {
    tools::BRIDGE.find(&format!("edge_{name}"))
}

fn flags(tool: &Tool, positional: &'static [&'static str]) -> impl Iterator<Item = &'static Param> + use<> {
    tool.params().filter(move |param| !positional.contains(&param.name) && !["tabId", "profile"].contains(&param.name))
}

fn flag(param: &Param) -> Arg {
    let long: String =
        param.name.chars().flat_map(|c| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase())).collect();
    let arg = Arg::new(param.name).help(param.about);
    match param.kind {
        Kind::Flag if param.default == Some("true") => {
            arg.long(format!("no-{long}")).action(ArgAction::SetTrue).help(format!("Turn off {long}"))
        }
        Kind::Flag => arg.long(long).action(ArgAction::SetTrue),
        _ => arg.value_name(long.to_uppercase()).long(long).allow_negative_numbers(true),
    }
}

fn mirror(word: &'static str, tool: &Tool, positional: &'static [&'static str]) -> Command {
    let by_position = |name: &&'static str| {
        let is_list =
            tool.params().any(|param| param.name == *name && matches!(param.kind, Kind::List(_))) && *name != "steps";
        Arg::new(*name).value_name(name.to_uppercase()).allow_negative_numbers(true).action(if is_list {
            ArgAction::Append
        } else {
            ArgAction::Set
        })
    };
    let modes = ["full", "compact"].map(|mode| {
        Arg::new(mode).long(mode).action(ArgAction::SetTrue).group("modes").help(format!("The same as --mode {mode}"))
    });
    Command::new(word)
        .about(tool.about)
        .args(positional.iter().map(by_position))
        .args(flags(tool, positional).map(flag))
        .args(modes.into_iter().filter(|_| word == "snapshot"))
}

pub fn grammar() -> Command {
    let parent = |name, about| Command::new(name).about(about).subcommand_required(true).arg_required_else_help(true);
    let mut bridge = parent("bridge", "Use your everyday Edge, through the extension").after_help(EXAMPLES).args([
        Arg::new("tab").long("tab").global(true).value_name("N").help("The tab, for this call only"),
        Arg::new("session")
            .long("session")
            .global(true)
            .env("EDGE_BRIDGE_SESSION")
            .hide_env_values(true)
            .value_name("TOKEN")
            .help("Act on this session's pinned tab"),
        Arg::new("profile")
            .long("profile")
            .global(true)
            .env("EDGE_BRIDGE_PROFILE")
            .value_name("ID")
            .help("A browser profile that `status` lists"),
    ]);
    bridge = bridge.subcommands([
        setup::bridge::Options::augment_args(Command::new("setup"))
            .about("Unpack the extension, and register its host and the bridge server"),
        Command::new("mcp").about("Serve the edge_* tools over MCP on standard input and output"),
        parent("extension", "The unpacked extension").subcommand(Command::new("path").about("Print its folder")),
        parent("session", "Keep a pinned tab from one command to the next")
            .subcommands(["start", "status", "stop", "list"].map(Command::new)),
        parent("history", "Search or delete the browsing history"),
        parent("group", "Tab groups"),
    ]);
    for &(words, name, positional) in MIRRORS {
        let Ok(tool) = tool(name) else { continue };
        bridge = match words.split_once(' ') {
            Some((outer, word)) => {
                bridge.mut_subcommand(outer, |outer| outer.subcommand(mirror(word, tool, positional)))
            }
            None => bridge.subcommand(mirror(words, tool, positional)),
        };
    }
    bridge
}

fn arguments(tool: &Tool, positional: &'static [&'static str], matches: &ArgMatches) -> Map<String, Value> {
    let mut arguments = Map::new();
    for param in flags(tool, positional) {
        let value = match param.kind {
            Kind::Flag => matches.get_flag(param.name).then(|| json!(param.default != Some("true"))),
            _ => matches.get_one::<String>(param.name).map(|text| json!(text)),
        };
        arguments.extend(value.map(|value| (param.name.to_owned(), value)));
    }
    let mut words = positional.iter().flat_map(|name| matches.get_many::<String>(name).into_iter().flatten());
    let has_target =
        tool.name != "edge_scroll" && ["x", "ref", "selector"].iter().any(|name| arguments.contains_key(*name));
    let takes_target = !has_target || words.clone().count() >= positional.len() && !positional.contains(&"files");
    for &name in positional.iter().filter(|name| takes_target || **name != "target") {
        let value = match name {
            "files" => json!(
                words
                    .by_ref()
                    .map(|file| std::path::absolute(file)
                        .map_or_else(|_| file.clone(), |path| path.to_string_lossy().into_owned()))
                    .collect::<Vec<_>>()
            ),
            "tabIds" => json!(words.by_ref().collect::<Vec<_>>()),
            _ => json!(words.next()),
        };
        arguments.insert(name.to_owned(), value);
    }
    if let Some(tab) = matches.get_one::<String>("tab").filter(|_| tool.params().any(|param| param.name == "tabId")) {
        arguments
            .entry("tabId")
            .and_modify(|named| *named = named.as_str().unwrap_or(tab).into())
            .or_insert(json!(tab));
    }
    arguments.extend(
        ["full", "compact"]
            .into_iter()
            .filter(|mode| tool.name == "edge_snapshot" && matches.get_flag(mode))
            .map(|mode| ("mode".into(), json!(mode))),
    );
    arguments
}

fn for_people(words: &str, result: &Value) -> String {
    let rows = |list: &str, row: fn(&Value) -> String| {
        result[list].as_array().into_iter().flatten().map(row).collect::<Vec<_>>().join("\n")
    };
    match words {
        "snapshot" => Output::snapshot_text(result),
        "text" => text_of(&result["text"]),
        "eval" => text_of(&result["result"]),
        "screenshot" => text_of(&result["path"]),
        "session start" => format!("sessionToken={}", text_of(&result["sessionToken"])),
        "tabs" => rows("tabs", |tab| {
            format!(
                "{}{} {} {}",
                tab["id"],
                if tab["active"] == true { "*" } else { "" },
                tab["title"],
                text_of(&tab["url"])
            )
        }),
        "status" => format!(
            "daemon: running (process {}, version {})\nextension: connected (version {})\nprofile in use: {}\n{}{}",
            result["daemon"]["pid"],
            text_of(&result["daemon"]["version"]),
            text_of(&result["extension"]["version"]),
            text_of(&result["profile"]),
            rows("profiles", |entry| format!(
                "  {}: choose it with --profile {}",
                text_of(&entry["browser"]),
                text_of(&entry["profile"])
            )),
            result.get("advice").map(|advice| format!("\n{}", text_of(advice))).unwrap_or_default(),
        ),
        _ => result.to_string(),
    }
}

async fn call(client: &Client, words: &str, matches: &ArgMatches) -> Result<Value> {
    let session = |command| async { Ok(client.run(Request::Session(command)).await?.value) };
    let Some(&(_, name, positional)) = MIRRORS.iter().find(|(mirrored, ..)| *mirrored == words) else {
        return match words {
            "session start" => {
                session(SessionCommand::Start { name: "command line".into(), live: false, pin: None }).await
            }
            "session status" => session(SessionCommand::Status).await,
            "session stop" => session(SessionCommand::Stop).await,
            _ => session(SessionCommand::List).await,
        };
    };
    let tool = tool(name)?;
    let mut arguments = arguments(tool, positional, matches);
    if words != "screenshot" {
        return Ok(client.call(tool.name, arguments).await?.value);
    }
    let Some(Value::String(file)) = arguments.remove("file") else {
        return Err(Error::invalid("FILE", "is required: the file to write."));
    };
    if file.to_lowercase().ends_with(".png") {
        arguments.entry("format").or_insert(json!("png"));
    }
    save_image(client.call(tool.name, arguments).await?, &file, client)
}

pub async fn run(mut matches: &ArgMatches, settings: Settings, printer: Printer) -> Result<Exit> {
    let mut words = Vec::new();
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    let words = words.join(" ");
    let given =
        |name| matches.get_one::<String>(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
    match words.as_str() {
        "mcp" => super::serve(Client::bridge(settings, Caller::Mcp, given("profile"))).await,
        "setup" => {
            let options = setup::bridge::Options::from_arg_matches(matches)
                .map_err(|problem| Code::InvalidArgument.because(problem.to_string()))?;
            Ok(printer.findings(&setup::bridge::run(&options, &settings)?))
        }
        "extension path" => Ok(printer
            .result(&json!({"path": extension::folder(&settings.bridge_home).to_string_lossy()}), |result| {
                text_of(&result["path"])
            })),
        words => {
            // A stale token must not stand in the way of looking around, or of getting a new one.
            let token = given("session").filter(|_| !["session start", "session list", "status"].contains(&words));
            let result =
                call(&Client::bridge(settings, Caller::Command { token }, given("profile")), words, matches).await?;
            Ok(printer.result(&result, |result| for_people(words, result)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_has_a_command() {
        super::super::grammar().debug_assert();
        let mirrored: Vec<_> = MIRRORS.iter().map(|(_, name, _)| tool(name).unwrap().name).collect();
        assert!(tools::BRIDGE.tools.iter().all(|tool| mirrored.contains(&tool.name)));
    }
}
