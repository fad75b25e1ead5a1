//! What becomes of each row, in this run and the next.

use serde_json::json;

use super::{
    Caller,
    app::{App, column, statuses},
};
use crate::{
    has,
    support::{Home, eventually},
};

async fn each_row_gets_its_true_status(is_bridge: bool) {
    let (home, app) = (Home::new(), App::start().await);
    let caller = Caller::start(&home, is_bridge).await;
    let mut job = app.job();
    job["setup"].as_array_mut().unwrap().push(json!({"action": "click", "target": "Sign in", "optional": true}));
    job["prepare"].as_array_mut().unwrap().extend([
        json!({"action": "fill", "target": "Since", "value": "{{Since|%d/%m/%Y}}"}),
        json!({"action": "select", "target": "City", "option": "{{City}}", "when": "{{City}}"}),
        json!({"action": "check", "target": "Active", "checked": "{{Active}}"}),
    ]);
    assert_eq!(caller.save(job).await["columns"], json!(["Code", "Name", "Since", "City", "Active"]));
    let rows = "Code,Name,Since,City,Active\n007,{{City}} 张,2026-03-09,北京,是\n\
        C2,refuse <img src=x>,,,\nC3,silent,,,\nC4,=1+1,,A > B,no\nC5,undo,,,\nC6,Ann,03/09/2026,,\n007,Other,,,\n\
        C8,crash,,,\nC9,Bo,,Oslo,x\nC10,lose,,,\n";
    let first = caller.run(&home, rows, json!({})).await;
    let expected = "done rejected unknown done not_sent not_sent duplicate unknown done unknown";
    assert_eq!(statuses(&first), expected, "{first}");
    let stored =
        ["007|{{City}} 张|09/03/2026|北京|on", "C3|silent|||", "C4|=1+1||A > B|", "C8|crash|||", "C9|Bo||Oslo|on"];
    assert_eq!(app.stored(&["code", "name", "since", "city", "active"]), stored);
    assert_eq!(column(&first, "Number").concat(), "N1N3N5");
    assert_eq!((&column(&first, "Name")[3][..], &first["problems"][0]["row"]), ("'=1+1", &json!(3)));
    has!(first["problems"], "is taken", "was withheld", "two ways", "Row 2 has the same key", "status 500");
    assert!(!first["problems"].to_string().contains("again to go ahead"), "advice for a model is left out");
    let report = home.read(first["report"].as_str().unwrap());
    has!(report, "refuse &lt;img src=x&gt;", "data:image/jpeg", "Row 11");
    assert!(!report.contains("<img src=x"));
    assert_eq!(app.site.requests("/home").len(), 3, "setup runs first, and after each try that sent nothing");

    let sent = app.site.requests("/store").len();
    let mended = rows.replace("undo", "Cy").replace("Bo,", "Bob,");
    let second = caller.run(&home, &mended, json!({})).await;
    assert_eq!(statuses(&second), expected.replacen("not_sent", "done", 1));
    assert_eq!((app.site.requests("/store").len(), column(&second, "Number").concat()), (sent + 1, "N1N3N6N5".into()));
    has!(second["problems"], "cells have changed");

    let third =
        caller.run(&home, &mended.replace("refuse", "Di").replace("lose", "Ed"), json!({"retry": [2, 11]})).await;
    assert_eq!(statuses(&third), "done done unknown done done not_sent duplicate unknown done done");
    assert_eq!(app.stored(&["code"])[5..], ["C5", "C2", "C10"]);
    let tabs = caller.agent.ok(if is_bridge { "edge_tabs" } else { "list_tabs" }, json!({})).await;
    assert!(!tabs.to_string().contains("127.0.0.1"), "{tabs}");
    caller.end().await;
}

#[tokio::test]
async fn each_row_gets_its_true_status_in_private_mode() {
    each_row_gets_its_true_status(false).await;
}

#[tokio::test]
async fn each_row_gets_its_true_status_in_the_bridge() {
    each_row_gets_its_true_status(true).await;
}

