//! Holds the crates to the dependencies that ARCHITECTURE.md draws.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

/// Each crate with all that it may use, directly or through others.
type Reach = BTreeMap<String, BTreeSet<String>>;

fn short(name: &str) -> String {
    if name == "yarnscope" { "cli" } else { name.trim_start_matches("yarnscope-") }.to_owned()
}

fn packages() -> Vec<Value> {
    let output = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let is_product =
        |package: &&Value| !package["manifest_path"].as_str().unwrap().replace('\\', "/").contains("/tools/");
    metadata["packages"].as_array().unwrap().iter().filter(is_product).cloned().collect()
}

fn reach(edges: &[(String, String)]) -> Reach {
    let mut reach = Reach::new();
    for (from, _) in edges {
        let mut open = vec![from];
        while let Some(next) = open.pop() {
            let used = edges.iter().filter(|(user, _)| user == next).map(|(_, used)| used);
            open.extend(used.filter(|&used| reach.entry(from.clone()).or_default().insert(used.clone())));
        }
    }
    reach
}

fn actual() -> Reach {
    let mut edges = Vec::new();
    for package in packages() {
        let own = package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|used| used["path"].is_string() && used["kind"] != "dev");
        edges.extend(own.map(|used| (short(package["name"].as_str().unwrap()), short(used["name"].as_str().unwrap()))));
    }
    reach(&edges)
}

#[test]
fn the_crates_depend_on_each_other_as_the_diagram_says() {
    let arrows = include_str!("../../../ARCHITECTURE.md").lines().filter_map(|line| line.trim().split_once(" --> "));
    let edges = arrows.flat_map(|(from, to)| to.split(" & ").map(move |to| (from.to_owned(), to.to_owned())));
    assert_eq!(actual(), reach(&edges.collect::<Vec<_>>()));
}

#[test]
fn an_embed_carries_no_simulator_and_its_engine_no_importer() {
    let reach = actual();
    assert_eq!(reach["embed"].iter().collect::<Vec<_>>(), ["draw", "view", "viewer"]);
    assert!(!reach["engine"].contains("import") && !reach["engine"].contains("draw"));
}

#[test]
fn no_feature_stands_in_for_a_crate() {
    let features = packages().into_iter().flat_map(|package| package["features"].as_object().unwrap().clone());
    // `help` leaves out only texts, and `default` turns it on.
    assert_eq!(features.map(|(name, _)| name).collect::<Vec<_>>(), ["typescript", "default", "help"]);
}
