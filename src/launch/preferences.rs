//! The preferences that we set in the private profile before each launch. All others stay as they are.

use std::{fs, path::Path};

use serde_json::{Value, json};

use super::flags::Purpose;
use crate::{error::Result, files, surrogates};

/// A browser may hand these to another program without asking. For any other scheme it asks the user.
const UNASKED_SCHEMES: &str = "mailto news snews tel sms microsoft-edge microsoft-edge-holographic msteams ms-word ms-excel ms-powerpoint ms-outlook ms-windows-store";

/// By their dotted names. None takes one out again.
fn wanted(purpose: Purpose) -> Vec<(&'static str, Option<Value>)> {
    // Sites without HTTPS load, and Office files download.
    let always = [
        ("https_first_balanced_mode_enabled", json!(false)),
        ("download.allow_office_viewer_for_download", json!(false)),
    ];
    // Each of these would start a program, or hold the tab with a prompt that no tool can answer.
    let blocked = json!(2);
    let without_a_person = [
        ("policy.url_blocklist", UNASKED_SCHEMES.split(' ').map(|scheme| format!("{scheme}:*")).collect()),
        ("printing.enabled", json!(false)),
        ("hardware.screen_capture_enabled", json!(false)),
        ("profile.default_content_setting_values.usb_guard", blocked.clone()),
        ("profile.default_content_setting_values.hid_guard", blocked.clone()),
        ("profile.default_content_setting_values.serial_guard", blocked.clone()),
        ("profile.default_content_setting_values.bluetooth_guard", blocked),
    ];
    let always = always.map(|(name, value)| (name, Some(value)));
    always
        .into_iter()
        .chain(without_a_person.map(|(name, value)| (name, (purpose != Purpose::Login).then_some(value))))
        .collect()
}

fn change(outer: &mut Value, name: &str, value: Option<Value>) {
    let Value::Object(fields) = outer else { return };
    match (name.split_once('.'), value) {
        (Some((first, rest)), value) => change(fields.entry(first).or_insert(json!({})), rest, value),
        (None, Some(value)) => drop(fields.insert(name.into(), value)),
        (None, None) => drop(fields.shift_remove(name)),
    }
}

/// A file that we cannot read is left to the browser.
pub fn set(profile: &Path, purpose: Purpose) -> Result<()> {
    let folder = profile.join("Default");
    let path = folder.join("Preferences");
    let mut stored = if path.exists() { fs::read(&path).unwrap_or_default() } else { b"{}".into() };
    surrogates::mend(&mut stored);
    let Ok(before) = serde_json::from_slice::<Value>(&stored) else { return Ok(()) };
    let mut preferences = before.clone();
    for (name, value) in wanted(purpose) {
        change(&mut preferences, name, value);
    }
    if preferences == before {
        return Ok(());
    }
    files::create_private_dir(&folder)?;
    files::write_atomically(&path, preferences.to_string().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ours_join_those_that_are_there_and_a_person_may_print() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("Default/Preferences");
        fs::create_dir(scratch.path().join("Default")).unwrap();
        fs::write(&path, r#"{"download":{"default_directory":"下载"},"zoom":1.25}"#).unwrap();
        let after = |purpose| {
            set(scratch.path(), purpose)
                .map(|()| serde_json::from_slice::<Value>(&fs::read(&path).unwrap()).unwrap())
                .unwrap()
        };
        let set = after(Purpose::Windowed);
        assert_eq!(set["download"], json!({"default_directory": "下载", "allow_office_viewer_for_download": false}));
        assert_eq!(
            json!([set["zoom"], set["https_first_balanced_mode_enabled"], set["printing"]]),
            json!([1.25, false, {"enabled": false}])
        );
        assert_eq!(after(Purpose::Login)["printing"], json!({}));
    }
}
