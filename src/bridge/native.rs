//! Native messaging: JSON messages, each led by its length.

use std::io::{self, BufRead, Read, Write};

use serde_json::json;

use crate::cdp::Framing;

/// One byte more, and the browser closes the port.
const MAX_OUTGOING_BYTES: usize = 1 << 20;
const MAX_INCOMING_BYTES: u32 = 64 << 20;
/// Quoting at most doubles a piece of JSON.
const PART_BYTES: usize = MAX_OUTGOING_BYTES / 2 - 64;

pub const FRAMING: Framing = Framing { read, write };

fn read(input: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let length = u32::from_ne_bytes(length);
    let mut message = Vec::new();
    if length > MAX_INCOMING_BYTES || input.take(length.into()).read_to_end(&mut message)? < length as usize {
        return Err(io::ErrorKind::InvalidData.into());
    }
    Ok(message)
}

/// Calls made together go as one array. A lone one goes bare, so that an extension of any version can be greeted.
fn write(output: &mut dyn Write, burst: &[String]) -> io::Result<()> {
    let message = match burst {
        [one] => one,
        _ => &format!("[{}]", burst.join(",")),
    };
    let mut frame = |json: &str| {
        output.write_all(&(json.len() as u32).to_ne_bytes()).and_then(|()| output.write_all(json.as_bytes()))
    };
    if message.len() <= MAX_OUTGOING_BYTES {
        return frame(message);
    }
    let mut rest = message.as_str();
    while !rest.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(PART_BYTES));
        frame(&json!({"part": part, "last": after.is_empty()}).to_string())?;
        rest = after;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::slice::from_ref;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn calls_made_together_are_one_message_and_a_lone_one_is_bare() {
        let sent = |burst: &[&str]| {
            let mut wire = Vec::new();
            write(&mut wire, &burst.iter().map(|call| call.to_string()).collect::<Vec<_>>()).unwrap();
            read(&mut &wire[..]).unwrap()
        };
        assert_eq!(sent(&["{}"]), b"{}");
        assert_eq!(sent(&["1", "2"]), b"[1,2]");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4, ..crate::text::seeded() })]

        #[test]
        fn long_messages_are_split_under_the_limit(piece in "[a\"\\\\中😀]{1,7}", extra in 0..9usize) {
            let message = json!(piece.repeat(MAX_OUTGOING_BYTES / piece.len() + extra + 1)).to_string();
            let (mut wire, mut joined) = (Vec::new(), String::new());
            write(&mut wire, from_ref(&message)).unwrap();
            let mut input = &wire[..];
            while let Ok(frame) = read(&mut input) {
                prop_assert!(frame.len() <= MAX_OUTGOING_BYTES);
                let frame: serde_json::Value = serde_json::from_slice(&frame).unwrap();
                joined += frame["part"].as_str().unwrap();
                prop_assert_eq!(frame["last"] == true, input.is_empty());
            }
            prop_assert!(joined == message);
        }

        #[test]
        fn a_cut_message_is_never_read(message in ".{1,20}", cut in 1..5usize) {
            let mut wire = Vec::new();
            write(&mut wire, from_ref(&message)).unwrap();
            prop_assert_eq!(read(&mut &wire[..]).unwrap(), message.as_bytes());
            prop_assert!(read(&mut &wire[..wire.len() - cut]).is_err());
        }
    }
}
