//! Credentials that nobody has told us of. They are known by the names of their fields, and by their own form.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};

use super::MASK;

const SECRET_HEADERS: [&str; 9] = ["cookie", "auth", "token", "api-key", "apikey", "secret", "session", "csrf", "xsrf"];
/// These tokens only say where a list goes on.
const PAGING_WORDS: [&str; 4] = ["page", "next", "continu", "cursor"];
/// A shorter cookie, or one without a digit, is a setting such as `dark`, and may stand in a text by chance.
const MIN_CREDENTIAL_CHARS: usize = 8;

/// Group 1 leads up to the value.
static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let words = "passw(?:or)?d|pwd|pass\\b|secret|token|api[_-]?key|jwt|authorization|session_?id|sessid|cookie|csrf";
    let name = format!(r"[\w.%\[\]-]*?(?:{words})[\w.%\[\]-]*");
    let name_in_url = format!(r"[\w.-]*?(?:{words})[\w.-]*");
    let patterns = [
        format!(r#"((?:^|[?&#;]|\\u0026){name}=)[^&#\s"'<>]+"#),
        format!(r#"((?:%3F|%26){name_in_url}%3D)(?:[^%&\s"]|%2[^6]|%[^2])+"#),
        format!(r#"("{name}"\s*:\s*")(?:[^"\\]|\\.)+"#),
        format!(r#"((?:[{{,]\s*|\b(?:var|let|const) )'?{name}'?\s*[:=]\s*['"])[^'"\r\n]+"#),
        // JSON in JSON, in a URL and in HTML.
        format!(r#"(\\"{name}\\+"\s*:\s*\\+")(?:[^"\\]|\\\\\\"|\\+[^"\\])+"#),
        format!(r"(%22{name_in_url}%22(?:%3A|:)(?:\+|%20)*%22)(?:%5C%22|[^%&\s]|%2[^2]|%[^2])+"),
        format!(r#"(&quot;{name}&quot;\s*:\s*&quot;)(?:[^&"<]|&[^q])+"#),
        format!(r#"(name="{name}"\r\n\r\n)[^\r]+"#),
        format!(r#"(name=["']?{name}["']?\s+(?:value|content)=["'])[^"']+"#),
        format!(r"(<(?:\w+:)?{name}>)[^<]+"),
        r"(\bBearer )[\w.~+/=-]{8,}".into(),
        r"()\beyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*".into(),
    ];
    patterns.iter().filter_map(|pattern| Regex::new(&format!("(?i){pattern}")).ok()).collect()
});

/// For a field of a request, or a column of a spreadsheet.
pub fn names_password(name: &str) -> bool {
    let name = name.to_lowercase();
    let has_word = name.split(|c: char| !c.is_alphabetic()).any(|word| ["pass", "pin", "pw", "secret"].contains(&word));
    has_word
        || ["passw", "pwd", "passphrase", "passcode", "kennwort", "密码", "密碼", "口令"]
            .iter()
            .any(|word| name.contains(word))
}

/// For an address, a body or a console's message.
pub fn mask(text: &str) -> String {
    let masked = |found: &Captures| {
        let name = found[1].to_lowercase();
        let is_paging = name.contains("token") && PAGING_WORDS.iter().any(|word| name.contains(word));
        if is_paging { found[0].to_owned() } else { format!("{}{MASK}", &found[1]) }
    };
    PATTERNS.iter().fold(text.to_owned(), |text, pattern| pattern.replace_all(&text, masked).into_owned())
}

fn is_secret_header(name: &str) -> bool {
    SECRET_HEADERS.iter().any(|secret| name.to_lowercase().contains(secret))
}

pub fn masked_headers(headers: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let masked = |(name, value): (&String, &String)| {
        (name.to_lowercase(), if is_secret_header(name) { MASK.into() } else { mask(value) })
    };
    headers.iter().map(masked).collect()
}

/// The name and value of each credential among headers, without a scheme such as `Bearer`.
pub fn credentials_in(headers: &BTreeMap<String, String>) -> impl Iterator<Item = (String, String)> {
    let secret = headers.iter().filter(|(name, _)| is_secret_header(name));
    secret.filter_map(|(name, value)| Some((name.clone(), value.split(' ').next_back()?.to_owned())))
}

/// Masks the cookies and header values that a body repeats.
pub fn mask_echoes(text: &str, credentials: &[(String, String)]) -> String {
    let mut text = text.to_owned();
    for (name, value) in credentials.iter().filter(|(_, value)| !value.is_empty()) {
        let encoded = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
        let decoded = percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned();
        let is_credential = value.len() >= 2 * MIN_CREDENTIAL_CHARS
            || (value.len() >= MIN_CREDENTIAL_CHARS && value.contains(|c: char| c.is_ascii_digit()));
        let leads = if is_credential {
            vec![String::new()]
        } else {
            vec![format!("{name}="), format!("\"{name}\":\""), format!("\"{name}\": \"")]
        };
        for spelling in [value.clone(), encoded, decoded, value.replace('/', "\\/")] {
            text = leads
                .iter()
                .fold(text, |text, lead| text.replace(&format!("{lead}{spelling}"), &format!("{lead}{MASK}")));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_are_masked_in_every_kind_of_body() {
        assert_eq!(PATTERNS.len(), 12);
        for body in [
            "user=a&user_pwd=@@&passenger=Li&pageToken=7",
            "http://a.test/in?token=@@#top",
            "?back=%2Fin%3Fapi_key%3D@@%26a%3D1",
            r#"{"newPassword": "@@", "tokens": 1}"#,
            r#"{"data": "{\"token\":\"@@\",\"n\":1}"}"#,
            "data=%7B%22pwd%22%3A%22@@%22%7D",
            "<p data-user=\"{&quot;jwt&quot;:&quot;@@&quot;}\">",
            "name=\"pass\"\r\n\r\n@@\r\n--x",
            "<meta name=\"csrf-token\" content=\"@@\">",
            "<Password>@@</Password>",
            "init({authToken: '@@'})",
        ] {
            assert_eq!(mask(&body.replace("@@", "x%20y9")), body.replace("@@", MASK));
        }
        assert_eq!(
            mask(r#"{"password": "a\"b", "id": "eyJhbGciOiJI.eyJzdWIiOi.c2ln"}"#),
            r#"{"password": "••••", "id": "••••"}"#
        );
    }

    #[test]
    fn a_cookie_that_is_only_a_word_is_masked_only_by_its_name() {
        let cookies = [("sid".into(), "a1b2/c3d4".into()), ("theme".into(), "dark".into())];
        assert_eq!(mask_echoes(r"a1b2\/c3d4, theme=dark, a dark room", &cookies), "••••, theme=••••, a dark room");
    }
}
