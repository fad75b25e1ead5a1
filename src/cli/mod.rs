//! The command line: parses, hands over, and prints.

mod bridge;
mod grammar;
mod job;
mod mirror;
mod print;
mod record;
mod research;
mod secret;
mod serve;
mod session;

use std::{ffi::OsString, path::Path};

use clap::{CommandFactory, FromArgMatches};
pub use print::{Exit, Printer};

use self::{
    grammar::{Cli, Command},
    serve::{serve, with_client},
};
use crate::{
    action_log,
    bridge::{daemon, extension},
    client::Client,
    error::{Code, Result},
    launch::profile::Role,
    log,
    secrets::{Secrets, Store, StoredSecret},
    settings::{self, Settings},
    setup::{self, links::ALIASES},
    tools,
};

fn grammar() -> clap::Command {
    Cli::command().subcommand(bridge::grammar())
}

/// Under another of its names, the program is that name's subcommand.
fn with_subcommand(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let name = arguments
        .first()
        .and_then(|program| Path::new(program).file_stem())
        .map(|name| name.to_string_lossy().to_lowercase());
    if let Some((_, subcommand)) = ALIASES.iter().find(|(alias, _)| Some(*alias) == name.as_deref()) {
        arguments.splice(..1, [env!("CARGO_PKG_NAME").into(), subcommand.into()]);
    }
    arguments
}

async fn dispatch(command: Option<Command>, settings: Settings, printer: Printer) -> Result<Exit> {
    let private = |role| Client::private(settings.clone(), role);
    match command {
        None => serve(private(Role::Server)).await,
        Some(Command::Cli) => with_client(private(Role::Server), Exit::Done, session::run).await,
        Some(Command::Fetch(fetch)) => {
            with_client(private(Role::Command), Exit::Failed, |manager| {
                research::fetch(manager.client.clone(), fetch, printer)
            })
            .await
        }
        Some(Command::Search(search)) => {
            with_client(private(Role::Command), Exit::Failed, |manager| {
                research::search(manager.client.clone(), search, false, printer)
            })
            .await
        }
        Some(Command::SearchRss(search)) => research::search(private(Role::Command), search, true, printer).await,
        Some(Command::Probe { query }) => {
            with_client(private(Role::Command), Exit::Failed, |manager| {
                research::probe(manager.client.clone(), query, printer)
            })
            .await
        }
        Some(Command::Setup(options)) => Ok(printer.findings(&setup::private(&options, &settings)?)),
        Some(Command::Job(command)) => job::run(command, private(Role::Server), printer).await,
        Some(Command::Secret(command)) => secret::run(command, &settings, printer),
        Some(Command::Report { folder }) => {
            let (folder, secrets) = (settings::expand(&folder, &settings.places), Secrets::default());
            let stored = Store::of(&settings.places).load()?;
            stored.iter().flat_map(StoredSecret::hidden_texts).for_each(|text| secrets.add_stored(&text));
            let saved = action_log::report::write(&std::path::absolute(&folder).unwrap_or(folder), &secrets)?;
            Ok(printer.result(&serde_json::json!(saved), || saved.path.clone()))
        }
        Some(Command::Doctor) => Ok(printer.findings(&setup::doctor::examine(&settings).await)),
        Some(Command::Login { url }) => {
            setup::login::run(&settings, url.as_deref()).await.map(|findings| printer.findings(&findings))
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar(), env!("CARGO_PKG_NAME"), &mut script);
            Ok(print::own_text(&String::from_utf8_lossy(&script)))
        }
        Some(Command::Reference) => Ok(print::own_text(&tools::reference::page())),
    }
}

pub async fn run(mut arguments: Vec<OsString>) -> Exit {
    let calling_extension = arguments.get(1).and_then(|origin| extension::id_in(origin.to_str()?)).map(str::to_owned);
    if calling_extension.is_some() {
        arguments = vec![env!("CARGO_PKG_NAME").into()];
    }
    let printer = Printer {
        json: arguments.iter().take_while(|argument| *argument != "--").any(|argument| argument == "--json"),
    };
    let parsed = grammar().try_get_matches_from(with_subcommand(arguments));
    let matches = match parsed {
        Ok(matches) => matches,
        Err(problem) if problem.use_stderr() && printer.json => {
            return printer.failure(Code::InvalidArgument.because(problem.to_string().trim()));
        }
        Err(problem) => {
            problem.print().ok();
            return if problem.use_stderr() { Exit::Usage } else { Exit::Done };
        }
    };
    let work = async {
        let usage = |problem: clap::Error| Code::InvalidArgument.because(problem.to_string());
        let settings = Settings::resolve(&matches)?;
        if let Some(id) = calling_extension {
            return daemon::run(id, settings).await.map(|()| Exit::Done);
        }
        log::to_stderr(settings.log.as_deref())?;
        match matches.subcommand() {
            Some(("bridge", matches)) => bridge::run(matches, settings, printer).await,
            Some(_) => dispatch(Some(Command::from_arg_matches(&matches).map_err(usage)?), settings, printer).await,
            None => dispatch(None, settings, printer).await,
        }
    };
    work.await.unwrap_or_else(|error| printer.failure(error))
}
