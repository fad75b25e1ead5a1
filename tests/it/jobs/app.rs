//! An application that stores customers, and knows what it has stored. A customer's name can make it misbehave.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::extract::Request;
use serde_json::{Value, json};

use crate::support::{Home, Site, fixture, reply};

type Record = HashMap<String, String>;

pub struct App {
    pub site: Site,
    stored: Arc<Mutex<Vec<Record>>>,
}

fn query_of(request: &Request) -> Record {
    url::form_urlencoded::parse(request.uri().query().unwrap_or("").as_bytes()).into_owned().collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

impl App {
    pub async fn start() -> Self {
        let (site, stored) = (Site::start().await, Arc::<Mutex<Vec<Record>>>::default());
        let html = [("content-type", "text/html; charset=utf-8")];
        for (path, name) in [("/new", "customers"), ("/dialog", "dialog")] {
            site.file(path, &html, std::fs::read(fixture(&format!("jobs/{name}.html"))).unwrap());
        }
        site.page("/home", "<h1>Welcome</h1>");
        let records = stored.clone();
        site.route("/store", move |request| {
            let (record, mut records) = (query_of(request), records.lock().unwrap());
            let (code, name) = (escaped(&record["code"]), record["name"].clone());
            if !["refuse", "lose", "lie"].iter().any(|kind| name.starts_with(kind)) {
                records.push(record);
            }
            let (status, page) = match name.split(' ').next().unwrap() {
                "refuse" => (200, format!("<p class=errors>The name {} is taken</p>", escaped(&name))),
                "silent" | "lose" => (200, String::new()),
                "crash" => (500, "<p class=errors>Something went wrong</p>".into()),
                _ => (200, format!("<p>{code} was added as <span id=number>N{}</span>", records.len())),
            };
            reply(status, &html, format!("<nav>Customers that were added today</nav>{page}"))
        });
        let records = stored.clone();
        site.route("/list", move |request| {
            let (wanted, records) = (query_of(request).remove("q").unwrap_or_default(), records.lock().unwrap());
            let row = |record: &Record| format!("<tr><td>{}<td>{}", escaped(&record["code"]), escaped(&record["name"]));
            let rows: String = records.iter().filter(|record| record["code"].contains(&wanted)).map(row).collect();
            reply(
                200,
                &html,
                format!("<p>Results for <b>{}</b><table><tr><th>Code<th>Name{rows}</table>", escaped(&wanted)),
            )
        });
        Self { site, stored }
    }

    /// These fields of each record, in the order of their arrival.
    pub fn stored(&self, fields: &[&str]) -> Vec<String> {
        let line = |record: &Record| {
            fields.iter().map(|field| record.get(*field).map_or("", String::as_str)).collect::<Vec<_>>().join("|")
        };
        self.stored.lock().unwrap().iter().map(line).collect()
    }

    pub fn job(&self) -> Value {
        json!({
            "about": "Adds a customer",
            "key": ["Code"],
            "setup": [{"action": "navigate", "url": self.site.url("/home")}],
            "prepare": [
                {"action": "navigate", "url": self.site.url("/new")},
                {"action": "fill", "target": "Code", "value": "{{Code}}"},
                {"action": "fill", "target": "Name", "value": "{{Name}}"},
            ],
            "commit": [{"action": "click", "target": "Save"}],
            "confirm": [
                {"action": "wait", "text": "{{Code}} was added", "timeout_ms": 2000},
                {"action": "text", "css": "#number", "keep": "Number"},
            ],
            "rejected": {"css": ".errors"},
        })
    }

    pub fn job_with_lookup(&self) -> Value {
        let mut job = self.job();
        job["lookup"] = json!({"steps": [{"action": "navigate", "url": self.site.url("/list?q={{Code}}")}], "row": ["{{Code}}", "{{Name}}"]});
        job
    }
}

pub fn install(home: &Home, job: &Value) {
    home.write("jobs/add.job.json", job.to_string());
}

/// One column of a run's results, which are a CSV.
pub fn column(summary: &Value, name: &str) -> Vec<String> {
    let mut results =
        csv::Reader::from_path(summary["results"].as_str().unwrap_or_else(|| panic!("{summary}"))).unwrap();
    let at = results.headers().unwrap().iter().position(|heading| heading == name).expect(name);
    results.records().map(|record| record.unwrap()[at].to_owned()).collect()
}

pub fn statuses(summary: &Value) -> String {
    column(summary, "job_status").join(" ")
}
