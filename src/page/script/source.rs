//! The page script, joined from the files in `js/`.

use crate::page::watch::StartupScripts;

/// Defines `startEngine`, and runs nothing: a document that no call touches pays only for parsing it.
macro_rules! engine {
    () => {
        concat!(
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
            "return engine; };\n"
        )
    };
}

pub const START: &str = "startEngine()";
pub const DEFINE_AND_START: &str = concat!(engine!(), "startEngine()");

/// A start-up script is compiled once for all the documents of a process, where an evaluated one is compiled for each.
pub const STARTUP: StartupScripts = StartupScripts {
    in_own_process: concat!(engine!(), include_str!("js/scheme_guard.js")),
    in_other_processes: include_str!("js/scheme_guard.js"),
};
