//! The reader's guess and controls.

use super::addresses::{place, story};
use super::*;

fn is_solved(host: &Host) -> bool {
    host.state.session.as_ref().unwrap().sides[0].overview.lesson.is_solved()
}

#[test]
fn the_future_is_hidden_until_the_guess_and_then_plays() {
    let mut host = Host::loaded(story("lesson-release", None));
    host.want([Intent::Go(Move::End)]);
    assert!(host.time() <= 2000);
    host.want([Intent::Guess(0)]);
    assert!(host.state.playing);
    while host.fire() {}
    assert_eq!(host.time(), 10_000);
}

#[test]
fn a_control_keeps_the_clock_and_the_playing_and_is_in_the_address() {
    let mut host = Host::loaded(story("lesson-release", None));
    host.want([Intent::Guess(0), Intent::Go(Move::Time(6000)), Intent::Command(Command::Play)]);
    let (time, loads) =
        (host.time(), |host: &Host| host.events.iter().filter(|it| matches!(it, ViewerEvent::Ready(_))).count());
    let before = loads(&host);
    host.want([4, 2, 0, 1].map(|position| Intent::Control("exit".into(), position)));
    assert!(host.state.playing && host.time() == time && is_solved(&host));
    assert_eq!(loads(&host) - before, 2, "a drag skips the values that it has passed");

    let opened = Host::loaded(ViewerProps { at: Some(place(&host).0), ..story("lesson-release", None) });
    assert!(is_solved(&opened) && opened.time() == time);
}

#[test]
fn another_variant_plays_though_it_lacks_the_note_that_the_figure_ends_at() {
    let mut host = Host::loaded(ViewerProps { to: Some("overcommit".into()), ..story("yarn-4148", Some("before")) });
    host.want([Intent::Variant(0, "after".into())]);
    let overview = &host.state.session.as_ref().unwrap().sides[0].overview;
    assert_eq!((overview.variant.as_deref(), &host.state.failure), (Some("after"), &None));
}
