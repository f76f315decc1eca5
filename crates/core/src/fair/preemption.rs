//! Marking containers for starved applications, and killing them (Hadoop's `FSPreemptionThread`).

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use yarnscope_pack::Pack;

use super::victims::{Request, VictimSearch};
use super::{FairRule, FairScheduler};
use crate::asks::{AskEntry, AskRow, RecoverableRequests};
use crate::behaviour::KilledBeforeAcquired;
use crate::java_order::{HashTable, request_key_hash, string_hash};
use crate::rm_state::{Context, RmState};
use crate::{
    AppId, AttemptId, Calculator, Container, ContainerId, ContainerInfo, ContainerState, EndCause, Millis, NodeId,
    Place, PreemptionReason, RackId, Resource, Rule, Trace,
};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Preemptions {
    /// The scheduled kills, soonest first. Hadoop never cancels one.
    kills: VecDeque<(Millis, ContainerId)>,
    /// The requests of victims that ended before their kill, and that their AM never acquired.
    ended_victims: Vec<RecoverableRequests>,
    /// What is being freed on each node, and for which attempt, oldest first
    /// (`FSSchedulerNode.resourcesPreemptedForApp`).
    pub earmarks: BTreeMap<NodeId, Vec<(AttemptId, Resource)>>,
}

impl Preemptions {
    pub fn next_kill(&self) -> Option<Millis> {
        self.kills.front().map(|&(time, _)| time)
    }

    /// Called for every container that ends.
    pub fn note_end(&mut self, rm: &RmState, container: &Container) {
        let uncollected = container.state == ContainerState::Allocated
            && rm.config.behaviour.killed_before_acquired == KilledBeforeAcquired::Restore;
        if uncollected && self.kills.iter().any(|&(_, victim)| victim == container.info.id) {
            self.ended_victims.push(rm.recoverable_requests(container));
        }
    }

    pub fn earmarks_on(&self, node: NodeId) -> &[(AttemptId, Resource)] {
        self.earmarks.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn is_earmarked(&self, node: NodeId, attempt: AttemptId) -> bool {
        self.earmarks_on(node).iter().any(|&(holder, _)| holder == attempt)
    }

    /// Counts a new container against its application's earmark.
    pub fn fulfil(&mut self, node: NodeId, attempt: AttemptId, size: Resource) {
        self.retain_earmarks(node, |holder, earmarked| {
            if holder == attempt {
                *earmarked = earmarked.saturating_sub(size);
            }
            !earmarked.is_zero()
        });
    }

    fn earmark(&mut self, node: NodeId, attempt: AttemptId, size: Resource) {
        let earmarks = self.earmarks.entry(node).or_default();
        match earmarks.iter_mut().find(|(holder, _)| *holder == attempt) {
            Some((_, earmarked)) => *earmarked += size,
            None => earmarks.push((attempt, size)),
        }
    }

    fn retain_earmarks(&mut self, node: NodeId, mut keep: impl FnMut(AttemptId, &mut Resource) -> bool) {
        let Some(earmarks) = self.earmarks.get_mut(&node) else { return };
        earmarks.retain_mut(|(holder, earmarked)| keep(*holder, earmarked));
        if earmarks.is_empty() {
            self.earmarks.remove(&node);
        }
    }
}

/// How many requests of this size fit in a deficit. Only memory counts, whatever the policy.
pub(super) fn affordable(deficit: Resource, request: Resource) -> u32 {
    Calculator::Memory.ratio(deficit, request).floor() as u32
}

/// Keeps an ask from being counted again at a wider or narrower level (`VisitedResourceRequestTracker`).
#[derive(Default)]
struct Visited {
    anywhere: bool,
    racks: BTreeSet<RackId>,
    racks_of_nodes: BTreeSet<RackId>,
}

impl Visited {
    fn visit(&mut self, scheduler: &FairScheduler, rm: &RmState, place: Place) -> bool {
        let (rack, own, other) = match place {
            Place::Any => {
                self.anywhere |= self.racks.is_empty() && self.racks_of_nodes.is_empty();
                return self.anywhere;
            }
            Place::Rack(rack) if scheduler.rack(rack).is_empty() => return false,
            Place::Rack(rack) => (rack, &mut self.racks, &self.racks_of_nodes),
            Place::Node(node) => {
                let Some(node) = rm.cluster.get(node) else { return false };
                (node.rack, &mut self.racks_of_nodes, &self.racks)
            }
        };
        let fresh = !self.anywhere && !other.contains(&rack);
        if fresh {
            own.insert(rack);
        }
        fresh
    }
}

/// A row's entries in the order of Hadoop's map, in which a rack counts as named `/rack-<id>`.
fn entries_in_java_order(rm: &RmState, row: &AskRow) -> Vec<(Place, AskEntry)> {
    let total = (row.total.count > 0).then_some((Place::Any, row.total));
    let mut entries: Vec<_> = row.places.iter().map(|(&place, &wanted)| (place, wanted)).chain(total).collect();
    HashTable::holding(entries.len() + 1).sort(&mut entries, |(place, _)| match *place {
        Place::Node(node) => rm.cluster.get(node).map_or(0, |node| string_hash(&node.host)),
        Place::Rack(rack) => string_hash(&format!("/rack-{}", rack.0)),
        Place::Any => string_hash("*"),
    });
    entries
}

impl FairScheduler {
    pub(super) fn preempt_for(&mut self, cx: &mut Context, starved: Vec<AppId>) {
        let settings = &self.settings.preemption;
        let kill_at = cx.now.saturating_add(settings.wait_before_kill);
        // Hadoop means to add four heartbeats, but reads their interval before it is set.
        let next_check = kill_at.saturating_add(settings.wait_before_next_check);
        let mut search = VictimSearch::default();
        for id in starved {
            let app = &mut self.apps[id];
            app.starvation.next_check = next_check;
            let (of_fair_share, of_min_share) = (app.starvation.of_fair_share, app.starvation.of_min_share);
            cx.journal.trace(|| Trace::Starved {
                app: id,
                used: app.used,
                share: app.share,
                of_fair_share,
                of_min_share,
            });
            for (request, count) in self.starved_requests(cx, id) {
                for _ in 0..count {
                    let Some(victims) = search.victims(self, cx.rm, request) else {
                        let rule = Rule::Fair(FairRule::VictimsExist { request: request.size });
                        cx.journal.trace(|| Trace::Skipped { app: Some(id), node: None, rule });
                        break;
                    };
                    if victims.is_empty() {
                        break;
                    }
                    victims.into_iter().for_each(|victim| self.mark(cx, victim, id, kill_at));
                }
            }
        }
    }

