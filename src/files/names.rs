//! File names that are legal on every platform, whatever a page suggests.

const MAX_BYTES: usize = 200;
const MAX_EXTENSION_BYTES: usize = 16;

pub fn is_reserved(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}

fn split(name: &str) -> (&str, &str) {
    let dot = name.rfind('.').filter(|&dot| dot > 0 && name.len() - dot <= MAX_EXTENSION_BYTES);
    let dot = dot.map(|dot| name[..dot].strip_suffix(".tar").filter(|stem| !stem.is_empty()).map_or(dot, str::len));
    name.split_at(dot.unwrap_or(name.len()))
}

pub fn legal(suggested: &str) -> String {
    let forbidden = |c: char| {
        c.is_control() || r#"<>:"|?*"#.contains(c) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let padding = |c: char| c == '.' || c.is_whitespace();
    let last_part = suggested.rsplit(['/', '\\']).next().unwrap_or_default().replace(forbidden, "_");
    let (stem, extension) = split(last_part.trim_matches(padding));
    let end = (0..=stem.len().min(MAX_BYTES - extension.len())).rfind(|&end| stem.is_char_boundary(end)).unwrap_or(0);
    let name = format!("{}{extension}", &stem[..end]);
    match name.trim_end_matches(padding) {
        "" => "download".into(),
        name if is_reserved(name) => format!("_{name}"),
        name => name.into(),
    }
}

/// `a.pdf`, `a-1.pdf`, `a-2.pdf`, …
pub fn numbered(name: &str, number: u32) -> String {
    let (stem, extension) = split(name);
    if number == 0 { name.into() } else { format!("{stem}-{number}{extension}") }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn names_are_cut_down() {
        for (suggested, name) in [
            ("../../a.pdf", "a.pdf"),
            (r"C:\x\b.txt", "b.txt"),
            ("..", "download"),
            ("", "download"),
            ("CON", "_CON"),
            ("nul.tar.gz", "_nul.tar.gz"),
            ("com¹.txt", "_com¹.txt"),
            ("a. . ", "a"),
            (".bashrc", "bashrc"),
            ("a:b?.txt", "a_b_.txt"),
            ("报告 2026.pdf", "报告 2026.pdf"),
            ("console.log", "console.log"),
        ] {
            assert_eq!(legal(suggested), name);
        }
        assert_eq!([0, 1, 2].map(|n| numbered("a.pdf", n)), ["a.pdf", "a-1.pdf", "a-2.pdf"]);
        assert_eq!(numbered("a.tar.gz", 1), "a-1.tar.gz");
        assert!(legal(&format!("{}.pdf", "长".repeat(300))).ends_with("长.pdf"));
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn any_suggestion_gives_a_legal_name(suggested in r"(con|\.|/|\\| |:|长|.){0,150}") {
            let name = legal(&suggested);
            prop_assert!(!name.is_empty() && name.len() <= MAX_BYTES + 1 && !is_reserved(&name));
            prop_assert!(!name.contains(['/', '\\', ':', '\0']) && !name.starts_with('.') && !name.ends_with(['.', ' ']));
        }
    }
}
