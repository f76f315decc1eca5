//! Where a snapshot's containers and reservations are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::{Resource, Stage};
use yarnscope_sim::NodeState;

use super::packing::{Container, Load, pack};
use super::{LiveApp, LiveNode, Replies};
use crate::Size;

/// The most containers that an application is given where the reply hides their number.
const MOST_GUESSED: i64 = 1000;
/// How many of the smallest asked sizes are tried, to tell whether a node's free room could be used.
const MOST_SIZES: usize = 64;

/// Nodes are given by their index.
#[derive(Clone, Default)]
pub(super) struct Placed {
    pub am: Option<usize>,
    /// By the nodes' label and the containers' size: how many are on each node.
    pub tasks: BTreeMap<(String, Size), BTreeMap<usize, i64>>,
    pub reservations: Vec<Reservation>,
}

#[derive(Clone)]
pub(super) struct Reservation {
    /// `None` for the AM, or if the application no longer asks for it.
    pub ask: Option<usize>,
    pub size: Size,
    pub node: usize,
}

pub(super) struct Cluster<'a> {
    nodes: &'a [LiveNode],
    by_alias: BTreeMap<&'a str, usize>,
    /// The nodes among which containers of each label are placed.
    pools: BTreeMap<&'a str, Vec<usize>>,
    /// The resource types beyond memory and vcores.
    types: Vec<&'a str>,
    /// The DefaultResourceCalculator finds room on a node whatever its vcores.
    counts_only_memory: bool,
}

impl<'a> Cluster<'a> {
    /// The FairScheduler takes no notice of labels.
    pub fn new(nodes: &'a [LiveNode], is_fair: bool, counts_vcores: bool) -> Self {
        let (mut by_alias, mut pools, mut types) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.entry.state != Some(NodeState::Unhealthy))
        {
            by_alias.extend(node.aliases.iter().map(|alias| (alias.as_str(), index)));
            pools.entry(node.entry.label.as_deref().filter(|_| !is_fair).unwrap_or_default()).or_default().push(index);
            types.extend(node.entry.size.further.iter().map(|(name, _)| name.as_str()));
        }
        let types = types.into_iter().take(Resource::MAX_TYPES - 2).collect();
        Self { nodes, by_alias, pools, types, counts_only_memory: !is_fair && !counts_vcores }
    }

    fn fits(&self, size: &Size, room: &Size) -> bool {
        if self.counts_only_memory { size.memory <= room.memory } else { size.fits_in(room) }
    }

    pub fn find(&self, alias: &str) -> Option<usize> {
        self.by_alias.get(alias).copied()
    }

    fn pool(&self, label: &str) -> Option<&'a str> {
        self.pools.get_key_value(label).or(self.pools.first_key_value()).map(|(&label, _)| label)
    }

    fn label(&self, node: usize) -> String {
        self.nodes[node].entry.label.clone().unwrap_or_default()
    }

    fn resource(&self, size: &Size) -> Resource {
        let mut resource = Resource::new(size.memory, size.vcores);
        (2..).zip(&self.types).for_each(|(kind, name)| resource[kind] = size.amount(name));
        resource
    }

    fn size(&self, resource: Resource) -> Size {
        let further = (2..).zip(&self.types).map(|(kind, name)| (name.to_string(), resource[kind]));
        let further = further.filter(|&(_, amount)| amount > 0).collect();
        Size { further, ..Size::new(resource.memory(), resource.vcores()) }
    }

    pub fn place(&self, apps: &[LiveApp], replies: &Replies) -> Vec<Placed> {
        let mut placed = vec![Placed::default(); apps.len()];
        let mut loads: Vec<_> = self.nodes.iter().map(|node| self.load(node)).collect();
        // An owner is twice an application's index for its tasks, and one more for an AM whose node is not known.
        let mut loose: BTreeMap<&str, Vec<Container>> = BTreeMap::new();
        let mut loosen = |label: &str, owner, size: &Size| {
            let container = Container { owner, size: self.resource(size), node: 0 };
            self.pool(label).into_iter().for_each(|pool| loose.entry(pool).or_default().push(container.clone()));
        };
        for (index, app) in apps.iter().enumerate().filter(|(_, app)| app.stage >= Stage::Launched) {
            let am = app.am.as_ref().filter(|_| app.holds_am());
            let node = app.am_node.as_deref().and_then(|alias| self.find(alias)).filter(|_| am.is_some());
            let am_label = am.map(|am| am_label(app, am, node.map(|node| self.label(node))));
            match (am, node, &am_label) {
                (Some(am), Some(node), _) => {
                    loads[node].wanted -= self.resource(am);
                    loads[node].count = loads[node].count.map(|count| count - 1);
                    placed[index].am = Some(node);
                }
                (Some(am), None, Some(label)) => loosen(label, 2 * index + 1, am),
                _ => {}
            }
            for (label, size) in tasks(app, am_label.as_deref().zip(am)) {
                loosen(label, 2 * index, &size);
            }
        }
        for (pool, mut containers) in loose {
            let nodes = &self.pools[pool];
            pack(&mut containers, &nodes.iter().map(|&node| loads[node].clone()).collect::<Vec<_>>());
            for Container { owner, size, node } in containers {
                let (app, node) = (&mut placed[owner / 2], nodes[node]);
                match owner % 2 {
                    0 => {
                        *app.tasks.entry((self.label(node), self.size(size))).or_default().entry(node).or_default() += 1
                    }
                    _ => app.am = app.am.or(Some(node)),
                }
            }
        }
        self.reserve(apps, replies, &mut placed);
        placed
    }

    fn load(&self, node: &LiveNode) -> Load {
        let spare_memory = (node.entry.size.memory - node.used.memory).max(0);
        Load { wanted: self.resource(&node.used), count: node.containers, spare_memory }
    }

    /// A reservation is on a node that lacks the room for it. Among such nodes, the likeliest is that of the queue's
    /// latest reservation, and then one whose free room another ask could have used.
    fn reserve(&self, apps: &[LiveApp], replies: &Replies, placed: &mut [Placed]) {
        let free = |node: usize| self.nodes[node].entry.size.minus(&self.nodes[node].used);
        let holders: BTreeMap<_, _> =
            replies.reservations.iter().filter_map(|(node, app)| Some((self.find(node)?, app))).collect();
        let latest = replies.last_reservation.as_ref().and_then(|(node, queue)| Some((self.find(node)?, queue)));
        let latest = latest.filter(|&(node, _)| free(node).memory > 0);
        let mut open = self.pools.clone();
        let waiting_ams = apps.iter().filter(|app| app.stage < Stage::Launched).filter_map(|app| app.am.as_ref());
        let asked: BTreeSet<_> =
            apps.iter().flat_map(|app| &app.asks).map(|ask| &ask.size).chain(waiting_ams).collect();
        let usefulness = |node: usize| {
            let free = free(node);
            (asked.iter().take(MOST_SIZES).filter(|size| self.fits(size, &free)).count(), free)
        };
        open.values_mut().for_each(|nodes| nodes.sort_by_cached_key(|&node| Reverse(usefulness(node))));
        let wanted = apps.iter().enumerate().flat_map(|(index, app)| {
            reservations(app, self.nodes.len()).into_iter().map(move |(label, ask, size)| (index, label, ask, size))
        });
        let mut wanted: Vec<_> = wanted.collect();
        wanted.sort_by(|a, b| b.3.cmp(&a.3));
        for (app, label, ask, size) in wanted {
            let Some(nodes) = self.pool(label).and_then(|pool| open.get_mut(pool)) else { continue };
            let is_own = |node: &usize| holders.get(node).is_some_and(|holder| **holder == apps[app].id);
            let is_likely = |&node: &usize| {
                let capacity = &self.nodes[node].entry.size;
                !holders.contains_key(&node) && self.fits(&size, capacity) && !self.fits(&size, &free(node))
            };
            let is_latest = |node: &usize| latest == Some((*node, &apps[app].queue)) && is_likely(node);
            let place = nodes.iter().position(is_own).or_else(|| nodes.iter().position(is_latest));
            let place = place.or_else(|| nodes.iter().position(is_likely));
            if let Some(place) = place.or(nodes.len().checked_sub(1)) {
                placed[app].reservations.push(Reservation { ask, size, node: nodes.remove(place) });
            }
        }
    }
}

