//! Imports point down, as `docs/architecture.md` says.

use std::{fs, path::Path};

use regex::Regex;

use crate::support::fixture;

/// Each may import only those after it.
const MODULES: &str = "cli mcp setup client tools controller bridge runner output request research page launch ipc log \
    settings decode cdp progress files platform sites web_url error surrogates sync text";
const ROOMS: &str = "flow input read script watch report op ids";

fn sources(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    let before_tests = source.split("#[cfg(test)]\n").next().unwrap().to_owned();
    path.extension().filter(|extension| *extension == "rs").map(|_| before_tests).into_iter().collect()
}

/// The names that follow `root::` in a source, alone or inside its braces.
fn imports(source: &str, root: &str) -> Vec<String> {
    let mut names = Vec::new();
    for found in Regex::new(&format!(r"\b{root}::")).unwrap().find_iter(source) {
        let (mut depth, mut entries) = (0, vec![String::new()]);
        for c in source[found.end()..].chars() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match c {
                '{' | ',' if depth == 1 => entries.push(String::new()),
                _ if depth == 0 && !c.is_alphanumeric() && c != '_' => break,
                _ => entries.last_mut().unwrap().push(c),
            }
        }
        names.extend(entries.iter().map(|entry| entry.trim().split("::").next().unwrap().to_owned()));
    }
    names
}

fn assert_pointing_down(folder: &str, root: &str, order: &str) {
    let order: Vec<_> = order.split_whitespace().collect();
    let mut seen = 0;
    for (at, name) in order.iter().enumerate() {
        let path = fixture(&format!("../{folder}/{name}"));
        for source in sources(&if path.is_dir() { path } else { path.with_extension("rs") }) {
            for import in imports(&source, root) {
                assert!(!order[..at].contains(&import.as_str()), "{name} imports {import}, which is above it");
                seen += usize::from(order.contains(&import.as_str()));
            }
        }
    }
    assert!(seen > order.len());
}

#[test]
fn modules_and_rooms_import_only_what_is_below_them() {
    assert_pointing_down("src", "crate", MODULES);
    assert_pointing_down("src/page", "page", ROOMS);
}
