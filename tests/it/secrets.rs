//! Stored secrets go where they belong, and come out nowhere. On Linux they are in a file of the scratch home.

use std::{
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};

use crate::{
    has,
    support::{Caller, Home, PROGRAM, Site, fixture, reply},
};

const KEY: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
const HTML: [(&str, &str); 1] = [("content-type", "text/html; charset=utf-8")];

async fn store(home: &Home, name: &str, site: &str, more: &[&str], value: &str) {
    let arguments = [&["secret", "set", name, "--site", site], more].concat();
    has!(home.run_as(PROGRAM, &arguments, format!("{value}\r\n").as_bytes()).await.exits(0).out, "only you can read");
}

fn texts_under(folder: &Path) -> Vec<String> {
    let read = |path: &Path| match path.is_dir() {
        true => texts_under(path),
        false => vec![String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()],
    };
    std::fs::read_dir(folder).into_iter().flatten().flat_map(|entry| read(&entry.unwrap().path())).collect()
}

#[tokio::test]
async fn the_commands_keep_a_value_to_themselves() {
    let home = Home::new();
    store(&home, "crm", "CRM.example/login", &["--user", "ann"], "pa ss 密").await;
    store(&home, "code", "http://crm.example:8080", &["--totp"], KEY).await;
    let listed = home.run(&["secret", "list"]).await.exits(0).out;
    assert_eq!(listed, "crm (password of ann) https://crm.example\ncode (one-time code) http://crm.example:8080\n");
    assert!(!home.run(&["secret", "list", "--json"]).await.out.contains(KEY));
    let file = home.path.join(".local/share/edge-automation-mcp/.secrets/secrets.json");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let refused =
        home.run_as(PROGRAM, &["secret", "set", "x", "--site", "a.test", "--totp"], b"123 456!").await.exits(3);
    assert!(!refused.err.contains("456"));
    home.run(&["secret", "remove", "crm"]).await.exits(0);
    home.run(&["secret", "remove", "crm"]).await.exits(3);
    assert!(!home.read(file).contains("pa ss"));
}

async fn a_secret_goes_only_where_it_belongs(is_bridge: bool) {
    let (home, site) = (Home::new(), Site::start().await);
    let caller = Caller::start(&home, is_bridge).await;
    let other = site.page("/frame", "<input type=password aria-label=Framed>").replace("127.0.0.1", "localhost");
    let boxes = "<input maxlength=1 size=1 oninput='nextElementSibling?.focus()'>".repeat(6);
    let send = "fetch(`/in/${encodeURIComponent(p.value)}/${c.value}/${[...boxes.children].map((box) => box.value).join('')}/${n.value}`)";
    let page = format!(
        "<input id=p type=password aria-label=Password><input id=c aria-label=Code><input id=n aria-label=Note>\
        <textarea aria-label=Story></textarea><p id=boxes>{boxes}</p><button onclick=\"p.type = 'text'\">Show</button>\
        <button onclick=\"{send}\">Sign in</button><iframe src={other}></iframe>"
    );
    let page = site.page("/", &page);
    caller.go(&page).await;
    // The server is running already, and still learns of them.
    store(&home, "crm", &site.url(""), &["--user", "ann"], "S3cret/密").await;
    store(&home, "code", &site.url(""), &["--totp"], KEY).await;
    store(&home, "bank", "https://bank.test", &[], "another-one").await;
    let snapshot = caller.snapshot().await;
    assert!(snapshot.ends_with("secret: crm (password of ann), code (one-time code)"), "{snapshot}");
    for (target, secret) in
        [("Note", "crm"), ("Framed", "crm"), ("Story", "code"), ("Password", "bank"), ("Password", "nobody")]
    {
        assert_eq!(
            caller.fails("secret_refused", "fill", json!({"target": target, "secret": secret})).await["input"],
            "none"
        );
    }
    for (target, secret) in [("Password", "crm"), ("Code", "code"), ("#boxes input:first-child", "code")] {
        let filled = caller.ok("fill", json!({"target": target, "secret": secret})).await;
        assert_eq!((&filled["match"], &filled["readback"]), (&json!(true), &json!("••••")), "{filled}");
    }
    caller.ok("click", json!({"target": "Show"})).await;
    caller.ok("press", json!({"target": "Password", "key": "Control+A"})).await;
    caller.fails("secret_refused", "press", json!({"key": "Control+C"})).await;
    caller.fails("secret_refused", "press", json!({"target": "Password", "key": "Shift+Delete"})).await;
    caller.fails("secret_refused", "drag", json!({"from": "#p", "to": "#n"})).await;
    caller.fails("secret_refused", "edit", json!({"target": "Password", "old": "S"})).await;
    caller.ok("click", json!({"target": "Sign in"})).await;
    site.asked_for("/in/").await;
    let sent = site.requests("/in/").concat();
    let [_, _, password, code, in_boxes, ""] = sent.split('/').collect::<Vec<_>>()[..] else { panic!("{sent}") };
    let totp = totp_rs::Builder::new()
        .with_secret(totp_rs::Secret::try_from_base32(KEY).unwrap())
        .with_skew(5)
        .build()
        .unwrap();
    assert!(
        password == "S3cret%2F%E5%AF%86" && [code, in_boxes].iter().all(|code| totp.check_current(code).is_some()),
        "{sent}"
    );
    assert!(!caller.snapshot().await.contains(code));
    if is_bridge {
        caller.fails("secret_refused", "eval", json!({"code": "p.value"})).await;
        caller.go(&page).await;
        assert_eq!(caller.ok("eval", json!({"code": "['S3cret/密']"})).await["result"], json!(["••••"]));
        caller.fails("secret_refused", "fill", json!({"target": "Password", "secret": "crm"})).await;
    }

    let members = site.route("/members", |request| match request.headers().get("authorization") {
        Some(given) if given == "Basic YW5uOlMzY3JldC/lr4Y=" => reply(200, &HTML, "Welcome, member"),
        _ => reply(401, &[("www-authenticate", "Basic realm=x, charset=UTF-8"), HTML[0]], "Members only"),
    });
    assert_eq!(caller.go(&members).await["status"], 200);
    has!(caller.go(&site.url("/auth")).await, "refused the stored password");
    assert!(site.requests("/auth").len() <= 3, "{:?}", site.requests("/auth"));
    caller.end().await;
}

