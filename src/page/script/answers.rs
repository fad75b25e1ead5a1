//! What the page script's functions take and give, beyond plain values.

use serde::{Deserialize, Serialize};

use crate::page::ids::ElementId;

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
    NeedsScan,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Located {
    One {
        id: ElementId,
        /// The step of the ladder that found a lost ref's twin.
        recovered: Option<String>,
    },
    Several {
        count: usize,
        /// The first few, encoded as a snapshot's lines are.
        lines: String,
    },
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

#[derive(Deserialize)]
pub struct Aim {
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

/// `js/write/controls.js` says what each is.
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
pub struct Selected {
    pub id: ElementId,
    pub value: String,
    pub description: String,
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
