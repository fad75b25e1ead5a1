//! The requests that carry a row out of a page: how they are read, and compared with the row. All of it is pure.

mod fields;
mod rule;

use serde::{Deserialize, Serialize};

pub use fields::{Field, MAX_BODY_BYTES, is_at, json_fields, without_positions};
pub use rule::{Check, Difference, Rule, Wanted};

use crate::page::compare;

/// Fields by which one address tells its operations apart.
const OPERATION_FIELDS: [&str; 9] =
    ["op", "operation", "operationname", "action", "method", "cmd", "command", "do", "model"];
const MAX_OPERATION_CHARS: usize = 100;
const MAX_SHAPE_PATHS: usize = 60;
const MAX_PATHS_FOR_A_VALUE: usize = 5;
/// In bytes. A shorter value may stand in any request by chance.
const MIN_TELLING_VALUE: usize = 3;

/// A request as it leaves.
pub struct Message {
    pub method: String,
    pub url: String,
    /// Those of the query and of the body.
    pub fields: Vec<Field>,
    /// False where the body is of no format that we read, or too large.
    pub is_read: bool,
}

/// One of a row's values, in each spelling that was written or read back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowValue {
    pub spellings: Vec<String>,
    /// A choice may travel as an id, and the key may only be known to the server.
    pub is_typed: bool,
}

/// What to look for while a row is entered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Guard {
    pub values: Vec<RowValue>,
    pub rules: Vec<Rule>,
    /// Without it, requests are only watched.
    pub may_drop: bool,
    pub is_commit: bool,
    /// A value that a rule checks is left to the request, and no poller is waited for. Not on a row's second try.
    pub hurries: bool,
    /// It guards one click of a batch, and no row. Only a script's request that differs is dropped.
    pub is_for_click: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fate {
    Unanswered,
    Answered(u16),
    Broken,
    /// A socket's message has no answer of its own.
    SentBySocket,
    /// The browser has not yet confirmed that it was dropped.
    BeingDropped,
    Dropped,
}

/// What is known of one request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeenRequest {
    pub method: String,
    /// Without its query.
    pub url: String,
    pub is_of_commit: bool,
    /// It waited for us before it left.
    pub was_held: bool,
    pub is_beacon: bool,
    /// For each value of the guard, the paths that carry it.
    pub paths: Vec<Vec<String>>,
    /// The values that stand in the address's path.
    pub in_address: Vec<usize>,
    /// What it carries is more than chance.
    pub carries_row: bool,
    /// Over half of what was typed, which a search or a statistic seldom does.
    pub carries_most: bool,
    /// Its fields' paths, without list positions.
    pub shape: Vec<String>,
    pub operation: Vec<(String, String)>,
    /// The guard's rule that it falls under.
    pub rule: Option<usize>,
    pub difference: Option<Difference>,
    pub is_repeat: bool,
    pub fate: Fate,
    pub redirected_to: Option<String>,
    pub answer: Option<String>,
}

impl SeenRequest {
    pub fn carried(&self) -> impl Iterator<Item = usize> {
        (0..self.paths.len()).filter(|value| !self.paths[*value].is_empty() || self.in_address.contains(value))
    }

    pub fn may_have_left(&self) -> bool {
        self.fate != Fate::Dropped
    }

    pub fn was_turned_down(&self) -> bool {
        matches!(self.fate, Fate::Answered(400..500))
    }
}

/// What requests of one kind have in common, whatever their values and lines.
pub fn shape_of<'a>(paths: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut shape: Vec<_> = paths.into_iter().map(|path| without_positions(path)).collect();
    shape.sort();
    shape.dedup();
    shape.truncate(MAX_SHAPE_PATHS);
    shape
}

impl RowValue {
    fn is_in(&self, field: &Field) -> bool {
        self.spellings.iter().any(|spelling| !spelling.is_empty() && field.holds(spelling))
    }

    fn is_telling(&self) -> bool {
        self.spellings.first().is_some_and(|value| value.len() >= MIN_TELLING_VALUE)
    }
}

impl Message {
    /// `body` is None where the browser did not give it.
    pub fn read(method: &str, url: &str, content_type: &str, body: Option<&[u8]>) -> Self {
        let of_body = body.and_then(|body| fields::of_body(content_type, body));
        let query = url.split('#').next().and_then(|url| url.split_once('?')).map_or("", |(_, query)| query);
        let is_read = of_body.is_some();
        let fields = fields::of_query(query.as_bytes()).into_iter().chain(of_body.into_iter().flatten()).collect();
        Self { method: method.into(), url: url.into(), fields, is_read }
    }

