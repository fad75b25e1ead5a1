//! A parameter: its schema, and the values that it takes.

use serde_json::{Map, Value, json};

use crate::{
    error::{Error, Result},
    text,
};

const MAX_LIST_ITEMS: usize = 200;
pub const MAX_COORDINATE: f64 = 1e7;

#[derive(Clone, Copy)]
pub enum Kind {
    /// At most this many characters.
    Text(usize),
    Path,
    /// Its schema says text, since clients take no parameter of two types.
    TextOrList,
    Flag,
    Whole(u64, u64),
    Number,
    /// From 1, or from -1 for the last.
    Ordinal,
    /// A target, or a point as "x,y".
    Spot,
    Choice(&'static [&'static str]),
    List(&'static Kind),
    /// It may have other fields than those that its schema lists, and all are checked by the tool. Gemini's API refuses
    /// an object that lists none.
    Object(&'static [Param]),
    /// As many objects as a spreadsheet has rows.
    Rows,
    /// Its schema says one object, since clients take no parameter of two types.
    RowOrRows,
}

pub const SHORT_TEXT: Kind = Kind::Text(8192);
pub const LONG_TEXT: Kind = Kind::Text(1_000_000);
const ROW: Kind = Kind::Object(&[param("Column", SHORT_TEXT, "Any names")]);
/// Offsets, ids and times, up to what JavaScript counts exactly.
pub const COUNT: Kind = Kind::Whole(0, 1 << 53);

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Private,
    Bridge,
}

/// What a parameter is for, which says what a job's placeholder may do in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Setting,
    /// A ref, a selector or a role.
    Locator,
    /// A ref, or the whole name of an element.
    Target,
    /// The same for one end of a drag.
    End,
    /// The whole name that goes with a role.
    Name,
    /// A ref, or a text in the target's row.
    Scope,
    Ordinal,
    /// It is written as it stands, and may be blank.
    Value,
    /// It is looked for.
    Phrase,
    /// Options or files.
    Choices,
    YesOrNo,
    Address,
    AddressPattern,
    FileName,
}

impl Role {
    pub fn may_be_ref(self) -> bool {
        matches!(self, Role::Target | Role::End | Role::Scope)
    }

    /// Whether it helps to say which element a step is aimed at.
    pub fn aims(self) -> bool {
        matches!(self, Role::Locator | Role::Target | Role::Name | Role::Scope | Role::Ordinal)
    }
}

#[derive(Clone, Copy)]
pub struct Param {
    pub role: Role,
    /// Steps take it, and it is in no schema.
    pub is_for_steps: bool,
    pub name: &'static str,
    /// What the tool reads it as, where the two modes spell it differently.
    pub key: &'static str,
    pub only_in: Option<Mode>,
    pub kind: Kind,
    pub about: &'static str,
    pub required: bool,
    pub default: Option<&'static str>,
    /// The flag, common to all `bridge` commands, that gives it.
    pub common_flag: Option<&'static str>,
    /// The choices that a command also takes as flags of their own.
    pub shorthands: &'static [&'static str],
    /// With it, a command leaves out its TARGET word.
    pub names_the_target: bool,
    /// An empty string is a value, where for others it means unset.
    may_be_empty: bool,
}

pub const fn param(name: &'static str, kind: Kind, about: &'static str) -> Param {
    Param {
        role: Role::Setting,
        is_for_steps: false,
        name,
        key: name,
        only_in: None,
        kind,
        about,
        required: false,
        default: None,
        common_flag: None,
        shorthands: &[],
        names_the_target: false,
        may_be_empty: false,
    }
}

impl Param {
    pub const fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub const fn for_steps(self) -> Self {
        Self { is_for_steps: true, ..self }
    }

    pub const fn private(self) -> Self {
        Self { only_in: Some(Mode::Private), ..self }
    }

    pub const fn bridge(self) -> Self {
        Self { only_in: Some(Mode::Bridge), ..self }
    }

    pub const fn read_as(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    pub const fn by_common_flag(self, flag: &'static str) -> Self {
        Self { common_flag: Some(flag), ..self }
    }

    pub const fn with_shorthands(self, shorthands: &'static [&'static str]) -> Self {
        Self { shorthands, ..self }
    }

    pub const fn naming_the_target(self) -> Self {
        Self { names_the_target: true, ..self }
    }

    pub const fn may_be_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    fn default_value(&self) -> Option<Value> {
        self.kind.coerce(&json!(self.default?))
    }

    pub fn schema(&self) -> Value {
        let mut schema = self.kind.schema();
        if !self.about.is_empty() {
            schema["description"] = json!(self.about);
        }
        if let Some(default) = self.default_value() {
            schema["default"] = default;
        }
        schema
    }

    /// The value in its proper type, or the default. Clients send absent options as null, and models as empty.
    pub fn accept(&self, given: Option<Value>) -> Result<Option<Value>> {
        let is_unset =
            |value: &Value| !self.required && !self.may_be_empty && (*value == json!("") || *value == json!([]));
        match given.filter(|value| !is_unset(value)) {
            None | Some(Value::Null) if self.required => {
                Err(Error::invalid(self.name, format!("is required: {}.", self.kind.allowed())))
            }
            None | Some(Value::Null) => Ok(self.default_value()),
            Some(value) => self.kind.coerce(&value).map(Some).ok_or_else(|| {
                // Text may be a password, and is never echoed.
                let shown = if matches!(
                    self.kind,
                    Kind::Text(_) | Kind::List(_) | Kind::Object(_) | Kind::Rows | Kind::RowOrRows
                ) {
                    String::new()
                } else {
                    format!(", not {}", text::shorten(&value.to_string(), 40))
                };
                Error::invalid(self.name, format!("must be {}{shown}.", self.kind.allowed()))
            }),
        }
    }
}

