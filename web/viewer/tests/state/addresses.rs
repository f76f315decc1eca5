//! Every step of every story and variant, alone and in a comparison.

use yarnscope_view::{Granularity, Millis};

use super::*;

/// An address, with each side's step and time.
type Place = (String, Vec<(u64, Millis)>);

pub fn story(id: &str, variant: Option<&str>) -> ViewerProps {
    let source = Source { story: Some(id.into()), variant: variant.map(Into::into), ..Source::default() };
    ViewerProps { source: source.into(), ..slow_exit() }
}

pub fn place(host: &Host) -> Place {
    let address =
        |event: &_| if let ViewerEvent::Step { position, .. } = event { Some(position.clone()) } else { None };
    let sides = &host.state.session.as_ref().unwrap().sides;
    let steps = sides.iter().map(|side| (side.frame.step.number, side.frame.time_ms));
    (host.events.iter().rev().find_map(address).unwrap(), steps.collect())
}

fn walk(props: ViewerProps, name: &str) {
    let mut host = Host::loaded(props);
    let mut places = vec![place(&host)];
    while !host.state.session.as_ref().unwrap().is_at_end() {
        host.want([Intent::Go(Move::Next(Granularity::Message))]);
        places.push(place(&host));
    }
    for expected in places.iter().rev().skip(1) {
        host.want([Intent::Go(Move::Previous(Granularity::Message))]);
        assert_eq!(&place(&host), expected, "going back in {name}");
    }
    for expected in places.iter().rev() {
        host.want([Intent::Go(Move::Moment(expected.0.clone()))]);
        assert_eq!(&place(&host), expected, "the address in {name}");
    }
}

fn stories() -> impl Iterator<Item = (&'static str, Vec<String>)> {
    yarnscope_stories::listed().map(|story| story.id).filter(|&id| id != "large-day").map(|id| {
        let session = Host::loaded(story(id, None)).state.session.unwrap();
        (id, session.sides[0].overview.variants.iter().map(|variant| variant.name.clone()).collect())
    })
}

#[test]
fn an_address_leads_back_to_its_step_and_going_back_retraces_the_way() {
    for (id, variants) in stories() {
        for variant in variants.iter().map(|name| Some(&**name)).chain([None]) {
            walk(story(id, variant), &format!("{id} {variant:?}"));
        }
    }
}

#[test]
fn so_it_is_for_both_sides_of_a_comparison() {
    for (id, variants) in stories() {
        for pair in variants.windows(2) {
            let compare = Some((pair[0].as_str().into(), pair[1].as_str().into()));
            walk(ViewerProps { compare, ..story(id, None) }, &format!("{id} {pair:?}"));
        }
    }
}

#[test]
fn an_address_keeps_what_was_chosen() {
    let mut host = Host::loaded(ViewerProps { at: Some("7s".into()), ..slow_exit() });
    host.want([Subject::App(1), Subject::Container("J1#2".into())].map(|subject| Intent::Select(Some(subject))));
    let opened = Host::loaded(ViewerProps { at: Some(place(&host).0), ..slow_exit() });
    assert_eq!((&opened.state.view, place(&opened)), (&host.state.view, place(&host)));
    assert_eq!(opened.state.view.container.as_deref(), Some("J1#2"));
}
