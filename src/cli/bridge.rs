//! The `bridge` commands. Most mirror a tool.

use std::sync::Arc;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, Subcommand};
use serde_json::{Map, Value, json};

use super::{
    job::{self, JobCommand},
    mirror::{self, IMAGE_FILE, Mirror},
    print::{Exit, Printer},
    serve::serve,
    session::{save_image, without_images},
};
use crate::{
    action_log::Call,
    bridge::{Caller, extension},
    client::Client,
    error::{Code, Error, Result},
    output::{
        self, Body, CallResult, Output,
        everyday::{BridgeStatus, ListedTab, ProfileInfo},
    },
    page::report::{Detail, Report},
    request::{Request, SessionCommand},
    settings::Settings,
    setup, text,
    tools::Mode,
};

const EXAMPLES: &str = "Examples:\n  edge-bridge setup\n  edge-bridge snapshot\n  edge-bridge fill e7 \"text\"\n  edge-bridge click \"Sign in\" --tab 1459";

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
        JobCommand::augment_subcommands(Command::new("job").subcommand_required(true))
            .about("Run a saved job for each row of a spreadsheet"),
        parent("history", "Search or delete the browsing history"),
        parent("group", "Tab groups"),
    ]);
    for mirror in mirror::all() {
        bridge = match mirror.form.words.split_once(' ') {
            Some((outer, word)) => bridge.mut_subcommand(outer, |outer| outer.subcommand(mirror.grammar(word))),
            None => bridge.subcommand(mirror.grammar(mirror.form.words)),
        };
    }
    bridge
}

fn status_for_people(status: &BridgeStatus) -> String {
    let choice =
        |ProfileInfo { profile, browser, .. }: &ProfileInfo| format!("  {browser}: choose it with --profile {profile}");
    let mut lines = vec![
        format!("daemon: running (process {}, version {})", status.daemon.pid, status.daemon.version),
        format!("extension: connected (version {})", status.extension.version),
        format!("profile in use: {}", status.profile),
    ];
    lines.extend(status.profiles.iter().map(choice).chain(status.advice.clone()));
    lines.join("\n")
}

fn for_people(output: &Output) -> String {
    let tab_row = |ListedTab { summary, active, held_by, .. }: &ListedTab| {
        let holders = if held_by.is_empty() { String::new() } else { format!(" (held by {})", held_by.join(", ")) };
        format!(
            "{}{} {} {}{holders}",
            summary.id,
            if *active { "*" } else { "" },
            text::quote(&summary.title),
            summary.url
        )
    };
    match &output.body {
        Body::Page(Report::Snapshot(snapshot)) => output::plain_text(&snapshot.part, &output.notes),
        Body::Page(Report::Text(text)) => output::plain_text(text, &output.notes),
        Body::Page(Report::Outcome(outcome)) => match &outcome.result.detail {
            Some(Detail::Evaluated { result: Value::String(text), .. }) => text.clone(),
            Some(Detail::Evaluated { result, .. }) => result.to_string(),
            _ => output.to_json().to_string(),
        },
        Body::EverydayTabs(list) => list.tabs.iter().map(tab_row).collect::<Vec<_>>().join("\n"),
        Body::Status(status) => status_for_people(status),
        _ => output.to_json().to_string(),
    }
}

async fn run_mirror(mirror: Mirror, matches: &ArgMatches, client: CommandClient, printer: Printer) -> Result<Exit> {
    let mut arguments = mirror.arguments(matches);
    if !mirror.tool.gives_image {
        return Ok(match client.call(mirror.name, arguments).await.map(without_images) {
            Ok(output) => printer.result(&output.to_json(), || for_people(&output)),
            Err(failure) => printer.failure(failure),
        });
    }
    let file: &String =
        matches.get_one(IMAGE_FILE).ok_or_else(|| Error::invalid("FILE", "is required: the file to write."))?;
    if file.to_lowercase().ends_with(".png") {
        arguments.entry("format").or_insert(json!("png"));
    }
    let output = match client.call(mirror.name, arguments).await {
        Ok(output) => output,
        Err(failure) => return Ok(printer.failure(failure)),
    };
    let (path, result) = save_image(&output, file, &client.settings)?;
    Ok(printer.result(&result, || path))
}

async fn run_session(command: SessionCommand, client: CommandClient, printer: Printer) -> Result<Exit> {
    let is_start = matches!(command, SessionCommand::Start { .. });
    let request = Request::Session(command);
    let output = client.client_for(&request).run(request).await.map_err(|failure| failure.error)?;
    Ok(printer.result(&output.to_json(), || match &output.body {
        Body::Session(session) if is_start => format!("sessionToken={}", session.session_token),
        _ => for_people(&output),
    }))
}

/// How a command reaches the daemon.
struct CommandClient {
    settings: Settings,
    token: Option<String>,
    profile: Option<String>,
}

impl CommandClient {
    fn client_for(&self, request: &Request) -> Arc<Client> {
        // A stale token must not stand in the way of looking around, or of getting a new one.
        let needs_no_session = matches!(
            request,
            Request::Status { .. } | Request::Session(SessionCommand::Start { .. } | SessionCommand::List)
        );
        let caller = Caller::Command { token: self.token.clone().filter(|_| !needs_no_session) };
        Client::bridge(self.settings.clone(), caller, self.profile.clone())
    }

    async fn call(&self, tool: &str, arguments: Map<String, Value>) -> CallResult {
        let request = Mode::Bridge.request(tool, arguments.clone(), &self.settings)?;
        let client = self.client_for(&request);
        client.logged(Call::new("command line", Mode::Bridge, tool, &arguments), client.run(request)).await
    }
}

pub async fn run(mut matches: &ArgMatches, settings: Settings, printer: Printer) -> Result<Exit> {
    let (mut words, job_matches) = (Vec::new(), matches.subcommand_matches("job"));
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    let words = words.join(" ");
    let given =
        |name| matches.get_one::<String>(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
    let client = CommandClient { settings, token: given("session"), profile: given("profile") };
    let usage = |problem: clap::Error| Code::InvalidArgument.because(problem.to_string());
    if let Some(matches) = job_matches {
        let client = Client::bridge(client.settings, Caller::Command { token: None }, client.profile);
        return job::run(JobCommand::from_arg_matches(matches).map_err(usage)?, client, printer).await;
    }
    if let Some(mirror) = mirror::all().find(|mirror| mirror.form.words == words) {
        return run_mirror(mirror, matches, client, printer).await;
    }
    let session_command = match words.as_str() {
        "mcp" => return serve(Client::bridge(client.settings, Caller::Mcp, client.profile)).await,
        "setup" => {
            let options = setup::bridge::Options::from_arg_matches(matches).map_err(usage)?;
            return Ok(printer.findings(&setup::bridge::run(&options, &client.settings)?));
        }
        "extension path" => {
            let path = extension::folder(&client.settings.bridge_home).to_string_lossy().into_owned();
            return Ok(printer.result(&json!({"path": path}), || path));
        }
        "session start" => {
            SessionCommand::Start { name: "command line".into(), live: false, pin: None, memory: Default::default() }
        }
        "session status" => SessionCommand::Status,
        "session stop" => SessionCommand::Stop,
        _ => SessionCommand::List,
    };
    run_session(session_command, client, printer).await
}
