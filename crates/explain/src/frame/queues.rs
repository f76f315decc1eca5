//! Queues and their applications.

use yarnscope_core::{
    App, AppId, Attempt, FairShares, PartitionId, QueueState, QueueView, RequestKey, Resource, StarvationTimer,
};
use yarnscope_sim::{Breach, GroupKind};
use yarnscope_view::units::count;
use yarnscope_view::{AppRow, AskRow, Countdown, FairRow, Listing, NodeRow, Page, QueueRow, Share};

use super::{FrameBuilder, is_found, page};
use crate::describe::app_state;

/// A tree of more queues than this starts folded.
pub const LONG_TREE: usize = 25;

impl FrameBuilder<'_> {
    pub(super) fn queues(&self, apps: &[AppRow]) -> Page<QueueRow> {
        let (describer, window) = (self.describer, &self.view.queues);
        let queues = describer.rm.queues();
        let crowded = self.follow.is_some() && queues.len() > window.count as usize;
        let folds = self.large && !crowded && window.search.is_empty();
        let mut rows = Vec::new();
        for partition in describer.partitions() {
            let empty = describer.rm.partition_total(partition).is_zero();
            // By queue: whether its children are left out.
            let mut shut = vec![false; queues.iter().map(|queue| queue.index() + 1).max().unwrap_or(0)];
            for view in queues.iter().skip(1).map(|&queue| describer.rm.queue(queue, partition)) {
                let hidden = view.parent.is_some_and(|parent| shut[parent.index()]);
                let folded =
                    folds && !view.leaf && (queues.len() > LONG_TREE) != self.view.filter.toggled.contains(&view.id.0);
                shut[view.id.index()] = hidden || folded;
                let in_use = !(view.used + view.reserved + view.pending).is_zero();
                let default = partition == PartitionId::DEFAULT && (!empty || describer.partitions().count() == 1);
                let relevant = if crowded { apps.iter().any(|app| app.queue == Some(view.id.0)) } else { !hidden };
                if (default || in_use || !view.guarantee.is_zero()) && relevant && is_found(window, &view.path) {
                    rows.push((view, partition, folded));
                }
            }
        }
        page(window, rows, |(view, partition, folded)| QueueRow { folded, ..self.queue(&view, partition, apps) })
    }

    fn queue(&self, view: &QueueView, partition: PartitionId, apps: &[AppRow]) -> QueueRow {
        let own = apps.iter().filter(|app| app.queue == Some(view.id.0));
        let shares = own.map(|app| Share { app: app.id, amount: self.used_in(app, partition) });
        let mut ideals = self.round().into_iter().flat_map(|round| &round.shares);
        QueueRow {
            id: view.id.0,
            path: view.path.to_string(),
            partition: self.describer.label(partition).into(),
            depth: view.path.matches('.').count().saturating_sub(1) as u32,
            leaf: view.leaf,
            folded: false,
            summary: self.queue_summary(view),
            total: self.amount(self.describer.rm.partition_total(partition)),
            used: self.amount(view.used),
            used_by: shares.filter(|share| share.amount > 0).collect(),
            reserved: self.amount(view.reserved),
            pending: self.amount(view.pending),
            guarantee: self.amount(view.guarantee),
            maximum: self.amount(view.maximum),
            are_limits_unknown: false,
            ideal: ideals
                .find(|share| (share.queue, share.partition) == (view.id, partition))
                .map(|share| self.amount(share.ideal)),
            fair: view.fair.as_ref().map(|fair| self.fair(fair)),
        }
    }

    fn used_in(&self, app: &AppRow, partition: PartitionId) -> i64 {
        let describer = self.describer;
        if describer.partitions().count() == 1 {
            return app.used;
        }
        let containers = describer.attempt(AppId(app.id)).into_iter().flat_map(Attempt::containers);
        let here = containers.filter(|(_, node)| describer.scenario.nodes[node.index()].partition == partition);
        here.filter_map(|(id, _)| describer.rm.container(id)).map(|container| self.amount(container.info.size)).sum()
    }

    fn queue_summary(&self, view: &QueueView) -> String {
        let owed = view.fair.map_or(view.guarantee, |fair| fair.instantaneous);
        let (used, reserved) = (self.amount(view.used), self.amount(view.reserved));
        // A fair share says nothing of the types that its policy does not divide.
        let over = if view.fair.is_some() && self.amount(owed) == 0 { 0 } else { used - self.amount(owed) };
        let mut summary = self.text(used);
        if reserved > 0 {
            summary += &format!(" + {} reserved", self.text(reserved));
        } else if over > 0 {
            summary += &format!(" · {} over", self.text(over));
        }
        if view.state != QueueState::Running {
            summary += " · stopped";
        }
        summary
    }

    fn fair(&self, fair: &FairShares) -> FairRow {
        let countdown = |label: &str, timer: Option<StarvationTimer>| {
            timer.map(|timer| Countdown { label: label.into(), since_ms: timer.since, fires_ms: timer.fires_at })
        };
        let timers = [
            countdown("below minimum share", fair.min_share_timer),
            countdown("below fair share", fair.fair_share_timer),
        ];
        FairRow {
            weight: fair.weight,
            instantaneous: self.amount(fair.instantaneous),
            steady: self.amount(fair.steady),
            demand: self.amount(fair.demand),
            timers: timers.into_iter().flatten().collect(),
        }
    }

    pub(super) fn apps(&self, nodes: &[NodeRow]) -> Page<AppRow> {
        let (describer, window) = (self.describer, &self.view.apps);
        // Those that ended give way if more will come than fit.
        let crowded = window.search.is_empty() && describer.scenario.apps.len() > window.count as usize;
        let subject = self.content.subjects().0;
        let mut on_stage: Vec<_> = nodes.iter().flat_map(|node| &node.containers).map(|block| block.app).collect();
        on_stage.sort();
        let subtree = self.subtree();
        let listed = |app: &&App| {
            let named = || is_found(window, describer.app(app.id)) || is_found(window, &app.user);
            if self.large && self.follow.is_none() {
                let kind = match self.view.filter.listing {
                    Listing::Live => !app.state.is_final() || !window.search.is_empty(),
                    Listing::Waiting => {
                        app.attempt.as_ref().is_some_and(|attempt| attempt.outstanding().next().is_some())
                    }
                    Listing::All => true,
                };
                return kind && subtree.as_ref().is_none_or(|(_, within)| within(app.queue)) && named();
            }
            let competes =
                |followed| describer.queue_id(followed) == app.queue || on_stage.binary_search(&app.id.0).is_ok();
            let relevant = !(crowded && app.state.is_final()) && self.follow.is_none_or(competes);
            named() && (relevant || [subject, self.follow].contains(&Some(app.id)))
        };
        let mut apps: Vec<_> = describer.rm.apps().filter(listed).collect();
        apps.sort_by_key(|app| app.id);
        page(window, apps, |app| self.app(app))
    }

    fn app(&self, app: &App) -> AppRow {
        let attempt = app.attempt.as_deref();
        let mut row = AppRow {
            id: app.id.0,
            name: self.describer.app(app.id).into(),
            user: app.user.to_string(),
            queue: app.queue.map(|queue| queue.0),
            state: app_state(app.state),
            summary: String::new(),
            containers: attempt.map_or(0, |attempt| attempt.container_count() as u32),
            used: self.amount(attempt.map_or(Resource::ZERO, Attempt::used)),
            reserved: self.amount(attempt.map_or(Resource::ZERO, Attempt::reserved)),
            preempted: app.preempted,
            asks: attempt.map_or(Vec::new(), |attempt| self.asks(attempt)),
            hang: self.hang(app.id),
        };
        let wanted = attempt.and_then(|attempt| attempt.outstanding().next()).map(|ask| match ask.key {
            RequestKey::AM => "waiting for its AM".into(),
            _ => format!("waiting for {}", self.describer.sizes(ask.count, ask.size)),
        });
        let parts = [
            (row.containers > 0 || wanted.is_none()).then(|| count(row.containers.into(), "container")),
            wanted.or_else(|| (row.used > 0).then(|| self.text(row.used))),
            (row.preempted > 0).then(|| format!("{} preempted", row.preempted)),
        ];
        row.summary = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        row
    }

    fn hang(&self, app: AppId) -> Option<Countdown> {
        let describer = self.describer;
        describer.sim.violations().iter().rev().take(100).find_map(|violation| {
            let (label, fires_ms) = match violation.breach {
                Breach::DeadContainerDelivered { container } if container.id.app() == app => (
                    format!("hangs on dead {}", describer.container(&container)),
                    describer.sim.master(app)?.gives_up_at(container.id),
                ),
                Breach::RequestLost { container } if container.id.app() == app => ("a request is lost".into(), None),
                Breach::StarvedDespiteRoom { app: starved, threshold, .. } if starved == app => {
                    let since_ms = violation.time.saturating_sub(threshold);
                    let starving = Countdown { label: "starves beside room".into(), since_ms, fires_ms: None };
                    return describer.sim.is_ongoing(violation).then_some(starving);
                }
                _ => return None,
            };
            describer.sim.is_ongoing(violation).then_some(Countdown { label, since_ms: violation.time, fires_ms })
        })
    }

    fn asks(&self, attempt: &Attempt) -> Vec<AskRow> {
        let describer = self.describer;
        let row = |key: RequestKey, size, outstanding, client| AskRow {
            priority: key.priority,
            is_am: key == RequestKey::AM,
            size: self.amount(size),
            size_text: describer.size(size),
            outstanding,
            client,
            needed: None,
        };
        let Some(master) = describer.sim.master(attempt.id.app) else {
            return attempt.outstanding().map(|ask| row(ask.key, ask.size, ask.count, None)).collect();
        };
        let groups = master.rows().zip(&describer.scenario.apps[attempt.id.app.index()].groups);
        let rows = groups.filter_map(|(client, group)| {
            let outstanding = attempt.outstanding().find(|ask| ask.key == client.key).map_or(0, |ask| ask.count);
            let size = describer.rm.normalise(group.size);
            let needed = (group.kind == GroupKind::Service).then_some(client.needed);
            (outstanding > 0 || client.requested > 0 || needed.is_some())
                .then(|| AskRow { needed, ..row(client.key, size, outstanding, Some(client.requested)) })
        });
        rows.collect()
    }
}
