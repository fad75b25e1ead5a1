//! The page script, joined from the files in `js/`.

use std::sync::LazyLock;

const SOURCE: &str = concat!(
    "globalThis.startEngine = () => { 'use strict';\n",
    include_str!("js/dom.js"),
    include_str!("js/aria.js"),
    include_str!("js/rows.js"),
    include_str!("js/refs.js"),
    include_str!("js/settle.js"),
    include_str!("js/menus.js"),
    include_str!("js/snapshot.js"),
    include_str!("js/capture.js"),
    include_str!("js/locate.js"),
    include_str!("js/pointer.js"),
    include_str!("js/guard.js"),
    include_str!("js/scroll.js"),
    include_str!("js/fields.js"),
    include_str!("js/choose.js"),
    include_str!("js/upload.js"),
    include_str!("js/reading.js"),
    include_str!("js/api.js"),
    "return engine; };"
);

pub const START: &str = "startEngine()";

/// It only defines what `START` calls. A page takes it sooner without comments and in ASCII.
pub static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let mut script = String::new();
    for line in SOURCE.lines().map(str::trim).filter(|line| !is_comment(line)) {
        for unit in line.encode_utf16() {
            match u8::try_from(unit).ok().filter(u8::is_ascii) {
                Some(byte) => script.push(byte.into()),
                None => script.push_str(&format!("\\u{unit:04x}")),
            }
        }
        script.push('\n');
    }
    script
});

/// A line may also open with a type, and go on with code.
fn is_comment(line: &str) -> bool {
    let has_code_after = line.split_once("*/").is_some_and(|(_, rest)| !rest.is_empty());
    line.starts_with("//") || ((line.starts_with("/**") || line.starts_with('*')) && !has_code_after)
}
