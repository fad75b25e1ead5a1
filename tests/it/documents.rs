//! Spreadsheets, Word files and PDFs read as their own programs show them.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Workbook};
use serde_json::json;

use crate::{
    has,
    support::{Agent, Home, Site, fixture},
};

async fn text_of_upload(name: &str, bytes: Vec<u8>) -> String {
    let mut home = Home::new();
    let folder = home.write(&format!("uploads/{name}"), bytes).parent().unwrap().to_owned();
    let outside = home.write("outside.txt", "private");
    home.set("EDGE_AUTOMATION_UPLOAD_DIR", folder);
    let agent = Agent::private(&home).await;
    agent.fails("invalid_argument", "fetch_text", json!({"path": outside})).await;
    let read = agent.ok("fetch_text", json!({"path": name, "max_chars": 100_000})).await;
    agent.end().await;
    read["text"].as_str().unwrap().into()
}

#[tokio::test]
async fn a_workbook_is_read_to_its_end_as_it_is_shown() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    for row in 0..10_050 {
        sheet.write_number_with_format(row, 0, row, &Format::new().set_num_format("00000")).unwrap();
    }
    let hidden = book.add_worksheet().set_name("Old").unwrap().set_hidden(true).set_formula_result_default("");
    hidden.write_formula(0, 0, "=1+2").unwrap();
    let text = text_of_upload("codes.xlsx", book.save_to_buffer().unwrap()).await;
    has!(text, "00501", "10049", "Old [hidden sheet]", "[no value saved for =1+2]");
}

#[tokio::test]
async fn an_old_workbook_has_its_number_formats() {
    let text = text_of_upload("formats.xls", std::fs::read(fixture("office/formats.xls")).unwrap()).await;
    has!(text, "13:05 | 37:30 | -5.00 | 00501 | 12.3万");
}

#[tokio::test]
async fn word_keeps_its_clause_numbers_equations_and_struck_text() {
    let spaces = r#"xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math""#;
    let clause = |level, text| {
        format!(
            r#"<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"#
        )
    };
    let level = |level, format, text| {
        format!(
            r#"<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{text}"/></w:lvl>"#
        )
    };
    let half =
        "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>";
    let plain = format!("<w:p><w:r><w:rPr><w:strike/></w:rPr><w:t>3</w:t></w:r>{half}</w:p>");
    let body = [clause(0, "Rent"), clause(1, "Due"), plain, clause(1, "Late"), clause(0, "Keys")].concat();
    let levels = level(0, "chineseCounting", "第%1条") + &level(1, "lowerLetter", "(%2)");
    let mut file = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut base = zip::ZipArchive::new(std::fs::File::open(fixture("office/notice.docx")).unwrap()).unwrap();
    for name in ["[Content_Types].xml", "_rels/.rels"] {
        file.raw_copy_file(base.by_name(name).unwrap()).unwrap();
    }
    for (name, xml) in [
        ("word/document.xml", format!("<w:document {spaces}><w:body>{body}</w:body></w:document>")),
        (
            "word/numbering.xml",
            format!(
                r#"<w:numbering {spaces}><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>"#
            ),
        ),
    ] {
        file.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        file.write_all(xml.as_bytes()).unwrap();
    }
    let text = text_of_upload("lease.docx", file.finish().unwrap().into_inner()).await;
    assert_eq!(text.replace("\n\n", "|"), "第一条 Rent|(a) Due|~~3~~1/2|(b) Late|第二条 Keys");
}

#[tokio::test]
async fn a_sparse_table_in_a_pdf_keeps_its_rows() {
    let (home, site) = (Home::new(), Site::start().await);
    let rows = "<tr><td>Bed<td>Sown<td>Picked<td>State<tr><td>Leek<td>310<td><td>Poor<tr><td>Kale<td><td>633<td>Good<tr><td>Bean<td>140<td>122<td>";
    let prose = "<p>The count shows that the beans lost most to blight, while the peas did well.".repeat(12);
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", &format!("<table width=600>{rows}</table>{prose}"))).await;
    let path = agent.ok("save", json!({"file": "beds.pdf"})).await["path"].take();
    let text = agent.ok("fetch_text", json!({"path": path})).await["text"].take();
    let lines =
        text.as_str().unwrap().lines().take(4).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    assert_eq!(lines.collect::<Vec<_>>(), ["Bed Sown Picked State", "Leek 310 Poor", "Kale 633 Good", "Bean 140 122"]);
    agent.end().await;
}