    fn address(&self) -> &str {
        self.url.split(['?', '#']).next().unwrap_or_default()
    }

    fn shape(&self) -> Vec<String> {
        shape_of(self.fields.iter().map(|field| &field.path))
    }

    fn operation(&self, values: &[RowValue]) -> Vec<(String, String)> {
        let names_operation = |field: &&Field| {
            OPERATION_FIELDS.contains(&field.path.trim_start_matches("params.").to_lowercase().as_str())
                && field.value.len() <= MAX_OPERATION_CHARS
                && !values.iter().any(|value| value.is_in(field))
        };
        self.fields.iter().filter(names_operation).map(|field| (field.path.clone(), field.value.clone())).collect()
    }

    fn has_in_address(&self, value: &RowValue) -> bool {
        let decoded = |segment| percent_encoding::percent_decode_str(segment).decode_utf8_lossy();
        let mut segments = self.address().split('/').skip(3).map(decoded);
        self.method != "GET"
            && segments
                .any(|segment| !segment.is_empty() && value.spellings.first().is_some_and(|first| *first == segment))
    }
}

impl Guard {
    /// Whether a request that lacks this value will be dropped, so that the screen need not be outwaited.
    pub fn stands_for(&self, text: &str) -> bool {
        let wants = |check: &Check| matches!(&check.wanted, Wanted::Value { spellings, .. } if spellings.iter().any(|each| each == text));
        self.hurries && self.may_drop && self.rules.iter().flat_map(|rule| &rule.checks).any(wants)
    }

    /// The request as it stands before it leaves.
    pub fn inspect(&self, message: &Message) -> SeenRequest {
        let paths_of = |value: &RowValue| {
            let carrying = message.fields.iter().filter(|field| value.is_in(field));
            carrying.take(MAX_PATHS_FOR_A_VALUE).map(|field| field.path.clone()).collect()
        };
        let rule = self.rules.iter().position(|rule| rule.covers(message));
        let mut seen = SeenRequest {
            method: message.method.clone(),
            url: message.address().into(),
            is_of_commit: self.is_commit,
            was_held: false,
            is_beacon: false,
            paths: self.values.iter().map(paths_of).collect(),
            in_address: (0..self.values.len()).filter(|&at| message.has_in_address(&self.values[at])).collect(),
            carries_row: false,
            carries_most: false,
            shape: message.shape(),
            operation: message.operation(&self.values),
            rule,
            difference: rule
                .filter(|_| self.is_commit && message.is_read)
                .and_then(|at| self.rules[at].difference(message)),
            is_repeat: false,
            fate: Fate::Unanswered,
            redirected_to: None,
            answer: None,
        };
        let typed = self.values.iter().filter(|value| value.is_typed).count();
        let (count, carried_typed) =
            (seen.carried().count(), seen.carried().filter(|&at| self.values[at].is_typed).count());
        let has_telling_value = seen.carried().any(|at| self.values[at].is_telling());
        seen.carries_most = count > 0 && (typed == 0 || carried_typed * 2 > typed);
        seen.carries_row = has_telling_value || seen.carries_most;
        seen
    }
}

/// A quick test, since each of a row's values is sought in every field of every request.
fn may_be_respelt(wanted: &str, sent: &str) -> bool {
    let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    let is_whole = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let first = |text: &str| text.chars().find(|c| c.is_alphanumeric()).map(|c| c.to_lowercase().next());
    match (has_digit(wanted), has_digit(sent)) {
        (false, false) => first(wanted) == first(sent),
        (true, true) if is_whole(wanted) && is_whole(sent) => {
            wanted.trim_start_matches('0') == sent.trim_start_matches('0')
        }
        (true, true) => true,
        _ => false,
    }
}

impl Field {
    /// By the rule of a write's `match`, in the spellings that a value gets on its way.
    pub fn holds(&self, wanted: &str) -> bool {
        let is_same = |sent: &str| {
            let one_line = |decimal_comma| compare::Spelling::Value { decimal_comma, is_number: self.is_number };
            let is_like = |spelling| compare::compare(wanted, sent, spelling).is_some();
            is_like(one_line(false)) || ((sent.contains(',') || wanted.contains(',')) && is_like(one_line(true)))
        };
        self.readings().iter().any(|sent| wanted == sent || (may_be_respelt(wanted, sent) && is_same(sent)))
    }
}
