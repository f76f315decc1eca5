//! Run with `UPDATE_EXPECT=1` to accept new wording, and read the difference.

use std::fmt::Write;
use std::ops::ControlFlow;

use expect_test::expect_file;
use yarnscope_formats::Options;
use yarnscope_player::Run;
use yarnscope_view::Granularity;
use yarnscope_view::units::clock;

use crate::{AM_LIMIT, PREEMPTION, run, run_with};

fn told(mut run: Run, by: Granularity) -> String {
    let mut text = String::new();
    run.each_step(0, (by, None), u64::MAX, &mut |step| {
        let line = format!("{} [{}] {}\n    {}", clock(step.time_ms), step.kind.into_str(), step.headline, step.detail);
        writeln!(text, "{}", line.trim_end()).unwrap();
        ControlFlow::Continue(())
    });
    text
}

#[test]
fn a_preemption_message_by_message() {
    expect_file!["snapshots/preemption.txt"].assert_eq(&told(run(PREEMPTION), Granularity::Message));
}

#[test]
fn a_wait_at_the_am_limit() {
    expect_file!["snapshots/am-limit.txt"].assert_eq(&told(run(AM_LIMIT), Granularity::Decision));
}

#[test]
fn an_abandoned_round_says_why() {
    let childless = "  b: {capacity: 40}\n  users: {capacity: 10, auto-create-child-queue.enabled: true}";
    let text = told(run(&PREEMPTION.replace("  b: {capacity: 50}", childless)), Granularity::Decision);
    assert!(text.contains("NullPointerException, because queue users has auto-create-child-queue"), "{text}");
}

#[test]
fn the_story_of_a_refused_proposal() {
    let story = yarnscope_stories::find("yarn-9598-reserved-node").unwrap();
    let run = run_with(story.yaml, Options::default());
    expect_file!["snapshots/yarn-9598-reserved-node.txt"].assert_eq(&told(run, Granularity::Decision));
}
