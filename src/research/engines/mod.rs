//! The search engines: which there are, how their pages read, and which results are trusted.

pub mod results;
pub mod trust;

use std::fmt;

use serde::{Deserialize, Serialize};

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
