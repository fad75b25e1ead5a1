//! `fetch_text` and `fetch_links`.

use std::{
    io::Write,
    sync::atomic::{AtomicUsize, Ordering},
};

use axum::body::Body;
use encoding_rs::{BIG5, GB18030, SHIFT_JIS, UTF_8, WINDOWS_1252};
use serde_json::{Value, json};

use crate::{
    has,
    support::{Agent, Home, Site, fixture, reply},
};

const CHINESE: &str = "国家卫生健康委员会发布高血压防治指南，请各地认真落实";

async fn begin() -> (Home, Site, Agent) {
    let home = Home::new();
    let agent = Agent::private(&home).await;
    (home, Site::start().await, agent)
}

async fn text(agent: &Agent, url: &str) -> Value {
    agent.ok("fetch_text", json!({"url": url})).await
}

#[tokio::test]
async fn mislabelled_pages_come_out_right_drawn_or_not() {
    let (_home, site, agent) = begin().await;
    let cases = [
        (GB18030, "text/html; charset=utf-8", "", CHINESE),
        (GB18030, "text/html", "", CHINESE),
        (GB18030, "text/html; charset=gb2312", "", "朱镕基与𠮷田会面的通知"),
        (UTF_8, "text/html", "<meta charset=gbk>", CHINESE),
        (GB18030, "text/html; charset=iso-8859-1", "<meta charset=gbk>", CHINESE),
        (BIG5, "text/html", "<meta charset=big5>", "衛生福利部今天發布高血壓防治指引"),
        (SHIFT_JIS, "text/html", "", "厚生労働省は本日、高血圧に関する新しい指針を公表しました"),
        (WINDOWS_1252, "text/html", "", "Le café coûte déjà 3 €"),
        (encoding_rs::UTF_16LE, "text/html", "\u{feff}", CHINESE),
    ];
    for (number, (encoding, content_type, start, words)) in cases.into_iter().enumerate() {
        let html = format!("{start}<title>{words}</title><p>{words}</p><a href=/next>{words}</a>");
        let bytes: Vec<u8> = if encoding.output_encoding() == encoding {
            encoding.encode(&html).0.into()
        } else {
            html.encode_utf16().flat_map(u16::to_le_bytes).collect()
        };
        for (disposition, source) in [("inline", "rendered"), ("attachment", "static")] {
            let path = format!("/{source}{number}");
            let url = site.file(
                &path,
                &[("content-type", content_type), ("content-disposition", disposition)],
                bytes.clone(),
            );
            let page = text(&agent, &url).await;
            assert_eq!(
                [&page["title"], &page["source"], &page["encoding"]],
                [words, source, &encoding.name().to_lowercase()]
            );
            has!(page["text"], words);
            assert_eq!(site.requests(&path).len(), 1);
            assert_eq!(
                agent.ok("fetch_links", json!({"url": url})).await["links"],
                json!([{"href": site.url("/next"), "text": words}])
            );
        }
    }
    agent.end().await;
}

