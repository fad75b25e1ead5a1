//! A call's arguments, checked against its tool's parameters.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use url::Url;

use super::param::{COUNT, LONG_TEXT, Mode, Param, Role, SHORT_TEXT, param};
use crate::{
    error::{Error, Result},
    page::{
        ids::TabId,
        op::{Action, Op},
    },
    request::Request,
    settings::Settings,
    text, web_url,
};

pub const TAB: &[Param] = &[
    param("tab_id", SHORT_TEXT, "").private().read_as("tab"),
    param("tabId", COUNT, "For this call only").bridge().read_as("tab").by_common_flag("tab"),
];
pub const URL: Param = param("url", LONG_TEXT, "").with_role(Role::Address);

pub struct Args<'a> {
    /// By each parameter's key, which is the same in both modes.
    values: Map<String, Value>,
    pub mode: Mode,
    pub settings: &'a Settings,
    /// In a job's step, the parameters that hold a row's cells.
    literal: Option<&'a [&'a str]>,
}

impl<'a> Args<'a> {
    pub fn check(
        tool: &str,
        params: Vec<&Param>,
        mut given: Map<String, Value>,
        mode: Mode,
        settings: &'a Settings,
    ) -> Result<Self> {
        if let Some(unknown) = given.keys().find(|name| params.iter().all(|param| param.name != *name)) {
            let names: Vec<_> = params.iter().map(|param| param.name).collect();
            let allowed = if names.is_empty() { "none".into() } else { names.join(", ") };
            let problem = format!("is not a parameter of {tool}, which takes {allowed}.");
            return Err(Error::invalid(&text::shorten(unknown, 60), problem));
        }
        let mut values = Map::new();
        for param in params {
            values.extend(param.accept(given.remove(param.name))?.map(|value| (param.key.to_owned(), value)));
        }
        Ok(Self { values, mode, settings, literal: None })
    }

    pub fn in_job(self, literal: &'a [&'a str]) -> Self {
        Self { literal: Some(literal), ..self }
    }

    pub fn is_in_job(&self) -> bool {
        self.literal.is_some()
    }

    /// Whether a parameter is only ever text, and never a ref, a selector or a point.
    pub fn is_literal(&self, key: &str) -> bool {
        self.literal.is_some_and(|keys| keys.contains(&key))
    }

    pub fn optional<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.values.get(key)?).ok()
    }

    /// A parameter that is required, or has a default.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        T::deserialize(self.values.get(key).unwrap_or(&Value::Null))
            .map_err(|cause| Error::invalid(key, format!("{cause}.")))
    }

    /// None where it is empty too.
    pub fn text(&self, key: &str) -> Option<String> {
        self.optional::<String>(key).filter(|text| !text.is_empty())
    }

    pub fn flag(&self, key: &str) -> bool {
        self.optional(key) == Some(true)
    }

    /// `fetch_text` has a `follow` of its own.
    pub fn follows_popup(&self) -> bool {
        self.flag("follow") && !self.values.contains_key("max_chars")
    }

    pub fn millis(&self, key: &str) -> Result<Duration> {
        self.get(key).map(Duration::from_millis)
    }

    /// No time at all where it is unset.
    pub fn optional_millis(&self, key: &str) -> Duration {
        Duration::from_millis(self.optional(key).unwrap_or(0))
    }

    pub fn url(&self) -> Result<Url> {
        web_url::parse("url", self.text("url").as_deref().unwrap_or(""))
    }

    pub fn optional_url(&self) -> Result<Option<Url>> {
        self.text("url").map(|_| self.url()).transpose()
    }

    pub fn tab(&self) -> Option<TabId> {
        self.optional("tab")
    }

    pub fn page(&self, op: Op) -> Result<Request> {
        Ok(Request::Page { tab: self.tab(), op })
    }

    pub fn act(&self, action: Action) -> Result<Request> {
        self.page(Op::act(action))
    }
}
