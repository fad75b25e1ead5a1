//! Mends what some clients send and rmcp would refuse, or leave unanswered.

use regex::bytes::Regex;
use serde_json::{Value, json};
use tokio::io::{self, AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::surrogates;

pub const MAX_LINE_BYTES: usize = 16 << 20;
/// The method of the request that takes the place of a longer one.
pub const OVERSIZED: &str = "edge-profile-mcp/oversized";
/// How far from either end of a line its id is looked for.
const END_BYTES: usize = 4096;

/// Some clients put the id before the parameters, and some after them.
fn id_in(head: &[u8], tail: &[u8]) -> Option<Value> {
    const ID: &str = r#""id"\s*:\s*(-?\d+|"(?:[^"\\]|\\.)*")"#;
    let find = |pattern: String, text| serde_json::from_slice(&Regex::new(&pattern).ok()?.captures(text)?[1]).ok();
    find(format!(r"^[^{{]*\{{[^{{]*?{ID}"), head).or_else(|| find(format!(r"{ID}[^{{}}]*\}}\s*$"), tail))
}

/// Reads the rest of an overlong line, and gives a short request with its id, if it has one.
async fn stand_in(mut line: Vec<u8>, input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let head = line[..END_BYTES].to_vec();
    while !line.ends_with(b"\n") {
        line.drain(..line.len().saturating_sub(END_BYTES));
        if input.take(1 << 20).read_until(b'\n', &mut line).await? == 0 {
            break;
        }
    }
    let id = id_in(&head, &line[line.len().saturating_sub(END_BYTES)..]);
    Ok(id
        .map(|id| format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": OVERSIZED})))
        .unwrap_or_default()
        .into())
}

fn mend(line: &mut Vec<u8>) {
    surrogates::mend(line);
    let Ok(mut message) = serde_json::from_slice::<Value>(line) else { return };
    // We send no logs. A ping has the same empty answer, and is allowed before `initialize` too.
    if message["method"] == "logging/setLevel" {
        message["method"] = json!("ping");
    } else if let Some(arguments) =
        message.pointer_mut("/params/arguments").filter(|given| given.is_null() || given.is_string())
    {
        let Ok(object) = serde_json::from_str(arguments.as_str().unwrap_or("{}")) else { return };
        *arguments = object;
    } else {
        return;
    }
    *line = format!("{message}\n").into();
}

pub fn mended() -> impl AsyncRead {
    let (reader, mut writer) = io::duplex(1 << 16);
    tokio::spawn(async move {
        let mut input = BufReader::new(io::stdin());
        loop {
            let mut line = Vec::new();
            match (&mut input).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line).await? {
                0 => return io::Result::Ok(()),
                MAX_LINE_BYTES => line = stand_in(line, &mut input).await?,
                _ => mend(&mut line),
            }
            writer.write_all(&line).await?;
        }
    });
    reader
}
