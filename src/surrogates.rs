//! Text cut inside an emoji reaches us as a lone surrogate escape, which JSON parsers reject.

fn surrogate_at(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
    u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok().filter(|unit| (0xd800..0xe000).contains(unit))
}

/// Replaces each lone surrogate escape with U+FFFD, in place.
pub fn mend(json: &mut [u8]) {
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        at += offset;
        match (surrogate_at(json, at), surrogate_at(json, at + 6)) {
            (Some(..0xdc00), Some(0xdc00..)) => at += 12,
            (Some(_), _) => json[at..at + 6].copy_from_slice(b"\\ufffd"),
            (None, _) => at += 2,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn any_utf16_reads_as_its_lossy_form(units in prop::collection::vec(prop_oneof![0xd7f0..0xe010u16, Just(92), 0..200u16], 0..12)) {
            let escaped: String = units.iter().map(|&unit| if unit == 92 { "\\\\".into() } else { format!("\\u{unit:04x}") }).collect();
            let mut json = format!("\"{escaped}\\\\ud800\"").into_bytes();
            super::mend(&mut json);
            prop_assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), String::from_utf16_lossy(&units) + "\\ud800");
        }
    }
}
