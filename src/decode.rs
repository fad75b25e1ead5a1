//! Finds the real encoding of a page, whatever it claims.

use std::{collections::HashSet, sync::LazyLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GB18030, GBK, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::bytes::Regex;

const SAMPLE_BYTES: usize = 1 << 20;
/// Browsers look no further for a `<meta>`; authors put it wherever they like.
const BROWSER_META_BYTES: usize = 1024;
const META_BYTES: usize = 16_384;
/// Fewer non-ASCII bytes than this say too little for the detector to overrule anything.
const ENOUGH_EVIDENCE: usize = 40;

static CHARSET: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"(?i-u)charset\s*=\s*["']?\s*([\w-]+)"#).ok());
static IN_MARKUP: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?i-u)<(?:meta[^>]*?charset|\?xml[^>]*?encoding)\s*=\s*["']?\s*([\w-]+)"#).ok());

pub struct Decoded {
    pub text: String,
    pub encoding: &'static Encoding,
    /// A browser would read the same text from these bytes without our help.
    pub is_labelled_right: bool,
}

/// Pages labelled gb2312 or gbk hold characters that only GB18030 has.
fn widen(encoding: &'static Encoding) -> &'static Encoding {
    if encoding == GBK { GB18030 } else { encoding }
}

fn label(pattern: &Option<Regex>, text: &[u8], limit: usize) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(&pattern.as_ref()?.captures(&text[..text.len().min(limit)])?[1]).map(widen)
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, false);
    widen(detector.guess(None, Utf8Detection::Deny))
}

/// The non-ASCII characters that decode, and the places that do not.
fn tally(encoding: &'static Encoding, bytes: &[u8]) -> (usize, usize) {
    let text = encoding.decode_without_bom_handling(bytes).0;
    let bad = text.matches('\u{fffd}').count();
    (text.chars().filter(|c| !c.is_ascii()).count() - bad, bad)
}

fn fits(encoding: &'static Encoding, bytes: &[u8]) -> bool {
    let (good, bad) = tally(encoding, bytes);
    bad * 10 <= good
}

/// Markup in UTF-16 has a zero beside every ASCII character.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = &bytes[..bytes.len().min(200)];
    let zeros = |parity| start.iter().skip(parity).step_by(2).filter(|byte| **byte == 0).count();
    [(UTF_16LE, 1), (UTF_16BE, 0)]
        .into_iter()
        .find(|&(_, parity)| zeros(parity) * 6 > start.len() && zeros(1 - parity) * 4 < zeros(parity))
        .map(|(encoding, _)| encoding)
}

fn detect_legacy(bytes: &[u8], high_bytes: usize) -> &'static Encoding {
    let (good, bad) = tally(GB18030, bytes);
    let comes_in_pairs =
        bytes.split(u8::is_ascii).filter(|run| run.len() >= 2).map(<[u8]>::len).sum::<usize>() * 10 >= high_bytes * 9;
    if high_bytes < ENOUGH_EVIDENCE
        && bad == 0
        && comes_in_pairs
        && bytes.iter().all(|&byte| !(0x80..0xa1).contains(&byte))
    {
        return GB18030;
    }
    let guess = detect(bytes);
    // One invalid byte rules an encoding out for the detector, so it is asked again without them.
    let mended =
        || GB18030.encode(&GB18030.decode_without_bom_handling(bytes).0.replace('\u{fffd}', "")).0.into_owned();
    if guess.is_single_byte() && bad > 0 && bad * 10 <= good && detect(&mended()) == GB18030 { GB18030 } else { guess }
}

/// A few Chinese words, such as 通知, are also valid UTF-8: for a run of letters and marks that no language has.
fn is_utf8_by_chance(bytes: &[u8]) -> bool {
    let is_odd = |c: char| matches!(c, '\u{180}'..='\u{36f}' | '\u{460}'..='\u{5cf}');
    let looks_odd = |text: &str| {
        text.chars().all(|c| c < '\u{800}')
            && text.split(|c: char| c.is_ascii()).any(|run| run.chars().count() > 1 && run.chars().any(is_odd))
    };
    std::str::from_utf8(bytes).is_ok_and(looks_odd) && bytes.iter().all(|byte| !(0x80..0xa1).contains(byte))
}

