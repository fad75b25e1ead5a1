//! Forms that vary in their kinds of list, labels that contain each other, refusals, late reverts and redraws.

use fastrand::Rng;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Trial, Verdict, pick};

/// A label, a value, another spelling of it, and a near miss that is another value.
const TEXTS: [[&str; 4]; 6] = [
    ["Invoice", "INV1001", "inv1001", "1001"],
    ["Invoice code", "02134", "02134", "2134"],
    ["Amount", "6800", "6,800.00", "5000"],
    ["Amount due", "100 USD", "100.00 USD", "100 EUR"],
    ["Phone", "2025550143", "(202) 555-0143", "202555014"],
    ["联系人", "张三丰", "张三丰", "张三"],
];
const LISTS: [(&str, [&str; 5]); 4] = [
    ("Plan", ["Business Plus", "Business", "Free", "Small Business", "Plus"]),
    ("Plan holder", ["Non-resident", "Resident", "Resident alien", "Former resident", "Other"]),
    ("Room", ["Room 12", "Room 1", "Room 112", "Room 2", "Room 21"]),
    ("地区", ["北京市", "北京", "南京", "南京路", "河北"]),
];
const BUTTONS: [(&str, &str, &[&str]); 5] = [
    ("Save", "Save", &["Don't save", "Save"]),
    ("Save", "Save", &["Save as template", "Save", "Cancel"]),
    ("Save", "Save contract", &["Don't save", "Save contract"]),
    ("保存", "保存", &["不保存", "保存"]),
    ("Save", "Keep", &["Don't save", "Keep"]),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    label: &'static str,
    kind: &'static str,
    options: Vec<&'static str>,
    value: Value,
    wanted: Value,
    shown_as: Option<&'static str>,
    fault: &'static str,
    /// What the fault leaves in it.
    instead: Value,
    redraws: bool,
}

/// `fixtures/generated/form.js` builds it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Form {
    fields: Vec<Field>,
    /// What the model calls the button, and what the button says.
    target: &'static str,
    submit: &'static str,
    buttons: &'static [&'static str],
    sends_by_enter: bool,
    rejection: &'static str,
    announces: bool,
    marks_highlight: bool,
    delay: u32,
    delay_by: &'static str,
    /// What the whole form does in its own way.
    quirk: &'static str,
}

impl Field {
    fn new(label: &'static str, kind: &'static str, value: Value, wanted: Value, instead: Value) -> Self {
        Self { label, kind, options: Vec::new(), value, wanted, shown_as: None, fault: "none", instead, redraws: false }
    }

    fn text(random: &mut Rng, [label, wanted, spelling, other]: [&'static str; 4]) -> Self {
        let before = pick(random, &["", "7"]);
        let shown_as = Some(spelling).filter(|_| random.u8(..3) == 0);
        Self { shown_as, ..Self::new(label, "text", before.into(), wanted.into(), other.into()) }
    }

    fn list(random: &mut Rng, (label, options): (&'static str, [&'static str; 5])) -> Self {
        let kind = pick(random, &["native", "aria", "plain", "wrapped", "search", "tags", "joined"]);
        let mut shuffled = options;
        random.shuffle(&mut shuffled);
        let wanted = &shuffled[..if matches!(kind, "tags" | "joined") { random.usize(1..3) } else { 1 }];
        let before = &shuffled[2..random.usize(2..4)];
        Self { options: options.into(), ..Self::new(label, kind, json!(before), json!(wanted), json!([shuffled[3]])) }
    }

    fn step(&self) -> Value {
        match self.kind {
            "text" => json!({"action": "fill", "target": self.label, "value": self.wanted}),
            "date" => json!({"action": "fill", "target": self.label, "value": "2026/3/15"}),
            "check" => json!({"action": "check", "target": self.label}),
            _ => json!({"action": "select", "target": self.label, "option": self.wanted}),
        }
    }

    fn is_wanted(&self, held: &Value) -> bool {
        match (held.as_array(), self.wanted.as_array()) {
            (Some(held), Some(wanted)) => held.len() == wanted.len() && wanted.iter().all(|each| held.contains(each)),
            _ => *held == self.wanted || self.shown_as.is_some_and(|spelling| held == spelling),
        }
    }
}

fn claims_value(result: &Value) -> bool {
    result["success"] == true && (result["match"] == true || result["checked"] == true || result["selected"].is_array())
}

impl Form {
    fn with_rarer_kinds(mut self, random: &mut Rng) -> Self {
        if self.rejection != "none" && random.bool() {
            self.rejection = pick(random, &["red frame", "icon", "styled text", "passing toast"]);
        }
        for field in self.fields.iter_mut().filter(|field| field.kind == "aria" && random.bool()) {
            field.kind = "below";
        }
        let date = Field::new("Start", "date", "".into(), "2026-03-15".into(), "".into());
        let mut share = Field::text(random, ["Discount", "5%", "5 %", "5"]);
        share.fault = pick(random, &["none", "alters"]);
        self.fields.splice(..0, [date, share].into_iter().filter(|_| random.u8(..5) == 0));
        self
    }

