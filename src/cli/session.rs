//! The `cli` command: tool calls from lines of input.

use std::{io::IsTerminal, path::PathBuf, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::StreamExt;
use serde_json::{Map, Value, json};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use super::print::{self, Exit};
use crate::{
    error::{Code, Error, Result},
    files,
    jobs::JobManager,
    output::{Body, Failure, Output},
    settings::{self, Settings},
    tools::{Mode, Tool},
};

const MAX_LINE_BYTES: usize = 16 << 20;

/// Gives the file's whole path, and the result that names it.
pub fn save_image(output: &Output, path: &str, settings: &Settings) -> Result<(String, Value)> {
    let path: PathBuf = settings::expand(path, &settings.places);
    let bytes = output.images().first().and_then(|image| BASE64_STANDARD.decode(&image.base64).ok());
    let bytes = bytes.ok_or_else(|| Code::BrowserError.because("The browser gave no image. Try again."))?;
    files::write_atomically(&path, &bytes)?;
    let (mut result, path) =
        (output.to_json(), std::path::absolute(&path).unwrap_or(path).to_string_lossy().into_owned());
    result["path"] = json!(path);
    result["bytes"] = json!(bytes.len());
    Ok((path, result))
}

/// A command prints text alone, so the pictures that a batch took are marked as left out.
pub fn without_images(mut output: Output) -> Output {
    if !output.images().is_empty() {
        output.notes.push("A command cannot show a batch's screenshots. Use a save step with a .png file.".into());
    }
    output
}

fn help(mode: Mode) -> Value {
    let usage = |(name, tool): (&str, &Tool)| {
        let parameters: Vec<_> = tool.params(mode).map(|param| param.name).collect();
        (name.to_owned(), json!({"about": tool.about, "parameters": parameters}))
    };
    let tools: Map<_, _> = mode.tools().map(usage).collect();
    json!({"usage": "NAME [JSON object], help or exit. Here screenshot needs path.", "tools": tools})
}

async fn answer(manager: &JobManager, line: &str) -> Result<Value, Failure> {
    let client = &manager.client;
    let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, "{}"));
    let mut arguments: Map<_, _> = serde_json::from_str(arguments)
        .map_err(|cause| Error::invalid("arguments", format!("must be one JSON object ({cause}).")))?;
    if name == "help" {
        return Ok(help(client.mode()));
    }
    if client.mode().find(name)?.gives_image {
        let Some(Value::String(path)) = arguments.remove("path") else {
            return Err(Error::invalid("path", "is required: the file to write.").into());
        };
        return Ok(save_image(&manager.call("", name, arguments).await?, &path, &client.settings)?.1);
    }
    let output = without_images(manager.call("", name, arguments).await?);
    Ok(if let Body::Started(tab) = &output.body { json!({"tab_id": tab}) } else { output.to_json() })
}

pub async fn run(manager: Arc<JobManager>) -> Result<Exit> {
    if std::io::stdin().is_terminal() {
        print::remark("Type NAME [JSON object], help or exit.");
    }
    let mut lines = FramedRead::new(
        tokio::io::stdin(),
        AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE_BYTES),
    );
    let mut is_resuming = false;
    loop {
        let result = match lines.next().await {
            // After an error the stream ends once, and then goes on.
            None if std::mem::take(&mut is_resuming) => continue,
            None => return Ok(Exit::Done),
            Some(Err(tokio_util::codec::AnyDelimiterCodecError::Io(cause))) => {
                return Err(Code::IoError.because(format!("Cannot read the input: {cause}.")));
            }
            Some(Err(_)) => {
                is_resuming = true;
                Err(Code::TooLarge.because("The line is over 16 MB.").into())
            }
            Some(Ok(bytes)) => match encoding_rs::UTF_8.decode_with_bom_removal(&bytes) {
                (_, true) => Err(Error::invalid("line", "is not UTF-8.").into()),
                (line, _) if ["exit", "quit"].contains(&line.trim()) => return Ok(Exit::Done),
                (line, _) if line.trim().is_empty() => continue,
                (line, _) => answer(&manager, line.trim()).await,
            },
        };
        print::json_line(&result.unwrap_or_else(|failure| failure.to_json()));
    }
}