fn choose(bytes: &[u8], labels: &[&'static Encoding]) -> &'static Encoding {
    let high_bytes = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    if let Some(utf16) = unmarked_utf16(bytes) {
        return utf16;
    }
    if high_bytes == 0 {
        return labels
            .iter()
            .copied()
            .find(|label| label.is_ascii_compatible() || *label == ISO_2022_JP)
            .unwrap_or(UTF_8);
    }
    let (good, bad) = tally(UTF_8, bytes);
    let is_declared_utf8 = labels.first() == Some(&UTF_8);
    if high_bytes < ENOUGH_EVIDENCE && !is_declared_utf8 && is_utf8_by_chance(bytes) {
        return GB18030;
    }
    if good >= bad * if is_declared_utf8 { 1 } else { 3 } || std::str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let guess = detect_legacy(bytes, high_bytes);
    let is_sure_of_cjk = !guess.is_single_byte() && high_bytes >= ENOUGH_EVIDENCE;
    let legacy = || labels.iter().copied().filter(|label| *label != UTF_8 && label.is_ascii_compatible());
    match (
        legacy().find(|label| !label.is_single_byte() && fits(label, bytes)),
        legacy().find(|label| label.is_single_byte()),
    ) {
        (Some(_), _) if is_sure_of_cjk && high_bytes >= 5 * ENOUGH_EVIDENCE => guess,
        (Some(cjk), _) => cjk,
        // Latin-1 is what servers say when nobody has told them anything.
        (None, Some(single)) if guess.is_single_byte() || (single != WINDOWS_1252 && !is_sure_of_cjk) => single,
        _ if is_declared_utf8 && guess.is_single_byte() && bad <= 3 && guess != WINDOWS_1252 => UTF_8,
        _ => guess,
    }
}

pub fn decode(bytes: &[u8], content_type: &str) -> Decoded {
    let header = label(&CHARSET, content_type.as_bytes(), usize::MAX);
    let labels: Vec<_> = header.into_iter().chain(label(&IN_MARKUP, bytes, META_BYTES)).collect();
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    // Some pages are ASCII for their first megabyte.
    let first_high = bytes.iter().position(|byte| !byte.is_ascii()).filter(|&at| at > SAMPLE_BYTES / 2).unwrap_or(0);
    let sample = &bytes[first_high..bytes.len().min(first_high + SAMPLE_BYTES)];
    let utf16_label = header.filter(|label| [UTF_16LE, UTF_16BE].contains(label) && sample.contains(&0));
    let encoding = marked.or(unmarked_utf16(sample)).or(utf16_label).unwrap_or_else(|| choose(sample, &labels));
    let browsers_choice = marked.or(header).or_else(|| label(&IN_MARKUP, bytes, BROWSER_META_BYTES));
    Decoded {
        text: encoding.decode_with_bom_removal(bytes).0.into_owned(),
        encoding,
        is_labelled_right: browsers_choice == Some(encoding),
    }
}

/// Whether a text that a browser drew was read in another encoding than its bytes have.
pub fn looks_garbled(text: &str) -> bool {
    const SAMPLE_RUNS: usize = 200;
    const MIN_CHARS: usize = 8;
    // No word of a European language has four accented letters in a row.
    let runs =
        text.split(|c: char| c.is_ascii()).filter(|run| run.chars().nth(3).is_some() || run.contains('\u{fffd}'));
    let sample = runs.take(SAMPLE_RUNS).map(|run| crate::text::prefix(run, 100)).collect::<Vec<_>>().join(" ");
    let (chars, lost) = (sample.chars().filter(|c| !c.is_ascii()).count(), sample.matches('\u{fffd}').count());
    let intact = sample.replace('\u{fffd}', " ");
    let is_chinese_in = |shown_as: &'static Encoding, real: &'static Encoding| {
        let bytes = shown_as.encode(&intact).0;
        let text = real.decode_without_bom_handling(&bytes).0;
        let letters: Vec<_> = text.chars().filter(|c| ('\u{4e00}'..='\u{9fff}').contains(c)).collect();
        // A rule of dashes or dots would give one letter over and over.
        letters.iter().collect::<HashSet<_>>().len() > 3
            && letters.len() * 4 >= chars
            && letters.len() * 10 >= text.chars().filter(|c| !c.is_ascii()).count() * 6
    };
    let misreadings = [(WINDOWS_1252, GB18030), (WINDOWS_1252, UTF_8), (GB18030, UTF_8)];
    chars >= MIN_CHARS
        && (lost * 4 >= chars || misreadings.into_iter().any(|(shown_as, real)| is_chinese_in(shown_as, real)))
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, SHIFT_JIS};
    use proptest::prelude::*;

    use super::*;

    const CHINESE: &str = "国家卫生健康委员会发布高血压防治指南，要求各地基层医疗机构认真落实。";

    #[test]
    fn mislabelled_pages_come_out_right() {
        let cases = [
            (GB18030, "text/html; charset=utf-8", "", CHINESE),
            (GB18030, "text/html", "", CHINESE),
            (GB18030, "text/html", "", "通知"),
            (GB18030, "text/html", "<meta charset=utf-8>", "卫生通知"),
            (GB18030, "text/html; charset=gb2312", "", "朱镕基与𠮷田的通知"),
            (
                GB18030,
                "text/html; charset=ISO-8859-1",
                "<meta http-equiv=Content-Type content='text/html; charset=gbk'>",
                "通知",
            ),
            (GB18030, "text/html; charset=ISO-8859-1", "", CHINESE),
            (UTF_8, "text/html; charset=gbk", "<meta charset=gb2312>", CHINESE),
            (BIG5, "text/html; charset=big5", "", "衛生福利部"),
            (BIG5, "text/html", "", "衛生福利部今天發布高血壓防治指引，請各醫療院所確實遵守相關規定。"),
            (SHIFT_JIS, "text/html", "", "厚生労働省は本日、高血圧に関する新しい指針を公表しました。"),
            (WINDOWS_1252, "text/html", "", "Le café coûte 3 € — déjà “très” cher."),
            (WINDOWS_1252, "text/html; charset=iso-8859-1", "", "Größe und Übermaß"),
        ];
        for (encoding, header, meta, text) in cases {
            let page = format!("{meta}<p>{text}</p>");
            let decoded = decode(&encoding.encode(&page).0, header);
            assert_eq!((decoded.text, decoded.encoding), (page, encoding), "{header}");
        }
    }

    #[test]
    fn a_few_bad_bytes_do_not_change_the_encoding() {
        for encoding in [UTF_8, GB18030] {
            let clean = encoding.encode(CHINESE).0;
            let decoded = decode(&[&clean[..], b" \xff ", &clean[..]].concat(), "text/html");
            assert_eq!(decoded.text, format!("{CHINESE} \u{fffd} {CHINESE}"));
        }
    }

    #[test]
    fn a_text_that_was_drawn_in_the_wrong_encoding_is_known() {
        for (real, shown_as) in [(GB18030, UTF_8), (GB18030, WINDOWS_1252), (UTF_8, WINDOWS_1252), (UTF_8, GB18030)] {
            let shown = shown_as.decode_without_bom_handling(&real.encode(CHINESE).0).0.into_owned();
            assert!(looks_garbled(&shown), "{shown}");
        }
        for text in [
            CHINESE,
            "Größe, déjà, mäßig —————— ••••••••",
            "Это обычный русский текст",
            "厚生労働省は本日、指針を公表しました。",
            "a \u{fffd} b",
        ] {
            assert!(!looks_garbled(text), "{text}");
        }
    }

    #[test]
    fn utf16_needs_no_mark() {
        let page = format!("<html><head><title>{CHINESE}</title></head></html>");
        let bytes: Vec<u8> = page.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(&bytes, "text/html").text, page);
        assert_eq!(decode(&[&[0xff, 0xfe], &bytes[..]].concat(), "text/html; charset=gbk").text, page);
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn utf8_survives_any_label(text in "<p>[a-z 中文éß😀]{0,40}", label in "(utf-8|gbk|big5|latin1|utf-16|junk)") {
            prop_assert_eq!(decode(text.as_bytes(), &format!("text/html; charset={label}")).text, text);
        }

        #[test]
        fn any_bytes_decode_within_bounds(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
            prop_assert!(decode(&bytes, "").text.chars().count() <= bytes.len());
        }
    }
}
