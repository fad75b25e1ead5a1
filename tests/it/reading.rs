//! Reading many documents and citing them, in both modes. `tests/node/research.test.mjs` does a whole task.

use serde_json::{Value, json};

use crate::{
    has,
    support::{Agent, Caller, Everyday, Home, Site, fixture, reply},
};

const PDF: [(&str, &str); 1] = [("content-type", "application/pdf")];
const WRAPPED: &str = "为加快本市公共充电基础设施建设，对新建并投入运营的直流充电桩按每千瓦300元给予补贴。";

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("reading/{name}"))).unwrap()
}

/// A file that only a request from the same site gets.
fn guarded(site: &Site, path: &str) -> String {
    let own = site.url("/");
    site.route(path, move |request| {
        match request.headers().get("referer").is_some_and(|page| page.as_bytes().starts_with(own.as_bytes())) {
            true => reply(200, &PDF, sample("wrapped.pdf")),
            false => reply(403, &[("content-type", "text/html")], "Forbidden"),
        }
    })
}

async fn documents_are_read_whole_or_marked(is_bridge: bool) {
    let (home, site) = (Home::new(), Site::start().await);
    let caller = Caller::start(&home, is_bridge).await;
    let tool = if is_bridge { "text" } else { "fetch_text" };
    let mut urls = ["order.pdf", "wrapped.pdf", "mixed.pdf", "rtf.doc"]
        .map(|name| site.file(&format!("/{name}"), &[], sample(name)))
        .to_vec();
    urls.extend([guarded(&site, "/guarded.pdf"), "ftp://a.test/".into(), site.url("/missing")]);
    let all = caller.ok(tool, json!({"urls": urls})).await;
    let [order, wrapped, mixed, rtf, guarded_file, bad, missing] = &all["pages"].as_array().unwrap()[..] else {
        panic!("{all}")
    };
    has!(order["text"], "The regional fund pays for charging points", "and it does not pay for points that stand");
    assert_eq!([&wrapped["text"], &guarded_file["text"], &rtf["text"]], [WRAPPED, WRAPPED, "充电桩管理办法"]);
    assert_eq!(mixed["unread"], json!([{"what": "a scanned page or a picture", "page": 2}]));
    has!(mixed["text"], r"[page 2]\n[not read: ", "[page 3]");
    assert_eq!((&bad["code"], &missing["status"]), (&json!("invalid_argument"), &json!(404)));
    assert_eq!(home.read(all["index"].as_str().unwrap()).lines().count(), 8);

    guarded(&site, "/get");
    site.file("/shown", &PDF, sample("order.pdf"));
    let page = "<title>Notice</title><h1>Notice</h1><p>Published 2026-07-10</p><iframe src=/shown width=900 height=900></iframe>\
        <a href=/get>Attachment 1</a><a href=/gone.docx>Form</a><script>alert('Hello')</script>";
    let notice = caller.ok(tool, json!({"url": site.page("/notice", page)})).await;
    assert_eq!(
        (&notice["published"], &notice["unread"][0]["href"]),
        (&json!("2026-07-10"), &json!(site.url("/shown"))),
        "{notice}"
    );
    let step = json!({"action": "fetch_text", "url": site.url("/notice"), "follow": true, "find": ["充电桩", "ＮＩＮＥＴＹ  days"], "max_chars": 400});
    let followed = &caller.ok("batch", json!({"steps": [step]})).await["results"][0];
    has!(followed["unread"], "Form: The server answered with status 404");
    assert_eq!(
        (followed["passages"].as_array().unwrap().len(), followed["unread"].as_array().unwrap().len()),
        (1, 1),
        "{followed}"
    );
    let rest = json!({"url": site.url("/notice"), "follow": true, "find": ["充电桩", "ninety days"], "offset": followed["next_offset"]});
    let rest = caller.ok(tool, rest).await;
    assert_eq!(
        (&rest["passages"][2]["text"], &rest["passages"][2]["attachment"]),
        (&json!(WRAPPED), &json!("Attachment 1")),
        "{rest}"
    );
    has!(caller.ok(tool, json!({"path": rest["path"]})).await["text"], "PUBLISHED: 2026-07-10", "UNREAD: Form");
    let outside = json!({"action": "fetch_text", "path": home.write("private.txt", "Mine")});
    caller.fails("invalid_argument", "batch", json!({"steps": [outside]})).await;

    has!(caller.go(&site.file("/direct.pdf", &PDF, sample("wrapped.pdf"))).await["notes"], "shows a PDF");
    assert_eq!(caller.ok("text", json!({})).await["text"], WRAPPED);
    caller.go(&site.page("/link", "<a href=/direct.pdf>Open</a>")).await;
    let steps = json!([{"action": "click", "target": "Open"}, {"action": "text"}]);
    assert_eq!(caller.ok("batch", json!({"steps": steps})).await["results"][1]["text"], WRAPPED);
    caller.end().await;
}

