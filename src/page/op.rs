//! What can be asked of a page, the same in both modes.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use url::Url;

use super::{ids::Ref, question::Question};
use crate::{files::NewFile, text};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// How long a target, a navigation or a silent page is waited for.
    pub timeout: Duration,
    pub max_snapshot_chars: usize,
    pub max_screenshot_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(10), max_snapshot_chars: 30_000, max_screenshot_bytes: 5_000_000 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Op {
    Navigate(Navigation),
    Snapshot(SnapshotRequest),
    Screenshot(ScreenshotRequest),
    Act(Action, Pace),
    Download { target: Target, timeout: Duration },
    Wait(Wait),
    Console { clear: bool },
    Dialog { answer: Answer, prompt_text: Option<String> },
    Text(TextRequest),
    Eval(String),
    Table(TableRequest),
    Network(NetworkRequest),
    Save { subject: Subject, file: NewFile },
    Ask(Question),
    ListPageTools,
}

/// How much an action waits for, by what comes after it. Every pace waits for requests and navigations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Pace {
    /// Its outcome may be all that the caller sees of the page, so it waits for everything.
    #[default]
    Last,
    /// Another step follows, which waits for its own target.
    MidBatch,
    /// The same for a fill that a click follows, whose request may stand in for the wait for a poller.
    BeforeClick,
    /// It sets a value, and so does the next step. The last of them waits for what the others left.
    MidForm,
}

impl Op {
    pub fn act(action: Action) -> Self {
        Op::Act(action, Pace::Last)
    }

    pub fn sets_value(&self) -> bool {
        match self {
            Op::Act(Action::Write(write), _) => {
                write.entry == Entry::Whole && write.place == Place::Replace && !write.text.ends_with('\n')
            }
            op => matches!(op, Op::Act(Action::Select { .. } | Action::Check { .. }, _)),
        }
    }

    /// Sets the pace for a step that `next` follows in the same tab.
    pub fn lead_to(&mut self, next: &Op) {
        let wanted = match next {
            _ if self.sets_value() && next.sets_value() => Pace::MidForm,
            Op::Act(Action::Click { spot: Spot::On(_), .. }, _) if self.sets_value() => Pace::BeforeClick,
            Op::Act(..) if next.target().is_some() => Pace::MidBatch,
            Op::Wait(_) => Pace::MidBatch,
            _ => Pace::Last,
        };
        if let Op::Act(_, pace) = self {
            *pace = wanted;
        }
    }

    pub fn visit(url: Url) -> Self {
        Op::Navigate(Navigation { to: Destination::Url(url), until: Readiness::DomContentLoaded })
    }

    /// Whether it may give the page input, so that its failure must say whether it did.
    pub fn is_action(&self) -> bool {
        matches!(self, Op::Act(..) | Op::Download { .. })
    }

