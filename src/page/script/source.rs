//! The page script, as the build script has bundled it from the modules in `js/`.

use crate::page::watch::StartupScripts;

macro_rules! engine {
    () => {
        include_str!(concat!(env!("OUT_DIR"), "/engine.js"))
    };
}

pub const PAGE_WORLD: &str = include_str!("js/page_world.js");
pub const DEFINE: &str = engine!();

/// A start-up script is compiled once for all the documents of a process, where an evaluated one is compiled for each.
pub const STARTUP: StartupScripts = StartupScripts {
    in_own_process: concat!(engine!(), include_str!("js/scheme_guard.js")),
    in_other_processes: include_str!("js/scheme_guard.js"),
};
