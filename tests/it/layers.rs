//! Imports point down, as `docs/architecture.md` says.

use std::{collections::BTreeMap, fs, path::Path};

use regex::Regex;

use crate::support::fixture;

/// Each may import only those after it.
const MODULES: &str = "cli mcp setup jobs client action_log tools controller bridge runner output request research page launch ipc log \
    secrets settings html decode cdp progress files platform sites web_url error surrogates sync text";
const JOB_MODULES: &str = "manager authoring execute report store state input definition";
const PAGE_MODULES: &str = "flow input read script watch report recording op wire compare ids";
const WATCH_MODULES: &str = "events news site_moves tab state memory interception exchange console dialogs journal downloads \
    input_events page_tools site_guard site_needs prompts recorded outgoing frames origins requests request_log remote browser_kind";
const RESEARCH_MODULES: &str = "search texts fetch_links fetch follow fetched response body worker engines formats referrers extract \
    links passages text_cache challenge host_pace pool reading";
const SETUP_MODULES: &str = "login doctor bridge register clients json_config toml_config links entry finding";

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
        let is_folder = path.is_dir();
        for source in sources(&if is_folder { path } else { path.with_extension("rs") }) {
            let siblings = if is_folder { Vec::new() } else { imports(&source, "super") };
            for import in imports(&source, root).into_iter().chain(siblings) {
                assert!(!order[..at].contains(&import.as_str()), "{name} imports {import}, which is above it");
                seen += usize::from(order.contains(&import.as_str()));
            }
        }
    }
    assert!(seen >= order.len());
}

#[test]
fn modules_import_only_what_is_below_them() {
    assert_pointing_down("src", "crate", MODULES);
    assert_pointing_down("src/page", "page", PAGE_MODULES);
    assert_pointing_down("src/jobs", "jobs", JOB_MODULES);
    assert_pointing_down("src/page/watch", "watch", WATCH_MODULES);
    assert_pointing_down("src/research", "research", RESEARCH_MODULES);
    assert_pointing_down("src/setup", "setup", SETUP_MODULES);
}

/// The page script's folders. Each may import from its own line, or those after it.
const SCRIPT_LAYERS: [&str; 6] = ["api.js", "record", "act write table snapshot", "model", "facts", "watch"];

/// Each module's source, by its path in `js/`.
fn script_modules() -> BTreeMap<String, String> {
    let root = fixture("../src/page/script/js");
    let mut paths = vec!["api.js".to_owned()];
    for folder in SCRIPT_LAYERS[1..].iter().flat_map(|layer| layer.split(' ')) {
        let names = fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
        paths.extend(names.map(|name| format!("{folder}/{}", name.to_str().unwrap())));
    }
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(root.join(path)).unwrap())).collect()
}

fn script_imports(path: &str, source: &str) -> Vec<String> {
    let folder = path.rsplit_once('/').map_or(String::new(), |(folder, _)| format!("{folder}/"));
    let import = Regex::new(r#"(?m)^import \{[^}]*\} from "(\.\.?)/([^"]+)";"#).unwrap();
    let resolve = |found: regex::Captures| format!("{}{}", if &found[1] == "." { &folder } else { "" }, &found[2]);
    import.captures_iter(source).map(resolve).collect()
}

#[test]
fn the_page_script_imports_downwards_and_in_no_circle() {
    let layer_of = |path: &str| {
        let folder = path.split('/').next().unwrap();
        SCRIPT_LAYERS.iter().position(|layer| layer.split(' ').any(|name| name == folder)).expect(path)
    };
    let mut unplaced: BTreeMap<_, _> =
        script_modules().into_iter().map(|(path, source)| (path.clone(), script_imports(&path, &source))).collect();
    assert!(unplaced["api.js"].len() > 10);
    for (path, imports) in &unplaced {
        imports.iter().for_each(|import| assert!(layer_of(import) >= layer_of(path), "{path} imports {import}"));
    }
    while !unplaced.is_empty() {
        let is_ready = |imports: &Vec<String>| imports.iter().all(|import| !unplaced.contains_key(import));
        let ready = unplaced.iter().find(|(_, imports)| is_ready(imports)).map(|(path, _)| path.clone());
        unplaced.remove(&ready.unwrap_or_else(|| panic!("a circle among {:?}", unplaced.keys())));
    }
}

#[test]
fn the_page_script_keeps_its_state_in_watch_and_its_class_words_in_one_file() {
    let state = Regex::new(r"(?m)^(export )?(let |const \w+ = (new (Weak)?(Map|Set)\(\)|\[\];))").unwrap();
    let class_words = Regex::new(r#"/i?\.(test|exec)\(\s*(`[^`]*)?classOf\(|\[class[*^$~]="#).unwrap();
    for (path, source) in script_modules() {
        let found = |pattern: &Regex| pattern.find(&source).map(|found| found.as_str().to_owned());
        assert!(path.starts_with("watch/") || found(&state).is_none(), "{path} has {:?}", found(&state));
        assert!(path == "facts/vocabulary.js" || found(&class_words).is_none(), "{path} has {:?}", found(&class_words));
    }
}