#[tokio::test]
async fn documents_are_read_whole_or_marked_in_private_mode() {
    documents_are_read_whole_or_marked(false).await;
}

#[tokio::test]
async fn documents_are_read_whole_or_marked_in_the_bridge() {
    documents_are_read_whole_or_marked(true).await;
}

#[tokio::test]
async fn a_list_gives_its_own_links_first_and_says_where_it_goes_on() {
    let (home, site) = (Home::new(), Site::start().await);
    let menu: String = (0..200).map(|nth| format!("<li><a href=/menu/{nth}>Section {nth}</a>")).collect();
    for (page, next) in
        [(1, "<a href=/list/2>Next</a>"), (2, "<a href=/list/3>Next</a>"), (4, "<a href=# onclick=turn()>Next</a>")]
    {
        let item = |nth| {
            format!(
                "<li><a href=/n/{page}{nth} title='Notice of the Bureau on subject {page}{nth}'>Notice of the Bureau...</a>"
            )
        };
        let items: String = (0..5).map(item).collect();
        site.page(
            &format!("/list/{page}"),
            &format!("<ul hidden>{menu}</ul><div><a href=/>Home</a></div><ul>{items}</ul>{next}"),
        );
    }
    let agent = Agent::private(&home).await;
    let links = async |page: u8, mut options: Value| {
        options["url"] = json!(site.url(&format!("/list/{page}")));
        agent.ok("fetch_links", options).await
    };
    assert_eq!(links(1, json!({})).await["links"][1]["text"], "Notice of the Bureau on subject 10");
    let two = links(1, json!({"main": true, "pages": 2})).await;
    assert_eq!((&two["total"], &two["next_page"]), (&json!(10), &json!(site.url("/list/3"))), "{two}");
    let found = links(1, json!({"find": ["SUBJECT 24", "/n/11"], "pages": 5})).await;
    assert_eq!((&found["total"], &found["pages"]), (&json!(2), &json!(2)));
    has!(found["hint"], "Page 3 of the list was not read", "404");
    has!(links(4, json!({"pages": 2})).await["hint"], "only its script can turn");
    agent.end().await;
}

#[tokio::test]
async fn a_page_that_is_drawn_in_the_wrong_encoding_says_so() {
    let (home, site) = (Home::new(), Site::start().await);
    let page = "<table><tr><th>文件名称<th>发布机构<tr><td>充电设施建设补贴办法<td>市发展和改革委员会</table>";
    let agent = Agent::private(&home).await;
    for (label, is_garbled) in
        [("text/html; charset=utf-8", true), ("text/html; charset=iso-8859-1", true), ("text/html; charset=gbk", false)]
    {
        agent.go(site.file("/", &[("content-type", label)], encoding_rs::GBK.encode(page).0)).await;
        for tool in ["snapshot", "text", "table"] {
            let told = agent.ok(tool, json!({})).await.to_string();
            assert_eq!(told.contains("fetch_text reads it right"), is_garbled, "{label}: {told}");
        }
    }
    agent.end().await;
}

#[tokio::test]
async fn two_sessions_on_one_tab_are_told_of_each_other_and_of_changed_values() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, first) = Everyday::start(&home).await;
    let second = Agent::named(&home, &["bridge", "mcp"], "other").await;
    let form = "<form onsubmit='said.append(`Saved ` + who.value); return false'><label>Name <input id=who></label><button>Send</button></form><p id=said>";
    let tab = browser.open(&site.page("/", form)).await;
    assert_eq!(first.ok("edge_fill", json!({"target": "Name", "text": "Ada"})).await.get("notes"), None);
    has!(second.ok("edge_snapshot", json!({})).await, "Another session also holds", "test ");
    assert_eq!(second.ok("edge_fill", json!({"target": "Name", "text": "Ada Bo"})).await.get("notes"), None);
    let withheld = first.fails("write_undone", "edge_click", json!({"target": "Send"})).await;
    assert_eq!((&withheld["undone"][0]["written"], &withheld["undone"][0]["now"]), (&json!("Ada"), &json!("Ada Bo")));
    has!(withheld["error"], "Another session also holds");
    has!(first.ok("edge_tabs", json!({})).await["tabs"], r#""heldBy":["other "#, r#""you"]"#);
    has!(second.ok("edge_click", json!({"target": "Send"})).await["changes"], "Saved Ada Bo");

    let token = home.run(&["bridge", "session", "start"]).await.out.trim().replace("sessionToken=", "");
    let in_session = async |words: &[&str]| {
        home.run(&[&["bridge", "--json", "--session", &token], words].concat()).await.exits(0).json().remove(0)
    };
    in_session(&["switch", &tab.to_string()]).await;
    assert_eq!(in_session(&["session", "status"]).await.get("tabClosed"), None);
    in_session(&["close", &tab.to_string()]).await;
    assert_eq!(in_session(&["session", "status"]).await["tabClosed"], true);
    first.end().await;
    second.end().await;
    browser.quit().await;
}
