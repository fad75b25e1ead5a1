//! What is searched for, and where.

use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    research::engines::{ENGINES, Engine},
    settings::SearchSettings,
    text,
};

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
