//! What the page script says of a table.

use serde::Deserialize;

use super::FramePoint;
use crate::page::ids::ElementId;

#[derive(Deserialize)]
pub struct FoundTable {
    pub id: ElementId,
    pub columns: Vec<String>,
    pub rows: usize,
    /// Its cells that hold text.
    pub size: usize,
}

/// What the page states beside a table. Rows and pages count from 1.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Counts {
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub total: Option<usize>,
    pub page: Option<usize>,
    pub pages: Option<usize>,
}

/// A sign that the table shows only some of its rows, where no pager leads to the others.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Omission {
    pub sign: String,
    /// It speaks only of a table whose rows number between these.
    pub least_rows: usize,
    pub most_rows: Option<usize>,
    /// The page says so itself, which counts even where a stated total agrees.
    pub is_stated: bool,
}

/// What tells one page of a table from another, and what leads to the others.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TableState {
    /// The rows that hold text, and those of them that are no group's name, notice or footer.
    pub count: usize,
    pub records: usize,
    /// The first row's text.
    pub head: String,
    /// The text of the rows at both ends.
    pub sample: String,
    pub are_alike: bool,
    pub counts: Counts,
    /// Towards the first page, and to the one before.
    pub back: Option<ElementId>,
    pub previous: Option<ElementId>,
    pub forward: Option<ElementId>,
    pub more: Option<ElementId>,
    /// Nothing says that pages come before this one.
    pub is_first: bool,
    /// The page numbers on show end with this page's.
    pub is_last_number: bool,
    /// A control that may lead to more rows, and is too unclear to press.
    pub lead: Option<String>,
    /// That of its pane's content, where it draws only the rows in view.
    pub virtual_height: Option<u64>,
    /// It shows placeholders, or a spinner.
    pub is_loading: bool,
    /// How many rows its markup says it has. 0 where it does not.
    pub declared: usize,
    /// Given where the pointer is over the table.
    pub spot_beside: Option<FramePoint>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scan {
    Done,
    Going,
    /// The rows that were scrolled to never came.
    Stuck,
    /// They came, and did not follow on those before.
    Gap,
    Lost,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScannedRow {
    pub cells: Vec<String>,
    pub links: Vec<String>,
    pub is_record: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScannedRows {
    pub columns: Vec<String>,
    pub rows: Vec<ScannedRow>,
    pub lacks_columns: bool,
}

/// The list that sets a page's size: the value that it has, and that of its largest size.
#[derive(Deserialize)]
pub struct PageSize {
    pub id: ElementId,
    pub value: String,
    pub largest: String,
}