impl Kind {
    fn schema(self) -> Value {
        match self {
            Kind::Text(_) | Kind::Path | Kind::TextOrList | Kind::Spot => json!({"type": "string"}),
            Kind::Flag => json!({"type": "boolean"}),
            Kind::Whole(_, max) if max > u32::MAX.into() => json!({"type": "integer"}),
            Kind::Whole(min, max) => json!({"type": "integer", "minimum": min, "maximum": max}),
            Kind::Ordinal => json!({"type": "integer"}),
            Kind::Number => json!({"type": "number"}),
            Kind::Choice(choices) => json!({"type": "string", "enum": choices}),
            Kind::List(item) => json!({"type": "array", "items": item.schema()}),
            Kind::Object(fields) => {
                let properties: Map<_, _> = fields.iter().map(|field| (field.name.into(), field.schema())).collect();
                json!({"type": "object", "properties": properties})
            }
            Kind::Rows => Kind::List(&ROW).schema(),
            Kind::RowOrRows => ROW.schema(),
        }
    }

    pub fn allowed(self) -> String {
        match self {
            Kind::Text(max) => format!("text of up to {max} characters"),
            Kind::Path => "a file's path".into(),
            Kind::TextOrList => "a text, or a list of texts".into(),
            Kind::Spot => "a ref, a selector, a text or x,y".into(),
            Kind::Flag => "true or false".into(),
            Kind::Whole(min, max) if max > u32::MAX.into() => format!("a whole number from {min}"),
            Kind::Whole(min, max) => format!("a whole number from {min} to {max}"),
            Kind::Ordinal => "a whole number: from 1, or -1 for the last".into(),
            Kind::Number => "a number of pixels".into(),
            Kind::Choice(choices) => format!("one of {}", choices.join(", ")),
            Kind::List(item) => format!("a list of 1 to {MAX_LIST_ITEMS} items, each {}", item.allowed()),
            Kind::Object(_) => "an object".into(),
            Kind::Rows => "a list of objects".into(),
            Kind::RowOrRows => "an object, or a list of objects".into(),
        }
    }

    /// Numbers, booleans, lists and objects may arrive as strings.
    pub(super) fn coerce(self, value: &Value) -> Option<Value> {
        let unquoted = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let typed = unquoted.as_ref().unwrap_or(value);
        match self {
            Kind::Text(max) => match value {
                Value::String(text) => (text.chars().count() <= max).then(|| value.clone()),
                Value::Number(_) | Value::Bool(_) => Some(json!(value.to_string())),
                _ => None,
            },
            Kind::TextOrList if typed.get(0).is_some_and(Value::is_string) => Kind::List(&SHORT_TEXT).coerce(typed),
            Kind::Path | Kind::TextOrList => SHORT_TEXT.coerce(value),
            Kind::Spot => match (typed.get("x").or(typed.get(0)), typed.get("y").or(typed.get(1))) {
                (Some(Value::Number(x)), Some(Value::Number(y))) => Some(json!(format!("{x},{y}"))),
                _ => SHORT_TEXT.coerce(value),
            },
            Kind::Flag => typed.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok()).map(Value::from),
            Kind::Whole(min, max) => typed
                .as_f64()
                .filter(|number| number.fract() == 0.0 && (min as f64..=max as f64).contains(number))
                .map(|number| json!(number as u64)),
            Kind::Ordinal => {
                typed.as_f64().filter(|nth| nth.fract() == 0.0 && *nth != 0.0).map(|nth| json!(nth as i32))
            }
            Kind::Number => typed.as_f64().filter(|number| number.abs() <= MAX_COORDINATE).map(Value::from),
            Kind::Choice(choices) => choices
                .iter()
                .find(|choice| value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(choice)))
                .map(|choice| json!(choice)),
            Kind::List(item) => {
                let items = typed.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                (1..=MAX_LIST_ITEMS)
                    .contains(&items.len())
                    .then(|| items.iter().map(|each| item.coerce(each)).collect())?
            }
            Kind::RowOrRows => Kind::List(&ROW).coerce(value),
            Kind::Object(_) => typed.is_object().then(|| typed.clone()),
            Kind::Rows => typed.as_array().is_some_and(|rows| rows.iter().all(Value::is_object)).then(|| typed.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_sent_as_strings_get_their_type() {
        assert_eq!(Kind::Whole(1, 9).coerce(&json!("7")), Some(json!(7)));
        assert_eq!(Kind::Flag.coerce(&json!("False")), Some(json!(false)));
        assert_eq!(Kind::List(&COUNT).coerce(&json!("[1, \"2\"]")), Some(json!([1, 2])));
        assert_eq!(SHORT_TEXT.coerce(&json!("[1]")), Some(json!("[1]")));
        for bad in [json!(0), json!(10), json!(1.5), json!("x"), json!([1]), json!(true)] {
            assert_eq!(Kind::Whole(1, 9).coerce(&bad), None, "{bad}");
        }
    }
}
