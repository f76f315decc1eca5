//! The reader's controls. Each changes one value of the scenario, or adds an event to it.

use yarnscope_view::{Control, ControlKind, Plot, Positions};

use crate::findings::{Findings, quote, suggestion};
use crate::yaml::{self, Content, Node};
use crate::{Location, float, format_time, parse_time};

const KINDS: [(&str, ControlKind); 4] = [
    ("slider", ControlKind::Slider),
    ("switch", ControlKind::Switch),
    ("choice", ControlKind::Choice),
    ("button", ControlKind::Button),
];
const MOST_VALUES: usize = 25;

/// A control as the scenario writes it.
struct Entry<'a> {
    kind: ControlKind,
    /// A path, or a button's event.
    target: &'a Node,
    values: Vec<&'a str>,
}

impl<'a> Entry<'a> {
    fn of(control: &'a Node) -> Option<Self> {
        let mut kinds = KINDS.into_iter().filter_map(|(key, kind)| Some((kind, control.get(key)?)));
        let (kind, target) = kinds.next().filter(|_| kinds.next().is_none())?;
        let mut values: Vec<_> = control.names_of("values").map(|(value, _)| value).collect();
        if kind == ControlKind::Switch && values.is_empty() {
            values = vec!["false", "true"];
        }
        Some(Self { kind, target, values })
    }

    fn position_of(&self, value: &str) -> Option<u64> {
        match self.kind {
            ControlKind::Button => parse_time(value).ok(),
            _ => self.values.iter().position(|own| *own == value).map(|index| index as u64),
        }
    }
}

pub(super) fn read(root: &Node, report: &mut Findings) -> Vec<Control> {
    let mut read = |(id, node): &(String, Node)| {
        control(root, id, node).map_err(|(key, message)| report.malformed(node.location_of(key), message)).ok()
    };
    root.entries_of("controls").iter().filter_map(&mut read).collect()
}

/// The error names the key that is at fault.
fn control(root: &Node, id: &str, node: &Node) -> Result<Control, (&'static str, String)> {
    let entry =
        Entry::of(node).ok_or(("", "a control takes one of `slider`, `switch`, `choice` and `button`".into()))?;
    let (Entry { kind, target, values }, mut start) = (&entry, 0);
    let labels: Vec<_> = node.names_of("labels").map(|(label, _)| label).collect();
    // An id stands in a step's address.
    if !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return Err(("", format!("a control's id has only letters, digits and `-`, unlike {}", quote(id))));
    } else if let Some(path) = target.text() {
        let most = if *kind == ControlKind::Switch { 2 } else { MOST_VALUES };
        if !(2..=most).contains(&values.len()) {
            return Err(("values", format!("this control needs at least two `values`, and takes at most {most}")));
        } else if !labels.is_empty() && labels.len() != values.len() {
            return Err(("labels", "`labels` needs one for each of `values`".into()));
        }
        let (_, own) = locate(root, path).map_err(|message| ("", message))?;
        let missing = || ("values", format!("`values` must hold the one that {} has in the scenario", quote(path)));
        start = own.text().and_then(|own| entry.position_of(own)).ok_or_else(missing)?;
    }
    let plot = |plot: &Node| {
        Some(Plot {
            app: plot.text_of("app")?.into(),
            measure: plot.text_of("measure")?.parse().ok()?,
            bars: Vec::new(),
        })
    };
    Ok(Control {
        id: id.into(),
        label: node.text_of("label").unwrap_or_default().into(),
        kind: *kind,
        values: if labels.is_empty() { values } else { &labels }.iter().map(|&value| value.into()).collect(),
        start,
        plot: node.get("plot").and_then(plot),
    })
}

/// The value at a path, and the index of each child on the way there. A key may itself have dots. An item of a list goes by
/// its `name` or its place from 1, and needs neither if it is the only one.
fn locate<'a>(root: &'a Node, path: &str) -> Result<(Vec<usize>, &'a Node), String> {
    let (mut way, mut node, mut rest) = (Vec::new(), root, path);
    while !rest.is_empty() {
        let after = |name: &str| {
            rest.strip_prefix(name).and_then(|left| left.strip_prefix('.').or(left.is_empty().then_some("")))
        };
        let keys = node.entries().iter().map(|(key, value)| (value, after(key)));
        let items = (1_u32..).zip(node.items()).map(|(place, item)| {
            let named = item.text_of("name").and_then(after).or(after(&place.to_string()));
            (item, named.or((node.items().len() == 1).then_some(rest)))
        });
        let found = keys.chain(items).enumerate().filter_map(|(index, (child, left))| Some((index, child, left?)));
        let Some((index, child, left)) = found.min_by_key(|(.., left)| left.len()) else {
            let hint = suggestion(rest, node.entries().iter().map(|(key, _)| key.as_str()));
            return Err(format!("the scenario must have {} written out, and lacks {}{hint}", quote(path), quote(rest)));
        };
        way.push(index);
        (node, rest) = (child, left);
    }
    Ok((way, node))
}

