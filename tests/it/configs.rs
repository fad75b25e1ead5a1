//! `setup` and the configs of clients, which it must never harm.

use std::{
    os::unix::fs::{MetadataExt, chown},
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    has,
    setup::{CONFIG, install},
    support::Home,
};

fn json_in(home: &Home, path: &str) -> Value {
    serde_json::from_str(&home.read(path)).unwrap()
}

#[tokio::test]
async fn each_client_gets_its_own_form_with_the_folders_and_site_rules() {
    let home = Home::new();
    let program = install(&home);
    let variables = json!({"EDGE_AUTOMATION_UPLOAD_DIR": home.path.join("bin"), "EDGE_AUTOMATION_BLOCKED_SITES": "bank.test,xn--fiq228c.test"});
    let usual = json!({"command": program, "args": [], "env": variables});
    let with = |more: Value| {
        json!(
            usual
                .as_object()
                .into_iter()
                .chain(more.as_object())
                .flatten()
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect::<serde_json::Map<_, _>>()
        )
    };
    let clients = [
        (".config/devin/mcp_config.json".to_owned(), "/mcpServers", usual.clone()),
        (format!("{CONFIG}/Trae CN/User/mcp.json"), "/mcpServers", usual.clone()),
        (".codebuddy/mcp.json".into(), "/mcpServers", with(json!({"type": "stdio"}))),
        (".qwen/settings.json".into(), "/mcpServers", usual.clone()),
        (".kimi-code/mcp.json".into(), "/mcpServers", with(json!({"toolTimeoutMs": 130_000}))),
        (".zcode/cli/config.json".into(), "/mcp/servers", with(json!({"type": "stdio", "timeoutMs": 130_000}))),
        (
            ".config/opencode/opencode.json".into(),
            "/mcp",
            json!({"type": "local", "command": [program], "environment": variables}),
        ),
        (".copilot/mcp-config.json".into(), "/mcpServers", with(json!({"type": "local", "tools": ["*"]}))),
        (".config/zed/settings.json".into(), "/context_servers", usual.clone()),
    ];
    for (path, ..) in &clients {
        std::fs::create_dir_all(home.path.join(path).parent().unwrap()).unwrap();
    }
    home.run_as(&program, &["setup", "--upload-dir", "bin", "--blocked-sites", "Bank.test，中文.test"], b"")
        .await
        .exits(0);
    for (path, servers, entry) in &clients {
        assert_eq!(json_in(&home, path).pointer(servers).unwrap()["edge-profile-mcp"], *entry, "{path}");
    }
    home.run_as(&program, &["setup", "--undo"], b"").await.exits(0);
    assert!(clients.iter().all(|(path, ..)| json_in(&home, path) == json!({})));
    has!(home.run_as(&program, &["setup", "--print", "cherry-studio"], b"").await.exits(0).out, "mcpServers");
}

#[tokio::test]
async fn undo_gives_the_user_their_own_entry_back() {
    let home = Home::new();
    let program = install(&home);
    let own = [
        (
            ".cursor/mcp.json",
            "{\"mcpServers\": {\"edge-profile-mcp\": {\"command\": \"uvx\", /* old */ \"args\": [\"x\"]}}}".to_owned(),
        ),
        (
            ".qwen/settings.json",
            json!({"a": 1, "mcpServers": {"edge-profile-mcp": {"command": program, "env": {"MINE": "1"}}}}).to_string(),
        ),
        (".codex/config.toml", "[mcp_servers.edge-profile-mcp]\ncommand = \"uvx\" # old\nargs = [\"x\"]\n".into()),
    ];
    own.iter().for_each(|(path, text)| drop(home.write(path, text)));
    for (arguments, is_own) in [
        (["setup", "--undo"], true),
        (["setup", "--download-dir=d"], false),
        (["setup", "--download-dir=e"], false),
        (["setup", "--undo"], true),
    ] {
        home.run_as(&program, &arguments, b"").await.exits(0);
        for (path, text) in &own {
            assert_eq!(home.read(path) == *text, is_own, "{arguments:?}: {}", home.read(path));
        }
    }
}

