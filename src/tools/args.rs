//! A call's arguments, checked against its tool's parameters.

use std::{path::PathBuf, time::Duration};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use url::Url;

use super::{Table, Tool};
use crate::{
    error::{Code, Error, Result},
    files::folders,
    page::op::{Action, Op},
    request::Request,
    settings::{self, Settings},
    text, web_url,
};

pub struct Args<'a> {
    pub values: Map<String, Value>,
    table: &'a Table,
    pub settings: &'a Settings,
}

impl<'a> Args<'a> {
    pub fn check(tool: &Tool, mut given: Map<String, Value>, table: &'a Table, settings: &'a Settings) -> Result<Self> {
        if let Some(unknown) = given.keys().find(|name| tool.params().all(|param| param.name != *name)) {
            let names: Vec<_> = tool.params().map(|param| param.name).collect();
            let allowed = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::invalid(
                &text::shorten(unknown, 60),
                format!("is not a parameter of {}, which takes {allowed}.", tool.name),
            ));
        }
        let mut values = Map::new();
        for param in tool.params() {
            values.extend(param.accept(given.remove(param.name))?.map(|value| (param.name.to_owned(), value)));
        }
        Ok(Self { values, table, settings })
    }

    pub fn optional<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.values.get(name)?).ok()
    }

    /// A parameter that is required, or has a default.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        T::deserialize(self.values.get(name).unwrap_or(&Value::Null))
            .map_err(|cause| Error::invalid(name, format!("{cause}.")))
    }

    /// Models often send an empty string for an option that they do not mean.
    pub fn text(&self, name: &str) -> Option<String> {
        self.optional::<String>(name).filter(|text| !text.is_empty())
    }

    pub fn flag(&self, name: &str) -> bool {
        self.optional(name) == Some(true)
    }

    pub fn millis(&self, name: &str) -> Option<Duration> {
        self.optional(name).map(Duration::from_millis)
    }

    pub fn url(&self) -> Result<Url> {
        web_url::parse("url", &self.text("url").unwrap_or_default())
    }

    pub fn optional_url(&self) -> Result<Option<Url>> {
        self.text("url").map(|_| self.url()).transpose()
    }

    pub fn tab(&self) -> Option<String> {
        self.text("tab_id").or_else(|| self.values.get("tabId").map(Value::to_string))
    }

    pub fn page(&self, op: Op) -> Result<Request> {
        Ok(Request::Page { tab: self.tab(), op })
    }

    pub fn act(&self, action: Action) -> Result<Request> {
        self.page(Op::Act(action))
    }

    /// Every step is checked before the first one runs.
    pub fn batch(&self) -> Result<Request> {
        let numbered = |at: usize, error: Error| Error { message: format!("steps[{at}].{}", error.message), ..error };
        let steps: Vec<Value> = self.get("steps")?;
        let steps = steps
            .iter()
            .enumerate()
            .map(|(at, step)| self.table.step(step, self.settings).map_err(|error| numbered(at, error)));
        Ok(Request::Batch { tab: self.tab(), steps: steps.collect::<Result<_>>()? })
    }

    pub fn upload(&self, needs_folder: bool) -> Result<Request> {
        let Settings { upload_dir, places, .. } = self.settings;
        let target = self.target()?;
        if needs_folder && upload_dir.is_none() {
            return Err(Code::UploadRefused.because("files: no upload folder is set. Ask the user to set EDGE_AUTOMATION_UPLOAD_DIR and put the file there."));
        }
        let check = |file: &String| folders::upload(&settings::expand(file, places), upload_dir.as_deref(), places);
        let files = self.get::<Vec<String>>("files")?.iter().map(check).collect::<Result<Vec<PathBuf>>>()?;
        self.act(Action::Upload { target, files })
    }
}
