//! The rows of the queue tree.

use yarnscope_core::{AppId, Attempt, FairShares, PartitionId, QueueId, StarvationTimer};
use yarnscope_view::{AppRow, Countdown, FairRow, Page, QueueRow, Share};

use super::figures::{QueueFigures, TreeFigures};
use super::{FrameBuilder, is_found, page};

/// A tree of more queues than this starts folded.
pub const LONG_TREE: usize = 25;

impl FrameBuilder<'_> {
    pub(super) fn queues(&self, apps: &[AppRow]) -> Page<QueueRow> {
        let mut rows = self.queue_rows(TreeFigures::of(self.describer, self.kind), apps);
        for row in &mut rows.items {
            let (id, partition) = (QueueId(row.id), self.describer.rm.config().partition(&row.partition));
            let partition = partition.unwrap_or(PartitionId::DEFAULT);
            let own = apps.iter().filter(|app| app.queue == Some(row.id));
            let shares = own.map(|app| Share { app: app.id, amount: self.used_in(app, partition) });
            row.used_by = shares.filter(|share| share.amount > 0).collect();
            let mut ideals = self.round().into_iter().flat_map(|round| &round.shares);
            let ideal = ideals.find(|share| (share.queue, share.partition) == (id, partition));
            row.ideal = ideal.map(|share| self.amount(share.ideal));
            row.fair = self.describer.rm.queue(id, partition).fair.as_ref().map(|fair| self.fair(fair));
        }
        rows
    }

    /// The rows that the view lists, as far as the figures tell.
    pub(super) fn queue_rows(&self, tree: TreeFigures, apps: &[AppRow]) -> Page<QueueRow> {
        let (describer, window) = (self.describer, &self.view.queues);
        let crowded = self.follow.is_some() && tree.count > window.count as usize;
        let folds = self.large && !crowded && window.search.is_empty();
        // By queue: whether its children are left out.
        let mut shut =
            vec![false; tree.queues.iter().map(|queue| queue.id.max(queue.parent) as usize + 1).max().unwrap_or(0)];
        let mut listed = Vec::new();
        for queue in tree.queues {
            let hidden = shut[queue.parent as usize];
            let folded =
                folds && !queue.is_leaf && (tree.count > LONG_TREE) != self.view.filter.toggled.contains(&queue.id);
            shut[queue.id as usize] = hidden || folded;
            let relevant = if crowded { apps.iter().any(|app| app.queue == Some(queue.id)) } else { !hidden };
            if relevant && is_found(window, &describer.path(QueueId(queue.id))) {
                listed.push((queue, folded));
            }
        }
        page(window, listed, |(queue, folded)| {
            let path = describer.path(QueueId(queue.id));
            QueueRow {
                id: queue.id,
                path: path.to_string(),
                partition: describer.label(PartitionId::from_index(queue.partition)).into(),
                depth: path.matches('.').count().saturating_sub(1) as u32,
                leaf: queue.is_leaf,
                folded,
                summary: self.queue_summary(&queue),
                total: tree.totals[queue.partition],
                used: queue.used,
                reserved: queue.reserved,
                pending: queue.pending,
                guarantee: queue.guarantee,
                maximum: queue.maximum,
                fair: queue.fair_share.map(|instantaneous| FairRow { instantaneous, ..FairRow::default() }),
                ..QueueRow::default()
            }
        })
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

    fn queue_summary(&self, queue: &QueueFigures) -> String {
        // A fair share says nothing of the types that its policy does not divide.
        let over =
            if queue.fair_share == Some(0) { 0 } else { queue.used - queue.fair_share.unwrap_or(queue.guarantee) };
        let mut summary = self.text(queue.used);
        if queue.reserved > 0 {
            summary += &format!(" + {} reserved", self.text(queue.reserved));
        } else if over > 0 {
            summary += &format!(" · {} over", self.text(over));
        }
        if queue.is_stopped {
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
}
