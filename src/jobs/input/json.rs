//! Rows that come as JSON: a list of objects, or what `table` writes.

use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};

use super::cell::{Cell, MAX_COLUMNS, Row, too_wide};
use crate::{
    error::{Error, Result},
    jobs::definition::value::folded,
};

fn numbered(rows: impl Iterator<Item = Vec<String>>) -> Result<Vec<Row>> {
    let rows =
        rows.zip(1..).map(|(cells, number)| Row::new(number, cells.iter().map(|cell| Cell::new(cell)).collect()));
    rows.filter(|row| !row.as_ref().is_ok_and(|row| row.cells.is_empty())).collect()
}

/// A number keeps its digits as they were written: 1.50 is not 1.5.
fn json_text(value: &RawValue) -> String {
    serde_json::from_str::<Option<String>>(value.get()).map_or_else(|_| value.get().into(), Option::unwrap_or_default)
}

/// The columns, and the rows numbered from 1.
pub fn read(text: &str) -> Result<(Vec<String>, Vec<Row>)> {
    /// As `table` writes it.
    #[derive(Deserialize)]
    struct Table<'a> {
        columns: Vec<String>,
        #[serde(borrow)]
        rows: Vec<Vec<&'a RawValue>>,
    }
    let malformed =
        |cause| Error::invalid("rows", format!("must be a list of objects, or {{columns, rows}} ({cause})."));
    if text.trim_start().starts_with('{') {
        let Table { columns, rows } = serde_json::from_str(text).map_err(malformed)?;
        return Ok((columns, numbered(rows.iter().map(|row| row.iter().map(|cell| json_text(cell)).collect()))?));
    }
    let objects: Vec<&RawValue> = serde_json::from_str(text).map_err(malformed)?;
    let (mut columns, mut rows) = (Vec::<String>::new(), Vec::new());
    let mut positions = std::collections::HashMap::new();
    for object in objects {
        let in_order: Map<String, Value> = serde_json::from_str(object.get()).map_err(malformed)?;
        let written: std::collections::HashMap<String, &RawValue> =
            serde_json::from_str(object.get()).map_err(malformed)?;
        let mut cells = Vec::new();
        for name in in_order.keys() {
            let at = *positions.entry(folded(name)).or_insert_with(|| {
                columns.push(name.clone());
                columns.len() - 1
            });
            if at >= MAX_COLUMNS {
                return Err(too_wide(rows.len() + 1));
            }
            cells.resize(cells.len().max(at + 1), String::new());
            cells[at] = written.get(name).map(|value| json_text(value)).unwrap_or_default();
        }
        rows.push(cells);
    }
    Ok((columns, numbered(rows.into_iter())?))
}
