//! Allocation for one application: which ask goes on which node (Hadoop's `RegularContainerAllocator`).

mod scan;

use super::failed_search::{CountedAsk, Counter, FailedSearch};
use super::heartbeat::Pass;
use super::search::Limits;
use super::{CapacityScheduler, SchedulingMode};
use crate::asks::AskRow;
use crate::behaviour::{Behaviour, MultiNodeReservation, PatchRenewal};
use crate::cluster::Cluster;
use crate::rm_state::Context;
use crate::{
    AppId, Attempt, Config, ContainerInfo, Journal, Locality, Node, NodeId, PartitionId, Place, QueueId, Release,
    RequestKey, Resource, Rule, Trace,
};

/// A container or reservation that has yet to be committed (Hadoop's `ResourceCommitRequest`).
#[derive(Clone, Copy, Debug)]
pub(super) struct Proposal {
    pub app: AppId,
    pub key: RequestKey,
    pub size: Resource,
    pub node: NodeId,
    pub locality: Locality,
    pub action: Action,
    /// The node of the reservation that is being retried.
    pub retried: Option<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// `trade` is a node whose reservation is given up for this. `kills` is for lazy preemption.
    Allocate {
        trade: Option<NodeId>,
        kills: bool,
    },
    Reserve,
    Renew,
}

/// Hadoop's `ContainerAllocation`: a proposal, or how much to skip without one.
pub(super) enum Verdict {
    Propose(Proposal),
    SkipKey,
    SkipApp,
    SkipQueue,
}

pub(super) struct Allocator<'a> {
    scheduler: &'a CapacityScheduler,
    config: &'a Config,
    cluster: &'a Cluster,
    attempt: &'a mut Attempt,
    journal: &'a mut Journal,
    limits: &'a Limits,
    failed_search: &'a mut FailedSearch,
    pass: Pass,
    /// The row of the ask table being served.
    at: usize,
    retried: Option<NodeId>,
}

impl CapacityScheduler {
    pub(super) fn allocator<'a>(
        &'a self,
        cx: &'a mut Context,
        pass: Pass,
        app: AppId,
        limits: &'a Limits,
        failed_search: &'a mut FailedSearch,
    ) -> Allocator<'a> {
        let rm = &mut *cx.rm;
        Allocator {
            scheduler: self,
            config: &rm.config,
            cluster: &rm.cluster,
            attempt: rm.apps.attempt_mut(app),
            journal: cx.journal,
            limits,
            failed_search,
            pass,
            at: 0,
            retried: None,
        }
    }

    /// `shouldAllocOrReserveNewContainer`. Failed retries let reservations outnumber the asks, and
    /// sooner for small containers.
    #[inline]
    pub(super) fn may_add_container(&self, config: &Config, queue: QueueId, row: &AskRow, retries: u32) -> bool {
        let reserved = row.reservations.len();
        if reserved < row.total.count as usize {
            return true;
        }
        let calculator = self.config.calculator;
        let maximum = self.tree[queue].config.maximum_allocation.unwrap_or(config.maximum_allocation);
        let size_factor =
            calculator.ratio(row.size, maximum).min(calculator.ratio(maximum - config.minimum_allocation, maximum));
        let starvation = (retries as f32 / reserved as f32 * (1.0 - size_factor)) as usize;
        starvation + row.total.count as usize > reserved
    }

    /// `canAssign`: the number of missed offers that must be exceeded. No delay is longer than the cluster has nodes.
    #[inline]
    pub(super) fn locality_delay(&self, row: &AskRow, level: Locality, nodes: u32) -> i64 {
        let (rack_delay, additional) = (self.config.node_locality_delay, self.config.rack_locality_additional_delay);
        let delay = match level {
            Locality::RackLocal => rack_delay.into(),
            _ if row.places.is_empty() => -1,
            _ if additional >= 0 => i64::from(rack_delay) + i64::from(additional),
            _ => (row.total.count as f32 * (row.places.len() as f32 / nodes as f32).min(1.0)) as i64,
        };
        delay.min(nodes.into())
    }

    /// `checkHeadroom`: whether the ask fits its queue's room, counting reservations that could be given up for it.
    pub(super) fn fits_headroom(
        &self,
        (config, cluster): (&Config, &Cluster),
        attempt: &Attempt,
        partition: PartitionId,
        size: Resource,
        limits: &Limits,
    ) -> bool {
        let tradable =
            if self.config.reservations_continue_looking { attempt.usage[partition].reserved } else { Resource::ZERO };
        match config.release {
            Release::V3_3 => !self.config.calculator.less(cluster.total, limits.headroom + tradable, size),
            Release::V3_4 => self.config.calculator.fits(size, limits.headroom + tradable),
        }
    }
}

