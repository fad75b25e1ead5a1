//! The command line: the `cli` session, `fetch`, and exit codes.

use serde_json::json;

use crate::{
    has,
    support::{Home, PROGRAM, Site},
};

#[tokio::test]
async fn the_line_session_reports_bad_lines_and_goes_on() {
    let (home, site) = (Home::new(), Site::start().await);
    let navigate = format!("navigate {}", json!({"url": site.page("/", "<h1>你好</h1>")}));
    let lines = [
        "\u{feff}start",
        "nonsense",
        "click {",
        "",
        "screenshot",
        &navigate,
        "snapshot",
        "screenshot {\"path\": \"图.png\"}",
        "help",
        r#"batch {"steps": [{"action": "screenshot"}]}"#,
        "exit",
        "snapshot",
    ];
    let results = home.run_as(PROGRAM, &["cli"], lines.join("\r\n").as_bytes()).await.exits(0).json();
    assert_eq!((results.len(), &results[0]), (9, &json!({"tab_id": "tab-1"})));
    assert!(results[1..4].iter().all(|result| result["code"] == "invalid_argument"));
    has!(results[5]["text"], "你好");
    assert!(std::fs::read(home.path.join("图.png")).unwrap().starts_with(b"\x89PNG"));
    has!(results[7], "fetch_text");
    has!(results[8]["notes"], "cannot show a batch's screenshots");
}

#[tokio::test]
async fn url_lists_work_as_people_save_them() {
    let (home, site) = (Home::new(), Site::start().await);
    let (one, two) = (site.page("/one", "<p>一"), site.page("/two", "<p>二"));
    let list = format!("\u{feff}# 清单\r\n\r\n  {one}#part  \r\n{two} # second\r\n");
    for bytes in [list.clone().into_bytes(), list.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        home.write("清单.txt", bytes);
        let saved: Vec<_> =
            home.run(&["fetch", "file", "清单.txt"]).await.exits(0).out.lines().map(|path| home.read(path)).collect();
        assert!(saved.len() == 2 && saved[0].ends_with("一\n") && saved[1].ends_with("二\n"), "{saved:?}");
    }
    home.write("mixed.txt", format!("not a url\n{}\n{two}", site.url("/missing")));
    let results = home.run(&["fetch", "file", "mixed.txt", "--json"]).await.exits(1).json();
    assert_eq!(
        (&results[0]["code"], &results[1]["status"], &results[2]["text"]),
        (&json!("invalid_argument"), &json!(404), &json!("二"))
    );
    has!(home.run(&["fetch", "file", "absent.txt"]).await.exits(1).err, "absent.txt");
}

#[tokio::test]
async fn a_page_cannot_drive_the_terminal() {
    let (home, site) = (Home::new(), Site::start().await);
    let url = site.file("/", &[("content-type", "text/plain")], "a\u{1b}[2Jb\u{9b}c");
    assert_eq!(home.run(&["fetch", "get", &url]).await.exits(0).out, "a\\u001b[2Jb\\u009bc\n");
    assert_eq!(
        home.run(&["fetch", "links", &site.page("/l", "<a href=/x>X</a>")]).await.exits(0).json()[0]["total"],
        1
    );
}

#[tokio::test]
async fn exit_codes_tell_usage_from_an_absent_browser() {
    let mut home = Home::new();
    home.set("EDGE_AUTOMATION_BROWSER", "no-such-browser");
    for (arguments, code) in [
        (&["--help"][..], 0),
        (&["fetch"], 3),
        (&["--nonsense"], 3),
        (&["fetch", "get", "ftp://a.test"], 3),
        (&["bridge", "fill", "e1"], 3),
        (&["fetch", "get", "http://127.0.0.1:1/"], 2),
        (&["bridge", "tabs"], 2),
        (&["doctor"], 2),
    ] {
        let ran = home.run(arguments).await.exits(code);
        assert_eq!(ran.out.is_empty(), code != 0 && arguments != ["doctor"]);
    }
    assert_eq!(home.run(&["search", "--json"]).await.exits(3).json()[0]["code"], "invalid_argument");
    has!(home.run(&["bridge", "status", "--json"]).await.exits(2).json()[0], "extension_offline", "bridge setup");
    has!(home.run(&["completions", "powershell"]).await.exits(0).out, "check-radio");
}
