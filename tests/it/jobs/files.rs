//! Job files and rows files, good and bad, and the command that takes them.

use rust_xlsxwriter::{Format, Workbook};
use serde_json::json;

use super::{
    Caller,
    app::{App, install},
};
use crate::{
    has,
    support::{Home, fixture},
};

#[tokio::test]
async fn a_bad_job_or_rows_file_is_refused_with_its_cause_and_starts_nothing() {
    let (home, app) = (Home::new(), App::start().await);
    let caller = Caller::start(&home, false).await;
    let refused = async |arguments| caller.agent.fails("invalid_argument", "job", arguments).await["error"].clone();
    for (part, value, cause) in [
        ("prepare", json!([{"action": "fill", "target": "A"}]), "prepare[0] (fill): value: is required"),
        ("prepare", json!([{"action": "eval", "code": "1"}]), "prepare[0] (eval): tool"),
        ("commit", json!([{"action": "click", "ref": "e1"}]), "commit[0].ref: is a ref"),
        ("confirm", json!([{"action": "wait", "idle": true}]), "confirm: is needed with commit"),
        ("setup", json!([{"action": "navigate", "url": "{{Code}}"}]), "setup[0] (navigate): setup runs for no row"),
        ("lookup", json!({"steps": [{"action": "snapshot"}], "row": ["Paid"]}), "lookup.row: must hold a placeholder"),
        ("format", json!(2), "reads format 1"),
        ("comit", json!([]), "is no part of a job"),
    ] {
        let mut job = app.job();
        job[part] = value;
        has!(refused(json!({"do": "save", "name": "add", "job": job})).await, cause);
    }
    has!(refused(json!({"do": "save", "name": "../add", "job": app.job()})).await, "bare name");
    let saved = home.read(caller.save(app.job()).await["path"].as_str().unwrap());
    has!(saved, "\n    {\"action\": \"fill\", \"target\": \"Code\", \"value\": \"{{Code}}\"},\n");
    home.write("jobs/broken.job.json", "{\n// A comment\n\"prepare\": [}");
    has!(caller.job(json!({"do": "list"})).await, r#""about":"Adds a customer","columns":["Code","Name"]"#, "line 3");
    home.write("cache/rows.csv", "Code,Town\n1,Oslo");
    let outside = home.write("private.csv", "Code,Name\n1,Ann");
    for (rows, cause) in [("rows.csv", "Town"), ("../private.csv", "upload"), (outside.to_str().unwrap(), "upload")] {
        has!(refused(json!({"do": "run", "name": "add", "rows": rows})).await, cause);
    }
    assert!(home.list("profile").is_empty());
    caller.end().await;
}

#[tokio::test]
async fn the_command_sends_each_cell_as_the_spreadsheet_shows_it() {
    let (mut home, app) = (Home::new(), App::start().await);
    home.set("LC_ALL", "zh_CN.UTF-8").set("LANGUAGE", "zh_CN");
    let mut book = Workbook::new();
    book.add_worksheet().write(0, 0, "Read this first").unwrap();
    let sheet = book.add_worksheet();
    let format = |code| Format::new().set_num_format(code);
    sheet.write(0, 0, "三月客户").unwrap().write_row(2, 1, [" CODE ", "name"]).unwrap();
    sheet
        .write_with_format(3, 1, 501, &format("00000"))
        .unwrap()
        .write_with_format(3, 2, 1234.567, &format("#,##0.00"))
        .unwrap();
    sheet.write(5, 1, 13_800_138_000_u64).unwrap().write_with_format(5, 2, 46090, &format("d/m/yy")).unwrap();
    sheet
        .write(6, 1, "M1")
        .unwrap()
        .write(7, 1, "M2")
        .unwrap()
        .merge_range(6, 2, 7, 2, "Both", &Format::new())
        .unwrap();
    sheet.write_row(8, 1, ["E", "#N/A"]).unwrap();
    let rows = home.write("客户 3月.xlsx", book.save_to_buffer().unwrap());
    let before = std::fs::read(&rows).unwrap();
    home.write("elsewhere/add.job.json", format!("\u{feff}// Passed on by a colleague\r\n{:#}", app.job()));
    let ran = home.run(&["job", "run", "elsewhere/add.job.json", "客户 3月.xlsx", "--json"]).await.exits(1);
    assert_eq!(app.stored(&["code", "name"]), ["00501|1234.57", "13800138000|2026-03-09", "M1|Both", "M2|Both"]);
    let summary = &ran.json()[0];
    assert_eq!((&summary["problems"][0]["row"], std::fs::read(&rows).unwrap()), (&json!(9), before));
    if cfg!(target_os = "linux") {
        has!(home.read(summary["report"].as_str().unwrap()), "第 9 行", "已完成");
    }

    // The results are rows too, and their records are known.
    install(&home, &app.job());
    has!(
        home.run(&["job", "run", "add", "客户 3月.xlsx"]).await.exits(3).err,
        "a job file of the same name in",
        "elsewhere"
    );
    let again = home.run(&["job", "run", "add", summary["results"].as_str().unwrap(), "--moved"]).await.exits(1);
    has!(again.out, "5 rows: 4 done, 1 not_sent");
    home.write("rows.json", r#"[{"Code": "M1", "Name": "Both"}, {"Code": "M1", "Name": "Both"}]"#);
    has!(home.run(&["job", "run", "add", "rows.json"]).await.exits(0).out, "1 done, 1 duplicate");
    let old = fixture("office/sheet.xls");
    has!(home.run(&["job", "run", "add", old.to_str().unwrap()]).await.exits(3).err, "负责人");
    assert_eq!(app.stored(&[]).len(), 4);
}
