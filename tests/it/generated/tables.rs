//! Tables that vary in markup, pager, virtual rows and columns, delay and failure.

use fastrand::Rng;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Trial, Verdict, pick};

/// `fixtures/generated/table.js` builds it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Table {
    paging: &'static str,
    markup: &'static str,
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
    /// The rows of a page, or of one request.
    size: usize,
    start_page: usize,
    language: &'static str,
    states: &'static str,
    arrows: &'static str,
    numbers: &'static str,
    controls: &'static str,
    spent_as: &'static str,
    pager_moves_first: bool,
    indexes: bool,
    recycles: bool,
    overscan: usize,
    draws_late: bool,
    virtual_columns: bool,
    placeholders: bool,
    bones: bool,
    delay: u32,
    delay_by: &'static str,
    fault: &'static str,
    /// What shows that a table has been cut off.
    cut_sign: &'static str,
    decoy: &'static str,
    /// What a list of page sizes does.
    sizes: &'static str,
    /// The button that loads more is a row of the table.
    more_in_row: bool,
    has_side_menu: bool,
    repeats_heading: bool,
}

/// With `repeats`, nothing tells some rows from their neighbours.
fn make_rows(random: &mut Rng, count: usize, width: usize, repeats: bool) -> Vec<Vec<String>> {
    let names = ["Lamp", "Desk", "椅子", "Shelf", "Rug", "Stool"];
    let mut rows: Vec<Vec<String>> = Vec::new();
    for nth in 0..count {
        let amounts = (2..width).map(|_| format!("{}.{:02}", random.u32(1..900), random.u32(..100))).collect();
        let row = [vec![format!("A-{}", 1001 + nth), pick(random, &names).into()], amounts].concat();
        rows.push(rows.last().filter(|_| repeats && random.u8(..8) == 0).cloned().unwrap_or(row));
    }
    rows
}

impl Trial for Table {
    const MODULE: &str = "table";

    fn from_seed(random: &mut Rng) -> Self {
        let paging =
            pick(random, &["whole", "pages", "pages", "pages", "more", "endless", "virtual", "virtual", "spacers"]);
        let is_virtual = paging == "virtual";
        let virtual_columns = is_virtual && random.u8(..4) == 0;
        let size = if matches!(paging, "virtual" | "spacers" | "endless") { 30 } else { pick(random, &[3, 5, 10]) };
        let count = random.usize(size * 2 + 1..=size * if paging == "pages" { 7 } else { 4 });
        let width = if virtual_columns { 9 } else { random.usize(2..5) };
        let arrows = pick(random, &["words", "words", "signs", "icons", "none"]);
        let placeholders = random.bool();
        let faults: &[_] = match paging {
            "pages" => &["failure", "arrival"],
            "whole" => &["cut"],
            "more" | "endless" => &["failure"],
            "virtual" if placeholders => &["failure"],
            _ => &["none"],
        };
        let repeats = random.u8(..5) == 0;
        Self {
            markup: match paging {
                "virtual" => "aria",
                "spacers" => "table",
                _ => pick(random, &["table", "table", "split", "aria"]),
            },
            columns: ["Order", "Item"]
                .map(String::from)
                .into_iter()
                .chain((2..width).map(|at| format!("Q{at}")))
                .collect(),
            rows: make_rows(random, count, width, repeats),
            start_page: pick(random, &[1, 1, 1, 2]),
            language: pick(random, &["en", "en", "zh", "zh", "de", "fr", "ja", "fi"]),
            states: pick(
                random,
                if paging == "pages" { &["none", "range", "page", "total"] } else { &["none", "total"] },
            ),
            numbers: pick(random, if arrows == "none" { &["all", "some"] } else { &["all", "some", "none", "list"] }),
            controls: pick(random, &["button", "link", "span"]),
            spent_as: pick(random, &["disabled", "disabled", "text", "gone"]),
            pager_moves_first: random.bool(),
            indexes: random.bool(),
            recycles: random.bool(),
            overscan: pick(random, &[0, 2, 8]),
            draws_late: random.bool(),
            bones: random.bool(),
            delay: pick(random, &[0, 0, 50, 350]),
            delay_by: pick(random, &["timer", "request"]),
            fault: if random.u8(..if paging == "whole" { 2 } else { 5 }) == 0 { pick(random, faults) } else { "none" },
            decoy: pick(random, &["none", "none", "none", "wizard", "form", "rating", "actions"]),
            cut_sign: pick(random, &["notice", "rest", "title", "link", "page"]),
            sizes: pick(random, &["none", "none", "works", "works", "waits for a button", "is capped"]),
            more_in_row: random.bool(),
            has_side_menu: random.u8(..4) == 0,
            repeats_heading: random.u8(..4) == 0,
            paging,
            size,
            arrows,
            virtual_columns,
            placeholders,
        }
    }

    fn plan(&self) -> Value {
        json!(self)
    }

    fn steps(&self) -> Vec<Value> {
        vec![json!({"action": "table", "all": true, "max_rows": 1000})]
    }

    fn judge(&self, batch: &Value, seen: &[Value]) -> Verdict {
        let result = &batch["results"][0];
        let is_right = result["rows"] == json!(self.rows) && result["columns"] == json!(self.columns);
        let (sizes, presses): (Vec<_>, Vec<_>) = seen.iter().partition(|each| each.get("size").is_some());
        if sizes.last().is_some_and(|last| last["size"] != self.size) && result["notes"].is_null() {
            return Verdict::FalseClaim("the page size was not put back".into());
        }
        match (presses.first(), result["complete"] == true) {
            (Some(press), _) => Verdict::FalseClaim(format!("it is no pager: {press}")),
            (None, true) if is_right => Verdict::Done,
            (None, true) => Verdict::FalseClaim("complete, with other rows or columns".into()),
            (None, false) if self.fault == "none" && (self.sizes != "is capped" || sizes.is_empty()) => {
                Verdict::NotDone
            }
            (None, false) => Verdict::Declined,
        }
    }
}