/// The partition whose use includes the AM.
fn am_label(app: &LiveApp, am: &Size, of_node: Option<String>) -> String {
    let has_it = |label: &String| app.usage.get(label).is_some_and(|usage| usage.used.memory >= am.memory);
    let candidates = of_node.into_iter().chain([app.am_label.clone().unwrap_or_default()]);
    candidates.chain(app.usage.keys().cloned()).find(has_it).unwrap_or_default()
}

/// What the application holds beside its AM, as containers that are as alike as may be.
fn tasks<'a>(app: &'a LiveApp, am: Option<(&str, &Size)>) -> Vec<(&'a str, Size)> {
    let rest = app.usage.iter().map(|(label, usage)| match am {
        Some((am_label, am)) if am_label == label => (label, usage.used.minus(am)),
        _ => (label, usage.used.clone()),
    });
    let rest: Vec<_> = rest.filter(|(_, rest)| rest.memory > 0).collect();
    let mut vcores: i64 = rest.iter().map(|(_, rest)| rest.vcores.max(1)).sum();
    let mut left = app.containers.map_or(vcores.min(MOST_GUESSED), |count| count - i64::from(am.is_some()));
    let mut tasks = Vec::new();
    for (later_labels, (label, rest)) in (0..rest.len() as i64).rev().zip(rest) {
        let count = ((left * rest.vcores.max(1) + vcores / 2) / vcores).min(left - later_labels).clamp(1, rest.memory);
        (left, vcores) = (left - count, vcores - rest.vcores.max(1));
        tasks.extend(rest.split(count).into_iter().map(|size| (label.as_str(), size)));
    }
    tasks
}

/// Splits each partition's reserved amount into as few of the application's asks as give that sum.
fn reservations(app: &LiveApp, most: usize) -> Vec<(&str, Option<usize>, Size)> {
    let mut found = Vec::new();
    for (label, usage) in app.usage.iter().filter(|(_, usage)| usage.reserved.memory > 0) {
        let asks = app.asks.iter().enumerate().map(|(index, ask)| (Some(index), &ask.size));
        let am = app.am.iter().filter(|_| app.stage < Stage::Launched).map(|am| (None, am));
        let asks: Vec<_> = asks.chain(am).filter(|(_, size)| size.memory > 0).collect();
        let times = |size: &Size, total: &Size| {
            let count = total.memory / size.memory;
            (total.memory % size.memory == 0 && total.vcores == count * size.vcores).then_some(count as usize)
        };
        let mut rest = usage.reserved.clone();
        while rest.memory > 0 && found.len() < most {
            let whole = asks.iter().filter(|(_, size)| times(size, &rest).is_some());
            let whole = whole.min_by_key(|(_, size)| times(size, &rest));
            let (ask, size) =
                match whole.or(asks.iter().filter(|(_, size)| size.fits_in(&rest)).max_by_key(|ask| ask.1)) {
                    Some(&(ask, size)) => (ask, size.clone()),
                    None => (None, rest.clone()),
                };
            rest = rest.minus(&size);
            found.push((label.as_str(), ask, size));
        }
    }
    found
}
