//! The stretches of a run in which one party has acted and another does not know yet.
//! A fault that lands inside one is far likelier to find a race than one at a random time.

use std::collections::BTreeMap;

use fastrand::Rng;
use yarnscope_core::{ContainerId, ContainerInfo, Event, Millis};
use yarnscope_sim::{Step, WorldEvent};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum WindowKind {
    /// The RM has reserved a node, and waits for room.
    Reserved,
    /// The RM has allocated, and the AM has not collected.
    Uncollected,
    /// The AM has collected, and the RM has not seen the container run.
    Unseen,
    /// The container runs, and every party knows it.
    Running,
    /// The process has exited, and the RM has not heard.
    Unreported,
    /// The RM has killed, and the node has not confirmed.
    Exiting,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub container: ContainerInfo,
    opens: Millis,
    closes: Millis,
}

impl Window {
    /// Timed events run before the heartbeats of their instant, so the last instant is still inside.
    pub fn moment(&self, rng: &mut Rng) -> Millis {
        rng.u64(self.opens + 1..=self.closes)
    }
}

/// Draws one window of each kind, evenly, in one pass over a run.
pub(crate) struct WindowSampler {
    rng: Rng,
    /// Windows must open at or after this time.
    from: Millis,
    open: BTreeMap<ContainerId, (WindowKind, ContainerInfo, Millis)>,
    drawn: BTreeMap<WindowKind, (u32, Window)>,
}

impl WindowSampler {
    pub fn new(rng: Rng, from: Millis) -> Self {
        Self { rng, from, open: BTreeMap::new(), drawn: BTreeMap::new() }
    }

    pub fn observe(&mut self, step: &Step) {
        for event in &step.events {
            let (container, kind) = match *event {
                Event::Reserved { container } => (container, Some(WindowKind::Reserved)),
                Event::Allocated { container, .. } => (container, Some(WindowKind::Uncollected)),
                Event::Acquired { container } => (container, Some(WindowKind::Unseen)),
                Event::Launched { container } => (container, Some(WindowKind::Running)),
                Event::Ended { container, node_freed, .. } => (container, (!node_freed).then_some(WindowKind::Exiting)),
                Event::Unreserved { container, .. } | Event::NodeFreed { container } => (container, None),
                _ => continue,
            };
            self.enter(container, kind, step.time);
        }
        for event in &step.world {
            if let WorldEvent::Exited { container, .. } = *event
                && self.open.get(&container.id).is_some_and(|&(kind, ..)| kind == WindowKind::Running)
            {
                self.enter(container, Some(WindowKind::Unreported), step.time);
            }
        }
    }

    /// Each kind of window is as likely as any other, however many there were of it.
    pub fn finish(mut self, end: Millis) -> Option<Window> {
        while let Some((_, &(_, container, _))) = self.open.first_key_value() {
            self.enter(container, None, end);
        }
        let kinds = u32::try_from(self.drawn.len()).ok().filter(|&kinds| kinds > 0)?;
        self.drawn.values().nth(self.rng.u32(..kinds) as usize).map(|&(_, window)| window)
    }

    fn enter(&mut self, container: ContainerInfo, kind: Option<WindowKind>, now: Millis) {
        let left = match kind {
            Some(kind) => self.open.insert(container.id, (kind, container, now)),
            None => self.open.remove(&container.id),
        };
        let Some((kind, _, opened)) = left else { return };
        let window = Window { container, opens: opened.max(self.from), closes: now };
        if window.opens < window.closes {
            let (seen, kept) = self.drawn.entry(kind).or_insert((0, window));
            *seen += 1;
            if self.rng.u32(..*seen) == 0 {
                *kept = window;
            }
        }
    }
}