#[tokio::test]
async fn the_article_comes_without_its_furniture() {
    let (home, site, agent) = begin().await;
    let url = site.page("/article", &std::fs::read_to_string(fixture("article.html")).unwrap());
    let page = text(&agent, &url).await;
    let article = page["text"].as_str().unwrap();
    has!(
        article,
        "Blood pressure should be measured",
        "Stage | Systolic\nOne | 140",
        "1. Sit still\n2. Wait five minutes",
        "if high:\n    measure()"
    );
    assert!(
        ["Subscribe", "Copyright", "Most read", "cookies", "Hidden draft", "Contact"]
            .iter()
            .all(|furniture| !article.contains(furniture)),
        "{article}"
    );
    assert_eq!(
        home.read(page["path"].as_str().unwrap()),
        format!("URL: {url}\nTITLE: Measuring blood pressure - Health News\n\n{article}\n")
    );
    let markdown = agent.ok("fetch_text", json!({"url": url, "format": "markdown", "save": false})).await;
    has!(
        markdown["text"],
        "## How to measure",
        &format!("[the guideline]({})", site.url("/guideline")),
        "| Stage | Systolic |"
    );
    assert_eq!((&markdown["path"], home.list("cache").len()), (&Value::Null, 1));
    has!(
        agent.ok("fetch_text", json!({"url": url, "whole": true})).await["text"],
        "Copyright",
        "Most read",
        "Blood pressure should"
    );

    let post = |author: &str, words: &str| {
        format!("<div class=post><div class=author><a href=/u>{author}</a></div><div class=message>{words}</div></div>")
    };
    let posts = [
        post("甲", &"请问每天应该在什么时间测量血压，才比较准确？".repeat(8)),
        post("乙", "早晚各一次，每次测两遍，取平均值就可以了。"),
        post("丙", "同意楼上。"),
        post("丁", "测量之前先安静地坐五分钟，不要喝咖啡。"),
    ];
    has!(
        text(&agent, &site.page("/thread", &format!("<h1>测血压的时间</h1><div>{}</div>", posts.concat()))).await["text"],
        "请问每天",
        "早晚各一次",
        "同意楼上",
        "不要喝咖啡"
    );
    has!(
        text(&agent, &site.page("/list", "<ul><li><a href=/1>First notice</a><li><a href=/2>Second notice</a></ul>"))
            .await["text"],
        "First notice",
        "Second notice"
    );
    agent.end().await;
}

#[tokio::test]
async fn late_text_is_awaited_and_stuck_pages_are_not() {
    let (_home, site, agent) = begin().await;
    let (sign_in, whoami) = site.with_login();
    agent.go(&sign_in).await;
    has!(text(&agent, &whoami).await["text"], "session=1");
    let patient = async |url: String| agent.ok("fetch_text", json!({"url": url, "wait_ms": 30_000})).await;
    has!(patient(site.page("/data-driven", "<p id=p>Loading</p><script>fetch('/data?late=400').then((r) => r.text()).then((t) => p.textContent = t)</script>")).await["text"], "data arrived");
    has!(patient(site.page("/timed", "<p id=p></p><img src=/hang><script>setTimeout(() => p.textContent = 'Late words. '.repeat(50), 700)</script>")).await["text"], "Late words");
    let target = site.page("/target", "<p>Arrived");
    site.route("/moved", |_| reply(302, &[("location", "/target")], ""));
    for hop in ["<script>location = '/moved'</script>", "<meta http-equiv=refresh content='0; url=/target'>"] {
        let page = patient(site.page("/hop", hop)).await;
        assert_eq!([&page["url"], &page["text"]], [&target, "Arrived"]);
    }
    for (path, trap) in [
        ("/blocked-parser", "<script src=/hang></script>"),
        ("/frozen", "<script>for (;;);</script>"),
        ("/wiped", "<script>onload = () => document.body.innerHTML = ''</script>"),
    ] {
        let page = text(&agent, &site.page(path, &format!("{trap}<p>Still in the source"))).await;
        assert_eq!([&page["source"], &page["text"]], ["static", "Still in the source"], "{path}");
    }
    has!(
        text(&agent, &site.page("/noisy", "<p>Read on<script>alert(1); open('/target')</script>")).await["text"],
        "Read on"
    );
    assert_eq!(agent.ok("list_tabs", json!({})).await.as_array().unwrap().len(), 1);
    has!(agent.snapshot().await, "Welcome");
    agent.end().await;
}

/// One page in a standard Chinese font that is not embedded, as official notices often are.
fn pdf(words: &str) -> Vec<u8> {
    let shown: String = words.encode_utf16().map(|unit| format!("{unit:04X}")).collect();
    let content = format!("BT /F 12 Tf 50 700 Td <{shown}> Tj ET");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".into(),
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>".into(),
        format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()),
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[6 0 R]>>".into(),
        "<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>".into(),
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "xref\n0 7\n0000000000 65535 f \n".to_owned());
    for (number, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", number + 1);
    }
    format!("{file}{table}trailer\n<</Size 7/Root 1 0 R>>\nstartxref\n{}\n%%EOF", file.len()).into()
}

