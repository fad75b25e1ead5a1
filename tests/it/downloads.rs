//! Files that leave and enter the browser.

use serde_json::json;

use crate::{
    has,
    support::{Agent, Home, Site},
};

fn shop(site: &Site) -> String {
    site.file(
        "/report",
        &[("content-disposition", "attachment; filename*=UTF-8''%E6%8A%A5%E5%91%8A.pdf")],
        "%PDF-1.4 figures %%EOF",
    );
    site.file("/sly", &[("content-disposition", "attachment; filename=\"../../CON.txt\"")], "sly");
    site.page(
        "/",
        "<a id=report href=/report>Report</a><a id=sly href=/sly>Sly</a><a id=popup href=/report target=_blank>Popup</a><button id=idle>Idle</button>\
         <a id=made download=made.txt href='data:,made'>Made</a><a id=endless download href=/endless>Endless</a>",
    )
}

#[tokio::test]
async fn downloads_stay_in_their_folder_and_overwrite_nothing() {
    let (mut home, site) = (Home::new(), Site::start().await);
    home.set("EDGE_AUTOMATION_DOWNLOAD_DIR", home.path.join("下载"));
    let agent = Agent::private(&home).await;
    agent.fails("invalid_argument", "start", json!({"download_dir": home.path.join("elsewhere")})).await;
    agent.ok("start", json!({"download_dir": home.path.join("下载")})).await;
    agent.go(shop(&site)).await;
    let download = async |css| agent.ok("click_and_wait_download", json!({"css": css})).await;
    let first = download("#report").await;
    assert_eq!((&first["filename"], &first["suggested_filename"]), (&json!("报告.pdf"), &json!("报告.pdf")));
    assert_eq!(home.read(first["path"].as_str().unwrap()), "%PDF-1.4 figures %%EOF");
    assert_eq!(download("#report").await["filename"], "报告-1.pdf");
    assert_eq!(download("#popup").await["filename"], "报告-2.pdf");
    assert_eq!(download("#made").await["filename"], "made.txt");
    assert_eq!(home.read(home.path.join("下载").join(download("#sly").await["filename"].as_str().unwrap())), "sly");
    has!(agent.ok("click", json!({"css": "#report"})).await["downloads"], "报告.pdf");
    for css in ["#idle", "#endless"] {
        agent.fails("timeout", "click_and_wait_download", json!({"css": css, "timeout_ms": 200})).await;
    }
    agent.end().await;
    assert_eq!(home.list("下载").len(), 6, "{:?}", home.list("下载"));
}

#[tokio::test]
async fn without_a_folder_nothing_is_saved() {
    let (home, site) = (Home::new(), Site::start().await);
    let agent = Agent::private(&home).await;
    agent.go(shop(&site)).await;
    agent.fails("download_refused", "click_and_wait_download", json!({"css": "#report"})).await;
    assert!(site.requests("/report").is_empty());
    has!(agent.ok("click", json!({"css": "#report"})).await["downloads"], "download_refused");
    has!(agent.fails("navigation_failed", "navigate", json!({"url": site.url("/report")})).await, "download_refused");
    agent.end().await;
    assert!(home.list("Downloads").is_empty());
}

#[cfg(unix)]
#[tokio::test]
async fn uploads_are_confined_in_both_modes() {
    let mut home = Home::new();
    let secret = home.write("secret.txt", "");
    home.write("up/.ssh/key", "");
    home.write("up/browser/Local State", "");
    std::os::unix::fs::symlink(&secret, home.path.join("up/link.txt")).unwrap();
    home.set("EDGE_AUTOMATION_UPLOAD_DIR", "~/up");
    for (arguments, tool) in [(&[][..], "upload"), (&["bridge", "mcp"], "edge_upload")] {
        let agent = Agent::spawn(&home, arguments).await;
        for file in [secret.to_str().unwrap(), "link.txt", "../secret.txt", ".ssh/key", "browser/Local State"] {
            agent.fails("upload_refused", tool, json!({"ref": "e1", "files": [file]})).await;
            agent
                .fails(
                    "upload_refused",
                    &tool.replace("upload", "batch"),
                    json!({"steps": [{"action": "upload", "ref": "e1", "files": [file]}]}),
                )
                .await;
        }
    }
}
