use yarnscope_player::compare;

use crate::{AM_LIMIT, run, run_with, setting};

#[test]
fn a_run_does_not_differ_from_itself() {
    let comparison = compare(&mut run(AM_LIMIT), &mut run(AM_LIMIT), u64::MAX);
    assert_eq!((comparison.divergence, comparison.alike_until_ms), (None, None));
    assert!(comparison.outcomes.iter().all(|outcome| outcome.left == outcome.right));
}

#[test]
fn a_wider_am_limit_differs_from_the_second_submission() {
    let wider = || run_with(AM_LIMIT, setting("yarn.scheduler.capacity.maximum-am-resource-percent", "0.5"));
    let comparison = compare(&mut run(AM_LIMIT), &mut wider(), u64::MAX);
    assert_eq!(comparison.divergence.unwrap().time_ms, 5000);
    let start = comparison.outcomes.iter().find(|outcome| outcome.label == "second starts").unwrap();
    assert!(start.left.value > Some(60_000) && start.right.value == Some(5000), "{start:?}");

    let cut_short = compare(&mut run(AM_LIMIT), &mut wider(), 3);
    assert_eq!((cut_short.divergence, cut_short.alike_until_ms), (None, Some(1000)));
}