#[tokio::test]
async fn a_secret_goes_only_where_it_belongs_in_private_mode() {
    a_secret_goes_only_where_it_belongs(false).await;
}

#[tokio::test]
async fn a_secret_goes_only_where_it_belongs_in_the_bridge() {
    a_secret_goes_only_where_it_belongs(true).await;
}

/// The page says which echoes it made, and none of them may be in any result, file or log.
async fn no_echo_comes_out(is_bridge: bool, is_stored: bool, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let letters: Vec<_> = "abcdefghkXYZ0123456789 \"'\\/+&<>%=?#é密".chars().collect();
    let password = format!("Qz{}7w", (0..12).map(|_| letters[random.usize(..letters.len())]).collect::<String>());
    let (mut home, site, echoes) = (Home::new(), Site::start().await, Arc::new(Mutex::new(Vec::<String>::new())));
    home.set("EDGE_AUTOMATION_ACTION_LOG", home.path.join("cache/log"));
    let told = echoes.clone();
    site.route("/told", move |request| {
        let all = percent_encoding::percent_decode(request.headers()["echoes"].as_bytes()).decode_utf8_lossy();
        *told.lock().unwrap() = serde_json::from_str(&all).unwrap();
        reply(200, &[], "")
    });
    let caller = Caller::start(&home, is_bridge).await;
    caller.go(&site.file("/", &HTML, std::fs::read(fixture("secrets/echo.html")).unwrap())).await;
    if is_stored {
        store(&home, "crm", &site.url(""), &[], &password).await;
    }
    let fill = if is_stored {
        json!({"target": "Password", "secret": "crm"})
    } else {
        json!({"target": "Password", "value": password})
    };
    let mut results = vec![caller.ok("fill", fill).await, caller.ok("click", json!({"target": "Send"})).await];
    results.push(caller.ok("wait", json!({"text": "Echoed"})).await);
    let again = site.page(
        "/again",
        &format!("<pre>{}</pre>", echoes.lock().unwrap().join("\n").replace('&', "&amp;").replace('<', "&lt;")),
    );
    let mut calls = vec![
        ("click", json!({"target": "Show"})),
        ("click", json!({"target": "a"})),
        ("snapshot", json!({"mode": "full"})),
        ("text", json!({})),
        ("table", json!({"links": true})),
        ("table", json!({"links": true, "file": "rows.csv"})),
        ("save", json!({"file": "page.md"})),
        ("console", json!({})),
        ("network", json!({})),
        ("page_tool", json!({})),
        ("page_tool", json!({"name": "echo"})),
        ("job", json!({"do": "draft"})),
        (if is_bridge { "tabs" } else { "list_tabs" }, json!({})),
        (
            if is_bridge { "history_search" } else { "fetch_text" },
            if is_bridge { json!({"text": "127"}) } else { json!({"url": again}) },
        ),
    ];
    calls.extend((1..=6).map(|id| ("network", json!({"id": id}))));
    for (tool, arguments) in calls {
        results.push(caller.call(tool, arguments).await.unwrap_or_else(|error| error));
    }
    caller.end().await;
    home.run(&["report", "cache/log"]).await.exits(0);
    let mut texts = texts_under(&home.path.join("cache"));
    texts.extend(results.iter().map(Value::to_string));
    has!(texts.concat(), "urlJson", "[bytes that are not text]", "••••");
    for echo in echoes.lock().unwrap().iter() {
        let (in_json, in_url) =
            (json!(echo).to_string(), url::form_urlencoded::byte_serialize(echo.as_bytes()).collect::<String>());
        let leak = texts
            .iter()
            .find(|text| [echo, in_json.trim_matches('"'), &in_url].iter().any(|echo| text.contains(*echo)));
        assert!(leak.is_none(), "seed {seed}: {echo} is in {leak:?}");
    }
}

