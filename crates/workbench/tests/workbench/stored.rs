//! What users have stored must open in every later release. Add files to `stored/`, and never change one.

use yarnscope_view::Link;

use super::*;

fn states(text: &str, variant: Option<String>) -> Vec<String> {
    run_variant(text, variant).apps.into_iter().map(|app| app.state).collect()
}

#[test]
fn a_scenario_of_version_1_runs() {
    let text = include_str!("stored/scenario-v1.yaml");
    assert_eq!(check(&Draft::new(text)), []);
    assert_eq!(states(text, None), ["FINISHED", "KILLED", "RUNNING"]);
    assert_eq!(states(text, Some("calm".into())), ["FINISHED", "RUNNING", "RUNNING"]);
    assert_eq!(app(text, "query-2").used["memory-mb"], 2048);
}

/// Holds the applications' names, queues, users and arrivals against release 1's own run, and their tasks against a
/// listing of the same draws. That run's later columns are its outcome, which follows the model.
fn assert_draws(text: &str, first_run: &str, tasks: &str) {
    let arrival = |app: &App| format!("{} {} {} {} ", app.name, app.queue, app.user, app.submitted_ms.unwrap());
    let arrivals: Vec<_> = run(text).apps.iter().map(arrival).collect();
    assert_eq!(arrivals.len(), first_run.lines().count());
    arrivals
        .iter()
        .zip(first_run.lines())
        .for_each(|(own, stored)| assert!(stored.starts_with(own), "{own}: {stored}"));

    let loaded =
        yarnscope_import::load(&[yarnscope_formats::Source::new("stored", text)], &Default::default()).unwrap();
    let groups = loaded.scenario.apps.iter().flat_map(|app| app.groups.iter().map(move |group| (&app.name, group)));
    let lines = groups
        .map(|(app, group)| format!("{app} {} {} {}\n", group.count, group.size.memory(), group.duration.unwrap()));
    assert_eq!(lines.collect::<String>(), tasks);
}

#[test]
fn a_generated_scenario_of_version_1_keeps_its_draws() {
    assert_draws(
        include_str!("stored/generate-v1.yaml"),
        include_str!("stored/generate-v1.txt"),
        include_str!("stored/generate-v1-tasks.txt"),
    );
}

#[test]
fn a_synth_trace_keeps_its_draws() {
    assert_draws(
        include_str!("stored/synth-v1.json"),
        include_str!("stored/synth-v1.txt"),
        include_str!("stored/synth-v1-tasks.txt"),
    );
}

#[test]
fn a_scenario_of_version_1_that_was_made_from_a_synth_trace_keeps_its_tasks() {
    assert_draws(
        include_str!("stored/from-synth-v1.yaml"),
        include_str!("stored/from-synth-v1.txt"),
        include_str!("stored/from-synth-v1-tasks.txt"),
    );
}

#[test]
fn links_of_version_1_open() {
    let link = Link::parse(
        "#v=1&later=key&compare=a%2Cb,c%26d%3D%23&at=18s%2Freserve&files=eJwzNLR6OWP-047pepWJuTmWVokFBcVWCtGxXACO5wnl",
    )
    .unwrap();
    let (compare, at) = (Some(("a,b".into(), "c&d=#".into())), Some("18s/reserve".into()));
    assert_eq!(link, Link { compare, at, files: vec![file("队列.yaml", "apps: []\n")], ..Link::default() });

    let link = Link::parse(include_str!("stored/link-v1.txt").trim()).unwrap();
    assert_eq!((link.at.as_deref(), link.variant.as_deref()), (Some("12s"), Some("roomy")));
    let state = run_variant(&link.files[0].text, link.variant);
    assert_eq!(state.apps.iter().map(|app| app.state.as_str()).collect::<Vec<_>>(), ["KILLED", "RUNNING", "RUNNING"]);
}

#[test]
fn a_link_saved_as_a_file_of_version_1_opens() {
    let stored = file("scenario.yaml", include_str!("stored/link-as-file-v1.yaml"));
    let link = link_from_file(&stored).unwrap().unwrap();
    assert_eq!(link_from_file(&file("scenario.yaml", &link_to_file(&link))), Some(Ok(link.clone())));
    let compared = link.compared.unwrap();
    assert_eq!(
        (link.at.as_deref(), compared.file.name.as_str(), compared.on_left),
        (Some("12s"), "With the fix", false)
    );
    assert_eq!(compared.variant.as_deref(), Some("wide"));
    assert_eq!(states(&link.files[0].text, None), ["RUNNING", "ACCEPTED"]);
    assert_eq!(states(&compared.file.text, compared.variant), ["RUNNING", "RUNNING"]);
    // To the command line it is a scenario like any other.
    assert_eq!(run(&stored.text), run(&link.files[0].text));
}

#[test]
fn saved_work_of_version_1_opens() {
    let stored = include_str!("stored/saved-work-v1.json");
    let saved = Saved::from_json(stored).unwrap();
    assert_eq!((saved.at.as_deref(), saved.draft.variant.as_deref()), (Some("9s"), Some("wide")));
    assert!(export(&saved.files, &saved.draft).unwrap()[0].text.contains("<value>0.5</value>"));
    assert_eq!(Saved::from_json(&saved.to_json()), Ok(saved));
    assert!(Saved::from_json(r#"{"version":2}"#).unwrap_err().contains("newer"));
    assert!(Saved::from_json(&stored[..40]).unwrap_err().contains("damaged"));
}
