//! The address of a step: `18s/reserve/3,17.5s;app=1`.
//!
//! It has a moment for each side of a comparison, or one for all, and then the reader's choices. A moment is a time, which
//! alone means the last step by then. A kind of step and a place in the instant may follow. Where a later release has
//! another kind of step in that place, the instant's first step of the kind is meant.

use crate::units::{decimal, parse_time_up_to};
use crate::{Frame, Millis, Positions, View};

/// It comes last, since an application's name may hold any character.
const CONTAINER: &str = ";container=";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment<'a> {
    pub time_ms: Millis,
    pub kind: Option<&'a str>,
    pub place: Option<u64>,
}

/// What is on screen.
pub fn of(frames: &[&Frame], view: &View, controls: &Positions) -> String {
    let moment = |Frame { step, time_ms, .. }: &Frame| match (format!("{}s", decimal(*time_ms, 3)), step.place) {
        (time, _) if *time_ms != step.time_ms => time,
        (time, ..=1) => format!("{time}/{}", step.kind.into_str()),
        (time, place) => format!("{time}/{}/{place}", step.kind.into_str()),
    };
    let mut address = moment(frames[0]);
    if let Some(other) = frames.get(1).map(|frame| moment(frame)).filter(|other| *other != address) {
        address += &format!(",{other}");
    }
    let mut view = view.clone();
    let resource = ("resource", &mut view.resource.map(u32::from));
    for (key, number) in numbers(&mut view).into_iter().chain([resource]) {
        address.extend(number.map(|number| format!(";{key}={number}")));
    }
    address.extend(controls.iter().map(|(id, position)| format!(";{id}:{position}")));
    address.extend(view.container.map(|id| format!("{CONTAINER}{id}")));
    address
}

fn numbers(view: &mut View) -> [(&'static str, &mut Option<u32>); 4] {
    let View { selected, follow, filter, .. } = view;
    [("app", selected), ("follow", follow), ("node", &mut filter.node), ("queue", &mut filter.queue)]
}

/// Parts an address into its moments or note's id, and its choices.
pub fn split(address: &str) -> (&str, &str) {
    address.split_at(address.find(';').unwrap_or(address.len()))
}

/// The moment of one side. `None` if the address does not hold a time.
pub fn moment(address: &str, side: usize) -> Option<Moment<'_>> {
    let mut parts = split(address).0.split(',').take(side + 1).last()?.split('/');
    let mut moment = Moment { time_ms: parse_time_up_to(parts.next()?, 1 << 50).ok()?, kind: None, place: None };
    for part in parts {
        match part.parse() {
            Ok(place) => moment.place = Some(place),
            Err(_) => moment.kind = Some(part),
        }
    }
    Some(moment)
}

/// Makes the choices that the address names.
pub fn choose(address: &str, view: &mut View) {
    let plain = without_names(address);
    let number = |key| plain.split(';').find_map(|choice| choice.strip_prefix(key)?.strip_prefix('=')?.parse().ok());
    for (key, choice) in numbers(view) {
        *choice = number(key).or(*choice);
    }
    view.resource = number("resource").and_then(|index: u32| index.try_into().ok()).or(view.resource);
    view.container = address[plain.len()..].strip_prefix(CONTAINER).map(String::from).or(view.container.take());
}

/// Where the address has the scenario's controls.
pub fn controls(address: &str) -> Positions {
    let moved = without_names(address).split(';').skip(1).filter_map(|choice| choice.split_once(':'));
    moved.filter_map(|(id, position)| Some((id.into(), position.parse().ok()?))).collect()
}

/// Leaves out the chosen container, whose id has its application's name.
pub fn without_names(address: &str) -> &str {
    address.split_once(CONTAINER).map_or(address, |(rest, _)| rest)
}
