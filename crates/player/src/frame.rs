//! The frame at a position, with the wait that it explains.

use std::sync::Arc;

use yarnscope_core::{AppId, Millis};
use yarnscope_explain::frame::FrameBuilder;
use yarnscope_view::{AppRow, Failure, Frame, HeatMap, Position, StepKind, View, Wait};

use crate::Run;

/// A function, so that a program that shows no heat map links none.
pub(crate) type HeatMapOf = fn(&FrameBuilder, Millis) -> Option<Arc<HeatMap>>;

impl Run {
    pub fn frame(&mut self, at: &Position, view: &View) -> Result<Frame, Failure> {
        let follow = self.known_app(view.follow);
        let time_ms = self.go(at, follow)?;
        let (describer, content, number) = (self.cursor.describer(), &self.cursor.content, self.cursor.number);
        let chosen = view.resource.map(usize::from).filter(|&kind| kind < describer.rm.config().resource_types.len());
        let (selected, kind) = (self.known_app(view.selected).or(follow), chosen.unwrap_or(self.resource));
        let large = self.index.large && !view.paged;
        let standing_round = self.index.round_at(number);
        let builder = FrameBuilder { describer, content, view, follow, selected, large, kind, standing_round };
        let frame = Frame { heat: (self.heat_map)(&builder, time_ms), ..builder.build(time_ms) };
        Ok(Frame {
            step: self.step(),
            last: number == self.index.last.number,
            reserves: self.index.key_moments.iter().any(|moment| moment.kind == StepKind::Reserve),
            wait: selected.map_or_else(|| self.most_telling_wait(&frame), |app| self.wait(describer, app)),
            ..frame
        })
    }

    fn most_telling_wait(&self, frame: &Frame) -> Option<Wait> {
        let describer = self.cursor.describer();
        if frame.heat.is_some() {
            // Among thousands of steps a second, the oldest wait stays long enough to be read.
            return describer.sim.waiting_apps().find_map(|app| self.wait(describer, app));
        }
        let is_below_guarantee = |app: &&AppRow| {
            frame.queues.items.iter().any(|queue| Some(queue.id) == app.queue && queue.used < queue.guarantee)
        };
        let asking = frame.apps.items.iter().filter(|app| app.asks.iter().any(|ask| ask.outstanding > 0));
        let (owed, others): (Vec<_>, Vec<_>) = asking.partition(is_below_guarantee);
        (self.cursor.content.subjects().0.into_iter())
            .chain(self.waiting_at_start.first().copied())
            .chain(owed.into_iter().chain(others).map(|app| AppId(app.id)))
            .chain(describer.sim.waiting_apps())
            .find_map(|app| self.wait(describer, app))
    }
}
