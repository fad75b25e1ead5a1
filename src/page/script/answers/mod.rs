//! What the page script's functions take and give, beyond plain values.

mod table;

use serde::{Deserialize, Serialize};
pub use table::*;

use crate::page::{
    ids::ElementId,
    op::{Locator, Point, Rect},
    report::Scrolled,
};

/// The first `head` and the last `tail` of the lines that the caller has, with these encoded ones between them.
#[derive(Deserialize)]
pub struct NewLines {
    pub head: usize,
    pub middle: String,
    pub tail: usize,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Capture {
    Taken {
        title: String,
        /// Changes whenever the lines do.
        serial: u64,
        /// None where the caller has them already.
        lines: Option<NewLines>,
    },
    /// The page has new elements, whose listeners and shadow roots must be scanned first.
    Grown {
        /// How many parts are new. None where there are too many to look at one by one.
        #[serde(rename = "grownParts")]
        parts: Option<usize>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Located {
    One(OneMatch),
    Several {
        count: usize,
        /// The first few, encoded as a snapshot's lines are.
        lines: String,
        partial: Option<Partial>,
    },
    None(Missing),
}

impl Located {
    pub fn partial(&self) -> Option<Partial> {
        match self {
            Located::One(OneMatch { partial, .. }) | Located::Several { partial, .. } => *partial,
            Located::None(_) => None,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OneMatch {
    pub id: ElementId,
    pub partial: Option<Partial>,
    /// The text of the row that `within` chose.
    pub within: Option<String>,
    /// It is a frame that was named by its title or label, so its content is meant.
    pub is_frame: bool,
}

/// Only a part of a name matches.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Partial {
    pub is_at_rest: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Missing {
    /// A row that may show the target once the pointer is on it.
    pub hover: Option<ElementId>,
    /// Nothing holds the text that `within` gave.
    pub lacks_scope: bool,
}

#[derive(Deserialize)]
pub struct Resolved {
    pub id: ElementId,
    /// The step of the ladder that found a lost ref's twin.
    pub recovered: Option<String>,
}

/// What a node has a listener of its own for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Listens {
    Press,
    Hover,
    Keys,
}

/// A point, with the size of the viewport that it is in.
#[derive(Clone, Copy, Deserialize)]
pub struct FramePoint {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Intent {
    /// In the main frame, aiming also sets the guard.
    Click,
    Grab,
    /// A disabled element will do.
    Point,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AimStep {
    Ready,
    /// The point is on the element's row, which must be hovered first.
    Hover,
    /// The element is a closed select's option, which has been chosen without a press.
    Chosen,
}

#[derive(Deserialize)]
pub struct Aim {
    pub step: AimStep,
    #[serde(flatten)]
    pub point: FramePoint,
    #[serde(flatten)]
    pub element: Pointed,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pointed {
    pub description: String,
    #[serde(default)]
    pub is_button: bool,
}

/// A press whose button is still down.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub has_landed: bool,
    /// How far the pointer must follow the element.
    pub shift: Point,
}

/// What became of a guarded press.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PressVerdict {
    pub seen: bool,
    /// The element got a click event, and not the press alone.
    pub clicked: bool,
    /// Why the press was swallowed.
    pub miss: Option<String>,
    /// It took the press, and had moved away by the release.
    pub has_slipped: bool,
}

/// The pointer is not over the element that it was sent to.
#[derive(Deserialize)]
pub struct HoverMiss {
    pub cover: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    pub page_width: f64,
    pub page_height: f64,
    pub pixel_ratio: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FocusHolder {
    pub id: ElementId,
    pub is_frame: bool,
}

#[derive(Deserialize)]
pub struct FocusCheck {
    pub focused: bool,
    /// The last key was swallowed, because the focus had already left.
    pub blocked: bool,
    pub holder: String,
}

/// `js/model/control.js` says what each is.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ControlKind {
    Native,
    Valued,
    Rich,
    Drawn,
    Boxes,
    Slider,
    Sink,
    /// A date that only its calendar sets.
    Calendar,
    /// A date whose year, month and day are each a field.
    Sections,
    /// A grid's cell, which has no editor until it is clicked.
    Cell,
}

#[derive(Deserialize)]
pub struct CalendarControl {
    pub id: ElementId,
    /// Stays the same when the calendar is drawn anew.
    pub place: String,
}

/// What to do next to pick a day.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum CalendarStep {
    Closed {
        opener: Option<CalendarControl>,
    },
    Turn {
        arrow: Option<CalendarControl>,
        months_away: u32,
    },
    Day(ElementId),
    /// The day is disabled.
    Refused,
}

/// A control that is ready for a write.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub id: ElementId,
    pub kind: ControlKind,
    pub description: String,
    /// None where its text cannot be read.
    pub around: Option<Around>,
    /// What is to go in, as this control takes it.
    pub text: String,
    /// It listens for keys as a mask does, and may not hear text that comes in one piece.
    pub takes_only_keys: bool,
    pub is_password: bool,
    pub is_single_line: bool,
    pub is_number: bool,
    /// Only then may a percentage lose its sign.
    pub shows_percent: bool,
    /// It has taken the focus from a field that was written, whose page may now redraw the form.
    pub leaves_watched: bool,
    pub uses_decimal_comma: bool,
}

/// A control's text, split at its selection.
#[derive(Deserialize)]
pub struct Around {
    pub prefix: String,
    pub selected: String,
    pub suffix: String,
}

/// What a one-line field holds besides its text.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BesideText {
    pub tags: Vec<String>,
    /// Its list is open.
    pub is_searching: bool,
}

/// What a write has done outside its field.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WriteEffects {
    pub is_shown_elsewhere: bool,
    /// It has changed the page, or set a timer.
    pub has_set_going: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WatchKind {
    Text,
    Choice,
    Toggle,
}

/// When watched controls are looked at, in an action's course.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Moment {
    Before,
    /// A press has taken the focus, and the field that had it gets a moment to be committed.
    Pressing,
    /// The same in another frame, which may not have heard yet that it has lost the focus.
    PressingElsewhere,
    After,
}

/// What the page has sent since the action's input.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sent {
    Nothing,
    Query,
    Data,
}

/// A control that is still watched.
#[derive(Deserialize)]
pub struct Review {
    pub id: ElementId,
    /// None where it holds what it did.
    pub now: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SubmitErrors {
    pub messages: Vec<Message>,
    /// The kind or the name of what was pressed says that it sends a form.
    pub is_explicit: bool,
}

/// What may be an error message.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub text: String,
    /// Markup says that it is an error; otherwise only its colour or its words do.
    pub is_declared: bool,
    pub is_at_field: bool,
    /// It is in the form or dialog of what was pressed.
    pub is_in_form: bool,
    pub reads_as_error: bool,
    /// It tells of a failure. A form that was sent and emptied may well ask for its values again.
    pub is_alarm: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadText {
    pub text: String,
    /// It is only what an editor has on show.
    pub is_partial: bool,
}

#[derive(Deserialize)]
pub struct RefBox {
    pub id: ElementId,
    pub rect: Rect,
}

#[derive(Serialize)]
pub struct PictureMark {
    pub label: String,
    /// In the picture's own pixels.
    #[serde(flatten)]
    pub rect: Rect,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PaneScroll {
    /// The page took it as a turn of the wheel, in place of scrolling.
    pub is_turned: bool,
    #[serde(flatten)]
    pub scrolled: Scrolled,
}

#[derive(Deserialize)]
pub struct Sought {
    pub progress: SeekProgress,
    #[serde(flatten)]
    pub scrolled: Scrolled,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SeekProgress {
    Found,
    Moving,
    End,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum List {
    Native(NativeList),
    Custom(CustomList),
}

#[derive(Deserialize)]
pub struct NativeList {
    pub id: ElementId,
    pub description: String,
    pub before: Selection,
    pub wanted: Selection,
    /// As the page's own change listeners left it.
    #[serde(rename = "atOnce")]
    pub at_once: Selection,
}

#[derive(Deserialize)]
pub struct Selection {
    pub values: Vec<String>,
    pub labels: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CustomList {
    pub id: ElementId,
    pub description: String,
    /// What to look for. A value has become its label, where a hidden select knows that.
    pub labels: Vec<String>,
    pub hidden_select: Option<ElementId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListState {
    pub is_open: bool,
    pub stays_open: bool,
    /// The choices that the control shows. None where it is gone.
    pub shown: Option<Vec<String>>,
    /// They stand beside a control that keeps its caption.
    pub is_shown_beside: bool,
    /// The last of them is the text of an input that anyone may type into.
    pub shows_free_text: bool,
    /// Its input still holds what we typed to search, which is not among them.
    pub shows_search: bool,
    pub opener: ElementId,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ListScroll {
    Start,
    On,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OptionSearch {
    Found(FoundOption),
    Missing(MissingOption),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FoundOption {
    /// None for a branch that is open already.
    pub click: Option<ElementId>,
    pub label: String,
    /// Its whole text, and the parts that could each stand for it.
    pub spellings: Vec<String>,
    /// The texts of the other options on show.
    pub others: Vec<String>,
    pub is_chosen: bool,
    pub is_partial: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MissingOption {
    pub is_at_end: bool,
    pub search_box: Option<ElementId>,
    pub on_show: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToggleState {
    Mixed,
    #[serde(untagged)]
    Checked(bool),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Toggle {
    pub id: ElementId,
    pub state: ToggleState,
    pub is_radio: bool,
    pub description: String,
}

/// A file that is made inside the page.
#[derive(Serialize)]
pub struct InlineFile {
    pub name: String,
    pub r#type: &'static str,
    pub base64: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Anchor {
    pub href: String,
    pub text: String,
    pub title: String,
    pub is_shown: bool,
}

#[derive(Deserialize)]
pub struct Lasting {
    pub locator: Locator,
    pub rows: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldContents {
    pub text: String,
    pub was_given_secret: bool,
}
