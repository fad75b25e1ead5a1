//! What the page script's functions take and give, beyond plain values.

use serde::{Deserialize, Serialize};

use crate::page::{ids::ElementId, op::Rect, report::Scrolled};

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Capture {
    Taken {
        title: String,
        /// Changes whenever the lines do.
        serial: u64,
        /// None where the caller has them already.
        lines: Option<String>,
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
    One {
        id: ElementId,
    },
    Several {
        count: usize,
        /// The first few, encoded as a snapshot's lines are.
        lines: String,
    },
    None(Missing),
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

/// What became of a guarded press.
#[derive(Deserialize)]
pub struct PressVerdict {
    pub seen: bool,
    /// The element got a click event, and not the press alone.
    pub clicked: bool,
    /// Why the press was swallowed.
    pub miss: Option<String>,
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
    pub uses_decimal_comma: bool,
}

/// A control's text, split at its selection.
#[derive(Deserialize)]
pub struct Around {
    pub prefix: String,
    pub selected: String,
    pub suffix: String,
}

/// What a write has done outside its field.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WriteEffects {
    pub is_shown_elsewhere: bool,
    pub has_changed_page: bool,
}

/// What has become of a watched field.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub value: String,
    pub is_left: bool,
    /// It is empty because the page took its text, as a tag or a message.
    pub is_taken: bool,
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
    pub is_chosen: bool,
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
pub struct Link {
    pub href: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct FoundTable {
    pub id: ElementId,
    pub columns: Vec<String>,
    pub rows: usize,
    /// Its cells that hold text.
    pub size: usize,
}

/// What tells one page of a table from another, and what leads to the others.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TableState {
    pub count: usize,
    /// The first row's text.
    pub head: String,
    /// The text of the rows at both ends.
    pub sample: String,
    pub first_row: Option<ElementId>,
    /// 0 where the pager shows none.
    pub page: u32,
    pub back: Option<ElementId>,
    pub forward: Option<ElementId>,
    pub more: Option<ElementId>,
    /// There are page numbers, and no telling which is the current one; or a "Next" that may be no pager.
    pub is_unclear: bool,
    pub is_virtual: bool,
    /// How many rows it says it has, headings included. 0 where it does not.
    pub declared: usize,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scan {
    Done,
    Going,
    /// The rows that were scrolled to never came.
    Stuck,
    Lost,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScannedRows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub lacks_columns: bool,
}
