//! The sequence diagram, and the working of the latest decision.

use yarnscope_player::Player;
use yarnscope_view::request::GetRecent;
use yarnscope_view::*;

fn recent(story: &str, variant: Option<&str>, at: Position) -> Recent {
    let mut player = Player::new(yarnscope_formats::load);
    let source = Source { story: Some(story.into()), variant: variant.map(Into::into), ..Source::default() };
    player.load(0, source).unwrap().finish();
    player.call(GetRecent { run: 0, at, steps: 24 }).unwrap()
}

fn working(story: &str, variant: Option<&str>, note: &str) -> String {
    let parts = recent(story, variant, Position::Note(note.into())).decision.unwrap().parts;
    parts.iter().flat_map(|(_, rows)| rows).map(|row| format!("{}: {}\n", row.title, row.arithmetic)).collect()
}

#[test]
fn the_heartbeats_of_a_delayed_release_can_be_counted() {
    let rows = recent("yarn-4148", Some("after"), Position::Note("confirmed".into())).sequence.rows;
    let told: Vec<_> = rows.iter().filter(|row| row.time_ms > 10_000).map(|row| (row.time_ms, &*row.label)).collect();
    expect_test::expect_file!["snapshots/delayed-release.txt"]
        .assert_eq(&told.iter().map(|(time, label)| format!("{time} {label}\n")).collect::<String>());
    let beats = told.iter().filter(|(_, label)| label.starts_with("heartbeat")).map(|&(time, _)| time);
    assert_eq!(Vec::from_iter(beats), [11_000, 12_000, 13_000, 14_000]);
}

#[test]
fn a_long_silence_is_one_row() {
    let rows = recent("yarn-1408", Some("before"), Position::Time(612_000)).sequence.rows;
    let last = rows.last().unwrap();
    assert_eq!((&last.kind, &*last.label), (&RowKind::Fold, "heartbeat × 600, 10 min"));
}

#[test]
fn each_of_the_four_decisions_shows_its_working() {
    let all = [
        working("allocation", None, "borrowing"),
        working("allocation", None, "reservation"),
        working("yarn-2022", Some("after"), "second-wave"),
        working("yarn-4148", Some("after"), "confirmed"),
    ];
    expect_test::expect_file!["snapshots/working.txt"].assert_eq(&all.join("\n"));
}