#[tokio::test]
async fn other_types_give_their_text_or_a_refusal() {
    let (home, site, agent) = begin().await;
    let serve = |path, content_type, body: Vec<u8>| site.file(path, &[("content-type", content_type)], body);
    has!(text(&agent, &serve("/a.pdf", "application/pdf", pdf(CHINESE))).await["text"], CHINESE);
    has!(
        text(
            &agent,
            &site.file(
                "/b",
                &[("content-type", "application/octet-stream"), ("content-disposition", "attachment")],
                pdf(CHINESE)
            )
        )
        .await["text"],
        CHINESE
    );
    assert_eq!(text(&agent, &serve("/a.txt", "text/plain", GB18030.encode(CHINESE).0.into())).await["text"], CHINESE);
    assert_eq!(
        text(&agent, &serve("/a.json", "application/json", "{\"a\": \"<b>\"}".into())).await["text"],
        "{\"a\": \"<b>\"}"
    );
    assert_eq!(text(&agent, &site.url("/empty")).await["status"], 204);
    for (path, status) in [("/missing", 404), ("/auth", 401)] {
        assert_eq!(text(&agent, &site.url(path)).await["status"], status);
    }
    let challenge =
        site.route("/challenge", |_| reply(403, &[("content-type", "text/html")], "<title>Just a moment...</title>"));
    assert_eq!(text(&agent, &challenge).await["blocked"], true);

    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    bomb.write_all(&[b' '; 1 << 20]).unwrap();
    bomb.flush().unwrap();
    let first = bomb.get_ref().len();
    bomb.write_all(&[b' '; 1 << 20]).unwrap();
    bomb.flush().unwrap();
    let bomb = [&bomb.get_ref()[..], &bomb.get_ref()[first..].repeat(2000)].concat();
    let cut = |_: &_| {
        reply(
            200,
            &[("content-type", "text/html")],
            Body::from_stream(futures::stream::iter([Ok("<p>Half".repeat(30_000)), Err("cut")])),
        )
    };
    for (url, code, cause) in [
        (serve("/scan.pdf", "application/pdf", pdf("")), "unsupported_content", "scanned"),
        (serve("/broken.pdf", "application/pdf", "%PDF-1.4 junk".into()), "unsupported_content", "PDF"),
        (serve("/a.zip", "application/zip", "PK".into()), "unsupported_content", "application/zip"),
        (site.url("/endless"), "too_large", "50 MB"),
        (
            site.file("/bomb", &[("content-type", "text/html"), ("content-encoding", "gzip")], bomb),
            "too_large",
            "50 MB",
        ),
        (site.url("/loop"), "navigation_failed", "REDIRECTS"),
        (site.route("/cut", cut), "navigation_failed", ""),
        ("http://unknown.invalid/".into(), "navigation_failed", "NAME_NOT_RESOLVED"),
    ] {
        has!(agent.fails(code, "fetch_text", json!({"url": url})).await, cause);
    }
    has!(text(&agent, &site.page("/deep", &format!("{}Bottom", "<div>".repeat(10_000)))).await["text"], "Bottom");
    #[cfg(target_os = "linux")]
    crate::support::processes::assert_kept_memory_cap(agent.server.id().unwrap());
    agent.end().await;
    assert!(home.list("Downloads").is_empty());
}

