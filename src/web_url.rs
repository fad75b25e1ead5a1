//! The rule for every address that a caller gives.

use url::Url;

use crate::error::{Error, Result};

const MAX_CHARS: usize = 8192;

pub fn parse(parameter: &str, text: &str) -> Result<Url> {
    let refuse = |problem: &str| Error::invalid(parameter, format!("{problem}. Give an absolute http or https URL."));
    if text.chars().count() > MAX_CHARS {
        return Err(refuse("is longer than 8,192 characters"));
    }
    if text.trim() != text || text.chars().any(char::is_control) {
        return Err(refuse("has control characters or surrounding white space"));
    }
    // The parser would repair `http:host` and `http:///host`, which are more likely mistakes.
    let Some((_, rest)) = text.split_once("://").filter(|_| is_web(text)) else {
        return Err(refuse("does not start with http:// or https://"));
    };
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    if authority.is_empty() {
        return Err(refuse("has no host"));
    }
    if authority.contains('@') {
        return Err(refuse("may not hold credentials"));
    }
    Url::parse(text).map_err(|cause| refuse(&cause.to_string()))
}

pub fn is_web(url: &str) -> bool {
    url.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web)))
}

pub fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(Into::into)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn refuses_what_is_not_a_plain_web_address() {
        let long = format!("http://a.test/{}", "x".repeat(MAX_CHARS));
        for bad in [
            "",
            "a.test",
            "file:///etc/passwd",
            "javascript:alert(1)//://",
            "edge://settings",
            "http:a.test",
            "http:///a.test",
            " http://a.test",
            "http://a.test\n",
            "http://a.\ttest",
            "http://u:p@a.test",
            "http://@a.test",
            &long,
        ] {
            assert!(parse("url", bad).unwrap_err().message.starts_with("url: "), "{bad}");
        }
        assert_eq!(
            parse("url", "HTTPS://a.test/中 文?to=a@b").unwrap().as_str(),
            "https://a.test/%E4%B8%AD%20%E6%96%87?to=a@b"
        );
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn whatever_passes_is_web_without_credentials(text in "(https?|ftp|HTTP):[/\\\\]{1,3}[a-c@:./\\\\#?% \t]{0,12}") {
            if let Ok(url) = parse("url", &text) {
                prop_assert!(matches!(url.scheme(), "http" | "https") && url.has_host());
                prop_assert!(url.username().is_empty() && url.password().is_none());
            }
        }
    }
}
