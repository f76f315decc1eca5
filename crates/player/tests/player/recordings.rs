//! A recording gives what the live run gives.

use expect_test::expect_file;
use yarnscope_player::Player;
use yarnscope_view::request::*;
use yarnscope_view::*;

const SCENARIO: &str = "\
until: 4s
nodes: [{name: n1, memory: 8GB}]
apps: [{name: J1, tasks: [{count: 2, memory: 2GB}]}]
";

fn player() -> Player {
    Player::new(yarnscope_formats::load)
}

#[track_caller]
fn assert_alike(
    recorded: &mut RecordingPlayer,
    live: &mut Player,
    call: impl Call<Request = Request, Output: PartialEq>,
) {
    let request = call.clone().into();
    assert!(recorded.can_answer(&request), "{request:?}");
    assert!(recorded.call(call.clone()) == live.call(call), "{request:?}");
}

#[test]
fn every_story_and_variant_plays_from_its_recording_as_it_does_live() {
    let recordings = player().record_stories().unwrap();
    assert!(recordings.len() > 2 * yarnscope_stories::ALL.len());
    for (name, recording) in recordings {
        let story = name.strip_prefix("stories/").unwrap().split('.').next().map(String::from);
        let run = recording.runs[0].clone();
        let source = Source { story, variant: run.variant.clone(), ..Source::default() };
        println!("{name}");
        let (mut recorded, mut live) = (RecordingPlayer::default(), player());
        recorded.add(&source, Recording::split(&recording.to_text()).1.unwrap());
        live.load(0, source.clone()).unwrap().finish();
        assert_eq!(recorded.call(Load { run: 0, source }), live.call(GetOverview { run: 0 }));

        let last = run.progress.steps;
        let mut positions: Vec<_> = (0..=last + 1).map(Position::Step).chain([Position::End]).collect();
        positions.extend(live.run(0).unwrap().overview().notes.iter().map(|note| Position::Note(note.id.clone())));
        for step in (0..=last).step_by(1 + last as usize / 8).chain([last]) {
            let time = live.call(GetFrame { run: 0, at: Position::Step(step), view: View::default() }).unwrap().time_ms;
            positions.extend([time.saturating_sub(1), time, time + 250].map(Position::Time));
            for by in [Granularity::Message, Granularity::Decision, Granularity::KeyMoment] {
                positions.extend([Position::After { step, by }, Position::Before { step, by }]);
                assert_alike(&mut recorded, &mut live, GetSteps { run: 0, from: step, count: 3, by });
            }
        }
        for at in positions {
            assert_alike(&mut recorded, &mut live, GetFrame { run: 0, at, view: View::default() });
        }
    }
}

#[test]
fn a_recording_compares_variants_and_leaves_questions_to_the_engine() {
    let text = yarnscope_stories::find("yarn-4148").unwrap().yaml;
    let source = |variant: &str| Source {
        files: vec![File { name: "scenario.yaml".into(), text: text.into() }],
        variant: Some(variant.into()),
        ..Source::default()
    };
    let (mut recorded, mut live) = (RecordingPlayer::default(), Player::for_embeds());
    recorded.add(&source("after"), player().record_scenario(text.into()).unwrap());
    for (run, variant) in [(0, "after"), (1, "before")] {
        recorded.call(Load { run, source: source(variant) }).unwrap();
        live.load(run, source(variant)).unwrap().finish();
    }
    assert_alike(&mut recorded, &mut live, Compare { left: 0, right: 1 });
    let unrecorded: [Request; 3] = [
        Ask { run: 0, at: Position::End, subject: Subject::App(0) }.into(),
        GetFrame { run: 0, at: Position::End, view: View { selected: Some(0), ..View::default() } }.into(),
        Load { run: 0, source: Source { seed: Some(1), ..source("after") } }.into(),
    ];
    assert!(!unrecorded.iter().any(|request| recorded.can_answer(request)));
}

/// If only wording or the simulation has changed, update the file. If a recorded type has, raise the version too.
#[test]
fn a_recording_keeps_its_format() {
    expect_file!["snapshots/recording.yaml"].assert_eq(&player().record_scenario(SCENARIO.into()).unwrap().to_text());
}

#[test]
fn a_recording_that_does_not_apply_leaves_the_scenario() {
    let text = player().record_scenario(SCENARIO.into()).unwrap().to_text();
    assert!(Recording::split(&text.replace('\n', "\r\n")).1.is_some());
    let later = text.replace("recording ", "recording 9");
    for unusable in [&later, &text[..text.len() - 20], &text.replacen("2GB", "3GB", 1)] {
        let (scenario, recording) = Recording::split(unusable);
        assert_eq!((scenario.len(), recording), (SCENARIO.len(), None));
    }
    assert_eq!(crate::run(&later).final_state(), crate::run(SCENARIO).final_state());
}

#[test]
fn what_is_too_long_or_too_large_is_not_recorded() {
    let refusal = |text: &str| player().record_scenario(text.into()).unwrap_err().message;
    assert!(refusal("{nodes: [{name: n, count: 99, memory: 8GB}], apps: [{name: J}]}").contains("too large"));
    let long = "{nodes: [{name: n, memory: 8GB}], apps: [{name: J, tasks: [{count: 9000, duration: 1s}]}]}";
    assert!(refusal(long).contains("earlier `until`"));
}
