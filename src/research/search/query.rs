//! What is searched for, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    settings::SearchSettings,
    text,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    Bing,
    So360,
    Sogou,
    BingRss,
}

pub const ENGINES: [Engine; 4] = [Engine::Bing, Engine::So360, Engine::Sogou, Engine::BingRss];

impl fmt::Display for Engine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Query {
    pub text: String,
    pub trusted_only: bool,
    pub limit: usize,
    pub engines: Vec<Engine>,
    pub settings: SearchSettings,
}

impl Query {
    pub fn new(text: String, trusted_only: bool, limit: usize, settings: &SearchSettings) -> Result<Self> {
        let text = text::squeeze(&text.replace(char::is_control, " "));
        if !(1..=500).contains(&text.chars().count()) {
            return Err(Error::invalid("query", "must hold 1 to 500 characters."));
        }
        Ok(Self { text, trusted_only, limit, engines: ENGINES.into(), settings: settings.clone() })
    }
}
