//! Runs the engine's cases, over both transports. `fixtures/cases/README.md` gives their format.

use serde_json::{Value, json};

use crate::support::{Agent, Everyday, Home, Site, fixture, ref_in};

const RECORDER: &str =
    "<script>const seen = ((log) => (what) => log(`seen:${what}`))(console.log.bind(console))</script>";

/// The cases of these files leave their tab hung, closed or with a dialog. Others share one, which costs half as much.
const NEED_OWN_TABS: [&str; 3] = ["dialogs", "hostile", "timing"];

struct Run<'a> {
    agent: &'a Agent,
    is_bridge: bool,
    snapshot: String,
    /// The last step's result, with its quotes unescaped, and its error code.
    last: (String, Option<String>),
}

/// The same call in the bridge's names.
fn translate(tool: &str, mut arguments: Value) -> (String, Value) {
    let fields = arguments.as_object_mut().unwrap();
    let mut rename = |from: &str, to: &str| fields.remove(from).map(|value| fields.insert(to.into(), value));
    for (from, to) in [("css", "selector"), ("prompt_text", "promptText")] {
        rename(from, to);
    }
    if tool == "wait" {
        rename("timeout_ms", "timeout");
    }
    let tool = match tool {
        "fill" => rename("value", "text").map_or("fill", |_| "fill").to_owned(),
        "check" => "check_radio".into(),
        "press" => "key".into(),
        "click" if fields.remove("count").is_some() => "dblclick".into(),
        "navigate" => fields.remove("history").map_or(tool.into(), |step| step.as_str().unwrap().into()),
        tool => tool.into(),
    };
    if tool == "snapshot" {
        fields.entry("mode").or_insert(json!("full"));
        fields.insert("maxNodes".into(), json!(0));
    }
    for step in fields.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
        *step = step_for_bridge(step.take());
    }
    (format!("edge_{tool}"), arguments)
}

pub fn step_for_bridge(mut step: Value) -> Value {
    let action = step.as_object_mut().unwrap().remove("action").unwrap();
    let (tool, mut translated) = translate(action.as_str().unwrap(), step);
    translated["action"] = json!(tool);
    translated
}

fn flatten(value: &Value) -> String {
    value.to_string().replace("\\n", "\n").replace("\\\"", "\"")
}