#[tokio::test]
async fn a_lookup_has_the_last_word() {
    let (home, app) = (Home::new(), App::start().await);
    let caller = Caller::start(&home, false).await;
    caller.save(app.job()).await;
    assert_eq!(statuses(&caller.run(&home, "Code,Name\nC1,silent", json!({})).await), "unknown");
    caller.save(app.job_with_lookup()).await;
    // The list for C1 also shows C12, and the page repeats what was searched for.
    let rows = "Code,Name\nC1,silent\nC22,lie low\nC2,Ann\nC3,crash\nC&4,silent\nC,lose";
    let summary = caller.run(&home, rows, json!({"retry": [2]})).await;
    assert_eq!(statuses(&summary), "done unknown done done done unknown", "{summary}");
    assert_eq!(app.stored(&["code"]), ["C1", "C2", "C3", "C&4"]);
    caller.end().await;
}

#[tokio::test]
async fn only_what_is_new_after_the_commit_confirms_it() {
    let (home, app) = (Home::new(), App::start().await);
    let caller = Caller::start(&home, false).await;
    for style in ["stay", "replace", "flash", "leave", "alert"] {
        let job = json!({
            "setup": [{"action": "navigate", "url": app.site.url(&format!("/dialog?{style}"))}],
            "prepare": [
                {"action": "click", "target": "Add"},
                {"action": "fill", "target": "Code", "value": "{{Code}}"},
                {"action": "fill", "target": "Name", "value": "{{Name}}"},
            ],
            "commit": [{"action": "click", "target": "Save"}],
            "confirm": [{"action": "wait", "text": "Saved", "timeout_ms": 3000}],
            "rejected": {"css": ".errors"},
        });
        caller.save(job).await;
        let summary =
            caller.run(&home, "Code,Name\n1,Ann\n2,Bo\n3,lose\n4,Cy\n5,refuse", json!({"ledger": style})).await;
        assert_eq!(statuses(&summary), "done done unknown done rejected", "{style}: {summary}");
    }
    for standing in
        [json!({"text": "added today"}), json!({"css": "nav"}), json!({"url": "127.0.0.1"}), json!({"gone": "Error"})]
    {
        let mut job = app.job();
        job["confirm"] = json!([standing]);
        job["confirm"][0]["action"] = json!("wait");
        job["confirm"][0]["timeout_ms"] = json!(1000);
        caller.save(job).await;
        let summary = caller.run(&home, &format!("Code,Name\n{},lose", app.site.requests("/").len()), json!({})).await;
        assert_eq!(statuses(&summary), "unknown", "{standing}");
    }
    caller.end().await;
}

#[tokio::test]
async fn a_confirmation_that_the_page_contradicts_is_none() {
    let (home, app) = (Home::new(), App::start().await);
    let caller = Caller::start(&home, false).await;
    let conflict = app.site.route("/conflict", |_| crate::support::reply(409, &[], "taken"));
    let answers = [
        ("say('Saved')", "done"),
        ("say('Saved <p class=error>Code is required')", "done"),
        ("say('It will be saved. Go on?')", "unknown"),
        ("say('0 records saved')", "unknown"),
        ("say('Saved <p class=error>Error: the database is read-only')", "unknown"),
        (&format!("say('Saved'); fetch('{conflict}', {{method: 'POST'}})"), "unknown"),
    ];
    for (nth, (answer, status)) in answers.into_iter().enumerate() {
        let form = format!(
            r#"<label>Code <input></label><button onclick="{answer}">Send</button><div id=out></div>
            <script>const say = (html) => out.innerHTML = html</script>"#
        );
        let job = json!({
            "prepare": [
                {"action": "navigate", "url": app.site.page(&format!("/form{nth}"), &form)},
                {"action": "fill", "target": "Code", "value": "{{Code}}"},
            ],
            "commit": [{"action": "click", "target": "Send"}],
            "confirm": [{"action": "wait", "text": "Saved", "timeout_ms": 1000}],
        });
        caller.save(job).await;
        let summary = caller.run(&home, &format!("Code\n{nth}"), json!({})).await;
        assert_eq!(statuses(&summary), status, "{answer}: {summary}");
    }
    caller.end().await;
}

