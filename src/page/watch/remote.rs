//! Values in a page, as the protocol describes them.

use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    pub r#type: String,
    pub subtype: Option<String>,
    pub value: Option<Value>,
    pub unserializable_value: Option<String>,
    pub object_id: Option<String>,
    description: Option<String>,
    preview: Option<Preview>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Preview {
    properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Property {
    name: String,
    value: String,
}

impl RemoteObject {
    /// As a console would print it.
    pub fn describe(&self) -> String {
        let is_plain = matches!(self.subtype.as_deref(), None | Some("array"));
        match (&self.preview, &self.value) {
            (Some(Preview { properties }), _) if is_plain => {
                let pairs: Vec<_> =
                    properties.iter().map(|Property { name, value }| format!("{name}: {value}")).collect();
                format!("{{{}}}", pairs.join(", "))
            }
            (_, Some(Value::String(text))) => text.clone(),
            (_, Some(value)) => value.to_string(),
            _ => self.description.as_ref().or(self.subtype.as_ref()).unwrap_or(&self.r#type).clone(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
#[serde(rename_all = "camelCase")]
pub struct Exception {
    pub execution_context_id: Option<i64>,
    text: String,
    exception: Option<RemoteObject>,
}

impl Exception {
    pub fn describe(&self) -> String {
        self.exception.as_ref().map_or_else(|| self.text.clone(), RemoteObject::describe)
    }
}

/// The reply to running code in a page.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluated<T = RemoteObject> {
    pub result: T,
    pub exception_details: Option<Exception>,
}