    pub(super) fn kill_due(&mut self, cx: &mut Context) {
        while let Some((_, container)) = self.preemptions.kills.pop_front_if(|(time, _)| *time <= cx.now) {
            cx.end_container(self, container, EndCause::Preempted);
            self.restore_again(cx, container);
        }
    }

    /// Hadoop kills a victim even if it has ended, and so restores an uncollected one's request a
    /// second time, to whichever attempt is current.
    fn restore_again(&mut self, cx: &mut Context, victim: ContainerId) {
        let ended_victims = &mut self.preemptions.ended_victims;
        let Some(at) = ended_victims.iter().position(|recoverable| recoverable.container.id == victim) else { return };
        let recoverable = ended_victims.swap_remove(at);
        let Some(attempt) = &cx.rm.apps[victim.app()].attempt else { return };
        // Hadoop restores the `ResourceRequest` that the attempt's table shares, which later grants have counted down.
        let used_up = attempt.id == victim.attempt
            && attempt.asks.row(recoverable.container.key).is_none_or(|row| row.total.count == 0);
        if !used_up {
            cx.restore_request(self, &recoverable, true);
        }
    }

    /// Drops the node's earmarks for applications that are no longer starved, and returns the rest.
    pub(super) fn current_earmarks(&mut self, rm: &RmState, node: NodeId) -> Vec<(AppId, Resource)> {
        let mut current = Vec::new();
        for &(attempt, earmarked) in self.preemptions.earmarks_on(node) {
            if let Some(app) = self.apps.current(attempt)
                && self.is_starved(rm, app)
                && !(app.starvation.of_fair_share.is_zero() && app.starvation.of_min_share.is_zero())
            {
                current.push((attempt, earmarked));
            }
        }
        self.preemptions.retain_earmarks(node, |holder, &mut earmarked| current.contains(&(holder, earmarked)));
        current.into_iter().map(|(attempt, earmarked)| (attempt.app, earmarked)).collect()
    }

    /// The asks that fit in the application's deficit: in hash order, not by priority.
    fn starved_requests(&self, cx: &mut Context, id: AppId) -> Vec<(Request, u32)> {
        let (app, rm) = (&self.apps[id], &*cx.rm);
        let mut rows: Vec<_> = app.keys.iter().filter_map(|&key| rm.apps.attempt(id).asks.row(key)).collect();
        HashTable::holding(rows.len() + 1).sort(&mut rows, |row| request_key_hash(row.key));
        let entries =
            rows.into_iter().flat_map(|row| entries_in_java_order(rm, row).into_iter().map(move |entry| (row, entry)));

        let (mut deficit, mut requests) = (app.starvation.deficit(), Vec::new());
        let mut visited: BTreeMap<_, Visited> = BTreeMap::new();
        for (row, (place, wanted)) in entries {
            if deficit.is_zero() {
                break;
            }
            if !visited.entry((row.key.priority, row.size)).or_default().visit(self, rm, place) {
                continue;
            }
            let most = affordable(deficit, row.size);
            if most == 0 && requests.is_empty() {
                let rule = Rule::Fair(FairRule::DeficitHoldsRequest { request: row.size, deficit });
                cx.journal.trace(|| Trace::Skipped { app: Some(id), node: None, rule });
            }
            // A request that Hadoop has to trim forgets that it was strict.
            let (count, relax) = (wanted.count.min(most), wanted.relax || most < wanted.count);
            if count > 0 {
                requests.push((Request { size: row.size, place, relax }, count));
                deficit = deficit.sub_non_negative(row.size * count);
            }
        }
        requests
    }

    fn mark(&mut self, cx: &mut Context, victim: ContainerInfo, starved: AppId, kill_at: Millis) {
        self.apps[victim.id.app()].mark(victim.id, victim.size);
        self.preemptions.earmark(victim.node, self.apps[starved].attempt, victim.size);
        self.preemptions.kills.push_back((kill_at, victim.id));
        cx.mark_for_preemption(victim.id, kill_at, PreemptionReason::Starved(starved));
    }
}
