//! What went amiss in the steps of a batch that worked, gathered at its top where a caller cannot overlook it.

use std::ops::Not;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Body, Output};
use crate::page::report::{Report, RequestSummary, Undone};

#[derive(Default, Serialize)]
struct Warning<'a> {
    step: usize,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    errors: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    undone: &'a [Undone],
    #[serde(skip_serializing_if = "Not::not")]
    partial: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    failed_requests: &'a [RequestSummary],
}

fn of_step((step, output): (usize, &Output)) -> Option<Warning<'_>> {
    let warning = match &output.body {
        Body::Page(Report::Outcome(outcome)) | Body::SelectedValues(outcome) => Warning {
            step,
            errors: &outcome.errors,
            undone: &outcome.undone,
            partial: outcome.result.partial,
            failed_requests: &outcome.news.failed_requests,
        },
        Body::Page(Report::Navigated(page)) => {
            Warning { step, failed_requests: &page.news.failed_requests, ..Default::default() }
        }
        Body::Page(Report::Table(table)) => {
            Warning { step, failed_requests: &table.news.failed_requests, ..Default::default() }
        }
        _ => return None,
    };
    let is_empty = warning.errors.is_empty() && warning.undone.is_empty() && warning.failed_requests.is_empty();
    (warning.partial || !is_empty).then_some(warning)
}

pub fn add_to(batch: &mut Value, steps: &[Output]) {
    let warnings: Vec<_> = steps.iter().enumerate().filter_map(of_step).collect();
    if !warnings.is_empty() {
        batch["warnings"] = json!(warnings);
    }
}
