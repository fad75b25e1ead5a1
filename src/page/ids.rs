//! The names of tabs, documents and elements.

use std::{fmt, num::NonZeroU64};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum TabId {
    /// Ours, such as `tab-1`.
    Private(String),
    /// The everyday browser's own number.
    Everyday(u64),
}

impl TabId {
    pub fn private(number: u32) -> Self {
        Self::Private(format!("tab-{number}"))
    }
}

impl fmt::Display for TabId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TabId::Private(name) => name.fmt(out),
            TabId::Everyday(number) => number.fmt(out),
        }
    }
}

/// One document in one frame of a tab. A navigation brings a new one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DocumentId(pub u64);

/// An element, as our script in its document numbers them.
pub type ElementId = NonZeroU64;

/// An element as the caller knows it: `e7`, or `f1e8` inside a frame. The number alone is unique.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ref {
    pub frame: u32,
    pub number: u64,
}

impl Ref {
    /// Also takes the brackets that a model copies from a snapshot.
    pub fn parse(text: &str) -> Option<Self> {
        let (frame, number) = text.trim().trim_matches(['[', ']', '@']).split_once('e')?;
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse::<u64>().ok())?;
        let frame = if frame.is_empty() { 0 } else { digits(frame.strip_prefix('f')?)?.try_into().ok()? };
        Some(Self { frame, number: digits(number)? })
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.frame {
            0 => write!(out, "e{}", self.number),
            frame => write!(out, "f{frame}e{}", self.number),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refs_parse_and_print() {
        assert_eq!(["e7", "[f1e8]"].map(|text| Ref::parse(text).unwrap().to_string()), ["e7", "f1e8"]);
        for bad in ["", "e", "e+1", "fe1", "delete", "1e5", "e99999999999999999999"] {
            assert_eq!(Ref::parse(bad), None, "{bad}");
        }
    }
}
