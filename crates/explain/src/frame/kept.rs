//! A large cluster at one moment in some tens of kilobytes, from which its picture is drawn without a replay.

use yarnscope_view::{Frame, Millis, View, decode, encode};

use super::FrameBuilder;
use super::figures::{AppFigures, TreeFigures};
use super::heat_map::ClusterLoad;
use crate::StepContent;
use crate::describe::Describer;

pub struct KeptMoment {
    load: ClusterLoad,
    /// The queues, and the applications that had not ended, encoded.
    lists: Box<[u8]>,
}

impl KeptMoment {
    /// `kind` is the type of resource.
    pub fn of(describer: Describer, kind: usize) -> Self {
        let live = describer.rm.apps().filter(|app| !app.state.is_final());
        let apps: Vec<_> = live.map(|app| AppFigures::of(app, kind)).collect();
        Self { load: ClusterLoad::of(describer, kind), lists: encode(&(TreeFigures::of(describer, kind), apps)).into() }
    }

    pub fn size_in_bytes(&self) -> usize {
        self.load.size_in_bytes() + self.lists.len()
    }

    /// A frame that has only the heat map and the lists, as of `time_ms`. `later` is the same run at that time or after
    /// it, and gives the names, and the applications that had ended.
    pub fn frame(&self, time_ms: Millis, later: Describer, view: &View) -> Frame {
        let (tree, live): (TreeFigures, Vec<AppFigures>) = decode(&self.lists).expect("this program encoded them");
        let (kind, content) = (self.load.kind, &StepContent::Start);
        let (follow, selected, standing_round) = (None, None, None);
        let builder =
            FrameBuilder { describer: later, content, view, follow, selected, large: true, kind, standing_round };
        let mut live = live.into_iter().peekable();
        let apps = later.rm.apps().filter_map(|app| {
            let had_ended = || app.finished.is_some_and(|finished| finished <= time_ms);
            live.next_if(|kept| kept.id == app.id.0).or_else(|| had_ended().then(|| AppFigures::of(app, kind)))
        });
        let mut heat = self.load.heat(later, view.filter.grouping, time_ms);
        builder.light(&mut heat, None);
        Frame {
            time_ms,
            resource: later.resource_kind(kind),
            queues: builder.queue_rows(tree, &[]),
            apps: builder.app_rows(&mut { apps }, &[]),
            heat: Some(heat.into()),
            ..Frame::default()
        }
    }
}
