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

/// A workbook as other programs than Excel write it, with its parts in `folder`.
fn package(folder: &str, rows: &str, shared: &str) -> Vec<u8> {
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let related = |parts: &[(&str, &str)]| {
        let relation = |(name, target): &(&str, &str)| {
            format!(r#"<Relationship Id="{name}" Type="{kind}/{name}" Target="{target}"/>"#)
        };
        format!("<Relationships>{}</Relationships>", parts.iter().map(relation).collect::<String>())
    };
    let book = format!(
        r#"<workbook xmlns:r="{kind}"><sheets><sheet name="A" sheetId="1" r:id="worksheet"/></sheets></workbook>"#
    );
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("[Content_Types].xml".into(), "<Types/>".into()),
        ("_rels/.rels".into(), related(&[("officeDocument", &format!("{folder}workbook.xml"))])),
        (format!("{folder}workbook.xml"), book),
        (
            format!("{folder}_rels/workbook.xml.rels"),
            related(&[("worksheet", "one.xml"), ("sharedStrings", "sharedStrings.xml")]),
        ),
        (format!("{folder}one.xml"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
        (format!("{folder}sharedStrings.xml"), format!("<sst>{shared}</sst>")),
    ] {
        zip.start_file::<String, ()>(name, Default::default()).unwrap();
        std::io::Write::write_all(&mut zip, text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn files_from_other_programs_read_as_their_owner_sees_them() {
    let (home, app) = (Home::new(), App::start().await);
    let caller = Caller::start(&home, false).await;
    caller.save(app.job()).await;
    let run = async |name: &str, bytes: Vec<u8>| {
        home.write(&format!("cache/{name}"), bytes);
        caller.job(json!({"do": "run", "name": "add", "rows": name, "hidden": "skip", "wait_ms": 600_000})).await
    };
    let mixed = r#"<t xml:space="preserve">Ann &amp; </t><r><rPr><b/></rPr><t>Berg</t></r>"#;
    for (folder, code) in [("xl/", "P1"), ("", "P2")] {
        let rows = format!(
            r#"<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>Name</t></is></c></row>
            <row r="2"><c r="A2" t="inlineStr"><is><t>{code}</t></is></c><c r="B2" t="s"><v>1</v></c></row>
            <row r="3"><c r="A3" t="inlineStr"><is><t>{code}b</t></is></c><c r="B3" t="inlineStr"><is>{mixed}</is></c></row>"#
        );
        run("rows.xlsx", package(folder, &rows, &format!("<si><t>Code_x000D_\n</t></si><si>{mixed}</si>"))).await;
    }
    let web = "<meta charset=gbk><table><tr><td rowspan=2>Code<td colspan=2>客户<tr><td>Name<td>Town\
        <tr><td>=\"0503\"<td>北京&nbsp;办事处<tr style='display: none'><td>W2<td>Hidden</table>";
    run("export.xls", encoding_rs::GBK.encode(web).0.into()).await;
    let stored = ["P1|Ann & Berg", "P1b|Ann & Berg", "P2|Ann & Berg", "P2b|Ann & Berg", "0503|北京 办事处"];
    assert_eq!(app.stored(&["code", "name"]), stored);

    let mut book = Workbook::new();
    let (sheet, plain) = (book.add_worksheet(), Format::new());
    sheet.merge_range(0, 0, 1, 0, "Code", &plain).unwrap().merge_range(0, 1, 1, 1, "Name", &plain).unwrap();
    sheet.write_column(2, 0, ["X1", "X2", "X3", "X4", "合计："]).unwrap().set_row_hidden(3).unwrap();
    sheet.write_with_format(2, 1, 0, &Format::new().set_num_format(r#""$"* 0.00;"$"* (0.00);"$"* "-"??"#)).unwrap();
    sheet.write(3, 1, 7).unwrap().write_formula(4, 1, "=1+1").unwrap().write(5, 1, 1.101_011_990_030_71e17).unwrap();
    sheet.write_formula(6, 1, "=SUM(B3:B6)").unwrap();
    let summary = run("rows.xlsx", book.save_to_buffer().unwrap()).await;
    assert_eq!(
        (&summary["counts"]["skipped"], &app.stored(&["code", "name"])[5..]),
        (&json!(2), &["X1|0.00".to_owned()][..])
    );
    has!(summary["problems"], "never computed", "digits may be lost");
    // The results keep what was hidden, and what was wrong.
    let again = json!({"do": "run", "name": "add", "rows": summary["results"]});
    has!(caller.agent.fails("invalid_argument", "job", again).await["error"], "1 of the rows are hidden");
    let results = std::fs::read(summary["results"].as_str().unwrap()).unwrap();
    assert_eq!((&run("results.xlsx", results).await["counts"], app.stored(&[]).len()), (&summary["counts"], 6));
    caller.end().await;
}