    /// What it is aimed at, where that is an element.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Op::Act(action, _) => action.target(),
            Op::Download { target, .. } => Some(target),
            Op::Text(TextRequest { target, .. }) | Op::Table(TableRequest { target, .. }) => target.as_ref(),
            _ => None,
        }
    }

    pub fn looks_into_page(&self) -> bool {
        !matches!(self, Op::Navigate(_) | Op::Console { .. } | Op::Dialog { .. } | Op::Eval(_) | Op::Network(_))
    }

    pub fn file_to_write(&mut self) -> Option<&mut NewFile> {
        match self {
            Op::Table(table) => table.file.as_mut(),
            Op::Save { file, .. } => Some(file),
            _ => None,
        }
    }

    /// The time that the caller asked for, which may lift the call's deadline.
    pub fn asked_time(&self) -> Duration {
        match self {
            Op::Download { timeout, .. } => *timeout,
            Op::Wait(wait) => wait.timeout.unwrap_or(Duration::ZERO),
            Op::Table(table) => table.timeout,
            Op::Ask(question) => question.patience(),
            Op::Act(Action::Seek(seek), _) => seek.timeout,
            _ => Duration::ZERO,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    Click {
        spot: Spot,
        click: Click,
    },
    Write(Write),
    Hover(Spot),
    Press(Press),
    Select {
        target: Target,
        choice: Choice,
    },
    Check {
        target: Target,
        checked: bool,
        value: Option<String>,
    },
    Scroll {
        target: Option<Target>,
        by: Option<Point>,
    },
    Seek(Seek),
    Drag(Drag),
    PageTool(PageToolCall),
    /// None goes back to the tab's own size.
    Resize(Option<Screen>),
    Upload {
        target: Target,
        files: Vec<PathBuf>,
    },
}

impl Action {
    /// The one text that it writes or chooses.
    pub fn given_text(&self) -> Option<&str> {
        match self {
            Action::Write(write) => Some(&write.text),
            Action::Select { choice: Choice::Paths(paths), .. } if paths.len() == 1 => {
                paths[0].last().map(String::as_str)
            }
            _ => None,
        }
    }

    fn target(&self) -> Option<&Target> {
        match self {
            Action::Click { spot, .. } | Action::Hover(spot) | Action::Drag(Drag { from: spot, .. }) => match spot {
                Spot::On(target) => Some(target),
                Spot::At(_) => None,
            },
            Action::Select { target, .. } | Action::Check { target, .. } | Action::Upload { target, .. } => {
                Some(target)
            }
            Action::Write(Write { target, .. })
            | Action::Press(Press { target, .. })
            | Action::Scroll { target, .. }
            | Action::Seek(Seek { target, .. }) => target.as_ref(),
            Action::Resize(_) | Action::PageTool(_) => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Click {
    pub button: Button,
    pub count: u8,
    /// Keys that are held meanwhile, by name.
    pub modifiers: Vec<String>,
    pub hold: Duration,
    /// Its effect is read back, so the press alone may do.
    pub is_verified: bool,
    /// It only turns a calendar's page, so no written value needs guarding.
    pub only_turns: bool,
}

impl Click {
    pub const PLAIN: Self = Self {
        button: Button::Left,
        count: 1,
        modifiers: Vec::new(),
        hold: Duration::ZERO,
        is_verified: false,
        only_turns: false,
    };
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Press {
    pub target: Option<Target>,
    pub chord: String,
    pub count: u32,
    pub hold: Duration,
}

impl Press {
    pub fn once(chord: String) -> Self {
        Self { target: None, chord, count: 1, hold: Duration::ZERO }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    Value(String),
    Label(String),
    /// Each is a label, a value, or a path such as `A > B`.
    Options(Vec<String>),
    /// Each is the steps of a path, which are not divided further.
    Paths(Vec<Vec<String>>),
}

impl Choice {
    pub fn label_of(path: &[String]) -> String {
        path.join(" > ").trim().into()
    }

    /// The same for the page script, which knows no paths.
    pub fn undivided(&self) -> Self {
        match self {
            Choice::Paths(paths) => Choice::Options(paths.iter().map(|path| Self::label_of(path)).collect()),
            other => other.clone(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageToolCall {
    pub name: String,
    pub input: serde_json::Value,
}

/// Scrolling until a text is shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seek {
    pub target: Option<Target>,
    pub text: String,
    /// Only its direction counts.
    pub way: Option<Point>,
    pub timeout: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drag {
    pub from: Spot,
    pub via: Vec<Spot>,
    pub to: Option<Spot>,
    /// From `to`, or else from `from`.
    pub offset: Point,
    pub steps: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    /// None writes wherever the focus is.
    pub target: Option<Target>,
    pub text: String,
    pub place: Place,
    pub entry: Entry,
    /// The name of a stored secret, whose value takes the place of `text`.
    pub secret: Option<String>,
}

impl Write {
    pub fn fill(target: Target, text: String) -> Self {
        Self {
            target: Some(target.wanting(Wanted::Field)),
            text,
            place: Place::Replace,
            entry: Entry::Whole,
            secret: None,
        }
    }
}

/// Where written text goes in a control.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Replace,
    End,
    Caret,
    /// In place of the one occurrence of `old`. Without `new`, that is only selected.
    Edit {
        old: String,
        new: Option<String>,
    },
}

/// How written text goes in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    /// By whatever means the control takes.
    Whole,
    Keys {
        delay: Duration,
    },
    Paste,
}

impl Entry {
    /// As the page script calls it.
    pub fn name(self) -> &'static str {
        match self {
            Entry::Whole => "whole",
            Entry::Keys { .. } => "keys",
            Entry::Paste => "paste",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextRequest {
    pub target: Option<Target>,
    pub find: Option<String>,
    /// In characters.
    pub offset: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TableRequest {
    pub target: Option<Target>,
    pub all: bool,
    pub max_rows: usize,
    /// The names of those to keep. Empty keeps all.
    pub columns: Vec<String>,
    pub links: bool,
    pub file: Option<NewFile>,
    pub timeout: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NetworkRequest {
    pub find: Option<String>,
    pub only_failed: bool,
    pub id: Option<u64>,
    /// In a body's characters, or else in requests.
    pub offset: usize,
    pub clear: bool,
}

/// What `save` writes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Subject {
    Pdf,
    Picture(ScreenshotRequest),
    Markdown,
    Url(Url),
}

/// A side that is left out stays as it is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Screen {
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub mobile: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub locator: Locator,
    pub within: Option<Within>,
    /// Which of its matches in reading order: from 1, or from -1 for the last.
    pub nth: Option<i32>,
    pub wanted: Wanted,
    /// A part of a name will not do.
    pub exact: bool,
    pub fallback: bool,
    pub highlight: bool,
    /// A model gave it, and may draft a job from it.
    pub is_drafted: bool,
}

impl Target {
    pub fn new(locator: Locator) -> Self {
        Self {
            locator,
            within: None,
            nth: None,
            wanted: Wanted::Any,
            exact: false,
            fallback: true,
            highlight: false,
            is_drafted: false,
        }
    }

    pub fn wanting(self, wanted: Wanted) -> Self {
        Self { wanted, ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Within {
    Ref(Ref),
    /// The row, item or dialog that holds this text.
    Text(String),
}

/// The kind of control that an action can use. Of several elements with one name, it is meant.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wanted {
    Any,
    /// Any too, but a button before a field.
    Pressable,
    Field,
    List,
    Toggle,
    File,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Locator {
    Ref(Ref),
    Css(String),
    Role {
        role: String,
        name: Option<String>,
    },
    Text(String),
    /// A selector or a visible text.
    Any(String),
    /// Whatever is drawn there.
    At(Point),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Spot {
    On(Target),
    At(Point),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    Left,
    Right,
    Middle,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Navigation {
    pub to: Destination,
    pub until: Readiness,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Destination {
    Url(Url),
    Back,
    Forward,
    Reload,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Readiness {
    None,
    DomContentLoaded,
    Load,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Full,
    Interactive,
    Compact,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SnapshotRequest {
    pub mode: Mode,
    pub find: Option<String>,
    pub subtree: Option<Ref>,
    /// In lines.
    pub offset: usize,
    pub max_lines: Option<usize>,
    pub frames: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScreenshotRequest {
    pub area: Area,
    pub format: ImageFormat,
    pub quality: u8,
    pub marks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ImageFormat {
    Png,
    Jpeg,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Area {
    Viewport,
    FullPage,
    Element(Target),
    Clip(Rect),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wait {
    pub conditions: Vec<Condition>,
    pub timeout: Option<Duration>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Condition {
    Text {
        text: String,
        shown: bool,
    },
    Element {
        locator: Locator,
        shown: bool,
    },
    /// A part of the URL, or a regular expression.
    Url(String),
    Loaded,
    Idle,
}

impl Condition {
    /// Whether it waits for something to be shown.
    pub fn is_appearance(&self) -> bool {
        matches!(self, Condition::Text { shown: true, .. } | Condition::Element { shown: true, .. })
    }

    pub fn describe(&self) -> String {
        let state = |shown: &bool| if *shown { "to appear" } else { "to go" };
        match self {
            Condition::Text { text, shown } => {
                format!("the text {} {}", text::quote(text::prefix(text, 100)), state(shown))
            }
            Condition::Element { shown, .. } => format!("the element {}", state(shown)),
            Condition::Url(pattern) => format!("the URL to match {}", text::quote(text::prefix(pattern, 100))),
            Condition::Loaded => "the page to load".into(),
            Condition::Idle => "the network to be idle".into(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    #[default]
    Accept,
    Dismiss,
    Manual,
}
