//! `why` and `fix` on a real ResourceManager's recorded replies, judged by what it showed and did. No Java is needed.

use std::path::Path;

use yarnscope_conformance::live::{Recording, Verdict};

fn judge(recording: &Recording) -> Verdict {
    recording.judge(Path::new(env!("CARGO_BIN_EXE_yarnscope"))).unwrap()
}

#[test]
fn the_cause_is_hadoops_and_the_fix_did_what_it_says() {
    let recordings = Recording::all().unwrap();
    assert!(recordings.len() >= 5);
    for recording in recordings {
        assert_eq!(judge(&recording), Verdict::Agree, "seed {}", recording.seed);
    }
}

#[test]
fn a_wrong_cause_and_a_useless_fix_both_differ() {
    let mut recording = Recording::all().unwrap().remove(0);
    assert!(matches!(judge(&recording.clone().with_cause("no-nodes")), Verdict::Differ(_)));
    recording.held.fill(0);
    assert!(matches!(judge(&recording), Verdict::Differ(_)));
}
