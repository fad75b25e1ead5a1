//! The fields of each tool's results and failures, with their types.

use serde_json::{Value, json};

use super::{Facts, assert_still_true};
use crate::{
    jobs::app::App,
    support::{Agent, Everyday, Home, Site, fixture, ref_in},
};

const PAGE: &str = r#"<title>All</title><input id=text aria-label=Text><input id=short maxlength=2><input id=box type=checkbox>
<input id=mask oninput="value = value.replace(/^(\d\d)(\d\d)$/, '$1 $2')"><input id=jumpy oninput="text.focus()">
<select id=list><option>a<option>b</select><input id=file type=file><a id=get href=/file download=a.txt>Get</a>
<button id=busy onclick="alert('Hi'); window.open('/other'); console.log('Hi'); this.after('New')">Busy</button>
<button id=redraw onclick="outerHTML = outerHTML">Redraw</button><button id=vanish onclick="this.remove()">Vanish</button>
<a id=leave href=/other>Leave</a><p id=from>From<p id=to>To<div style="height: 3000px"></div>"#;

/// For the tools and fields that came after the first release.
const OFFICE_PAGE: &str = r#"<title>Office</title><label>Note <textarea>one two</textarea></label>
<label>Amount <input onchange="value = Math.min(50, value)"></label><label>Size <select><option>S<option>L</select></label>
<label>Chat <input onkeydown="if (event.key == 'Enter') { this.after(value); value = '' }"></label>
<button onclick="fetch('/missing', {method: 'POST', body: 'a=1'})">Pay</button>
<table><tr><th>No<th>Name<tr><td>1<td>Ann<tr><td>2<td>Bo</table><div style="height: 3000px"></div><p>The end"#;

/// In private mode's names. `{value}` is what `fill` calls its text.
const OFFICE_CALLS: &str = r#"edit {"target": "Note", "old": "two", "new": "three"}
    edit {"target": "Note", "old": "one"}
    type {"target": "Note", "text": "four", "paste": true}
    type {"target": "Chat", "text": "hello\n"}
    select {"target": "Size", "option": ["L"]}
    text {"target": "Note"}
    text {"find": "Ann"}
    fill {"target": "Amount", "{value}": "70"}
    click {"target": "Pay"}
    click {"target": "Pay"}
    batch {"steps": [{"action": "fill", "target": "Amount", "{value}": "80"}, {"action": "click", "target": "Pay"}]}
    network
    table
    table {"max_rows": 1}
    table {"file": "rows.csv"}
    save {"file": "page.pdf"}
    scroll {"until": "The end"}
    screenshot {"marks": true}"#;

fn describe(path: String, value: &Value, facts: &mut Facts) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| describe(format!("{path}[]"), item, facts));
            "array"
        }
        Value::Object(fields) => {
            // Whether these come depends on the machine's speed.
            let steady = fields.iter().filter(|(key, _)| !["pending_requests", "loading"].contains(&key.as_str()));
            steady.for_each(|(key, field)| describe(format!("{path}.{key}"), field, facts));
            "object"
        }
    };
    facts.insert(format!("{path}: {kind}"));
}

struct Recorder {
    agent: Agent,
    facts: Facts,
}

