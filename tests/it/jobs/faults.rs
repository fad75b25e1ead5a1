//! Whatever dies, and whenever: no row is sent twice, and a row is done if and only if it was stored.

use std::{collections::BTreeSet, time::Duration};

use serde_json::{Value, json};

use super::{
    Caller,
    app::{App, column, install},
};
use crate::{
    faults::stride,
    has,
    support::{
        Agent, Everyday, Home, PROGRAM, browser, eventually, fixture,
        processes::{of_private_browser, signal},
    },
};

fn rows(count: usize) -> String {
    (0..count).fold("Code,Name\n".into(), |rows: String, code| format!("{rows}C{code},Ann\n"))
}

#[track_caller]
fn assert_agrees(app: &App, summary: &Value) {
    let stored = app.stored(&["code"]);
    let once: BTreeSet<_> = stored.iter().cloned().collect();
    assert_eq!(once.len(), stored.len(), "{stored:?}");
    let rows = column(summary, "Code").into_iter().zip(column(summary, "job_status"));
    assert_eq!(
        rows.filter(|(_, status)| status == "done").map(|(code, _)| code).collect::<BTreeSet<_>>(),
        once,
        "{summary}"
    );
}

/// `JOB_KILLS` sets how many times each victim is killed.
async fn kill_at_random_moments(is_bridge: bool, victim: &str) {
    let kills = std::env::var("JOB_KILLS").map_or(3, |kills| kills.parse().unwrap());
    let (home, app) = (Home::new(), App::start().await);
    install(&home, &app.job_with_lookup());
    home.write("rows.csv", rows(5000));
    let everyday = if is_bridge { Some(Everyday::start(&home).await) } else { None };
    let command = &["bridge", "job", "run", "add", "rows.csv", "--json"][usize::from(!is_bridge)..];
    let (mut random, mut run) = (fastrand::Rng::with_seed(7), home.command(PROGRAM).args(command).spawn().unwrap());
    for _ in 0..kills {
        // Counted from one of a row's three requests, the kill falls anywhere in it.
        let path = ["/new", "/store", "/list"][random.usize(..3)];
        let before = app.site.requests(path).len();
        let is_under_way = async || {
            if run.try_wait().unwrap().is_some() {
                run = home.command(PROGRAM).args(command).spawn().unwrap();
            }
            app.site.requests(path).len() > before
        };
        eventually("the run goes on", is_under_way).await;
        tokio::time::timeout(Duration::from_millis(random.u64(..400)), std::future::pending::<()>()).await.ok();
        match (victim, &everyday) {
            ("daemon", Some((_, agent))) => agent.restart_daemon().await,
            ("browser", _) => of_private_browser(&home).into_iter().for_each(|(pid, _)| signal(pid, libc::SIGKILL)),
            _ => {
                run.kill().await.unwrap();
                has!(home.run(&["job", "status", "add"]).await.exits(0).out, "The process that ran it ended");
            }
        }
    }
    run.kill().await.ok();
    let summary = &home.run(&[command, &["--limit", "1"]].concat()).await.exits(1).json()[0];
    assert_agrees(&app, summary);
    assert!(summary["counts"]["done"].as_u64() > Some(0), "{summary}");
    println!("{kills} kills of the {victim}: {}", summary["counts"]);
    if let Some((browser, agent)) = everyday {
        agent.end().await;
        browser.quit().await;
    }
}

#[tokio::test]
async fn the_program_may_be_killed_at_any_moment() {
    kill_at_random_moments(false, "program").await;
}

#[tokio::test]
async fn the_browser_may_be_killed_at_any_moment() {
    kill_at_random_moments(false, "browser").await;
}

#[tokio::test]
async fn the_daemon_may_be_killed_at_any_moment() {
    kill_at_random_moments(true, "daemon").await;
}

#[tokio::test]
async fn the_bridge_command_may_be_killed_at_any_moment() {
    kill_at_random_moments(true, "program").await;
}

/// Spoils every `stride`th call to the browser in turn, each time for a new row, until one gets through untouched.
async fn spoil_each_call(kind: &str, stride: usize) {
    let (mut home, app) = (Home::new(), App::start().await);
    home.set("EDGE_AUTOMATION_BROWSER", fixture("browsers/faulty.mjs"))
        .set("REAL_BROWSER", browser())
        .set("FAULT", "fault");
    let caller = Caller::start(&home, false).await;
    caller.save(app.job_with_lookup()).await;
    let mut count = 0;
    for nth in (1..).step_by(stride) {
        caller.agent.call("list_tabs", json!({})).await.ok();
        caller.agent.call("list_tabs", json!({})).await.ok();
        let fault = home.write("fault", format!("{kind} {nth}"));
        count += 1;
        caller.run(&home, &rows(count), json!({"from_row": count + 1})).await;
        if std::fs::remove_file(fault).is_ok() {
            assert!(nth > 40);
            break;
        }
    }
    assert_agrees(&app, &caller.run(&home, &rows(count), json!({})).await);
    assert!(app.stored(&[]).len() > count / 2);
    caller.end().await;
}

#[tokio::test]
async fn any_call_of_a_row_may_be_refused() {
    spoil_each_call("refuse", stride(13)).await;
}

#[tokio::test]
async fn the_browser_may_die_at_any_call_of_a_row() {
    spoil_each_call("die", stride(23)).await;
}

#[tokio::test]
async fn on_a_full_disk_nothing_is_sent_that_the_ledger_does_not_hold() {
    let (home, app) = (Home::new(), App::start().await);
    install(&home, &app.job_with_lookup());
    home.write("rows.csv", rows(8));
    let host = Agent::private(&home).await;
    host.ok("start", json!({})).await;
    // A limit on file size fails a write part-way, as a full disk does. The browser is another process's, and has none.
    for blocks in ["0", "1", "2", "3"] {
        let limited = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" job run add rows.csv");
        has!(home.run_as("sh", &["-c", &limited, PROGRAM], b"").await.exits(1).out, "Without its ledger");
        assert!(app.stored(&[]).len() <= home.read("jobs/add.ledger.jsonl").matches("unknown").count());
    }
    assert_agrees(&app, &home.run(&["job", "run", "add", "rows.csv", "--json"]).await.exits(0).json()[0]);
    host.end().await;
}

#[tokio::test]
async fn ctrl_c_lets_the_row_in_hand_finish() {
    let (home, app) = (Home::new(), App::start().await);
    install(&home, &app.job());
    home.write("rows.csv", rows(1000));
    let run = home.command(PROGRAM).args(["job", "run", "add", "rows.csv", "--json"]).spawn().unwrap();
    app.site.asked_for("/store").await;
    signal(run.id().unwrap(), libc::SIGINT);
    let ended = run.wait_with_output().await.unwrap();
    let summary = serde_json::from_slice(&ended.stdout).unwrap();
    assert_agrees(&app, &summary);
    assert_eq!((ended.status.code(), &summary["counts"]["unknown"]), (Some(1), &json!(0)));
}
