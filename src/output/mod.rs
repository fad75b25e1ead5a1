//! What a tool gives back. It stays typed through every layer and process, and becomes JSON in `to_json`.

mod brief;
pub mod everyday;
mod failure;
pub mod fit;
pub mod job;
mod warnings;

pub use failure::Failure;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::{
    everyday::{BridgeStatus, Organized, SessionInfo, TabList},
    job::JobOutput,
};
use crate::{
    page::{
        ids::TabId,
        report::{Detail, Image, LastingTarget, Outcome, PageText, Report, TabSummary},
    },
    research::{Fetched, ResearchResult},
};

pub type CallResult = Result<Output, Failure>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    pub body: Body,
    pub about: About,
    /// About the call, whatever its tool.
    pub notes: Vec<String>,
    pub trace: Trace,
}

/// What is kept about a call beside its result.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    /// For drafting a job.
    pub lasting: Vec<LastingTarget>,
    /// For the action log: when it ended, and the name of its picture there.
    pub at: String,
    pub picture: Option<String>,
}

/// The bridge names the tab that each result is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum About {
    Unsaid,
    /// The session has no tab to name.
    NoTab,
    Tab(TabSummary),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Body {
    /// It worked, and there is no more to say.
    Done,
    Page(Report),
    Batch {
        steps: Vec<Output>,
        is_brief: bool,
    },
    Job(JobOutput),

    Started(TabId),
    Closed {
        message: String,
    },
    Tabs(Vec<TabSummary>),
    TabOpened(TabId),
    TabClosed(TabId),
    /// Of this outcome, private mode's `select` gives only the values.
    SelectedValues(Box<Outcome>),
    Fetched(Fetched),
    Research(ResearchResult),

    Status(BridgeStatus),
    EverydayTabs(TabList),
    Organized(Organized),
    Session(SessionInfo),
    Sessions(Vec<SessionInfo>),
}

impl From<Body> for Output {
    fn from(body: Body) -> Self {
        Self::about(body, About::Unsaid)
    }
}

fn succeeded(fields: Value) -> Value {
    let mut all = Map::from_iter([("success".into(), true.into())]);
    if let Value::Object(fields) = fields {
        all.extend(fields);
    }
    all.into()
}

fn report_json(report: &Report) -> Value {
    match report {
        Report::Outcome(outcome) => succeeded(json!(outcome)),
        Report::Policy(policy) => succeeded(json!(policy)),
        Report::Image(Image { note: Some(note), .. }) => succeeded(json!({"notes": [note]})),
        Report::Image(_) => succeeded(Value::Null),
        Report::Navigated(navigated) => json!(navigated),
        Report::Snapshot(snapshot) => json!(snapshot),
        Report::Text(text) => json!(text),
        Report::Download(download) => json!(download),
        Report::Console(console) => json!(console),
        Report::Table(table) => json!(table),
        Report::Requests(requests) => json!(requests),
        Report::Exchange(exchange) => json!(exchange),
        Report::Saved(saved) => json!(saved),
        Report::PageTools(tools) => json!(tools),
        Report::Reply { reply, .. } => json!(reply),
    }
}

impl Output {
    pub fn about(body: Body, about: About) -> Self {
        Self { body, about, notes: Vec::new(), trace: Trace::default() }
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        match &self.body {
            Body::Page(Report::Outcome(outcome)) | Body::SelectedValues(outcome) => Some(outcome),
            _ => None,
        }
    }

    pub fn to_json(&self) -> Value {
        let mut value = match &self.body {
            Body::Done => succeeded(Value::Null),
            Body::Page(report) => report_json(report),
            Body::Job(job) => json!(job),
            Body::Batch { steps, is_brief: true } => succeeded(brief::of_steps(steps)),
            Body::Batch { steps, .. } => {
                let mut batch = succeeded(Value::Null);
                warnings::add_to(&mut batch, steps);
                batch["results"] = steps.iter().map(Output::to_json).collect();
                batch
            }
            Body::Started(id) | Body::TabOpened(id) => json!(id),
            Body::Closed { message } => succeeded(json!({"message": message})),
            Body::Tabs(tabs) => json!(tabs),
            Body::TabClosed(id) => succeeded(json!({"closed": id})),
            Body::SelectedValues(outcome) => match &outcome.result.detail {
                Some(Detail::Selected { values }) => json!(values),
                _ => succeeded(json!(outcome)),
            },
            Body::Fetched(text) => json!(text),
            Body::Research(ResearchResult::Text(document)) => json!(document),
            Body::Research(ResearchResult::Links(links)) => json!(links),
            Body::Research(ResearchResult::Search(results)) => json!(results),
            Body::Research(ResearchResult::Saved(saved)) => json!(saved),
            Body::Status(status) => json!(status),
            Body::EverydayTabs(tabs) => json!(tabs),
            Body::Organized(organized) => json!(organized),
            Body::Session(session) => json!(session),
            Body::Sessions(sessions) => json!({"sessions": sessions}),
        };
        if let Some(fields) = value.as_object_mut().filter(|_| !self.notes.is_empty())
            && let Value::Array(notes) = fields.entry("notes").or_insert(json!([]))
        {
            notes.extend(self.notes.iter().map(|note| json!(note)));
        }
        let tab = match &self.about {
            About::Unsaid => return value,
            About::NoTab => None,
            About::Tab(tab) => Some(tab),
        };
        if let Value::Object(fields) = &mut value {
            fields.extend([("success".into(), true.into()), ("tab".into(), json!(tab))]);
        }
        value
    }

    pub fn images(&self) -> Vec<&Image> {
        match &self.body {
            Body::Page(Report::Image(image)) => vec![image],
            Body::Batch { steps, .. } => steps.iter().flat_map(Output::images).collect(),
            _ => Vec::new(),
        }
    }
}

/// Where a text is shown bare, a cut has to be told in words.
pub fn plain_text(PageText { text, next_offset, .. }: &PageText, notes: &[String]) -> String {
    let cut = next_offset.map(|next| format!("… truncated: go on with offset={next}, or narrow it with find"));
    [text.clone()]
        .into_iter()
        .chain(cut)
        .chain(notes.iter().map(|note| format!("[{note}]")))
        .collect::<Vec<_>>()
        .join("\n")
}
