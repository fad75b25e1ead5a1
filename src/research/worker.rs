//! Parses what strangers sent in a process of its own, so that a bomb costs one call and no more.

use std::{
    io::{BufRead, Read, Write},
    process::Stdio,
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, process::Command, sync::Semaphore};

use super::{
    engines::{Engine, results},
    extract::{self, Sources},
    formats::{self, office},
    links,
    reading::Format,
};
use crate::{
    error::{Code, Error, Result},
    platform,
    sync::off_thread,
};

/// The program's first argument when it is a worker.
pub const ARGUMENT: &str = "--parse-worker";
const MEMORY_CAP: usize = 1 << 30;
const STACK_BYTES: usize = 64 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(20);

static RUNNING: Semaphore = Semaphore::const_new(4);

#[derive(Serialize, Deserialize)]
pub enum Job {
    Text(Sources, Format, bool),
    Links {
        url: String,
        html: String,
    },
    Listing {
        url: String,
        html: String,
        is_rendered: bool,
    },
    Results {
        engine: Engine,
        url: String,
        html: String,
    },
    /// The file follows the job's line.
    File(Format),
    Rows,
}

pub async fn run<T: DeserializeOwned + Send + 'static>(job: Job, attachment: &[u8]) -> Result<T> {
    let _turn = RUNNING.acquire().await;
    let work = async {
        let mut worker = Command::new(platform::own_program()?)
            .arg(ARGUMENT)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        if let Some(mut input) = worker.stdin.take() {
            let line = off_thread(move || serde_json::to_vec(&job)).await?;
            // A worker that died while reading is reported by its missing answer.
            for part in [&line[..], b"\n", attachment] {
                input.write_all(part).await.ok();
            }
        }
        worker.wait_with_output().await
    };
    let too_much = || {
        Code::TooLarge
            .because("The document is malformed, or needs over 1 GB or 20 s to parse. Open it with navigate instead.")
    };
    let output = tokio::time::timeout(TIME_LIMIT, work).await.map_err(|_| too_much())?;
    let output =
        output.map_err(|cause| Code::IoError.because(format!("Cannot start the parsing process: {cause}.")))?;
    off_thread(move || serde_json::from_slice::<Result<T>>(&output.stdout)).await.map_err(|_| too_much())?
}

fn answer() -> Result<Value> {
    let broken = |cause: std::io::Error| Code::Internal.because(format!("The parsing process got no job: {cause}."));
    let (mut input, mut line, mut attachment) = (std::io::stdin().lock(), String::new(), Vec::new());
    input.read_line(&mut line).and_then(|_| input.read_to_end(&mut attachment)).map_err(broken)?;
    let job = serde_json::from_str(&std::mem::take(&mut line)).map_err(|cause| broken(cause.into()))?;
    Ok(match job {
        Job::Text(sources, format, whole) => json!(extract::extract(&sources, format, whole)),
        Job::Links { url, html } => json!(links::from_source(&html, &url)),
        Job::Results { engine, url, html } => json!(results::parse(engine, &html, &url)),
        Job::Rows => json!(office::sheets_for_rows(&attachment)?),
        Job::File(format) => json!(formats::read(attachment, format)?),
        Job::Listing { url, html, is_rendered } => json!(extract::listing(&html, &url, is_rendered)),
    })
}

/// The worker's whole life.
pub fn main() {
    platform::cap_own_memory(MEMORY_CAP);
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(answer);
    let malformed = || -> Error {
        Code::UnsupportedContent
            .because("The document is malformed, and could not be parsed. Open it with navigate instead.")
    };
    let result = thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| Err(malformed()));
    std::io::stdout().write_all(json!(result).to_string().as_bytes()).ok();
}