impl Allocator<'_> {
    /// Tries the application's asks in order of priority.
    pub fn propose(&mut self) -> Verdict {
        for at in self.attempt.asks.open_range() {
            self.at = at;
            if self.row().total.count > 0 {
                match self.scan_candidates() {
                    Verdict::SkipKey => {}
                    verdict => return verdict,
                }
            }
        }
        Verdict::SkipApp
    }

    pub fn retry(&mut self, reservation: ContainerInfo) -> Option<Proposal> {
        self.at = self.attempt.asks.rows().iter().position(|row| row.key == reservation.key)?;
        self.retried = Some(reservation.node);
        match self.scan_candidates() {
            Verdict::Propose(proposal) => Some(proposal),
            _ => None,
        }
    }

    /// `preCheckForNodeCandidateSet`: the checks that do not count as an offer. A reservation has passed them already.
    fn precheck(&mut self, node: &Node) -> Option<Verdict> {
        if self.retried.is_some() {
            return None;
        }
        let (lending, nodes) = (self.pass.mode == SchedulingMode::IgnoreExclusivity, self.cluster.node_count);
        let borrowing_delay =
            |this: &Self| Rule::BorrowingDelay { missed: this.row().unlabelled_misses, needed: nodes };
        if lending && self.attempt.waits_for_am() && !self.config.am.allow_non_exclusive_allocation {
            self.note(node, borrowing_delay);
            return Some(Verdict::SkipApp);
        }
        let (size, requested) = (self.row().size, self.row().partition);
        if requested != self.pass.mode.asks_for(node.partition) {
            self.note(node, |_| Rule::PartitionMatches { requested });
            return Some(Verdict::SkipKey);
        }
        if !self.scheduler.config.reservations_continue_looking && !self.may_add_container() {
            // The search is repeated so that its trace can show why the application starves.
            self.failed_search.is_valid = false;
            self.note(node, Self::enough_reservations);
            return Some(Verdict::SkipKey);
        }
        if !self.scheduler.fits_headroom((self.config, self.cluster), self.attempt, node.partition, size, self.limits) {
            self.note(node, |this| this.scheduler.room_rule(this.pass, this.queue(), size, this.limits));
            return Some(Verdict::SkipQueue);
        }
        if requested == PartitionId::DEFAULT {
            let row = self.row_mut();
            row.unlabelled_misses = row.unlabelled_misses.saturating_add(1);
            self.count_ask(Counter::UnlabelledMisses);
        }
        self.failed_search.is_valid &= !lending && self.pass.node.is_some();
        if lending && self.row().unlabelled_misses < nodes {
            self.note(node, borrowing_delay);
            return Some(Verdict::SkipApp);
        }
        None
    }

    fn offer(&mut self, node: &Node) -> Verdict {
        self.failed_search.is_valid &= self.attempt.blacklist.is_empty() && self.row().is_location_free();
        if self.attempt.blacklists(node) {
            self.note(node, |_| Rule::NodeBlacklisted);
            return Verdict::SkipApp;
        }
        let offers = self.row().offers;
        self.row_mut().offers = offers.saturating_add(1);
        self.count_ask(Counter::Offers);
        let verdict = self.try_localities(node);
        if matches!(verdict, Verdict::SkipKey) && self.retried.is_none() {
            self.row_mut().offers = offers;
        }
        verdict
    }

    /// `assignContainersOnNode`: node-local, then rack-local, then off-switch.
    fn try_localities(&mut self, node: &Node) -> Verdict {
        if let Some(rack) = self.row().wanted_at(Place::Rack(node.rack)) {
            let on_node = self.row().wanted_at(Place::Node(node.id)).is_some();
            if on_node && let Some(proposal) = self.fit(node, Locality::NodeLocal) {
                return Verdict::Propose(proposal);
            }
            if !rack.relax {
                if !on_node {
                    self.note(node, |_| Rule::StrictLocality);
                }
                return Verdict::SkipKey;
            }
            if let Some(proposal) = self.fit_after_delay(node, Locality::RackLocal) {
                return Verdict::Propose(proposal);
            }
        }
        if !self.row().total.relax {
            self.note(node, |_| Rule::StrictLocality);
            return Verdict::SkipKey;
        }
        self.fit_after_delay(node, Locality::OffSwitch).map_or(Verdict::SkipApp, Verdict::Propose)
    }

    fn fit_after_delay(&mut self, node: &Node, level: Locality) -> Option<Proposal> {
        let (missed, needed) =
            (self.row().offers, self.scheduler.locality_delay(self.row(), level, self.cluster.node_count));
        if i64::from(missed) > needed || (level == Locality::OffSwitch && self.retried.is_some()) {
            return self.fit(node, level);
        }
        self.note(node, |_| Rule::LocalityDelay { level, missed, needed: needed as u32 });
        None
    }

    /// `assignContainer`: allocates if the node has the room, and reserves if it could have it.
    fn fit(&mut self, node: &Node, locality: Locality) -> Option<Proposal> {
        let (calculator, size, free) = (self.scheduler.config.calculator, self.row().size, node.free());
        if !calculator.fits(size, node.capacity) {
            self.failed_search.is_valid = false;
            self.note(node, |_| Rule::NodeLargeEnough { request: size, capacity: node.capacity });
            return None;
        }
        let has_room = calculator.holds_one(free, size);
        // Hadoop looks for victims only if exactly zero containers fit, not on a node overallocated by one or more.
        let kills = !has_room
            && !node.killable.is_zero()
            && calculator.holds_one(free + size + size.map(|need| need - 1), size)
            && self.below_guarantee()
            && calculator.fits(size, free + node.killable);

        if !(has_room || kills) {
            self.failed_search.want(size);
            self.note(node, |_| Rule::NodeHasRoom { request: size, free });
        }
        let action = match (has_room || kills, self.retried) {
            (true, Some(_)) => Action::Allocate { trade: None, kills },
            (false, Some(_)) if self.skips_renewal() => return None,
            (false, Some(_)) => Action::Renew,
            (true, None) => Action::Allocate { trade: self.reservation_to_trade(node).ok()?, kills },
            (false, None) if self.may_add_container() && self.excess().is_none() => Action::Reserve,
            (false, None) => return None,
        };
        Some(Proposal {
            app: self.attempt.id.app,
            key: self.row().key,
            size,
            node: node.id,
            locality,
            action,
            retried: self.retried,
        })
    }

    fn skips_renewal(&self) -> bool {
        let Behaviour { multi_node_reservation, patch_renewal, .. } = self.config.behaviour;
        self.scheduler.config.multi_node_placement
            && (multi_node_reservation, patch_renewal) == (MultiNodeReservation::SkipRenewal, PatchRenewal::Skip)
    }

    /// By how much one more container would overstep the queue's or the user's limit.
    fn excess(&self) -> Option<Resource> {
        let calculator = self.scheduler.config.calculator;
        let excess =
            calculator.max(self.cluster.total, self.row().size - self.limits.headroom, self.limits.user_excess);
        (self.scheduler.config.reservations_continue_looking && calculator.any_positive(excess)).then_some(excess)
    }

    /// `findNodeToUnreserve`. At a limit, or with every ask already covered by reservations, room elsewhere may be
    /// taken only in exchange for one sufficient reservation under the same key.
    fn reservation_to_trade(&mut self, node: &Node) -> Result<Option<NodeId>, ()> {
        let covered = self.scheduler.config.reservations_continue_looking && !self.may_add_container();
        let Some(needed) = self.excess().or(covered.then_some(self.row().size)) else { return Ok(None) };
        let (row, cluster, calculator) = (self.row(), self.cluster, self.scheduler.config.calculator);
        let suffices =
            |node: &&Node| node.reservation.as_ref().is_some_and(|held| calculator.fits(needed, held.info.size));
        let reserved = row.reservations.iter().map(|&node| &cluster[node]).filter(suffices);
        let traded = reserved.min_by_key(|node| row.reservation_table.bucket(node.java_hash)).map(|node| node.id);
        if traded.is_none() {
            self.note(node, |_| Rule::ReservationToTrade { needed });
        }
        traded.map(Some).ok_or(())
    }

    fn may_add_container(&self) -> bool {
        self.scheduler.may_add_container(self.config, self.queue(), self.row(), self.row().re_reservations)
    }

    fn enough_reservations(&self) -> Rule {
        Rule::EnoughReservations { reserved: self.row().reservations.len() as u32, outstanding: self.row().total.count }
    }

    /// Only a queue below its guarantee may have killable containers killed for it.
    fn below_guarantee(&self) -> bool {
        let share = &self.scheduler.tree[self.queue()].shares[self.pass.partition];
        self.scheduler.config.calculator.less(self.cluster.total, share.used, share.guarantee)
    }

    /// Hadoop resets the counts of missed offers on proposing, even if the proposal is then refused.
    fn reset_counters(&mut self, node: &Node, locality: Locality) {
        if self.retried.is_some() {
            return;
        }
        let rack_resets = self.scheduler.config.rack_locality_full_reset;
        let row = self.row_mut();
        if locality == Locality::NodeLocal || (locality == Locality::RackLocal && rack_resets) {
            row.offers = 0;
        }
        if node.partition == PartitionId::DEFAULT {
            row.unlabelled_misses = 0;
        }
    }

    #[inline]
    fn note(&mut self, node: &Node, rule: impl FnOnce(&Self) -> Rule) {
        if self.journal.explain {
            let skipped = Trace::Skipped { app: Some(self.attempt.id.app), node: Some(node.id), rule: rule(self) };
            self.journal.trace(|| skipped);
        }
    }

    fn count_ask(&mut self, counter: Counter) {
        self.failed_search.count(CountedAsk { attempt: self.attempt.id, key: self.row().key, counter });
    }

    fn queue(&self) -> QueueId {
        self.attempt.owner.queue
    }

    fn row(&self) -> &AskRow {
        &self.attempt.asks.rows()[self.at]
    }

    fn row_mut(&mut self) -> &mut AskRow {
        &mut self.attempt.asks.rows_mut()[self.at]
    }
}