#[tokio::test]
async fn no_echo_of_a_password_comes_out_of_private_mode() {
    no_echo_comes_out(false, true, 1).await;
    no_echo_comes_out(false, false, 2).await;
}

#[tokio::test]
async fn no_echo_of_a_password_comes_out_of_the_bridge() {
    no_echo_comes_out(true, true, 3).await;
    no_echo_comes_out(true, false, 4).await;
}

#[tokio::test]
async fn a_picture_is_the_same_whichever_secret_the_page_shows() {
    let (home, site) = (Home::new(), Site::start().await);
    let caller = Caller::start(&home, false).await;
    let picture = async |value: &str| {
        caller
            .go(&site.page(
                "/",
                &format!("<p>It is <b>{value}</b></p><input value={value}><iframe srcdoc={value}></iframe>"),
            ))
            .await;
        caller.ok("wait", json!({"load": true})).await;
        caller.ok("screenshot", json!({})).await["data"].clone()
    };
    assert_ne!(picture("first-value").await, picture("other-value").await);
    store(&home, "one", "https://a.test", &[], "first-value").await;
    store(&home, "two", "https://a.test", &[], "other-value").await;
    assert_eq!(picture("first-value").await, picture("other-value").await);
    let saved = caller.ok("save", json!({"file": "page.pdf"})).await;
    let path = json!({"path": saved["path"]});
    home.run(&["secret", "remove", "two"]).await.exits(0);
    caller.end().await;
    let reader = Caller::start(&home, false).await;
    let text = reader.ok("fetch_text", path).await["text"].to_string();
    assert!(text.contains("It is") && !text.contains("other"), "{text}");
    reader.end().await;
}

#[tokio::test]
async fn tokens_and_cookies_are_masked_where_a_page_repeats_them_and_no_trace_shows_a_password() {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_LOG", "trace");
    site.route("/api", |request| {
        reply(200, &[], format!(r#"{{"token": "t0ken-value", "saw": {:?}}}"#, request.headers()["cookie"]))
    });
    let script = "<input type=password><button onclick=\"fetch('/api').then(() => fetch('/gone?access_token=t0ken-value'))\">Go</button>";
    let page = site.file("/", &[HTML[0], ("set-cookie", "visit=c00kie-value; HttpOnly")], script);
    let lines = format!(
        "navigate {}\nfill {}\nclick {}\nconsole\nnetwork\n",
        json!({"url": page}),
        json!({"css": "input", "value": "typed-value"}),
        json!({"target": "Go"})
    );
    let lines = (1..=3).fold(lines, |lines, id| format!("{lines}network {}\n", json!({"id": id})));
    let ran = home.run_as(PROGRAM, &["cli"], lines.as_bytes()).await.exits(0);
    has!(ran.out, "visit=••••", "access_token=••••");
    let start = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}});
    let fill = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "fill", "arguments": {"value": "typed-value"}}});
    let served = home.run_as(PROGRAM, &[], format!("{start}\n{fill}\n").as_bytes()).await;
    let all = [ran.out, ran.err, served.out, served.err].concat();
    assert!(!all.contains("-value"), "{all}");
}

#[tokio::test]
async fn a_job_signs_in_again_when_its_session_expires() {
    let (home, site) = (Home::new(), Site::start().await);
    store(&home, "crm", &site.url(""), &[], "S3cret-value").await;
    // A sign-in lasts for two rows.
    let rows_left = Arc::new(Mutex::new(0));
    let (left, sign_in) = (
        rows_left.clone(),
        "<input type=password aria-label=Password><button onclick=\"location = '/in?' + previousSibling.value\">Sign in</button>",
    );
    site.route("/", move |_| {
        reply(
            200,
            &HTML,
            if *left.lock().unwrap() > 0 {
                "<form action=/store><input name=c aria-label=Code><button>Save</button>"
            } else {
                sign_in
            },
        )
    });
    let left = rows_left.clone();
    site.route("/in", move |request| {
        *left.lock().unwrap() = 2 * i32::from(request.uri().query() == Some("S3cret-value"));
        reply(302, &[("location", "/")], "")
    });
    site.route("/store", move |_| {
        *rows_left.lock().unwrap() -= 1;
        reply(200, &HTML, "Stored")
    });
    let visit = json!({"action": "navigate", "url": site.url("/")});
    let job = json!({
        "setup": [visit, {"action": "fill", "target": "Password", "secret": "crm", "optional": true}, {"action": "click", "target": "Sign in", "optional": true}],
        "prepare": [visit, {"action": "fill", "target": "Code", "value": "{{Code}}"}],
        "commit": [{"action": "click", "target": "Save"}],
        "confirm": [{"action": "wait", "text": "Stored"}],
    });
    home.write("add.job.json", job.to_string());
    home.write("rows.csv", "Code\n1\n2\n3");
    home.run(&["job", "run", "add.job.json", "rows.csv"]).await.exits(0);
    assert_eq!(
        (site.requests("/store"), site.requests("/in").len()),
        (["1", "2", "3"].map(|code| format!("/store?c={code}")).to_vec(), 2)
    );
}
