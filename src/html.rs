//! The look that reports share: one page that needs no other file, and runs no script.

use std::borrow::Cow;

const STYLE: &str = include_str!("report.css");

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    English,
    Chinese,
}

impl Language {
    pub fn of_system() -> Self {
        if sys_locale::get_locale().is_some_and(|locale| locale.starts_with("zh")) {
            Self::Chinese
        } else {
            Self::English
        }
    }

    pub fn pick<'a>(self, english: &'a str, chinese: &'a str) -> &'a str {
        if self == Self::Chinese { chinese } else { english }
    }
}

/// For text between tags, or in an attribute's quotes.
pub fn escape(text: &str) -> Cow<'_, str> {
    html_escape::encode_quoted_attribute(text)
}

/// One figure in the row at a report's top. `tone` is a class of `report.css`.
pub fn tile(count: usize, label: &str, tone: &str) -> String {
    format!(r#"<li class="{}"><b>{count}</b>{}</li>"#, if count == 0 { "none" } else { tone }, escape(label))
}

/// A card for one row or action. `body` is markup, and `picture` a JPEG in Base64.
pub fn card(title: &str, label: &str, tone: &str, body: &str, picture: Option<&str>) -> String {
    let (title, label) = (escape(title), escape(label));
    let picture = picture.map_or(String::new(), |picture| {
        format!(r#"<img alt="{title}" tabindex="0" src="data:image/jpeg;base64,{}">"#, escape(picture))
    });
    format!(r#"<article class="{tone}"><div><h3>{title} <span>{label}</span></h3>{body}</div>{picture}</article>"#)
        + "\n"
}

/// `body` is markup.
pub fn page(language: Language, title: &str, body: &str) -> String {
    let (code, title) = (language.pick("en", "zh-CN"), escape(title));
    format!(
        r#"<!doctype html>
<html lang="{code}">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>{STYLE}</style>
<h1>{title}</h1>
{body}
</html>
"#
    )
}