impl Recorder {
    async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.agent.call(tool, arguments).await;
        let (Ok(value) | Err(value)) = &result;
        let failure = result.as_ref().err().map(|error| format!("!{}", error["code"].as_str().unwrap()));
        describe(format!("{tool}{}", failure.unwrap_or_default()), value, &mut self.facts);
        value.clone()
    }

    /// Each line is a tool's name and its arguments.
    async fn calls(&mut self, lines: &str) {
        for line in lines.lines().map(str::trim) {
            let (tool, arguments) = line.split_once(' ').unwrap_or((line, "{}"));
            self.call(tool, serde_json::from_str(arguments).unwrap()).await;
        }
    }

    /// `prefix` is that of the mode's tools.
    async fn office_calls(&mut self, site: &Site, prefix: &str, value: &str) {
        self.call(&format!("{prefix}navigate"), json!({"url": site.page("/office", OFFICE_PAGE)})).await;
        for line in OFFICE_CALLS.lines() {
            self.calls(&format!("{prefix}{}", line.trim().replace("{value}", value))).await;
        }
        let network = format!("{prefix}network");
        let failed = self.call(&network, json!({"find": "missing"})).await;
        self.call(&network, json!({"id": failed["requests"][0]["id"]})).await;
    }

    async fn job_calls(&mut self, tool: &str) {
        let app = App::start().await;
        let values =
            json!([{"Code": "1", "Name": "Ann"}, {"Code": "2", "Name": "refuse"}, {"Code": "3", "Name": "Bo"}]);
        for arguments in [
            json!({"do": "draft", "example": {"Note": "four", "Unused": "nowhere"}}),
            json!({"do": "save", "name": "add", "job": app.job()}),
            json!({"do": "list"}),
            json!({"do": "run", "name": "add", "values": values, "dry_run": true, "wait_ms": 600_000}),
            json!({"do": "run", "name": "add", "values": values, "limit": 2, "wait_ms": 600_000}),
            json!({"do": "status", "name": "add"}),
            json!({"do": "stop", "name": "add"}),
        ] {
            let mut result = self.agent.ok(tool, arguments.clone()).await;
            // A step has whatever its call had.
            result.get_mut("steps").into_iter().for_each(|steps| *steps = json!([{"action": steps[0]["action"]}]));
            describe(format!("{tool} {}", arguments["do"].as_str().unwrap()), &result, &mut self.facts);
        }
    }

    async fn click_twice_by_ref(&mut self, click: &str, snapshot: &str) {
        for name in ["Redraw", "Redraw", "Vanish", "Vanish"] {
            self.call(click, json!({"ref": ref_in(snapshot, name, 0)})).await;
        }
    }
}

fn serve(site: &Site) -> String {
    site.page("/other", "<title>Other</title><p>Some words <a href=/>Back</a>");
    site.file("/file", &[("content-type", "text/plain")], "bytes");
    site.page("/", PAGE)
}

#[tokio::test]
async fn private_results_keep_their_fields() {
    let (mut home, site) = (Home::new(), Site::start().await);
    let results = std::fs::read_to_string(fixture("engines/so360.html")).unwrap().replace("{subject}", "measles");
    site.page("/s", &results);
    let uploads = home.write("uploads/a.txt", "a").parent().unwrap().to_owned();
    home.set("EDGE_AUTOMATION_UPLOAD_DIR", uploads).set("EDGE_AUTOMATION_SO360_URL", site.url(""));
    home.set("EDGE_AUTOMATION_DOWNLOAD_DIR", "~/downloads");
    let mut recorder = Recorder { agent: Agent::private(&home).await, facts: Facts::new() };
    recorder.call("start", json!({})).await;
    recorder.call("navigate", json!({"url": serve(&site)})).await;
    let snapshot = recorder.call("snapshot", json!({})).await;
    recorder.click_twice_by_ref("click", snapshot["text"].as_str().unwrap()).await;
    recorder
        .calls(
            r##"screenshot
            fill {"css": "#text", "value": "a"}
            fill {"css": "#mask", "value": "1234"}
            fill {"css": "#short", "value": "abc"}
            type {"css": "#text", "text": "b"}
            type {"css": "#jumpy", "text": "ab"}
            press {"css": "#text", "key": "c"}
            select {"css": "#list", "value": "b"}
            check {"css": "#box"}
            hover {"css": "#to"}
            drag {"from": "#from", "to": "#to"}
            upload {"css": "#file", "files": ["a.txt"]}
            click_and_wait_download {"css": "#get"}
            click {"css": "#get"}
            click {"css": "#busy"}
            click {"css": "input"}
            console
            scroll {"y": 100}
            wait {"text": "Busy"}
            wait {"text": "Never", "timeout_ms": 1}
            batch {"steps": [{"action": "select", "css": "#list", "value": "a"}, {"action": "hover", "css": "#to"}]}
            batch {"steps": [{"action": "hover", "css": "#to"}, {"action": "click", "css": "input"}]}
            dialog {"policy": "manual"}
            click {"css": "#busy"}
            dialog {"policy": "accept"}
            click {"css": "#leave"}
            list_tabs
            new_tab
            close_tab {"tab_id": "tab-1"}
            search_web {"query": "measles"}
            search_web {"query": "mumps"}"##,
        )
        .await;
    recorder.call("fetch_text", json!({"url": site.url("/other"), "max_chars": 3})).await;
    recorder.call("fetch_text", json!({"url": site.url("/other"), "save": false})).await;
    recorder.call("fetch_links", json!({"url": site.url("/other")})).await;
    recorder.office_calls(&site, "", "value").await;
    recorder.job_calls("job").await;
    recorder.calls("viewport {\"width\": 400}\nviewport").await;
    let saved = recorder.call("save", json!({"file": "other.html", "url": site.url("/other")})).await;
    recorder.call("fetch_text", json!({"path": saved["path"]})).await;
    recorder.call("close", json!({})).await;
    recorder.agent.end().await;
    assert_still_true("private-results", &recorder.facts);
}

