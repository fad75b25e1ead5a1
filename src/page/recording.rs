//! What a person did in a tab that is recorded, as `js/record/` tells it.

use serde::{Deserialize, Serialize};

use super::{
    ids::{ElementId, TabId},
    op::{Locator, Wanted},
};

/// What the panel shows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Panel {
    pub words: PanelWords,
    /// Each column with its cell, line after line.
    pub cells: Vec<(String, String)>,
    pub used: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PanelWords {
    pub title: String,
    pub hint: String,
    pub finish: String,
    pub copied: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Happening {
    pub tab: TabId,
    /// The tab's address then.
    pub url: String,
    /// How many requests the guard had seen by then.
    pub requests_before: usize,
    pub what: What,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum What {
    Value(FieldValue),
    Press(Press),
    Hover(Aim),
    /// The messages on show, whenever they change.
    Said(Vec<Message>),
    Finish,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aim {
    /// None where nothing was seen to find the element alone.
    pub target: Option<FoundBy>,
    pub label: String,
    /// A text that the page showed.
    pub landmark: String,
    pub id: ElementId,
    pub wanted: Wanted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundBy {
    pub locator: Locator,
    /// Texts of its row, each of which does as `within`.
    pub rows: Vec<String>,
    pub nth: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Text,
    /// It has a calendar, or sections.
    Date,
    Choice,
    Toggle,
    Radio,
    Files,
    Password,
    /// One that is good for one sign-in.
    Code,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldValue {
    /// The same for one field, or one group of radios.
    pub key: String,
    pub kind: FieldKind,
    pub aim: Aim,
    /// The same whenever the page shows the same.
    pub view: i64,
    /// Its text, or its choices. A password or a code is masked, unless it is a cell.
    pub values: Vec<String>,
    /// What it held when the person came to it.
    pub before: Vec<String>,
    /// The options that were pressed, and of those the branches that led to the last choice.
    #[serde(default)]
    pub picked: Vec<String>,
    #[serde(default)]
    pub path: Vec<String>,
    /// The branches over the last option in a tree, whoever opened them.
    #[serde(default)]
    pub ancestry: Vec<String>,
    /// The options that its list showed.
    #[serde(default)]
    pub offered: Vec<String>,
    /// It is called like a column, and the person left it as it was.
    #[serde(default)]
    pub is_untouched: bool,
    #[serde(default)]
    pub takes_several: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Press {
    /// None for a key that went to no field.
    pub aim: Option<Aim>,
    pub key: Option<String>,
    #[serde(default)]
    pub manner: Manner,
    pub view: i64,
    /// The key of the field whose label or icon it may be.
    pub helps: Option<String>,
    /// The messages that were on show before it.
    pub said: Vec<Message>,
}

/// How a click was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Manner {
    #[default]
    Plain,
    Double,
    Right,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub text: String,
    /// The word by which it tells of a success.
    pub success: Option<String>,
    pub is_error: bool,
    /// It is drawn or declared as a message.
    pub is_marked: bool,
}

impl What {
    pub fn aim(&self) -> Option<&Aim> {
        match self {
            What::Value(FieldValue { aim, .. }) | What::Hover(aim) => Some(aim),
            What::Press(press) => press.aim.as_ref(),
            What::Said(_) | What::Finish => None,
        }
    }
}
