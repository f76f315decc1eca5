//! A large cluster as a whole.

use crate::units::{grouped, rough_amount};
use crate::view::{Cell, Group, Heat, Sign};

fn many(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

impl Heat {
    pub fn per_cent_booked(&self) -> i64 {
        self.vitals.booked.saturating_mul(100) / self.vitals.total.max(1)
    }

    pub fn headline(&self) -> String {
        let waiting = match self.vitals.waiting {
            0 => "no application waits".into(),
            1 => "1 application waits".into(),
            count => format!("{} wait", many(count as usize, "application")),
        };
        format!("The cluster is {}% full, and {waiting}.", self.per_cent_booked())
    }

    pub fn detail(&self) -> String {
        let vitals = self.vitals;
        let [booked, total] = [vitals.booked, vitals.total].map(|amount| rough_amount(&self.resource.name, amount));
        let reserved =
            (vitals.reserved_nodes > 0).then(|| format!("{} reserved", many(vitals.reserved_nodes as usize, "node")));
        let marked =
            (vitals.marked > 0).then(|| format!("{} marked for preemption", many(vitals.marked as usize, "container")));
        let held = format!("{booked} of {total} booked, in {}", many(vitals.containers as usize, "container"));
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
        let booked = self.cells.iter().map(|cell| usize::from(cell.warmth.booked)).sum::<usize>();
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
        match self.warmth.sign {
            Sign::None => format!("{}% booked", self.warmth.booked),
            sign @ (Sign::Down | Sign::Absent) => sign.as_str().into(),
            sign => format!("{}% booked, {}", self.warmth.booked, sign.as_str()),
        }
    }
}
