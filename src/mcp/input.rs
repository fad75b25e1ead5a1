//! Mends what some clients send and rmcp would refuse, or leave unanswered.

use serde_json::{Value, json};
use tokio::io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::surrogates;

/// A longer line is passed on in pieces as it is, for rmcp to refuse.
const MAX_LINE_BYTES: u64 = 16 << 20;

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
            if (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? == 0 {
                return io::Result::Ok(());
            }
            mend(&mut line);
            writer.write_all(&line).await?;
        }
    });
    reader
}