fn at_mut<'a>(root: &'a mut Node, way: &[usize]) -> &'a mut Node {
    way.iter().fold(root, |node, &index| match &mut node.content {
        Content::Map(entries) => &mut entries[index].1,
        Content::List(items) => &mut items[index],
        _ => unreachable!("`locate` came this way"),
    })
}

/// The scenario with its controls moved. A position that it no longer has is passed over.
pub(super) fn apply(root: &Node, positions: &Positions) -> Node {
    let mut moved = root.clone();
    for (id, position) in positions {
        let Some((control, entry)) =
            root.get("controls").and_then(|all| all.get(id)).and_then(|it| Some((it, Entry::of(it)?)))
        else {
            continue;
        };
        if entry.kind == ControlKind::Button {
            let mut event = entry.target.clone();
            event.set("at", yaml::scalar(format_time(*position)));
            let events = yaml::list(moved.items_of("events").iter().cloned().chain([event]));
            moved.set("events", events);
        } else if let Some(path) = entry.target.text()
            && let (Ok((way, _)), Some(value)) = (locate(root, path), entry.values.get(*position as usize))
        {
            *at_mut(&mut moved, &way) = Node { location: control.location_of("values").clone(), ..yaml::scalar(value) };
            if let ([queues @ .., own, _], Some(percent)) = (&way[..], float(value))
                && path.starts_with("queues.")
                && path.ends_with(".capacity")
            {
                share_out(at_mut(&mut moved, queues), *own, percent);
            }
        }
    }
    moved
}

/// Whether `--set` names a value of the scenario by its path, and not a Hadoop property.
pub(super) fn is_path(name: &str) -> bool {
    name.split_once('.').is_some_and(|(key, _)| ["nodes", "apps", "events", "behaviour"].contains(&key))
}

/// Only a switch need not be written out.
pub(super) fn set(root: &mut Node, path: &str, value: &str, report: &mut Findings) {
    let value = Node { location: Location::whole("--set"), ..yaml::scalar(value) };
    if let Some(switch) = path.strip_prefix("behaviour.") {
        let mut switches = root.get("behaviour").cloned().unwrap_or_else(|| yaml::Map::new().node());
        switches.set(switch, value);
        return root.set("behaviour", switches);
    }
    match locate(root, path) {
        Ok((way, _)) => *at_mut(root, &way) = value,
        Err(message) => report.malformed(&value.location, message),
    }
}

/// Hadoop wants the percentages of siblings to make 100, so the others share what is left, in proportion.
fn share_out(queues: &mut Node, own: usize, percent: f64) {
    let Content::Map(queues) = &mut queues.content else { return };
    let capacity = |queue: &Node| queue.text_of("capacity").and_then(float).unwrap_or(0.0);
    let mut others: Vec<_> = queues.iter_mut().map(|(_, queue)| queue).collect();
    others.remove(own);
    let total: f64 = others.iter().map(|queue| capacity(queue)).sum();
    for queue in others.into_iter().filter(|_| total > 0.0) {
        let share = yaml::scalar(capacity(queue) / total * (100.0 - percent));
        queue.set("capacity", Node { location: queue.location.clone(), ..share });
    }
}

/// The positions that a line's `with` names.
pub(super) fn positions(root: &Node, line: &Node, report: &mut Findings) -> Positions {
    let position = |(id, value): &(String, Node)| {
        let entry = root.get("controls").and_then(|all| all.get(id)).and_then(Entry::of);
        let position = entry.zip(value.text()).and_then(|(entry, value)| entry.position_of(value));
        if position.is_none() {
            let value = quote(value.text().unwrap_or_default());
            report.malformed(&line.location, format!("no control {} has the value {value}", quote(id)));
        }
        Some((id.clone(), position?))
    };
    line.entries_of("with").iter().filter_map(position).collect()
}
