//! Saved jobs, checked against what the application has stored.

pub mod app;
mod drafts;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod rows;

use serde_json::{Value, json};

use crate::support::{Caller, Home};

impl Caller {
    async fn job(&self, arguments: Value) -> Value {
        self.ok("job", arguments).await
    }

    async fn save(&self, job: Value) -> Value {
        self.job(json!({"do": "save", "name": "add", "job": job})).await
    }

    /// To its end, for the rows of a CSV.
    async fn run(&self, home: &Home, rows: &str, mut options: Value) -> Value {
        home.write("cache/rows.csv", rows);
        let fixed = json!({"do": "run", "name": "add", "rows": "rows.csv", "wait_ms": 600_000});
        options.as_object_mut().unwrap().extend(fixed.as_object().unwrap().clone());
        self.job(options).await
    }
}