impl Run<'_> {
    async fn call(&self, tool: &str, arguments: Value) -> Result<Value, Value> {
        let (tool, arguments) = if self.is_bridge { translate(tool, arguments) } else { (tool.into(), arguments) };
        self.agent.call(&tool, arguments).await
    }

    fn with_refs(&self, arguments: &str) -> Result<Value, String> {
        let mut resolved = arguments.to_owned();
        for found in regex::Regex::new(r##""@([^"#]+)(?:#(\d+))?""##).unwrap().captures_iter(arguments) {
            let (text, nth) = (
                found[1].replace('\'', "\""),
                found.get(2).map_or(0, |nth| nth.as_str().parse::<usize>().unwrap() - 1),
            );
            let reference =
                ref_in(&self.snapshot, &text, nth).ok_or_else(|| format!("no ref for {text} in\n{}", self.snapshot))?;
            resolved = resolved.replace(&found[0], &format!("\"{reference}\""));
        }
        serde_json::from_str(&resolved).map_err(|cause| cause.to_string())
    }

    async fn line(&mut self, line: &str) -> Result<(), String> {
        let (word, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let require = |holds: bool, shown: &str| if holds { Ok(()) } else { Err(shown.chars().take(2500).collect()) };
        if word == "!" {
            return require(
                self.last.1.take().is_some_and(|code| rest.split('|').any(|wanted| wanted == code)),
                &self.last.0,
            );
        }
        require(self.last.1.is_none(), &format!("the step before failed: {}", self.last.0))?;
        match word {
            "+" | "-" => require(self.last.0.contains(&rest.replace("\\n", "\n")) == (word == "+"), &self.last.0),
            "end" => Ok(()),
            "seen" => {
                let console = self.call("console", json!({"clear": true})).await.map_err(|error| error.to_string())?;
                let seen: Vec<_> = console["messages"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter_map(|message| message["text"].as_str()?.strip_prefix("seen:"))
                    .collect();
                require(seen.join(", ") == rest, &format!("seen: {}\nafter {}", seen.join(", "), self.last.0))
            }
            tool => {
                let result = self.call(tool, self.with_refs(if rest.is_empty() { "{}" } else { rest })?).await;
                if let (Ok(snapshot), "snapshot") = (&result, tool) {
                    self.snapshot = snapshot.get("text").unwrap_or(snapshot).as_str().unwrap().into();
                }
                self.last = result.map_or_else(
                    |error| (flatten(&error), error["code"].as_str().map(Into::into)),
                    |value| (flatten(&value), None),
                );
                Ok(())
            }
        }
    }

    async fn case(&mut self, case: &str, site: &Site, folder: &str) -> Result<(), String> {
        let case = case
            .replace("{other}", &format!("http://localhost:{}{folder}", site.port))
            .replace("{here}", &site.url(folder));
        let mut steps = vec![
            format!("navigate {}", json!({"url": site.url(&format!("{folder}/index"))})),
            "console {\"clear\": true}".into(),
            "snapshot".into(),
        ];
        let mut lines = case.lines().skip(1).peekable();
        while let Some(line) = lines.next() {
            if let Some(name) = line.strip_prefix("page") {
                let html: Vec<_> = std::iter::from_fn(|| lines.next_if(|line| line.starts_with("  "))).collect();
                site.page(
                    &format!("{folder}/{}", if name.is_empty() { "index" } else { name.trim() }),
                    &format!("{RECORDER}{}", html.join("\n")),
                );
            } else if !line.is_empty() {
                steps.push(line.into());
            }
        }
        for step in steps.iter().map(String::as_str).chain(["end"]) {
            self.line(step).await.map_err(|problem| format!("at `{step}`: {problem}"))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Browser {
    Private,
    /// Private, with a window.
    #[cfg(target_os = "linux")]
    Windowed,
    Everyday,
    /// As on many Windows laptops: a scaled display, and sites zoomed on top of that.
    Enlarged,
}

fn title_of(case: &str) -> &str {
    case.lines().next().unwrap()
}

fn cases_in(name: &str) -> Vec<String> {
    let text = std::fs::read_to_string(fixture(&format!("cases/{name}.txt"))).unwrap().replace('\r', "");
    format!("\n{text}").split("\n# ").skip(1).map(Into::into).collect()
}

/// Those of a file that `CASE` names, or all.
fn chosen_cases(name: &str) -> Vec<String> {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let is_wanted = |case: &String| title_of(case).contains(&wanted);
    assert!(FILES.iter().flat_map(|file| cases_in(file)).any(|case| is_wanted(&case)), "CASE={wanted} names no case");
    cases_in(name).into_iter().filter(is_wanted).collect()
}

async fn run_file(name: &str, kind: Browser) {
    let is_bridge = matches!(kind, Browser::Everyday | Browser::Enlarged);
    let mut cases = chosen_cases(name);
    cases.retain(|case| !title_of(case).ends_with(if is_bridge { "(private)" } else { "(bridge)" }));
    if cases.is_empty() {
        return;
    }
    let (mut home, site) = (Home::new(), Site::start().await);
    let uploads = home.write("uploads/报告 1.txt", "first").parent().unwrap().to_owned();
    home.write("uploads/b.txt", "second");
    home.set("EDGE_AUTOMATION_UPLOAD_DIR", uploads);
    if name == "widgets" {
        for script in ["widgets.js", "controls.js"] {
            let bundle = std::fs::read(fixture(&format!("widgets/dist/{script}"))).expect("scripts/test builds it");
            site.file(&format!("/{script}"), &[("content-type", "text/javascript; charset=utf-8")], bundle);
        }
    }
    #[cfg(target_os = "linux")]
    let screen = if kind == Browser::Windowed {
        home.set_browser_flags(&[&format!("--disable-features={}", crate::support::UNUSED_FEATURES)]);
        Some(crate::support::Screen::start(&mut home).await)
    } else {
        None
    };
    let (browser, agent) = match kind {
        Browser::Everyday => Some(Everyday::start(&home).await),
        Browser::Enlarged => {
            home.zoom("everyday", 1.25);
            Some(Everyday::start_with(&home, &["--force-device-scale-factor=1.5"]).await)
        }
        _ => None,
    }
    .unzip();
    let agent = match agent {
        Some(agent) => agent,
        None => Agent::private(&home).await,
    };
    // A short timeout speeds up the refusals. The huge page takes seconds to load, and gets what the bridge gives it.
    if !is_bridge {
        agent.ok("start", json!({"timeout_ms": if name == "hostile" { 30_000 } else { 5000 }})).await;
    }
    let (mut failures, mut tab) = (Vec::new(), None);
    for (number, case) in cases.iter().enumerate() {
        if tab.is_none() {
            tab = Some(agent.ok(if is_bridge { "edge_tab_new" } else { "new_tab" }, json!({})).await);
        }
        let mut run = Run { agent: &agent, is_bridge, snapshot: String::new(), last: Default::default() };
        run.call("dialog", json!({"policy": "accept"})).await.unwrap();
        // The last case has left the pointer somewhere, where it would hover over this one's page as that loads.
        if !NEED_OWN_TABS.contains(&name) {
            run.call("hover", json!({"x": 900, "y": 500})).await.ok();
        }
        let problem = run.case(case, &site, &format!("/{number}")).await.err();
        if let Some(tab) = tab.take_if(|_| problem.is_some() || NEED_OWN_TABS.contains(&name)) {
            let (tool, arguments) = if is_bridge {
                ("edge_tab_close", json!({"tabId": tab["tab"]["id"]}))
            } else {
                ("close_tab", json!({"tab_id": tab}))
            };
            agent.call(tool, arguments).await.ok();
        }
        failures.extend(problem.map(|problem| format!("# {}\n{problem}\n", title_of(case))));
    }
    #[cfg(target_os = "linux")]
    {
        use crate::support::processes::assert_kept_memory_cap;
        assert_kept_memory_cap(agent.server.id().unwrap());
        if is_bridge {
            assert_kept_memory_cap(agent.daemon_id().await);
        }
    }
    agent.end().await;
    if let Some(browser) = browser {
        browser.quit().await;
    }
    #[cfg(target_os = "linux")]
    if let Some(screen) = screen {
        screen.end().await;
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

macro_rules! files {
    ($($name:ident),*) => {
        const FILES: &[&str] = &[$(stringify!($name)),*];
        $(mod $name {
            #[tokio::test]
            async fn private() {
                super::run_file(stringify!($name), super::Browser::Private).await;
            }

            #[cfg(target_os = "linux")]
            #[tokio::test]
            async fn windowed() {
                super::run_file(stringify!($name), super::Browser::Windowed).await;
            }

            #[tokio::test]
            async fn bridge() {
                super::run_file(stringify!($name), super::Browser::Everyday).await;
            }
        })*
    };
}

files!(
    snapshots,
    forms,
    targets,
    lists,
    tables,
    reaching,
    timing,
    writing,
    controls,
    refs,
    gestures,
    dialogs,
    passwords,
    hostile,
    widgets,
    claims,
    office,
    applications
);

#[tokio::test]
async fn pointing_holds_in_an_enlarged_browser() {
    for name in ["reaching", "gestures"] {
        run_file(name, Browser::Enlarged).await;
    }
}
