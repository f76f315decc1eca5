//! What leaves a log that is being played.

use yarnscope_incident::Incident;
use yarnscope_view::File;
use yarnscope_workbench::{Draft, share_log, what_if};

fn files() -> Vec<File> {
    let file = |name: &str, text: &str| File { name: name.into(), text: text.into() };
    let secret = "<property><name>ldap.password</name><value>SECRET</value></property></configuration>";
    vec![
        file("rm1.example.log", include_str!("../../../incident/tests/incident/sample-facts-1.txt")),
        file("capacity-scheduler.xml", include_str!("../../../../tests/hadoop/logs/sample.xml")),
        file(
            "yarn-site.xml",
            &include_str!("../../../../tests/hadoop/logs/sample-site.xml").replace("</configuration>", secret),
        ),
    ]
}

#[test]
fn a_shared_log_keeps_its_settings_and_no_secret() {
    let shared = share_log(&files(), false).unwrap();
    assert!(!format!("{shared:?}").contains("SECRET") && Incident::open(&shared).unwrap().has_settings());
    assert_eq!(share_log(&shared, false).unwrap(), shared);
    let scenario = |files: &[File]| Draft::new(what_if(files, None).unwrap()).load().unwrap().scenario;
    assert_eq!(scenario(&shared), scenario(&files()));
    let anonymous = share_log(&files(), true).unwrap();
    assert!(anonymous.len() == 1 && !anonymous[0].name.contains("example"));
    assert_eq!(Incident::open(&anonymous).unwrap().state().apps[0].user.as_deref(), Some("user1"));
}

#[test]
fn a_what_if_from_a_moment_starts_with_what_ran_then() {
    let start = Incident::open(&files()).unwrap().history.start();
    let loaded = Draft::new(what_if(&files(), Some(start + 120_000)).unwrap()).load().unwrap();
    assert!(
        loaded.assumptions[0].starts_with("Replayed under the unchanged settings")
            && loaded.assumptions[1].contains("02:02:00")
    );
    assert!(loaded.scenario.apps[0].groups.iter().any(|group| !group.held.is_empty()));
    assert!(what_if(&files()[..1], None).unwrap_err().message.contains("capacity-scheduler.xml"));
}
