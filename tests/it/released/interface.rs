//! Tools, parameters, defaults, codes, commands, flags and variables.

use regex::Regex;
use serde_json::{Value, json};

use super::{Facts, assert_still_true, recorded};
use crate::support::{Agent, Home};

fn describe_tool(tool: &Value, facts: &mut Facts) {
    let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
    facts.insert(format!("{name} exists"));
    for (parameter, rules) in schema["properties"].as_object().unwrap() {
        let mut says = |what: String| facts.insert(format!("{name}.{parameter} {what}"));
        says(format!("is {} with default {}", rules["type"], rules["default"]));
        for choice in rules["enum"].as_array().into_iter().flatten() {
            says(format!("may be {choice}"));
        }
        if rules.get("maximum").is_some() {
            says(format!("runs from {} to {}", rules["minimum"], rules["maximum"]));
        }
        if rules.get("items").is_some() {
            says(format!("holds {}", rules["items"]["type"]));
        }
        let is_required = schema["required"].as_array().is_some_and(|required| required.contains(&json!(parameter)));
        says(if is_required { "is required" } else { "is optional" }.into());
    }
}

#[tokio::test]
async fn tools_keep_their_parameters() {
    let (home, mut facts) = (Home::new(), Facts::new());
    for arguments in [&[][..], &["bridge", "mcp"]] {
        let agent = Agent::spawn(&home, arguments).await;
        for tool in agent.service.list_all_tools().await.unwrap() {
            describe_tool(&json!(tool), &mut facts);
        }
        agent.end().await;
    }
    // A caller may go on giving what has become optional.
    let relaxed = facts.iter().filter_map(|fact| Some(format!("{} is required", fact.strip_suffix(" is optional")?)));
    let promised = recorded("tools");
    assert_still_true("tools", &relaxed.filter(|fact| promised.contains(fact)).chain(facts.clone()).collect());
    for demand in facts.iter().filter(|fact| fact.ends_with(" is required")) {
        let is_old_tool = promised.contains(&format!("{} exists", demand.split('.').next().unwrap()));
        assert!(!is_old_tool || promised.contains(demand), "new: {demand}");
    }
}

#[tokio::test]
async fn codes_stay() {
    let reference = Home::new().run(&["reference"]).await.exits(0).out;
    let table = reference.split("## Error codes").nth(1).unwrap();
    let code = Regex::new(r"(?m)^\| `(\w+)`").unwrap();
    assert_still_true("codes", &code.captures_iter(table).map(|row| row[1].to_owned()).collect());
}

/// The entries of one section of a help page, each with its continuation lines.
fn entries(help: &str, heading: &str) -> Vec<String> {
    let section = help.split(&format!("\n{heading}:\n")).nth(1).unwrap_or_default().split("\n\n").next().unwrap();
    section.replace("\n          ", " ").lines().map(|line| line.trim().to_owned()).collect()
}

#[tokio::test]
async fn commands_keep_their_flags_and_variables() {
    let (home, mut facts) = (Home::new(), Facts::new());
    let flag = Regex::new(r"--[a-z0-9-]+( <|\[=)?").unwrap();
    let detail = Regex::new(r"\[(env: \w+|default: [^\]]+)").unwrap();
    let mut unread = vec![Vec::<String>::new()];
    while let Some(words) = unread.pop() {
        let arguments: Vec<_> = words.iter().map(String::as_str).chain(["-h"]).collect();
        let help = home.run(&arguments).await.exits(0).out.replace('\r', "");
        let command = ["edge-profile-mcp".to_owned()].iter().chain(&words).cloned().collect::<Vec<_>>().join(" ");
        facts.insert(command.clone());
        for entry in entries(&help, "Commands").iter().filter(|entry| !entry.starts_with("help")) {
            unread.push([words.clone(), vec![entry.split(' ').next().unwrap().into()]].concat());
        }
        for (at, entry) in entries(&help, "Arguments").iter().enumerate() {
            facts.insert(format!("{command}: argument {} is {}", at + 1, entry.split(' ').next().unwrap()));
        }
        // The settings are the same for every command.
        let settings = if words.is_empty() { entries(&help, "Settings") } else { Vec::new() };
        let own = entries(&help, "Options").into_iter().filter(|entry| !entry.contains("--help"));
        for entry in own.chain(settings) {
            let Some(found) = flag.captures(&entry) else { continue };
            let name = found[0].trim_end_matches([' ', '<', '[', '=']);
            facts.insert(format!("{command}: {name}{}", if found.get(1).is_some() { " VALUE" } else { "" }));
            facts.extend(detail.captures_iter(&entry).map(|detail| format!("{command}: {name} {}", &detail[1])));
        }
    }
    assert_still_true("commands", &facts);
}
