//! A job, its ledger and a secret, as the release at 163f123 left them.

use super::stored::copy;
use crate::{
    has,
    jobs::app::{App, column, statuses},
    support::{Home, fixture},
};

async fn stored_home() -> (Home, App) {
    let (mut home, app) = (Home::new(), App::start().await);
    let rule = format!("--host-resolver-rules=MAP stored.test 127.0.0.1:{}, MAP * ~NOTFOUND", app.site.port);
    home.set_browser_flags(&[&rule]);
    app.site
        .page("/sign-in", "<form action=/home><label>Password <input type=password name=key></label><button>Sign in");
    copy(&fixture("released/jobs/163f123"), &home.path);
    copy(&home.path.join("secrets"), &home.path.join(".local/share/edge-automation-mcp/.secrets"));
    (home, app)
}

#[tokio::test]
async fn a_stored_job_goes_on_where_its_ledger_stopped() {
    let (home, app) = stored_home().await;
    has!(home.run(&["secret", "list"]).await.exits(0).out, "crm (password of ann) http://stored.test", "crm-code");
    has!(home.run(&["job", "status", "add"]).await.exits(0).out, "9 rows: 4 done, 1 not_sent, 1 rejected, 1 unknown");
    let mended = home.read("rows.csv").replace("undo", "Di");
    home.write("rows.csv", mended);
    let summary = &home.run(&["job", "run", "add", "rows.csv", "--json"]).await.exits(1).json()[0];
    assert_eq!(statuses(summary), "done rejected done done unknown done duplicate done done", "{summary}");
    assert_eq!(app.stored(&["code"]), ["C4", "C9"]);
    assert_eq!(column(summary, "Number"), ["N1", "", "N2", "N1", "", "N4", "", "N5", "N2"]);
    has!(column(summary, "job_message")[1], "The name refuse is taken");
    assert_eq!(app.site.requests("/home"), ["/home?key=stored-pa55"]);
}

#[tokio::test]
async fn a_stored_ledger_knows_its_rows_in_a_file_that_was_saved_again() {
    let (home, app) = stored_home().await;
    home.write("rows.csv", home.read("rows.csv").lines().take(2).collect::<Vec<_>>().join("\n").replace("007", "07"));
    let summary = &home.run(&["job", "run", "add", "rows.csv", "--json"]).await.exits(1).json()[0];
    has!(summary["problems"], "not_sent", "another spelling, as row 4");
    assert!(app.stored(&[]).is_empty());
}