#[tokio::test]
async fn a_long_history_a_cut_emoji_a_repeated_key_and_the_owner_are_kept() {
    let home = Home::new();
    let program = install(&home);
    let history = format!("[{}{{}}]", r#"{"display": "cut \ud83d", "n": [1, 2]},"#.repeat(50_000));
    let before = format!(
        r#"{{"mcpServers": {{"a": 1}}, "history": {history}, "tip": "\ude00", "mcpServers": {{"b": "\ud83d"}}}}"#
    );
    let path = home.write(".claude.json", &before);
    // Only root can give a file away, and only root's own writing could take it back.
    chown(&path, Some(4321), Some(4321)).ok();
    let owner = path.metadata().unwrap().uid();
    home.run_as(&program, &["setup"], b"").await.exits(0);
    let after = home.read(".claude.json");
    let (untouched, servers) = after.rsplit_once("\"mcpServers\"").unwrap();
    assert!(before.starts_with(untouched) && untouched.len() > history.len());
    has!(servers, r#""b": "\ud83d""#, "edge-profile-mcp");
    for name in [".claude.json", ".claude.json.edge-profile-mcp.bak"] {
        assert_eq!(home.path.join(name).metadata().unwrap().uid(), owner);
    }
}

#[tokio::test]
async fn a_full_disk_leaves_no_cut_file() {
    let home = Home::new();
    let (program, before) = (install(&home), json!({"notes": "x".repeat(50_000)}).to_string());
    home.write(".cursor/mcp.json", &before);
    let limited = ["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" setup", program.to_str().unwrap()];
    home.run_as("sh", &limited, b"").await.exits(1);
    assert_eq!((home.list(".cursor"), home.read(".cursor/mcp.json")), (vec!["mcp.json".into()], before));
}

#[tokio::test]
async fn what_the_client_writes_meanwhile_is_kept() {
    let home = Home::new();
    let program = install(&home);
    let config = |theme| json!({"theme": theme, "history": "x".repeat(20_000_000)}).to_string();
    home.write(".cursor/mcp.json", config("old"));
    let newer = home.write("newer", config("new"));
    // A draft beside the file shows that `setup` has read it, and has not yet replaced it.
    let client = async {
        let mut ticks = tokio::time::interval(Duration::from_millis(1));
        while home.list(".cursor").len() < 2 {
            ticks.tick().await;
        }
        let was_in_time = !home.list(".cursor").iter().any(|name| name.ends_with(".bak"));
        std::fs::rename(&newer, home.path.join(".cursor/mcp.json")).unwrap();
        was_in_time
    };
    let (ran, was_in_time) = tokio::join!(home.run_as(&program, &["setup"], b""), client);
    ran.exits(0);
    let after = json_in(&home, ".cursor/mcp.json");
    assert_eq!((&after["theme"], after["mcpServers"].is_object()), (&json!("new"), was_in_time));
}

#[tokio::test]
async fn the_entry_goes_where_the_client_reads_and_hides_none_of_the_users() {
    let mut home = Home::new();
    let program = install(&home);
    let moved = [
        ("GEMINI_CLI_HOME", "g", "g/.gemini/settings.json"),
        ("QWEN_HOME", "q", "q/settings.json"),
        ("COPILOT_HOME", "c", "c/mcp-config.json"),
        ("XDG_CONFIG_HOME", "x", "x/opencode/opencode.json"),
    ];
    for (variable, folder, file) in moved {
        home.write(file, "{}");
        home.set(variable, home.path.join(folder));
    }
    let (theirs, own) = ([".codebuddy.json", ".agents/mcp.json"], r#"{"mcpServers": {"z": {"command": "z"}}}"#);
    theirs.iter().for_each(|file| drop(home.write(file, own)));
    home.write(".codebuddy/settings.json", "{}");
    home.write(".zcode/cli/config.json", r#"{"mcp": {"servers": {}}}"#);
    home.run_as(&program, &["setup"], b"").await.exits(0);
    for file in moved.map(|(.., file)| file).iter().chain(&theirs) {
        has!(home.read(file), "edge-profile-mcp");
    }
    assert_eq!((home.list(".codebuddy").len(), home.list(".zcode/cli").len()), (1, 1));
    home.run_as(&program, &["setup", "--undo"], b"").await.exits(0);
    assert!(theirs.iter().all(|file| json_in(&home, file) == serde_json::from_str::<Value>(own).unwrap()));
}
