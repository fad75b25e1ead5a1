//! What a tool's declaration holds.

use serde_json::{Map, Value, json};

use super::{
    args::Args,
    param::{Mode, Param},
};
use crate::{error::Result, request::Request};

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    ReadOnly,
    /// Changes something, but loses nothing.
    Harmless,
    /// May submit, overwrite, delete or discard.
    Destructive,
}

/// A tool's form under `edge-profile-mcp bridge`.
#[derive(Clone, Copy)]
pub struct Command {
    /// Such as `nav`, or `history search`.
    pub words: &'static str,
    /// The parameters that it takes by position. The others are flags.
    pub by_position: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub struct Tool {
    private_name: Option<&'static str>,
    bridge_name: Option<&'static str>,
    pub command: Option<Command>,
    pub about: &'static str,
    pub effect: Effect,
    /// It may be a step of a batch.
    pub batches: bool,
    /// A command has nowhere to show a picture, and takes a file for it.
    pub gives_image: bool,
    params: &'static [&'static [Param]],
    /// Those of another tool, which the bridge has no room for.
    bridge_params: &'static [Param],
    pub(super) build: fn(&Args) -> Result<Request>,
}

/// `build` turns checked arguments into a request.
pub const fn tool(effect: Effect, about: &'static str, build: fn(&Args) -> Result<Request>) -> Tool {
    Tool {
        private_name: None,
        bridge_name: None,
        command: None,
        about,
        effect,
        batches: true,
        gives_image: false,
        params: &[],
        bridge_params: &[],
        build,
    }
}

impl Tool {
    pub const fn private(self, name: &'static str) -> Self {
        Self { private_name: Some(name), ..self }
    }

    pub const fn bridge(self, name: &'static str, words: &'static str, by_position: &'static [&'static str]) -> Self {
        Self { bridge_name: Some(name), command: Some(Command { words, by_position }), ..self }
    }

    pub const fn bridge_without_command(self, name: &'static str) -> Self {
        Self { bridge_name: Some(name), ..self }
    }

    pub const fn taking(self, params: &'static [&'static [Param]]) -> Self {
        Self { params, ..self }
    }

    pub const fn taking_in_bridge(self, bridge_params: &'static [Param]) -> Self {
        Self { bridge_params, ..self }
    }

    pub const fn never_a_step(self) -> Self {
        Self { batches: false, ..self }
    }

    pub const fn giving_an_image(self) -> Self {
        Self { gives_image: true, ..self }
    }

    /// None where the mode lacks this tool.
    pub fn name(&self, mode: Mode) -> Option<&'static str> {
        match mode {
            Mode::Private => self.private_name,
            Mode::Bridge => self.bridge_name,
        }
    }

    pub fn params(&self, mode: Mode) -> impl Iterator<Item = &'static Param> + use<> {
        self.params_as_step(mode).filter(|param| !param.is_for_steps)
    }

    pub fn params_as_step(&self, mode: Mode) -> impl Iterator<Item = &'static Param> + use<> {
        let further = if mode == Mode::Bridge { self.bridge_params } else { &[] };
        self.params
            .iter()
            .copied()
            .flatten()
            .chain(further)
            .filter(move |param| param.only_in.is_none_or(|only| only == mode))
    }

    pub fn schema(&self, mode: Mode) -> Map<String, Value> {
        let properties: Map<_, _> = self.params(mode).map(|param| (param.name.to_owned(), param.schema())).collect();
        let required: Vec<_> = self.params(mode).filter(|param| param.required).map(|param| param.name).collect();
        let mut schema = Map::from_iter([("type".into(), json!("object")), ("properties".into(), properties.into())]);
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        schema
    }
}
