//! The text of an RTF file. It is read here because Chinese ones spell each character as two escaped bytes of their
//! font's code page, which the RTF libraries take one by one.

use std::collections::HashMap;

use encoding_rs::{Encoding, WINDOWS_1252};

/// Groups that hold no text of the document.
const SKIPPED: [&str; 12] = [
    "fonttbl",
    "colortbl",
    "stylesheet",
    "info",
    "pict",
    "object",
    "fldinst",
    "header",
    "footer",
    "listtable",
    "pntxta",
    "pntxtb",
];

#[derive(Clone, Copy)]
struct Group {
    is_skipped: bool,
    font: i32,
    /// How many bytes follow a `\u`, for readers that do not know it.
    fallback_bytes: i32,
}

struct Reader {
    group: Group,
    outer: Vec<Group>,
    code_page: &'static Encoding,
    fonts: HashMap<i32, &'static Encoding>,
    /// Bytes that wait for the rest of their character.
    bytes: Vec<u8>,
    bytes_to_skip: i32,
    text: Vec<u16>,
}

fn of_code_page(number: i32) -> Option<&'static Encoding> {
    let label = match number {
        932 => "shift_jis".into(),
        936 => "gb18030".into(),
        949 => "euc-kr".into(),
        950 => "big5".into(),
        65001 => "utf-8".into(),
        _ => format!("windows-{number}"),
    };
    Encoding::for_label(label.as_bytes())
}

fn of_charset(number: i32) -> Option<&'static Encoding> {
    let known = [(128, 932), (129, 949), (134, 936), (136, 950), (161, 1253), (162, 1254), (204, 1251), (238, 1250)];
    of_code_page(known.into_iter().find(|(charset, _)| *charset == number)?.1)
}

fn text_of_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "par" | "line" | "row" | "sect" | "page" | "\n" | "\r" => "\n",
        "cell" => " | ",
        "tab" | "~" => " ",
        "emdash" => "—",
        "endash" => "–",
        "_" => "-",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        _ => return None,
    })
}

impl Reader {
    fn flush(&mut self) {
        let encoding = self.fonts.get(&self.group.font).copied().unwrap_or(self.code_page);
        self.text.extend(encoding.decode_without_bom_handling(&std::mem::take(&mut self.bytes)).0.encode_utf16());
    }

    fn byte(&mut self, byte: u8) {
        if self.bytes_to_skip > 0 {
            self.bytes_to_skip -= 1;
        } else if !self.group.is_skipped {
            self.bytes.push(byte);
        }
    }

    fn word(&mut self, word: &str, number: i32) {
        self.flush();
        match word {
            "ansicpg" => self.code_page = of_code_page(number).unwrap_or(self.code_page),
            "f" | "deff" => self.group.font = number,
            "fcharset" => self.fonts.extend(of_charset(number).map(|encoding| (self.group.font, encoding))),
            "uc" => self.group.fallback_bytes = number,
            _ if word == "*" || SKIPPED.contains(&word) => self.group.is_skipped = true,
            _ if self.group.is_skipped => {}
            "u" => {
                // Units past 32767 are written as negative numbers.
                self.text.push(number as u16);
                self.bytes_to_skip = self.group.fallback_bytes;
            }
            _ => self.text.extend(text_of_word(word).unwrap_or_default().encode_utf16()),
        }
    }

    /// Reads what follows a backslash, and gives the rest.
    fn control<'a>(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let span = |bytes: &'a [u8], is_part: fn(&u8) -> bool| {
            bytes.split_at(bytes.iter().take_while(|byte| is_part(byte)).count())
        };
        let as_text = |bytes| std::str::from_utf8(bytes).unwrap_or_default();
        match rest {
            [b'\'', high, low, rest @ ..] => {
                u8::from_str_radix(&String::from_utf8_lossy(&[*high, *low]), 16)
                    .into_iter()
                    .for_each(|byte| self.byte(byte));
                rest
            }
            [byte @ (b'\\' | b'{' | b'}'), rest @ ..] => {
                self.byte(*byte);
                rest
            }
            [symbol, after @ ..] if !symbol.is_ascii_alphabetic() => {
                self.word(as_text(&rest[..1]), 0);
                after
            }
            _ => {
                let (word, rest) = span(rest, u8::is_ascii_alphabetic);
                let (number, rest) = span(rest, |byte| byte.is_ascii_digit() || *byte == b'-');
                let (number, rest) = (as_text(number).parse().unwrap_or(0), rest.strip_prefix(b" ").unwrap_or(rest));
                self.word(as_text(word), number);
                if word == b"bin" { rest.get(number.max(0) as usize..).unwrap_or_default() } else { rest }
            }
        }
    }
}

pub fn text(mut rest: &[u8]) -> String {
    let group = Group { is_skipped: false, font: 0, fallback_bytes: 1 };
    let (outer, fonts, bytes, text) = Default::default();
    let mut reader = Reader { group, outer, code_page: WINDOWS_1252, fonts, bytes, bytes_to_skip: 0, text };
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        match byte {
            b'{' => reader.outer.push(reader.group),
            b'}' => {
                reader.flush();
                (reader.group, reader.bytes_to_skip) = (reader.outer.pop().unwrap_or(group), 0);
            }
            b'\\' => rest = reader.control(rest),
            b'\r' | b'\n' | 0 => {}
            byte => reader.byte(byte),
        }
    }
    reader.flush();
    let text = String::from_utf16_lossy(&reader.text);
    let lines = text.lines().map(|line| line.trim().trim_end_matches(" |")).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    #[test]
    fn code_pages_unicode_and_tables_are_read_and_the_rest_is_not() {
        let file = br"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Times;}{\f1\fcharset134 \'cb\'ce\'cc\'e5;}}{\*\generator X}
            {\f1 \'b3\'e4\'b5\'e7}\uc2\u26729\'d7\'ae\par caf\'e9 \{1\}{\pict 00ff}\par a\cell b\cell\row}";
        assert_eq!(super::text(file), "充电桩\ncafé {1}\na | b");
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn any_markup_gives_no_more_text_than_it_has(file in r"(\\|\{|\}|'|u|bin|uc|-|9|f| |é){0,60}") {
            prop_assert!(super::text(file.as_bytes()).chars().count() <= file.len());
        }
    }
}