#[tokio::test]
async fn a_run_is_rehearsed_limited_watched_and_stopped() {
    let (home, app) = (Home::new(), App::start().await);
    let caller = Caller::start(&home, false).await;
    caller.save(app.job()).await;
    let rows = "Code,Name\n1,A\n2,refuse\n3,refuse\n4,refuse\n5,E";
    let dry = caller.run(&home, rows, json!({"dry_run": true, "limit": 4})).await;
    assert_eq!((statuses(&dry), &dry["rehearsed"]), ("not_sent not_sent not_sent not_sent waiting".into(), &json!(4)));
    assert!(app.site.requests("/store").is_empty());
    let failing = caller.run(&home, rows, json!({"from_row": 3})).await;
    assert_eq!(statuses(&failing), "rejected rejected rejected waiting");
    has!(failing["stopped"], "Three rows", "row 5", "is taken");

    let values: Vec<_> = (0..300).map(|code| json!({"code": format!("V{code}"), "name": "Ann"})).collect();
    let run = json!({"do": "run", "name": "add", "values": values, "wait_ms": 0});
    assert_eq!(caller.job(run.clone()).await["running"], true);
    caller.agent.fails("job_running", "job", run.clone()).await;
    has!(home.run(&["job", "run", "add", "cache/rows.csv"]).await.exits(1).err, "job_running");
    caller.agent.go(app.site.url("/home")).await;
    eventually("a row is stored", async || !app.stored(&[]).is_empty()).await;
    has!(home.run(&["job", "status", "add"]).await.exits(0).out, "300 rows", "(running)");
    has!(caller.agent.snapshot().await, "Welcome");
    let stopped = caller.job(json!({"do": "stop", "name": "add"})).await;
    assert_eq!((&stopped["running"], &stopped["counts"]["done"]), (&json!(false), &json!(app.stored(&[]).len())));
    has!(stopped["results"], ".xlsx");
    caller.job(run).await;
    caller.agent.ok("close", json!({})).await;
    has!(caller.job(json!({"do": "status", "name": "add", "wait_ms": 0})).await["stopped"], "closed");
    caller.end().await;
}

#[tokio::test]
async fn a_job_that_only_reads_does_every_row_by_exact_targets() {
    let (mut home, app) = (Home::new(), App::start().await);
    home.set("EDGE_AUTOMATION_DOWNLOAD_DIR", home.path.join("downloads"));
    let caller = Caller::start(&home, false).await;
    caller.agent.ok("start", json!({"timeout_ms": 2000})).await;
    app.site.page(
        "/card",
        "<p id=balance></p><button onclick=close()>Close</button><script>balance.append(opener.chosen)</script>",
    );
    let open = "onclick=\"chosen = 'Of ' + textContent; window.open('/card', '', 'width=400')\"";
    let links = ["Order 12", "e7", "button", "#x"].map(|name| format!("<button {open}>{name}</button>")).concat();
    let prepare = json!([
        {"action": "navigate", "url": app.site.page("/orders", &format!("{links}<a id=x href=/store>Pay</a>"))},
        {"action": "click", "target": "{{Order}}"},
        {"action": "text", "css": "#balance", "keep": "Balance"},
        {"action": "click", "target": "Close"},
        {"action": "save", "file": "{{Order}}.md", "keep": "Copy"},
    ]);
    caller.save(json!({"prepare": prepare})).await;
    let summary = caller.run(&home, "Order\ne7\nOrder\nbutton\n#x\ne7", json!({})).await;
    assert_eq!(column(&summary, "Balance"), ["Of e7", "", "Of button", "Of #x", "Of e7"], "{summary}");
    has!(summary["problems"], "not_sent", "The nearest are", "Order 12");
    has!(column(&summary, "Copy")[4], "e7-1.md");
    assert_eq!(column(&caller.run(&home, "Order\ne7", json!({})).await, "Balance"), ["Of e7"]);
    caller.end().await;
}
