//! The page script, joined from the files in `js/`.

use crate::page::watch::StartupScripts;

/// Defines `startEngine`, and runs nothing: a document that no call touches pays only for parsing it.
macro_rules! engine {
    () => {
        concat!(
            "globalThis.startEngine = (signal) => { 'use strict';\n",
            include_str!("js/page/dom.js"),
            include_str!("js/page/aria.js"),
            include_str!("js/page/labels.js"),
            include_str!("js/page/passwords.js"),
            include_str!("js/page/refs.js"),
            include_str!("js/page/rows.js"),
            include_str!("js/page/settle.js"),
            include_str!("js/page/shells.js"),
            include_str!("js/page/states.js"),
            include_str!("js/page/timers.js"),
            include_str!("js/read/capture.js"),
            include_str!("js/read/clickables.js"),
            include_str!("js/read/marks.js"),
            include_str!("js/read/menus.js"),
            include_str!("js/read/reading.js"),
            include_str!("js/read/reuse.js"),
            include_str!("js/read/snapshot.js"),
            include_str!("js/read/tables.js"),
            include_str!("js/read/text-lines.js"),
            include_str!("js/read/widgets.js"),
            include_str!("js/input/choose.js"),
            include_str!("js/input/focus.js"),
            include_str!("js/input/guard.js"),
            include_str!("js/input/lists.js"),
            include_str!("js/input/locate.js"),
            include_str!("js/input/pointer.js"),
            include_str!("js/input/popups.js"),
            include_str!("js/input/scroll.js"),
            include_str!("js/input/toggles.js"),
            include_str!("js/input/upload.js"),
            include_str!("js/write/native.js"),
            include_str!("js/write/drawn.js"),
            include_str!("js/write/aftermath.js"),
            include_str!("js/write/boxes.js"),
            include_str!("js/write/controls.js"),
            include_str!("js/write/rich.js"),
            include_str!("js/write/slider.js"),
            include_str!("js/write/writing.js"),
            include_str!("js/table/collect.js"),
            include_str!("js/table/pager.js"),
            include_str!("js/table/sources.js"),
            include_str!("js/api.js"),
            "return engine; };\n"
        )
    };
}

pub const PAGE_WORLD: &str = include_str!("js/page_world.js");
pub const DEFINE: &str = engine!();

/// A start-up script is compiled once for all the documents of a process, where an evaluated one is compiled for each.
pub const STARTUP: StartupScripts = StartupScripts {
    in_own_process: concat!(engine!(), include_str!("js/scheme_guard.js")),
    in_other_processes: include_str!("js/scheme_guard.js"),
};
