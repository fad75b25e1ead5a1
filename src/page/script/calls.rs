//! One typed call for each function in `js/api.js`. Names are the script's, in snake case.
//! Each call is sent at once, so its answer may be awaited later, or never.

use serde_json::{Map, json};

use super::{FrameScript, answers::*};
use crate::{
    cdp::Pending,
    page::{
        ids::ElementId,
        op::{Choice, Locator, Pace, Place, Point, Wanted},
        question::ShownRows,
        watch::{PageHabits, TimerKinds},
    },
};

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().map(str::to_owned);
    first.into_iter().chain(words.map(|word| word[..1].to_uppercase() + &word[1..])).collect()
}

/// The arguments arrive as one object. Those after a `;` are the browser's handles to nodes, and follow it.
macro_rules! calls {
    ($($(#[$about:meta])* fn $name:ident($($argument:ident: $kind:ty),* $(; $nodes:ident)?) -> $answer:ty;)*) => {
        impl FrameScript {$(
            $(#[$about])*
            pub fn $name(&self $(, $argument: $kind)* $(, $nodes: &[&str])?) -> Pending<$answer> {
                let request = Map::from_iter([$((camel_case(stringify!($argument)), json!($argument))),*]);
                let nodes: &[&[&str]] = &[$($nodes)?];
                self.invoke(&camel_case(stringify!($name)), request, &nodes.concat())
            }
        )*}

        #[cfg(test)]
        const CALLS: &[(&str, &[&str])] = &[$((stringify!($name), &[$(stringify!($argument)),*])),*];
    };
}

calls! {
    /// `known` is the serial of the lines that the caller has.
    fn capture(known: u64, thorough: bool, scanned: bool) -> Capture;
    fn note_listeners(kinds: &[Listens]; nodes) -> ();
    fn note_shadow_children(; nodes) -> ();
    fn shadow_child_count() -> u64;
    fn page_title() -> String;
    /// A blank or `srcdoc` frame has that of its maker.
    fn own_origin() -> String;
    fn read_text(id: Option<ElementId>, limit: usize) -> ReadText;
    /// Encoded lines for the fields whose long value holds the text.
    fn find_in_values(text: &str) -> String;
    fn measure_viewport() -> Viewport;
    /// Brings the element into view, and gives two opposite corners.
    fn show_box(id: ElementId) -> [FramePoint; 2];

    /// How many pixels a large pane holds beyond its box.
    fn hidden_in_main_pane() -> u64;
    /// Lets that pane take the room that it needs in print. False where something still stays cut short.
    fn unfold_main_pane() -> bool;
    fn fold_main_pane() -> ();
    fn boxes_of_refs(whole_page: bool) -> Vec<RefBox>;
    fn draw_marks(base64: &str, mime: &str, quality: u8, marks: &[PictureMark]) -> String;

    fn locate(query: &Locator, wanted: Wanted, exact: bool, within_id: Option<ElementId>, within_text: Option<&str>, nth: Option<i32>) -> Located;
    /// Encoded lines for the controls whose names are most like the text.
    fn nearest_matches(text: &str, wanted: Wanted) -> String;
    fn resolve_ref(id: ElementId, fallback: bool) -> Resolved;
    fn is_shown(query: &Locator) -> bool;
    fn is_ref_shown(id: ElementId) -> bool;
    fn shows_text(text: &str) -> bool;
    fn is_loaded() -> bool;
    fn is_starting() -> bool;
    fn is_at_rest() -> bool;
    fn lasting_target(id: ElementId, wanted: Wanted) -> Option<Lasting>;

    /// Gives what shows of each sign, and watches these in place of any earlier ones.
    fn mark_signs(queries: &[Locator]) -> Vec<Vec<String>>;
    /// Answers once a marked sign appears anew, or with None at the next mark.
    fn next_sighting(query: &Locator) -> Option<String>;
    /// `before` is for a document that was not there to be marked.
    fn new_sign(query: &Locator, before: &[String], alerts: &[String]) -> Option<String>;
    fn find_rows(cells: &[String]) -> ShownRows;
    fn release_key() -> ();
    fn value_of(id: ElementId, wanted: Wanted) -> Option<String>;
    /// In milliseconds.
    fn until_latest_timer() -> u64;
    fn record(binding: &str, content: &crate::page::recording::Panel) -> ();
    fn stop_recording() -> ();
    fn hide_panel(is_hidden: bool) -> ();
    fn show_notice(text: Option<&str>) -> ();

    /// From now on, what the page does counts as an action's doing.
    fn begin_action() -> ();
    /// False where every timer that the page has set, or has set since it was seen idle, is over.
    fn may_poll() -> bool;
    fn note_idle() -> ();
    fn posted_name() -> Option<String>;
    fn names_posted_by(id: ElementId) -> Option<Vec<String>>;
    /// Answers when the redraws that the action started are over.
    fn settle(budget_ms: u128, pace: Pace, is_compared: bool, habits: PageHabits) -> TimerKinds;
    fn distrust_timers(sent_ms_ago: u128) -> ();
    /// Answers when the page has changed, or after a moment.
    fn pause() -> ();
    fn next_frame() -> ();

    fn aim(id: ElementId, attempt: u32, waited_ms: u128, intent: Intent, highlight: bool) -> Aim;
    fn describe_point(at: Point) -> Pointed;
    /// Without an element, every press in the frame is a miss.
    fn guard_press(id: Option<ElementId>) -> ();
    /// Whether the next guarded press lands. It answers inside the press, before a navigation can take the document.
    fn next_landing() -> bool;
    /// For a press by position, which is only watched.
    fn observe_press() -> ();
    /// Asked while the button is down.
    fn guard_release() -> Release;
    /// Lifts the guard.
    fn press_verdict() -> PressVerdict;
    fn withhold_click() -> ();
    fn lift_guard() -> ();
    fn guard_hover(id: ElementId) -> ();
    fn hover_landed() -> bool;
    fn hover_miss(id: ElementId) -> Option<HoverMiss>;
    fn aim_drop(id: ElementId) -> Aim;
    fn expect_drop() -> ();
    fn drop_landed() -> bool;
    fn scroll_pane(id: Option<ElementId>, by: Option<Point>) -> PaneScroll;
    fn begin_seeking(id: Option<ElementId>, by: Option<Point>) -> ();
    /// Scrolls for about a second.
    fn seek_text(text: &str, from_start: bool) -> Sought;

    fn focus_holder() -> Option<FocusHolder>;
    /// Focuses the element, guards the next key, and describes the element.
    fn focus_for_key(id: ElementId, highlight: bool) -> String;
    /// True where the guard swallowed a key.
    fn lift_key_guard() -> bool;

    /// Without an element, it takes whatever has the focus. The calls below are about this write.
    fn open_field(id: Option<ElementId>, text: &str, place: &Place, entry: &str, highlight: bool) -> Field;
    /// Gives the text that is left for real input.
    fn enter_text(text: &str, is_paste: bool) -> Option<String>;
    /// Guards the next key. `typed` counts those before it.
    fn check_focus(typed: usize, after_enter: bool) -> FocusCheck;
    /// False where the field has nothing left to delete.
    fn select_all_again() -> bool;
    /// Whether the one key that is left should raise it. None where it must go all the way by keys.
    fn approach_slider(value: f64) -> Option<bool>;
    fn read_field() -> Option<String>;
    fn read_new_blocks() -> Option<String>;
    fn effects_of_write(text: &str) -> WriteEffects;
    fn read_beside_text() -> BesideText;
    fn calendar_step(id: ElementId, year: u32, month: u32, day: u32, useless: &[String]) -> CalendarStep;
    fn has_calendar(id: ElementId) -> bool;
    fn is_date_refused(id: ElementId) -> bool;
    fn close_calendar(id: ElementId) -> bool;
    fn leave_date_field(id: ElementId) -> ();
    /// Gives the digits that the section is to get.
    fn open_section(id: ElementId, nth: usize, year: u32, month: u32, day: u32) -> String;
    /// The button that a calendar which is still open wants pressed.
    fn calendar_confirmation(id: ElementId) -> Option<ElementId>;
    /// A range may be shown in two inputs.
    fn read_dates(id: ElementId, count: usize) -> Option<String>;
    /// The cell of this write, also where it has been drawn anew.
    fn edited_cell() -> Option<ElementId>;
    fn cell_editor() -> Option<ElementId>;
    /// None while its editor is open, or where its row cannot be found again.
    fn read_cell() -> Option<String>;

    fn takes_secret(id: ElementId, is_code: bool) -> bool;
    fn mark_secret_field(id: ElementId) -> ();
    /// Into the field that is open.
    fn insert_secret(text: &str) -> ();
    /// A page serves `secret` or `eval`, and never both. False where it has served the other.
    fn dedicate_page(purpose: &str) -> bool;
    /// None for what is no field.
    fn field_contents(id: ElementId) -> Option<FieldContents>;
    /// All the text that a picture of the frame may show.
    fn pictured_text() -> String;
    /// Draws what shows these texts, and each field that was given a secret, as dots. Gives how many elements that is.
    fn conceal(texts: &[String]) -> usize;
    fn reveal() -> ();
    fn has_model_context() -> bool;
    fn is_frame(id: ElementId) -> bool;
    fn frame_at(at: Point) -> Option<ElementId>;

    /// Gives what the control holds. None where it cannot be watched.
    fn watch_control(id: ElementId, kind: WatchKind, verified: Option<&str>) -> Option<String>;
    /// `pressed` says that the action was a click or a key.
    fn review_watches(moment: Moment, pressed: bool, sent: Sent) -> Vec<Review>;
    fn unwatch(id: ElementId) -> ();
    /// True where the key may send a form. That submit is then held if the key itself makes the page change a value.
    fn guard_submit_key(is_enter: bool, is_shortcut: bool) -> bool;
    fn is_submit_held() -> bool;
    fn lift_submit_guard(resumes: bool) -> ();
    fn submit_errors() -> SubmitErrors;

    /// Sets a native select at once. A custom list becomes the one that the calls below are about.
    fn begin_choice(id: ElementId, choice: &Choice, highlight: bool) -> List;
    fn read_select(id: ElementId) -> Option<Selection>;
    /// Whether the choice in a native select has brought up controls, or its own words.
    fn acted_on_choice(label: &str) -> bool;
    fn list_state() -> ListState;
    /// What the search box now holds is our own text.
    fn note_search() -> ();
    /// Marks that text before an option is clicked, so that it shows whether the page writes there.
    fn ready_option() -> ();
    fn restore_search() -> ();
    /// A step that `opens` is a branch on the way to another.
    fn find_option(label: &str, depth: usize, opens: bool, exact: bool, scroll: Option<ListScroll>) -> OptionSearch;
    fn find_tag_remover(label: &str) -> Option<ElementId>;
    /// True where Escape may be tried next.
    fn leave_list() -> bool;
    fn press_beside_list() -> ();
    fn find_toggle(id: ElementId, value: Option<&str>) -> Toggle;
    fn toggle_state(id: ElementId) -> Option<ToggleState>;

    fn find_tables(id: Option<ElementId>) -> Vec<FoundTable>;
    /// The calls below are about this table.
    fn open_table(id: ElementId, is_like: bool, links: bool) -> ();
    /// None where it has been drawn anew, and must be found again.
    fn table_state(has_turned: bool) -> Option<TableState>;
    /// `shown` counts its records.
    fn find_page_size(shown: usize) -> Option<PageSize>;
    /// The same list again, by the values that it has.
    fn find_size_list(values: &[String]) -> Option<ElementId>;
    fn table_omissions() -> Vec<Omission>;
    /// Asked of the document around the table's frame.
    fn frame_omissions(id: ElementId, shown: usize) -> Vec<Omission>;
    /// Gives the milliseconds until the last timer that this has set is due.
    fn show_table_end() -> u64;
    fn scan_table(scrolls: bool, is_new_page: bool, limit: usize) -> Scan;
    fn scanned_rows(from: usize, count: usize) -> ScannedRows;
    fn close_table(scrolls_back: bool) -> ();

    fn find_file_input(id: ElementId) -> Option<ElementId>;
    /// Answers once the page asks for files by `showOpenFilePicker`, which from now on opens no dialog.
    fn catch_file_picker() -> ();
    /// An input of our own, which holds files for a page that has none.
    fn stage_files() -> ElementId;
    fn hand_files_to_picker() -> ();
    /// False where nothing took them.
    fn drop_files(id: ElementId) -> bool;
    fn shows_file_names() -> bool;
    fn end_upload() -> ();
    fn expect_files(count: usize; input) -> ();
    fn give_files(files: &[InlineFile]; input) -> ();
    fn files_received(; input) -> Vec<String>;

    /// True where the text stayed as it was.
    fn text_settles(budget_ms: u128) -> bool;
    fn page_source() -> String;
    /// A large frame of another site is left as `<!--frame ID-->`.
    fn drawn_html() -> String;
    /// True where the page reacted.
    fn scroll_to_end() -> bool;
    fn download_address(url: &str) -> ();
    fn drawn_links() -> Vec<Anchor>;
    fn shows_pdf() -> bool;
    fn shown_file(max_bytes: usize) -> Option<String>;
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use regex::Regex;

    use super::*;
    use crate::page::script::source::DEFINE as SCRIPT;

    fn names(list: &str) -> BTreeSet<String> {
        let name = |entry: &str| entry.split(['=', ':']).next().unwrap().trim().to_owned();
        list.split(',').map(name).filter(|name| !name.is_empty()).collect()
    }

    #[test]
    fn the_script_has_the_same_functions_with_the_same_arguments() {
        let listed = Regex::new(r"const methods = \{([^}]*)\}").unwrap().captures(SCRIPT).unwrap();
        assert_eq!(names(&listed[1]), CALLS.iter().map(|(name, _)| camel_case(name)).collect());
        for (name, arguments) in CALLS {
            // A local function may have the same name, but takes no request.
            let request = if arguments.is_empty() { r"(?:\)|_)" } else { r"\{([^}]*)\}" };
            let head = format!(r"(?:function {0}|const {0} = (?:async )?)\({request}", camel_case(name));
            let taken =
                Regex::new(&head).unwrap().captures(SCRIPT).expect(name).get(1).map_or("", |list| list.as_str());
            assert_eq!(names(taken), arguments.iter().map(|argument| camel_case(argument)).collect(), "{name}");
        }
    }
}
