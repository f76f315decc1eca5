//! A heat map in words.

use crate::units::{grouped, rough_amount};
use crate::{Cell, Group, HeatMap, NodeFlag};

fn many(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

impl HeatMap {
    pub fn per_cent_booked(&self) -> i64 {
        self.totals.booked.saturating_mul(100) / self.totals.total.max(1)
    }

    pub fn headline(&self) -> String {
        let waiting = match self.totals.waiting {
            0 => "no application waits".into(),
            1 => "1 application waits".into(),
            count => format!("{} wait", many(count as usize, "application")),
        };
        format!("The cluster is {}% full, and {waiting}.", self.per_cent_booked())
    }

    pub fn detail(&self) -> String {
        let totals = self.totals;
        let [booked, total] = [totals.booked, totals.total].map(|amount| rough_amount(&self.resource.name, amount));
        let reserved =
            (totals.reserved_nodes > 0).then(|| format!("{} reserved", many(totals.reserved_nodes as usize, "node")));
        let marked =
            (totals.marked > 0).then(|| format!("{} marked for preemption", many(totals.marked as usize, "container")));
        let held = format!("{booked} of {total} booked, in {}", many(totals.containers as usize, "container"));
        [held].into_iter().chain(reserved).chain(marked).collect::<Vec<_>>().join("; ") + "."
    }

    /// Such as "12 nodes used by J1".
    pub fn lit_nodes(&self) -> Option<String> {
        let highlight = self.highlight.as_ref()?;
        Some(format!("{} {highlight}", many(self.cells().filter(|cell| cell.lit).count(), "node")))
    }
}

impl Group {
    /// Such as "r7: 40 nodes, 82% booked on average".
    pub fn summary(&self) -> String {
        let booked = self.cells.iter().map(|cell| usize::from(cell.load.booked)).sum::<usize>();
        format!(
            "{}: {}, {}% booked on average",
            self.name,
            many(self.cells.len(), "node"),
            booked / self.cells.len().max(1)
        )
    }
}

impl Cell {
    /// Such as "94% booked, reserved".
    pub fn summary(&self) -> String {
        match self.load.flag {
            NodeFlag::None => format!("{}% booked", self.load.booked),
            flag @ (NodeFlag::Down | NodeFlag::Absent | NodeFlag::Unknown) => flag.into_str().into(),
            flag => format!("{}% booked, {}", self.load.booked, flag.into_str()),
        }
    }
}