#[tokio::test]
async fn a_body_without_a_length_is_whole_or_refused() {
    let (_home, site, agent) = begin().await;
    let serve = |path: &'static str, kind: &'static str, breaks: usize| {
        let asked = AtomicUsize::new(0);
        site.route(path, move |_| {
            let last = if asked.fetch_add(1, Ordering::Relaxed) < breaks { Err("lost") } else { Ok("the end".into()) };
            let parts = futures::stream::iter([Ok("a line of it\n".repeat(3000)), last]);
            let paced = futures::StreamExt::then(parts, async |part| (tokio::task::yield_now().await, part).1);
            reply(200, &[("content-type", kind)], Body::from_stream(paced))
        })
    };
    for url in [serve("/page", "text/html", usize::MAX), serve("/list", "text/plain", usize::MAX)] {
        agent.fails("navigation_failed", "fetch_text", json!({"url": url})).await;
    }
    for url in [serve("/whole", "text/plain", 0), serve("/flaky", "text/plain", 1)] {
        has!(agent.ok("fetch_text", json!({"url": url, "max_chars": 50_000})).await["text"], "the end");
    }
    let pieces = || futures::stream::iter(["<p>One", "</html>"].map(Ok::<_, std::io::Error>));
    text(
        &agent,
        &site.route("/closed", move |_| reply(200, &[("content-type", "text/html")], Body::from_stream(pieces()))),
    )
    .await;
    assert_eq!(site.requests("/closed").len(), 1);
    agent.end().await;
}

#[tokio::test]
async fn long_text_pages_without_fetching_again() {
    let (_home, site, agent) = begin().await;
    let whole = "甲乙😀丙".repeat(700);
    let url = site.page("/long", &whole);
    let (mut joined, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let page = agent.ok("fetch_text", json!({"url": url, "offset": offset, "max_chars": 1000})).await;
        assert_eq!((&page["chars"], page["truncated"] == true), (&json!(2800), page.get("next_offset").is_some()));
        joined += page["text"].as_str().unwrap();
        offset = page["next_offset"].clone();
    }
    assert_eq!((joined, site.requests("/long").len()), (whole, 1));
    agent.fails("invalid_argument", "fetch_text", json!({"url": url, "offset": 2801})).await;
    agent.end().await;
}

#[tokio::test]
async fn links_come_from_scripts_frames_and_base() {
    let (_home, site, agent) = begin().await;
    site.page("/frame", "<a href=/framed>Framed</a>");
    let other = site.url("").replace("127.0.0.1", "localhost");
    let html = format!(
        "<base href=/docs/><a href=a>A</a><a href=a>Again</a><a href='javascript:0'>No</a><a href=mailto:a@b.test>No</a><iframe src={other}/frame></iframe><script>document.write('<a href=made>Made</a>')</script>"
    );
    // Sent in pieces, so that the page has to be fulfilled; its frame must still load.
    let url = site.route("/", move |_| {
        reply(
            200,
            &[("content-type", "text/html")],
            Body::from_stream(futures::stream::iter([Ok::<_, String>(html.clone())])),
        )
    });
    let link = |href: String, text| json!({"href": href, "text": text});
    assert_eq!(
        agent.ok("fetch_links", json!({"url": url})).await["links"],
        json!([
            link(site.url("/docs/a"), "A"),
            link(site.url("/docs/made"), "Made"),
            link(format!("{other}/framed"), "Framed")
        ])
    );
    let cut = agent.ok("fetch_links", json!({"url": url, "limit": 1})).await;
    assert_eq!(
        (&cut["total"], &cut["truncated"], cut["links"].as_array().unwrap().len()),
        (&json!(3), &json!(true), 1)
    );
    agent.end().await;
}

#[tokio::test]
async fn a_site_with_a_service_worker_or_a_cached_page_is_read() {
    let (_home, site, agent) = begin().await;
    site.file(
        "/worker.js",
        &[("content-type", "text/javascript")],
        "onfetch = (event) => event.respondWith(fetch(event.request))",
    );
    agent.go(site.page("/", "<script>navigator.serviceWorker.register('/worker.js'); navigator.serviceWorker.ready.then(() => document.write('Installed'))</script>")).await;
    agent.ok("wait", json!({"text": "Installed"})).await;
    let url = site.file("/news", &[("content-type", "text/html"), ("cache-control", "max-age=600")], "<p>Today");
    for _ in 0..2 {
        assert_eq!(text(&agent, &url).await["text"], "Today");
    }
    assert_eq!(agent.go(&url).await["status"], 200);
    agent.end().await;
}
