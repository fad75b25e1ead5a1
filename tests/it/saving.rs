//! Files that tools write, and reading them back.

use serde_json::{Value, json};

use crate::{
    has,
    support::{Agent, Everyday, Home, Site, fixture},
};

const LEDGER: &str = "<meta charset=utf-8><h1>台账</h1><table><tr><th>名称<th>编号<th>备注<tr><td>螺栓<td>007<td>=1+1<tr><td>垫片<td>110101199003071234<td>a, b</table>";

fn with_downloads() -> Home {
    let mut home = Home::new();
    home.set("EDGE_AUTOMATION_DOWNLOAD_DIR", home.path.join("out"));
    home
}

fn bytes_of(saved: &Value) -> Vec<u8> {
    std::fs::read(saved["path"].as_str().unwrap()).unwrap()
}

#[tokio::test]
async fn a_table_becomes_a_file_that_reads_back_the_same() {
    let (home, site) = (with_downloads(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", LEDGER)).await;
    let csv = agent.ok("table", json!({"file": "台账.csv"})).await;
    assert_eq!(
        bytes_of(&csv),
        "\u{feff}名称,编号,备注\r\n螺栓,007,'=1+1\r\n垫片,110101199003071234,\"a, b\"\r\n".as_bytes()
    );
    has!(agent.ok("table", json!({"file": "台账.csv"})).await["path"], "台账-1.csv");
    let sheet = agent.ok("table", json!({"file": "台账.xlsx"})).await;
    let text = agent.ok("fetch_text", json!({"path": sheet["path"]})).await;
    has!(text["text"], "螺栓 | 007 | =1+1");
    has!(text["text"], "110101199003071234");
    for name in ["../a.csv", "a.txt", "CON.csv"] {
        agent.fails("invalid_argument", "table", json!({"file": name})).await;
    }
    for path in [home.write("secret.txt", "mine"), home.path.join("out/../secret.txt")] {
        agent.fails("invalid_argument", "fetch_text", json!({"path": path})).await;
    }
    agent.end().await;
}

async fn saves_everything(agent: &Agent, prefix: &str, site: &Site) {
    let (sign_in, whoami) = site.with_login();
    let save = async |arguments| agent.ok(&format!("{prefix}save"), arguments).await;
    for url in [sign_in, site.page("/", LEDGER)] {
        agent.ok(&format!("{prefix}navigate"), json!({"url": url})).await;
    }
    assert!(bytes_of(&save(json!({"file": "a.pdf"})).await).starts_with(b"%PDF-"));
    assert!(bytes_of(&save(json!({"file": "a.png", "target": "table"})).await).starts_with(b"\x89PNG"));
    assert!(bytes_of(&save(json!({"file": "a.jpg"})).await).starts_with(b"\xff\xd8"));
    has!(String::from_utf8(bytes_of(&save(json!({"file": "a.md"})).await)).unwrap(), "# 台账");
    has!(String::from_utf8(bytes_of(&save(json!({"file": "me.html", "url": whoami})).await)).unwrap(), "session=1");
    let binary: Vec<u8> = (0..=255).cycle().take(1_500_000).collect();
    let url = site.file("/blob", &[("content-type", "application/octet-stream")], binary.clone());
    assert!(bytes_of(&save(json!({"file": "a.bin", "url": url})).await) == binary);
    let missing = json!({"file": "missing.bin", "url": site.url("/status/404")});
    agent.fails("download_failed", &format!("{prefix}save"), missing).await;
}

#[tokio::test]
async fn pages_and_addresses_are_saved() {
    let (home, site) = (with_downloads(), Site::start().await);
    let agent = Agent::private(&home).await;
    saves_everything(&agent, "", &site).await;
    agent.end().await;
    assert_eq!(home.list("out").len(), 6);
}

#[tokio::test]
async fn pages_and_addresses_are_saved_through_the_bridge() {
    let (home, site) = (with_downloads(), Site::start().await);
    let (mut browser, agent) = Everyday::start(&home).await;
    browser.open(&site.page("/start", "Start")).await;
    saves_everything(&agent, "edge_", &site).await;
    agent.end().await;
    browser.quit().await;
    assert_eq!(home.list("out").len(), 6);
}

#[tokio::test]
async fn whatever_a_click_opens_gives_its_file() {
    let (home, site) = (with_downloads(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.go(site.page("/ledger", LEDGER)).await;
    let pdf = bytes_of(&agent.ok("save", json!({"file": "ledger.pdf"})).await);
    site.file("/a.pdf", &[("content-type", "application/pdf")], pdf.clone());
    site.file("/attached", &[("content-disposition", "attachment; filename=b.pdf")], pdf.clone());
    let page = site.page(
        "/",
        "<a href=/a.pdf>Link</a> <a href=/a.pdf target=_blank>Tab</a>\
         <button onclick=\"fetch('/a.pdf').then(r => r.blob()).then(b => window.open(window.URL.createObjectURL(b)))\">Blob</button>\
         <button onclick=\"const w = window.open(''); fetch('/').then(() => w.location = '/attached')\">Blank</button>",
    );
    for target in ["Link", "Tab", "Blob", "Blank"] {
        agent.go(&page).await;
        let saved = agent.ok("click_and_wait_download", json!({"target": target, "timeout_ms": 10_000})).await;
        assert!(bytes_of(&saved) == pdf, "{target}");
    }
    agent.end().await;
}

#[tokio::test]
async fn office_files_are_read_and_broken_or_encrypted_ones_refused() {
    let (home, site) = (Home::new(), Site::start().await);
    let bytes = |name: &str| std::fs::read(fixture("office").join(name)).unwrap();
    // Servers label attachments as they please.
    let serve = |bytes: &[u8]| json!({"url": site.file("/file", &[("content-type", "application/msword")], bytes)});
    let notice = "关于开展安全检查的通知|各单位：请于十二月底前完成自查，并报送结果。|部门 | 负责人 | 金额|研发中心 |  | 1280.50|合计 |  | 9000|附：联系电话见下。";
    let sheet = "表|部门 | 负责人 | 金额 | 日期|研发中心 |  | 1280.5 | 2026-12-01|财务部 | 王芳 | 0.25 | 2026-12-15";
    let slides = "年度工作汇报|部门 | 金额|研发中心 | 1280";
    let agent = Agent::private(&home).await;
    for (name, lines) in [
        ("notice.doc", notice),
        ("notice.docx", notice),
        ("sheet.xls", sheet),
        ("sheet.xlsx", sheet),
        ("slides.pptx", slides),
    ] {
        let read = agent.ok("fetch_text", serve(&bytes(name))).await;
        assert_eq!(read["text"].as_str().unwrap().replace("\n\n", "\n").replace('\n', "|"), lines, "{name}");
        agent.fails("unsupported_content", "fetch_text", serve(&bytes(name)[..200])).await;
    }
    for name in ["encrypted.doc", "encrypted.docx", "encrypted.xls"] {
        has!(agent.fails("unsupported_content", "fetch_text", serve(&bytes(name))).await, "encrypted");
    }
    agent.fails("download_refused", "save", json!({"file": "a.doc", "url": site.url("/file")})).await;
    agent.end().await;
}

#[tokio::test]
async fn a_request_is_read_whole_decoded_and_without_its_secrets() {
    let (home, site) = (Home::new(), Site::start().await);
    let answer = format!("配额已用完{}完", "x".repeat(30_000));
    let headers = [("content-type", "application/octet-stream; charset=gbk"), ("set-cookie", "sid=abc123")];
    site.file("/export", &headers, encoding_rs::GBK.encode(&answer).0);
    let send = "fetch('/export', {method: 'POST', headers: {Authorization: 'Bearer abc123'}, body: 'user=ann&password=abc123'}).then((r) => r.blob())";
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", &format!("<button onclick=\"{send}\">Export</button>"))).await;
    agent.ok("click", json!({"target": "Export"})).await;
    let id = agent.ok("network", json!({"find": "export"})).await["requests"][0]["id"].clone();
    let first = agent.ok("network", json!({"id": id})).await;
    assert_eq!(first["request_body"], "user=ann&password=••••");
    assert!(!first.to_string().contains("abc123"), "{first}");
    let second = agent.ok("network", json!({"id": id, "offset": first["next_offset"]})).await;
    assert_eq!([&first, &second].map(|part| part["body"].as_str().unwrap()).concat(), answer);
    agent.end().await;
}

#[tokio::test]
async fn an_article_is_whole_wherever_its_page_keeps_it() {
    let (home, site) = (Home::new(), Site::start().await);
    let prose =
        "<p>The committee met on Monday, heard the experts, and agreed on the wording of the guideline.</p>".repeat(4);
    let framed =
        site.page("/framed", &format!("<article>{prose}<p>Framed ending.</article>")).replace("127.0.0.1", "localhost");
    let agent = Agent::private(&home).await;
    let read = async |html: &str| agent.ok("fetch_text", json!({"url": site.page("/story", html)})).await;
    has!(read(&format!("<iframe src={framed} width=900 height=600></iframe>")).await["text"], "Framed ending");
    let story = read(&format!(
        "<article id=story>{prose}<button aria-expanded=false aria-controls=why>Why now?</button><p id=why hidden>Because the old one lapses in May.</p>\
         <div style='height: 3000px'></div></article><a href='?page=2'>Next</a>\
         <script>onscroll = () => {{ onscroll = null; fetch('').then(() => story.append('It was printed a week later.')) }}</script>"
    ))
    .await;
    for part in ["Why now?", "lapses in May", "printed a week later"] {
        has!(story["text"], part);
    }
    assert_eq!(story["next_page"], site.url("/story?page=2"));
    agent.end().await;
}

/// Sends its first part, and then loses the connection.
fn breaking_off(site: &Site, path: &str, headers: &'static [(&str, &str)]) -> String {
    let parts = || futures::stream::iter([Ok("a,b\n".repeat(50_000)), Err(std::io::Error::other("lost"))]);
    let paced = move || futures::StreamExt::then(parts(), async |part| (tokio::task::yield_now().await, part).1);
    site.route(path, move |_| crate::support::reply(200, headers, axum::body::Body::from_stream(paced())))
}

async fn saves_nothing_else(agent: &Agent, prefix: &str, home: &Home) {
    let site = Site::start().await;
    let steps: String = (1..=120).map(|step| format!("<p>Step {step}")).collect();
    let page = site.page("/", &format!("<body style='margin:0'><div style='height:100vh;overflow:auto'>{steps}</div>"));
    agent.ok(&format!("{prefix}navigate"), json!({"url": page})).await;
    let save = format!("{prefix}save");
    for (url, file) in [
        (site.page("/sign-in", "<form><input type=password></form>"), "statement.pdf"),
        (breaking_off(&site, "/sized", &[("content-length", "900000")]), "sized.csv"),
        (breaking_off(&site, "/chunked", &[]), "chunked.csv"),
    ] {
        assert!(agent.call(&save, json!({"url": url, "file": file})).await.is_err(), "{file}");
    }
    assert_eq!(home.list("out"), [""; 0]);
    let pieces = || futures::stream::iter(["a,", "b"].map(Ok::<_, std::io::Error>));
    let whole = site.route("/whole", move |_| crate::support::reply(200, &[], axum::body::Body::from_stream(pieces())));
    assert_eq!(bytes_of(&agent.ok(&save, json!({"url": whole, "file": "whole.csv"})).await), b"a,b");
    let printed = agent.ok(&save, json!({"file": "steps.pdf"})).await;
    assert_eq!(printed["note"], Value::Null);
    let pdf = pdf_oxide::PdfDocument::from_bytes(bytes_of(&printed)).unwrap();
    has!(pdf.extract_all_text().unwrap(), "Step 60", "Step 120");
}

#[tokio::test]
async fn a_saved_file_is_whole_and_of_its_kind() {
    let home = with_downloads();
    home.write("out/.edge-profile-mcp-draft-x1", "what a killed process was writing");
    let agent = Agent::private(&home).await;
    saves_nothing_else(&agent, "", &home).await;
    agent.end().await;
}

#[tokio::test]
async fn in_the_bridge_a_saved_file_is_whole_and_a_download_is_reported() {
    let (home, site) = (with_downloads(), Site::start().await);
    let preferences = json!({"download": {"default_directory": home.path.join("theirs")}});
    home.write("everyday/Default/Preferences", preferences.to_string());
    let (browser, agent) = Everyday::start(&home).await;
    saves_nothing_else(&agent, "edge_", &home).await;
    let strict = site.file(
        "/strict",
        &[("content-type", "text/html"), ("content-security-policy", "default-src 'none'")],
        "Strict",
    );
    agent.ok("edge_navigate", json!({"url": strict})).await;
    has!(
        agent.fails("download_failed", "edge_save", json!({"url": site.url("/data"), "file": "a.txt"})).await,
        "content security policy"
    );
    let export = "Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'r.csv'}).click()";
    site.file("/attached", &[("content-disposition", "attachment; filename=r.csv")], "a,b");
    let links = "<a href=/attached>Attached</a> <a href=/attached?tab target=_blank>Beside</a><p>Rest";
    let page = site.page("/", &format!("<button onclick=\"{export}\">Export</button>{links}"));
    agent.ok("edge_navigate", json!({"url": page})).await;
    for target in ["Export", "Attached", "Beside"] {
        let mut told = agent.ok("edge_click", json!({"target": target})).await;
        assert!(target == "Beside" || told.to_string().contains("download"), "{told}");
        crate::support::eventually(target, async || {
            if !told["downloads"][0]["path"].is_string() {
                told = agent.ok("edge_hover", json!({"target": "Rest"})).await;
            }
            told["downloads"][0]["path"].is_string()
        })
        .await;
        assert_eq!(bytes_of(&told["downloads"][0]), b"a,b");
    }
    agent.end().await;
    browser.quit().await;
}

#[tokio::test]
async fn rows_reach_their_file_when_the_client_cancels() {
    let (home, site) = (with_downloads(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.go(site.page("/", "<table><tr><th>A<th>B<tr><td>1<td>2<tr><td>3<td>4</table><button onclick=\"fetch('/hang')\">Load more</button>")).await;
    let call = agent.begin("table", json!({"all": true, "file": "rows.csv"})).await;
    site.asked_for("/hang").await;
    call.cancel(None).await.unwrap();
    crate::support::eventually("the file is there", async || home.list("out") == ["rows.csv"]).await;
    assert_eq!(home.read("out/rows.csv"), "\u{feff}A,B\r\n1,2\r\n3,4\r\n");
    agent.end().await;
}

#[tokio::test]
async fn a_large_frame_is_waited_for_or_marked() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    site.page("/article", &format!("<p>{}", "The harbour is dredged each spring. ".repeat(30)));
    for (path, expected) in [("article?late=300", "dredged each spring"), ("hang", "A large frame had not loaded")] {
        let frame =
            format!("<h1>News</h1><iframe src='http://localhost:{}/{path}' width=1000 height=600></iframe>", site.port);
        has!(agent.ok("fetch_text", json!({"url": site.page(&format!("/{}", path.len()), &frame)})).await, expected);
    }
    agent.end().await;
}
