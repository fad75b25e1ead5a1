//! Lets an AI agent use Microsoft Edge over MCP. `docs/architecture.md` is the map.

mod action_log;
mod bridge;
mod cdp;
mod cli;
mod client;
mod controller;
mod decode;
mod error;
mod files;
mod html;
mod ipc;
mod jobs;
mod launch;
mod log;
mod mcp;
mod output;
mod page;
mod platform;
mod progress;
mod request;
mod research;
mod runner;
mod secrets;
mod settings;
mod setup;
mod sites;
mod surrogates;
mod sync;
mod text;
mod tools;
mod web_url;

use std::process::ExitCode;

/// Windows gives the main thread 1 MB, which the futures of an unoptimised build overflow.
const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}

fn run() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|first| first == research::worker::ARGUMENT) {
        research::worker::main();
        return ExitCode::SUCCESS;
    }
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(cause) => {
            eprintln!("error: cannot start: {cause}");
            return ExitCode::FAILURE;
        }
    };
    let exit = runtime.block_on(cli::run(arguments));
    // A read of standard input cannot be cancelled, and must not keep us alive.
    runtime.shutdown_background();
    ExitCode::from(exit as u8)
}