#[tokio::test]
async fn bridge_results_keep_their_fields() {
    let (home, site) = (Home::new(), Site::start().await);
    let (browser, agent) = Everyday::start(&home).await;
    let mut recorder = Recorder { agent, facts: Facts::new() };
    let tab = recorder.call("edge_tab_new", json!({"url": serve(&site)})).await["tab"]["id"].clone();
    let snapshot = recorder.call("edge_snapshot", json!({})).await;
    recorder.click_twice_by_ref("edge_click", snapshot.as_str().unwrap()).await;
    recorder.call("edge_upload", json!({"selector": "#file", "files": [home.write("a.txt", "a")]})).await;
    recorder
        .calls(
            r##"edge_status
            edge_screenshot
            edge_fill {"selector": "#text", "text": "a"}
            edge_fill {"selector": "#short", "text": "abc"}
            edge_type {"selector": "#text", "text": "b"}
            edge_key {"key": "c"}
            edge_select {"selector": "#list", "value": "b"}
            edge_check_radio {"selector": "#box"}
            edge_hover {"selector": "#to"}
            edge_dblclick {"selector": "#to"}
            edge_drag {"from": "#from", "to": "#to"}
            edge_scroll {"y": 100}
            edge_text
            edge_eval {"code": "1 + 1"}
            edge_eval {"code": "nothing()"}
            edge_wait {"text": "Busy"}
            edge_batch {"steps": [{"action": "select", "selector": "#list", "value": "a"}, {"action": "snapshot"}]}
            edge_dialog {"policy": "accept"}
            edge_click {"selector": "#busy"}
            edge_console
            edge_rightclick {"selector": "#to"}
            edge_reload"##,
        )
        .await;
    recorder.call("edge_navigate", json!({"url": site.url("/other")})).await;
    recorder.call("edge_group_move", json!({"tabIds": [tab], "title": "Work"})).await;
    recorder.calls("edge_back\nedge_forward\nedge_tabs\nedge_group_list\nedge_history_search").await;
    recorder.call("edge_group_ungroup", json!({"tabIds": [tab]})).await;
    recorder.call("edge_history_delete", json!({"url": site.url("/other")})).await;
    recorder.call("edge_tab_switch", json!({"tabId": tab})).await;
    for command in ["session start", "session list", "snapshot", "screenshot a.png", "extension path"] {
        let arguments: Vec<_> = ["bridge", "--json"].into_iter().chain(command.split(' ')).collect();
        describe(format!("bridge {command}"), &home.run(&arguments).await.exits(0).json()[0], &mut recorder.facts);
    }
    recorder.office_calls(&site, "edge_", "text").await;
    recorder.job_calls("edge_job").await;
    recorder.call("edge_tab_close", json!({"tabId": tab})).await;
    recorder.agent.end().await;
    browser.quit().await;
    assert_still_true("bridge-results", &recorder.facts);
}
