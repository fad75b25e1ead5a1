//! The snapshot's roles and names, against the browser's own accessibility tree.

use serde_json::json;

use crate::support::{Everyday, Home, Site, fixture};

const COMPARED: &str = "button checkbox combobox dialog group heading image link listbox menuitem meter navigation progressbar radio region searchbox slider spinbutton switch tab table textbox treeitem";

#[tokio::test]
async fn roles_and_names_are_the_browsers_own() {
    let (home, site) = (Home::new(), Site::start().await);
    let (mut browser, agent) = Everyday::start(&home).await;
    let is_compared =
        |(role, name): &(String, String)| !name.is_empty() && COMPARED.split(' ').any(|compared| compared == role);
    browser.open(&site.page("/names", &std::fs::read_to_string(fixture("names.html")).unwrap())).await;

    let tree = browser.order(json!({"in": "/names", "method": "Accessibility.getFullAXTree", "params": {}})).await;
    let text = |value: &serde_json::Value| {
        value["value"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let mut theirs: Vec<_> = tree["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|node| node["ignored"] == false)
        .map(|node| (text(&node["role"]), text(&node["name"])))
        .filter(is_compared)
        .collect();

    let snapshot = agent.ok("edge_snapshot", json!({"mode": "full"})).await;
    let line = regex::Regex::new(r#"(?m)^ *- (\w+) ("(?:[^"\\]|\\.)*")"#).unwrap();
    let mut ours: Vec<_> = line
        .captures_iter(snapshot.as_str().unwrap())
        .map(|found| (found[1].replace("img", "image"), serde_json::from_str(&found[2]).unwrap()))
        .filter(is_compared)
        .collect();
    // These two are inside controls, whose names already say them.
    theirs.retain(|(role, name)| role != "image" || !["Icon", "Logo"].contains(&name.as_str()));
    theirs.sort();
    ours.sort();
    assert!(theirs.len() > 50);
    let only_in = |one: &[(String, String)], other: &[(String, String)]| {
        one.iter().filter(|node| !other.contains(node)).cloned().collect::<Vec<_>>()
    };
    assert!(ours == theirs, "only ours: {:?}\nonly theirs: {:?}", only_in(&ours, &theirs), only_in(&theirs, &ours));
    browser.quit().await;
}
