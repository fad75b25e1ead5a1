//! A person's sign-in as a job's `setup`: with a stored secret where one fits, and else as a turn for them.

use serde_json::{Map, Value, json};
use url::Url;

use super::{cells::aimed, demonstration::Deed, history::PastAction};
use crate::{
    html::Language,
    jobs::{report::notes, state::witness::is_sign_in_address},
    page::recording::{FieldKind, FieldValue},
    secrets::{Kind, MASK, StoredSecret},
};

fn is_secret(field: &FieldValue) -> bool {
    field.values == [MASK]
}

/// How many of the deeds are the sign-in. `first_cell` is the first that holds a cell of the row.
pub fn length(deeds: &[Deed], first_cell: Option<usize>) -> usize {
    let before_cells = &deeds[..first_cell.unwrap_or(deeds.len())];
    // A cell in a password's field is masked until its last key.
    let own_field = first_cell.and_then(|at| deeds[at].value()).map(|field| &field.key);
    let is_sign_in = |field: &FieldValue| is_secret(field) && Some(&field.key) != own_field;
    let last_secret = before_cells.iter().rposition(|deed| deed.value().is_some_and(is_sign_in));
    let sent = last_secret.map(|last| {
        // A code may send itself with its last digit.
        let is_here = |at: &usize| before_cells[*at].url == before_cells[last].url;
        (last..before_cells.len()).take_while(is_here).find(|&at| before_cells[at].press().is_some()).unwrap_or(last)
    });
    sent.max(before_cells.iter().rposition(|deed| is_sign_in_address(&deed.url))).map_or(0, |last| last + 1)
}

fn fitting<'a>(stored: &'a [StoredSecret], deeds: &[Deed], url: &str, kind: FieldKind) -> Option<&'a StoredSecret> {
    let origin = Url::parse(url).ok()?.origin().ascii_serialization();
    let was_typed = |user: &String| deeds.iter().filter_map(Deed::value).any(|field| field.values == [user.as_str()]);
    let mut fitting = stored.iter().filter(|secret| secret.site == origin).filter(|secret| match &secret.kind {
        Kind::Password { user } => kind == FieldKind::Password && user.as_ref().is_none_or(was_typed),
        Kind::Totp => kind == FieldKind::Code,
    });
    fitting.next().filter(|_| fitting.next().is_none())
}

/// None where a password or a code has no secret, or there was neither.
pub fn with_secrets(
    deeds: &[Deed],
    actions: Vec<Option<PastAction>>,
    stored: &[StoredSecret],
) -> Option<Vec<PastAction>> {
    let mut all = Vec::new();
    for (deed, action) in deeds.iter().zip(actions) {
        let Some(field) = deed.value().filter(|field| is_secret(field)) else {
            all.extend(action);
            continue;
        };
        let mut past = PastAction { is_password: true, ..aimed("fill", Some(&field.aim)) };
        past.step.insert("secret".into(), json!(fitting(stored, deeds, &deed.url, field.kind)?.name));
        all.push(past);
    }
    all.iter().any(|past| past.is_password).then_some(all)
}

/// `next` is the first deed after it. Once signed in, `url` leads to its page or to itself.
pub fn by_hand(url: &str, sign_in_url: &str, next: &Deed, language: Language) -> Value {
    let bare = |url: &str| url.split(['?', '#']).next().unwrap_or_default().to_owned();
    let landmark = next.what.aim().map(|aim| &aim.landmark).filter(|text| !text.is_empty());
    let until = match landmark.filter(|_| [url, sign_in_url].map(bare).contains(&bare(&next.url))) {
        Some(text) => Map::from_iter([("text".into(), json!(text))]),
        None => {
            let places = [url, &next.url].map(bare).into_iter().filter(|place| *place != bare(sign_in_url));
            let places: Vec<_> = places.map(|place| regex::escape(&place)).collect();
            Map::from_iter([("url".into(), json!(format!("^({})([?#]|$)", places.join("|"))))])
        }
    };
    json!([{"action": "navigate", "url": url}, {"action": "ask", "text": notes::sign_in_request(language), "until": until}])
}
