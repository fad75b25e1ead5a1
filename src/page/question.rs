//! What a batch or a job needs to know between its steps. Each question's type gives the type of its answer.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    op::{Condition, Target},
    recording::{Happening, Panel},
    report::Undone,
    wire::{Guard, SeenRequest},
};

pub trait Ask: Into<Question> + Clone {
    type Answer;

    /// None where the reply is to another question.
    fn answer_in(reply: Reply) -> Option<Self::Answer>;
}

macro_rules! questions {
    ($($(#[$about:meta])* $name:ident { $($field:ident: $kind:ty),* } -> $answer:ty;)*) => {
        /// Any of them, on its way to the page.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum Question { $($name($name)),* }

        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum Reply { $($name($answer)),* }

        $(
            $(#[$about])*
            #[derive(Clone, Debug, Serialize, Deserialize)]
            pub struct $name { $(pub $field: $kind),* }

            impl From<$name> for Question {
                fn from(question: $name) -> Self {
                    Question::$name(question)
                }
            }

            impl Ask for $name {
                type Answer = $answer;

                fn answer_in(reply: Reply) -> Option<$answer> {
                    if let Reply::$name(answer) = reply { Some(answer) } else { None }
                }
            }
        )*
    };
}

questions! {
    /// Once the page has loaded.
    HasTarget { target: Target } -> bool;
    HasTargetAtRest { target: Target } -> bool;
    /// What a field, list or box holds. With `waits`, the target gets its usual time to appear.
    ValueOf { target: Target, waits: bool } -> Option<String>;
    /// Looks for rows that have each of these as a whole cell, until it finds one or the page is at rest.
    FindRows { cells: Vec<String> } -> ShownRows;
    /// Gives the texts that show each condition now, and watches for more from now on.
    MarkSigns { conditions: Vec<Condition> } -> Vec<Vec<String>>;
    /// The written controls that have got another value since the mark.
    Rewritten {} -> Vec<Undone>;
    /// The errors on show that tell of a failure, and do not only ask for a value.
    Alarms {} -> Vec<String>;
    /// Waits until one of them is new. `alerts` are the messages of the dialogs since the mark.
    AwaitSigns { signs: Vec<Sign>, alerts: Vec<String>, patience: Duration } -> Appeared;
    /// Waits for the page's requests, its signs of loading and the timers of its last action. False where they go on.
    AwaitRest { patience: Duration } -> bool;
    /// How long it is until the last timer that the page set during its latest actions.
    TimersDue {} -> Duration;
    /// Watches the tab's requests with this guard, or with None no longer. `afresh` forgets those seen so far.
    GuardRequests { guard: Option<Guard>, afresh: bool } -> ();
    /// What the guard has seen, as soon as that is later than `known`, or after `patience`.
    GuardedRequests { known: Option<u64>, patience: Duration } -> SeenRequests;
    /// The tab's logged requests, each with its id, as the guard would have seen them.
    PastRequests { guard: Guard } -> Vec<(u64, SeenRequest)>;
    /// Records the tab under this panel, or with None no longer. Gives what has happened in any of the client's tabs.
    Record { panel: Option<Panel>, patience: Duration } -> Vec<Happening>;
    /// Shows a text to the person at the browser, or with None takes it away.
    ShowNotice { text: Option<String>, raises_window: bool } -> ();
}

impl Question {
    /// The time that it may take, which lifts the call's deadline.
    pub fn patience(&self) -> Duration {
        match self {
            Question::AwaitSigns(AwaitSigns { patience, .. })
            | Question::AwaitRest(AwaitRest { patience })
            | Question::GuardedRequests(GuardedRequests { patience, .. }) => *patience,
            _ => Duration::ZERO,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sign {
    pub condition: Condition,
    /// What `MarkSigns` gave for it.
    pub before: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Appeared {
    /// For each sign, what it says if it is new.
    pub texts: Vec<Option<String>>,
    /// The guard has dropped a request that differed from the row, so no sign will come.
    pub is_stopped: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ShownRows {
    pub matches: usize,
    /// The cells of the rows that only repeat what was searched for, as a filter's fields do.
    pub echoes: Vec<Vec<String>>,
    /// It shows a list with no rows, or says that nothing matched.
    pub shows_none: bool,
    /// The lines that say so.
    pub notices: Vec<String>,
    pub has_records: bool,
    pub asks_for_password: bool,
    pub is_at_rest: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SeenRequests {
    pub requests: Vec<SeenRequest>,
    /// Grows with each change.
    pub version: u64,
}
