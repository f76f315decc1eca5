//! When each application's waits end, so that a frame can look ahead without simulating.

use yarnscope_core::{AppId, Event, Millis, NodeId};
use yarnscope_explain::describe::Describer;
use yarnscope_sim::{Step, WaitReason};

/// Once this many grants are kept, only those that end a longer gap are added.
const MAX_GRANTS: usize = 100_000;
pub(crate) const SHORT_GAP: Millis = 30_000;

#[derive(Clone, Copy)]
pub(crate) struct Grant {
    /// The step of the application's grant before this one.
    after: u64,
    /// How long the application had waited in all by then.
    waited: Millis,
    /// The part of `waited` in which nothing was in the way.
    turn: Millis,
    pub step: u64,
    pub time: Millis,
    pub node: NodeId,
    pub cause: RoomMadeBy,
}

/// What happened in the same step to make room.
#[derive(Clone, Copy)]
pub(crate) enum RoomMadeBy {
    Nothing,
    ExitOf(AppId),
}

pub(crate) enum Next {
    Grant(Grant),
    /// Within [`SHORT_GAP`].
    Soon,
    Never,
}

#[derive(Clone, Default)]
struct History {
    kept: Vec<Grant>,
    latest: Option<(u64, Millis)>,
}

pub(crate) struct Grants {
    apps: Vec<History>,
    kept: usize,
}

impl Grants {
    pub fn new(apps: usize) -> Self {
        Self { apps: vec![History::default(); apps], kept: 0 }
    }

    pub fn observe(&mut self, describer: Describer, step: &Step, number: u64) {
        let mut cause = RoomMadeBy::Nothing;
        for event in &step.events {
            match event {
                Event::NodeFreed { container } | Event::Ended { container, node_freed: true, .. } => {
                    cause = RoomMadeBy::ExitOf(container.id.app());
                }
                Event::Allocated { container, .. } => {
                    let history = &mut self.apps[container.id.app().index()];
                    let before = history.latest.replace((number, step.time));
                    if self.kept < MAX_GRANTS || before.is_none_or(|(_, time)| step.time - time > SHORT_GAP) {
                        let waits = describer.sim.waited(container.id.app());
                        let after = before.map_or(0, |(step, _)| step);
                        history.kept.push(Grant {
                            after,
                            waited: waits.iter().map(|(_, length)| length).sum(),
                            turn: waits
                                .iter()
                                .filter(|(reason, _)| *reason == WaitReason::Turn)
                                .map(|(_, length)| length)
                                .sum(),
                            step: number,
                            time: step.time,
                            node: container.node,
                            cause,
                        });
                        self.kept += 1;
                    }
                }
                _ => {}
            }
        }
    }

    /// The length and last moment of the longest wait between grants, up to the latest state.
    pub fn longest(&self, latest: Describer, app: AppId) -> Option<(Millis, Millis)> {
        let (mut waited, mut turn) = (0, 0);
        let mut waits: Vec<_> = Vec::new();
        for grant in &self.apps[app.index()].kept {
            let (length, unhindered) = (grant.waited.saturating_sub(waited), grant.turn.saturating_sub(turn));
            // The last heartbeat or two of a long wait say nothing of its cause.
            let tail = if 2 * unhindered < length { unhindered } else { 0 };
            let time = grant.time.saturating_sub(tail + 1);
            // 0:19 reads better than 0:19.999.
            waits.push((length, if length - tail > 1000 { time - time % 1000 } else { time }));
            (waited, turn) = (grant.waited, grant.turn);
        }
        waits.extend(latest.sim.is_waiting(app).then(|| (latest.waited(app).saturating_sub(waited), latest.sim.now())));
        waits.into_iter().filter(|&(length, _)| length > 0).min_by_key(|&(length, _)| Millis::MAX - length)
    }

    /// The application's first grant after this step.
    pub fn next(&self, app: AppId, step: u64) -> Next {
        let History { kept, latest } = &self.apps[app.index()];
        match kept.get(kept.partition_point(|grant| grant.step <= step)) {
            Some(grant) if grant.after <= step => Next::Grant(*grant),
            _ if latest.is_some_and(|(latest, _)| latest > step) => Next::Soon,
            _ => Next::Never,
        }
    }
}
