//! From one row that was entered by refs to a job that enters the rest.

use serde_json::{Value, json};

use super::{Caller, app::App};
use crate::{
    has,
    support::{Home, ref_in},
};

async fn a_draft_runs_as_it_is(is_bridge: bool) {
    let (home, app) = (Home::new(), App::start().await);
    let caller = Caller::start(&home, is_bridge).await;
    let call = async |tool: &str, arguments| caller.ok(tool, arguments).await;
    let refs = async || {
        let page = caller.snapshot().await;
        move |text: &str, nth| ref_in(&page, text, nth).expect(text)
    };
    let (text, check) = if is_bridge { ("text", "check_radio") } else { ("value", "check") };
    call("navigate", json!({"url": app.site.url("/new")})).await;
    let by = refs().await;
    let steps = json!([
        {"action": "fill", "ref": by("textbox \"Code\"", 0), text: "C1"},
        {"action": "fill", "target": by("textbox \"Since\"", 0), text: "19.03.2026"},
        {"action": "fill", "target": "Name", text: "Ann Lee"},
        {"action": "select", "ref": by("combobox", 0), "option": "Oslo"},
        {"action": check, "ref": by("checkbox", 0)},
        {"action": "click", "ref": by("\"Save\"", 0)},
        {"action": "wait", "text": "C1 was added"},
    ]);
    let brief = call("batch", json!({"steps": steps, "brief": true})).await;
    assert_eq!((&brief["done"], brief.get("results"), brief["tab"]["url"].is_string()), (&json!(7), None, true));
    has!(brief["changes"], "C1 was added");
    let example = json!({"Code": "C1", "Name": "Ann Lee", "Since": "2026-03-19", "City": "Oslo", "Active": "yes"});
    let draft = caller.job(json!({"do": "draft", "example": example})).await;
    let steps = draft["steps"].as_array().unwrap();
    assert_eq!(steps[2], json!({"action": "fill", "target": "Since", "value": "{{Since|%d.%m.%Y}}"}), "{draft}");
    caller.save(json!({"prepare": steps[..6], "commit": [steps[6]], "confirm": [steps[7]]})).await;
    caller.run(&home, "Code,Name,Since,City,Active\nC2,Bo,2026/4/1,Oslo West,no", json!({})).await;
    let stored = app.stored(&["code", "name", "since", "city", "active"]);
    assert_eq!(stored, ["C1|Ann Lee|19.03.2026|Oslo|on", "C2|Bo|01.04.2026|Oslo West|"]);

    let rows = ["K1", "K2"].map(|code| format!("<tr><td>Open<td>{code}<td><button>Edit</button>")).concat();
    let page = format!(
        "<table>{rows}</table><input type=password aria-label=Key><button>Export to Excel</button><i onclick=0>.</i><i onclick=0>.</i>"
    );
    call("navigate", json!({"url": app.site.page("/K2/edit", &page)})).await;
    let by = refs().await;
    call("click", json!({"ref": by("button \"Edit\"", 1)})).await;
    call("click", json!({"target": "Export"})).await;
    call("fill", json!({"target": "Key", text: "hunter2-secret"})).await;
    call("click", json!({"ref": by("generic", 1)})).await;
    let draft = caller.job(json!({"do": "draft", "example": {"Code": "K2"}})).await;
    let expected: [Value; 4] = [
        json!({"action": "navigate", "url": app.site.url("/{{Code}}/edit")}),
        json!({"action": "click", "target": "Edit", "within": "{{Code}}"}),
        json!({"action": "click", "target": "Export to Excel"}),
        json!({"action": "fill", "target": "Key"}),
    ];
    assert_eq!(draft["steps"].as_array().unwrap()[8..12], expected);
    has!(draft["notes"], "steps[11] wrote a password", "steps[12] has no lasting");
    caller.end().await;
}

#[tokio::test]
async fn a_draft_of_private_calls_runs_as_it_is() {
    a_draft_runs_as_it_is(false).await;
}

#[tokio::test]
async fn a_draft_of_bridge_calls_runs_as_it_is() {
    a_draft_runs_as_it_is(true).await;
}
