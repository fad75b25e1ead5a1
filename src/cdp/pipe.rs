//! The browser's pipe: JSON messages, each ended by a zero byte.

use std::io::{self, BufRead, Read, Write};

use super::connection::Framing;

/// Room for a 50 MB body in base64.
const MAX_MESSAGE_BYTES: u64 = 128 << 20;

pub const FRAMING: Framing = Framing { read, write };

fn read(input: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    loop {
        let mut message = Vec::new();
        input.take(MAX_MESSAGE_BYTES).read_until(0, &mut message)?;
        if message.pop_if(|last| *last == 0).is_some() {
            return Ok(message);
        }
        if input.skip_until(0)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        tracing::warn!("dropped a browser message of over {MAX_MESSAGE_BYTES} bytes");
    }
}

fn write(output: &mut dyn Write, burst: &[String]) -> io::Result<()> {
    burst.iter().try_for_each(|message| write!(output, "{message}\0"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn messages_survive_any_chunking(messages in prop::collection::vec("[^\0]{0,30}", 0..6), chunk in 1..9usize) {
            let mut wire = Vec::new();
            write(&mut wire, &messages).unwrap();
            wire.extend(b"cut off");
            let mut input = io::BufReader::with_capacity(chunk, &wire[..]);
            for message in &messages {
                prop_assert_eq!(read(&mut input).unwrap(), message.as_bytes());
            }
            prop_assert!(read(&mut input).is_err());
        }
    }
}
