//! A parameter of a step that holds cells. A cell stays text wherever it goes.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{
    files::names,
    jobs::definition::{
        template::{Placeholder, Template, Values},
        value::{BadCell, Flaw},
    },
    tools::Role,
    web_url,
};

/// All but what RFC 3986 calls unreserved.
const ENCODED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Only a list has several templates.
pub struct Slot {
    pub parameter: String,
    pub role: Role,
    pub templates: Vec<Template>,
}

fn encoded(cell: &Placeholder, values: Values) -> Result<String, BadCell> {
    match cell.text_in(values)?.as_str() {
        "." | ".." => Err(cell.blame(values, Flaw::OnlyDots)),
        text => Ok(utf8_percent_encode(text, ENCODED_IN_URLS).to_string()),
    }
}

pub fn file_name(template: &Template, values: Values) -> Result<String, BadCell> {
    Ok(names::legal(&template.fill_name(values)?.replace(['/', '\\'], "_")))
}

impl Slot {
    pub fn text(&self, template: &Template, values: Values) -> Result<String, BadCell> {
        match (self.role, template.only_cell()) {
            (Role::Value | Role::YesOrNo, _) => template.fill(values),
            (Role::Address, Some(cell)) => {
                let url = template.fill_name(values)?;
                web_url::parse("url", &url).map(|_| url.clone()).map_err(|_| cell.blame(values, Flaw::NoAddress))
            }
            (Role::Address, None) => template.fill_with(|cell| encoded(cell, values)),
            (Role::AddressPattern, Some(_)) => Ok(regex::escape(&template.fill_name(values)?)),
            (Role::AddressPattern, None) => {
                // The author's own part may be meant as it stands, or as a pattern.
                let plain = regex::escape(&template.fill_with(|cell| encoded(cell, values))?);
                let pattern = template.fill_with(|cell| encoded(cell, values).map(|cell| regex::escape(&cell)))?;
                let either = format!("{plain}|{pattern}");
                Ok(if regex::Regex::new(&either).is_ok() { either } else { plain })
            }
            (Role::FileName, _) => file_name(template, values),
            _ => template.fill_name(values),
        }
    }

    pub fn blame(&self, values: Values, flaw: Flaw) -> BadCell {
        let first = self.templates.iter().flat_map(Template::placeholders).next();
        first.map_or(BadCell { column: String::new(), cell: String::new(), flaw: flaw.clone() }, |cell| {
            cell.blame(values, flaw)
        })
    }

    /// What a good row might give, to check the step by before there is one.
    pub fn sample(&self, action: &str) -> Value {
        let cell = match (self.role, self.templates[0].only_cell()) {
            (Role::YesOrNo, _) => "true",
            (Role::Ordinal, _) => "1",
            (Role::Address, Some(_)) => "https://example.com/",
            (Role::FileName, _) if action == "table" => "x.csv",
            (Role::FileName, _) => "x.png",
            _ => "x",
        };
        json!(self.templates[0].fill_with(|_| Ok::<_, ()>(cell.into())).unwrap_or_default())
    }
}
