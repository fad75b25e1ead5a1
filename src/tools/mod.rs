//! Each tool, declared once. Schemas, checks, commands and the reference page all come from these tables.

mod args;
mod bridge;
pub mod param;
mod private;
pub mod reference;
mod targets;

use serde_json::{Map, Value, json};

use self::{args::Args, param::Param};
use crate::{
    error::{Error, Result},
    request::{Request, Step},
    settings::Settings,
    text,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    ReadOnly,
    /// Changes something, but loses nothing.
    Harmless,
    /// May submit, overwrite, delete or discard.
    Destructive,
}

pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    pub effect: Effect,
    params: &'static [&'static [Param]],
    build: fn(&Args) -> Result<Request>,
}

impl Tool {
    pub fn params(&self) -> impl Iterator<Item = &'static Param> + use<> {
        self.params.iter().copied().flatten()
    }

    pub fn schema(&self) -> Map<String, Value> {
        let properties: Map<_, _> = self.params().map(|param| (param.name.to_owned(), param.schema())).collect();
        let required: Vec<_> = self.params().filter(|param| param.required).map(|param| param.name).collect();
        let mut schema = Map::from_iter([("type".into(), json!("object")), ("properties".into(), properties.into())]);
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        schema
    }
}

/// The tools of one mode.
pub struct Table {
    pub tools: &'static [Tool],
    pub instructions: &'static str,
    /// What a batch step leaves off a tool's name.
    prefix: &'static str,
}

pub static PRIVATE: Table = Table { tools: private::TOOLS, instructions: private::INSTRUCTIONS, prefix: "" };
pub static BRIDGE: Table =
    Table { tools: bridge::TOOLS, instructions: include_str!("../../docs/agent-guide.md"), prefix: "edge_" };

impl Table {
    pub fn find(&self, name: &str) -> Result<&'static Tool> {
        self.tools.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let names: Vec<_> = self.tools.iter().map(|tool| tool.name).collect();
            Error::invalid(
                "tool",
                format!("{} is not one of {}.", text::quote(text::prefix(name, 60)), names.join(", ")),
            )
        })
    }

    pub fn request(&self, name: &str, arguments: Map<String, Value>, settings: &Settings) -> Result<Request> {
        let tool = self.find(name)?;
        (tool.build)(&Args::check(tool, arguments, self, settings)?)
    }

    fn step(&self, step: &Value, settings: &Settings) -> Result<Step> {
        let mut arguments = step.as_object().cloned().unwrap_or_default();
        let Some(Value::String(action)) = arguments.shift_remove("action") else {
            return Err(Error::invalid("action", "is required: the name of a tool."));
        };
        let name = format!("{}{}", self.prefix, action.trim_start_matches(self.prefix));
        if ["batch", "edge_batch", "start", "close", "fetch_text", "fetch_links", "search_web"].contains(&name.as_str())
        {
            return Err(Error::invalid("action", format!("{action} cannot be a step. Call it by itself.")));
        }
        Ok(Step { request: self.request(&name, arguments, settings)?, action })
    }
}
