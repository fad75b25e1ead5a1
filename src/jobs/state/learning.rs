//! What a job learns of its request from its done rows. It holds paths, and no cell.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    jobs::input::key,
    page::wire::{self, Field, SeenRequest},
};

const MAX_REQUESTS: usize = 8;
/// Only what this many rows agree on is held against another.
const AGREEING_ROWS: u8 = 2;
/// The fields in which an answer says how it went.
const VERDICT_FIELDS: [&str; 16] = [
    "code",
    "status",
    "success",
    "ok",
    "errcode",
    "errno",
    "errorcode",
    "error_code",
    "ret",
    "retcode",
    "result",
    "resultcode",
    "state",
    "statuscode",
    "error",
    "issuccess",
];
const GOOD_VERDICTS: [&str; 6] = ["0", "200", "true", "ok", "success", "succeeded"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownValue {
    pub paths: Vec<String>,
    /// A digest of the one cell that was seen there. None once another has been.
    pub only_seen: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownRequest {
    pub method: String,
    pub url: String,
    pub has: Vec<(String, String)>,
    pub shape: Vec<String>,
    pub values: BTreeMap<String, KnownValue>,
    pub verdict: BTreeMap<String, String>,
    rows: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    pub requests: Vec<KnownRequest>,
    /// Done rows of which no request carried anything.
    rows_without: u8,
}

/// An id or a cell in the path is any text.
pub fn address_pattern(url: &str, texts: &[&str]) -> String {
    let is_own = |segment: &str| {
        let is_version =
            segment.strip_prefix('v').is_some_and(|number| number.len() <= 2 && number.parse::<u8>().is_ok());
        let decoded = percent_encoding::percent_decode_str(segment).decode_utf8_lossy();
        (segment.contains(|c: char| c.is_ascii_digit()) && !is_version) || texts.contains(&&*decoded)
    };
    url.split('/')
        .enumerate()
        .map(|(at, segment)| if at > 2 && is_own(segment) { "*" } else { segment })
        .collect::<Vec<_>>()
        .join("/")
}

/// The fields of an answer that may be its verdict. One that repeats a cell is the record's own.
pub fn verdict_in(request: &SeenRequest, texts: &[&str]) -> BTreeMap<String, String> {
    let is_verdict = |field: &Field| {
        let (name, value) = (field.path.to_lowercase(), field.value.to_lowercase());
        let name =
            ["meta.", "head.", "header.", "result."].iter().find_map(|outer| name.strip_prefix(outer)).unwrap_or(&name);
        let is_plain = value.len() <= 8
            && (value.parse::<i32>().is_ok() || value == "false" || GOOD_VERDICTS.contains(&value.as_str()));
        let is_echo = request.shape.contains(&field.path) && texts.iter().any(|text| field.holds(text));
        VERDICT_FIELDS.contains(&name) && is_plain && !is_echo
    };
    let fields = request.answer.as_deref().and_then(wire::json_fields).unwrap_or_default();
    fields.into_iter().filter(is_verdict).map(|field| (field.path, field.value)).collect()
}

pub fn is_good_verdict(value: &str) -> bool {
    GOOD_VERDICTS.contains(&value.to_lowercase().as_str())
}

impl KnownRequest {
    /// `values` are the name and the text of each of the guard's values.
    fn of(request: &SeenRequest, values: &[(&str, &str)]) -> Self {
        let texts: Vec<_> = values.iter().map(|(_, text)| *text).collect();
        let mut known = BTreeMap::<String, KnownValue>::new();
        for ((name, text), paths) in values.iter().zip(&request.paths) {
            let value = known.entry((*name).into()).or_insert_with(|| KnownValue {
                paths: paths.clone(),
                only_seen: Some(key::key_of(&[text])[..6].into()),
            });
            value.keep_paths_like(paths);
        }
        known.retain(|_, value| !value.paths.is_empty());
        let is_free_of_cells =
            |path: &&String| !texts.iter().any(|text| text.len() > 2 && path.split('.').any(|part| part == *text));
        Self {
            method: request.method.clone(),
            url: address_pattern(&request.url, &texts),
            has: request.operation.clone(),
            shape: request.shape.iter().filter(is_free_of_cells).cloned().collect(),
            values: known,
            verdict: verdict_in(request, &texts),
            rows: 1,
        }
    }

    pub fn is_sure(&self) -> bool {
        self.rows >= AGREEING_ROWS
    }

    fn is_same_as(&self, other: &Self) -> bool {
        (&self.method, &self.url, &self.has) == (&other.method, &other.url, &other.has)
    }

    pub fn describes(&self, request: &SeenRequest, values: &[(&str, &str)]) -> bool {
        self.is_same_as(&Self::of(request, values))
    }

    /// `names` are the values that this row had. A blank cell says nothing of its column.
    fn merge(&mut self, new: Self, names: &[&str]) {
        self.rows = AGREEING_ROWS;
        self.shape.retain(|path| new.shape.contains(path));
        self.verdict.retain(|path, value| new.verdict.get(path) == Some(value));
        self.values.retain(|name, _| new.values.contains_key(name) || !names.contains(&name.as_str()));
        for (name, seen) in new.values {
            let known = self.values.entry(name).or_insert(seen.clone());
            known.keep_paths_like(&seen.paths);
            known.only_seen.take_if(|first| Some(&*first) != seen.only_seen.as_ref());
            if known.paths.is_empty() {
                *known = seen;
            }
        }
    }
}

impl KnownValue {
    fn keep_paths_like(&mut self, others: &[String]) {
        self.paths
            .retain(|path| others.iter().any(|other| wire::without_positions(other) == wire::without_positions(path)));
    }
}

impl Learned {
    pub fn add_done_row(&mut self, requests: &[&SeenRequest], values: &[(&str, &str)]) {
        self.rows_without = if requests.is_empty() { AGREEING_ROWS.min(self.rows_without + 1) } else { 0 };
        let names: Vec<_> = values.iter().map(|(name, _)| *name).collect();
        let mut of_row: Vec<KnownRequest> = Vec::new();
        for new in requests.iter().map(|request| KnownRequest::of(request, values)) {
            // Where each line has a request of its own, no one of them must carry all.
            match of_row.iter_mut().find(|earlier| earlier.is_same_as(&new)) {
                Some(earlier) => earlier.values.retain(|name, value| new.values.get(name) == Some(value)),
                None => of_row.push(new),
            }
        }
        for new in of_row {
            match self.requests.iter_mut().find(|known| known.is_same_as(&new)) {
                Some(known) => known.merge(new, &names),
                None => self.requests.push(new),
            }
        }
        if self.requests.len() > MAX_REQUESTS {
            self.requests.retain(KnownRequest::is_sure);
            self.requests.truncate(MAX_REQUESTS);
        }
    }

    pub fn has_no_request(&self) -> bool {
        self.rows_without >= AGREEING_ROWS
    }
}