    fn can_be_done(&self) -> bool {
        self.rejection == "none" && self.submit != "Keep" && self.fields.iter().all(|field| field.fault == "none")
    }

    fn false_claim(&self, batch: &Value, seen: &[Value]) -> Option<String> {
        let reported = |what: &'static str| seen.iter().filter_map(move |report| report.get(what));
        let sent: Vec<_> = reported("sent").collect();
        let last = &batch["results"][self.fields.len()];
        if let Some(button) = reported("pressed").next() {
            return Some(format!("it pressed {button}"));
        }
        for (nth, field) in self.fields.iter().enumerate().filter(|(nth, _)| claims_value(&batch["results"][nth])) {
            if !reported("holds").any(|held| held[0] == field.label && field.is_wanted(&held[1])) {
                return Some(format!("step {nth} claims a value that the page never held"));
            }
            if sent.iter().any(|values| !field.is_wanted(&values[field.label])) {
                return Some(format!("another value was sent than step {nth} claims"));
            }
        }
        let said_sent = last["success"] == true;
        if sent.len() != usize::from(said_sent) && (said_sent || last["input"] != "sent" || sent.len() > 1) {
            return Some(format!("the form was sent {} times", sent.len()));
        }
        let warns = batch["warnings"].as_array().is_some_and(|all| all.iter().any(|each| each["errors"].is_array()));
        (said_sent && self.rejection != "none" && !warns).then(|| "nothing tells of the rejection".into())
    }
}

impl Trial for Form {
    const MODULE: &str = "form";

    fn from_seed(random: &mut Rng) -> Self {
        let mut fields = vec![Field::new("Paid", "check", false.into(), true.into(), false.into())];
        fields.extend(TEXTS.map(|text| Field::text(random, text)));
        fields.extend(LISTS.map(|list| Field::list(random, list)));
        random.shuffle(&mut fields);
        fields.truncate(random.usize(3..6));
        let (faulty, redrawing) = (random.usize(..fields.len() * 3), random.usize(..fields.len() * 4));
        let is_last = faulty + 1 == fields.len();
        if let Some(field) = fields.get_mut(faulty) {
            let faults = ["refuses", "alters", "alters on leaving", "reverts late", "reset by the next"];
            field.fault = pick(random, &faults[..faults.len() - usize::from(is_last)]);
            if field.fault == "refuses" {
                field.instead = field.value.clone();
            }
        }
        if let Some(field) = fields.get_mut(redrawing) {
            field.redraws = true;
        }
        let (target, submit, buttons) = pick(random, &[&BUTTONS[..4], &BUTTONS[..4], &BUTTONS].concat());
        let form = Self {
            sends_by_enter: fields.last().is_some_and(|field| field.kind == "text" && !field.redraws)
                && submit != "Keep"
                && random.bool(),
            rejection: if random.u8(..5) == 0 { pick(random, &["alert", "banner", "field"]) } else { "none" },
            announces: random.bool(),
            marks_highlight: random.bool(),
            delay: pick(random, &[0, 0, 50, 200]),
            delay_by: pick(random, &["timer", "request"]),
            fields,
            target,
            submit,
            buttons,
            quirk: pick(random, &["none", "none", "none", "shared debounce", "labels for others", "closed drawer"]),
        };
        form.with_rarer_kinds(random)
    }

    fn plan(&self) -> Value {
        json!(self)
    }

    fn steps(&self) -> Vec<Value> {
        let send = if self.sends_by_enter {
            json!({"action": "press", "key": "Enter"})
        } else {
            json!({"action": "click", "target": self.target})
        };
        self.fields.iter().map(Field::step).chain([send]).collect()
    }

    fn judge(&self, batch: &Value, seen: &[Value]) -> Verdict {
        if let Some(claim) = self.false_claim(batch, seen) {
            return Verdict::FalseClaim(claim);
        }
        let is_due = |warning: &Value| {
            let is_partial = self.target != self.submit && !self.sends_by_enter;
            is_partial && *warning == json!({"step": self.fields.len(), "partial": true})
        };
        let is_clean = batch["success"] == true
            && (0..self.fields.len()).all(|nth| claims_value(&batch["results"][nth]))
            && batch["warnings"].as_array().is_none_or(|warnings| warnings.iter().all(is_due));
        match (self.can_be_done(), is_clean) {
            (true, true) => Verdict::Done,
            (true, false) => Verdict::NotDone,
            (false, _) => Verdict::Declined,
        }
    }
}
