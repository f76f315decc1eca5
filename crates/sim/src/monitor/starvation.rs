//! `starved-despite-room`: no limit is in an application's way, a node has the room, and still it
//! gets nothing.
//!
//! Once that has lasted, a *probe* has the RM explain one round of heartbeats, and its traces give the cause.

use std::collections::BTreeMap;
use std::mem::take;

use yarnscope_core::{AppId, Event, Input, Millis, Rule, Trace};
use yarnscope_pack::Pack;

use super::RunState;
use super::waits::Waits;
use crate::{Breach, Cause, Step, Violation, WaitReason};

/// The most heartbeats that one probe looks at.
const PROBED_HEARTBEATS: u32 = 16;

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Starvation {
    /// The applications that the current probe is about, with what its traces have shown.
    suspects: BTreeMap<AppId, Option<Evidence>>,
    heartbeats_left: u32,
    /// For each application reported, the start of its wait.
    pub reported: BTreeMap<AppId, Millis>,
    next_probe: Millis,
}

/// Ordered by weight: a trace about the application itself says more than one about another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
struct Evidence {
    own: bool,
    cause: Cause,
}

impl Starvation {
    pub fn is_probing(&self) -> bool {
        self.heartbeats_left > 0
    }

    pub fn observe(&mut self, run: &RunState, step: &Step) {
        let heartbeat =
            step.exchange.as_ref().is_some_and(|exchange| matches!(exchange.input, Input::NodeHeartbeat(_)));
        if !(self.is_probing() && heartbeat) {
            return;
        }
        self.heartbeats_left -= 1;
        let queue = |app| run.rm.app(app).and_then(|app| app.queue);
        let mut scanning_for = None;
        for event in &step.events {
            match event {
                // Waiting behind others that are being served is no starvation.
                Event::Allocated { .. } => {
                    self.suspects.retain(|_, evidence| evidence.is_some_and(|evidence| evidence.own))
                }
                Event::Trace(trace) => {
                    if let Trace::Candidates { app, .. } = **trace {
                        scanning_for = Some(app);
                    }
                    let Some((actor, cause)) = obstruction(trace, scanning_for) else { continue };
                    for (&suspect, evidence) in &mut self.suspects {
                        let own = suspect == actor;
                        let cause = match cause {
                            _ if own => Some(cause),
                            Cause::ProposalOnReservedNode => Some(cause),
                            Cause::ReservationBarsOtherNodes => None,
                            _ => (queue(suspect) == queue(actor)).then_some(Cause::ReservationEndsTurn),
                        };
                        *evidence = (*evidence).max(cause.map(|cause| Evidence { own, cause }));
                    }
                }
                _ => {}
            }
        }
    }

    pub fn review(&mut self, run: &RunState, waits: &Waits, any_reservation: bool, found: &mut Vec<Violation>) {
        let period_start = |app| {
            waits
                .current
                .get(&app)
                .filter(|wait| wait.reason == WaitReason::Turn)
                .map(|wait| wait.since.max(wait.served))
        };
        let (threshold, interval) = (run.scenario.starved_after, run.scenario.config.liveness.node_heartbeat_interval);
        self.heartbeats_left = 0;
        for (app, evidence) in take(&mut self.suspects) {
            if let (Some(since), Some(evidence)) =
                (period_start(app).filter(|since| since + threshold <= run.now), evidence)
            {
                self.reported.insert(app, since);
                found.extend(breach(run, app).map(|breach| run.violation(evidence.cause, breach)));
            }
        }
        self.reported.retain(|&app, &mut since| period_start(app) == Some(since));

        // A reservation can keep an application from other nodes only in a scan, or if it cannot be traded.
        let config = run.rm.config().capacity();
        let blocks = config.is_some_and(|config| config.multi_node_placement || !config.reservations_continue_looking);
        if blocks && any_reservation && run.now >= self.next_probe {
            let due = |&app: &AppId| period_start(app).is_some_and(|since| since + threshold <= run.now + interval);
            let suspects = waits.apps().filter(due).filter(|app| !self.reported.contains_key(app));
            self.suspects = suspects.map(|app| (app, None)).collect();
            if !self.suspects.is_empty() {
                (self.heartbeats_left, self.next_probe) = (PROBED_HEARTBEATS, run.now + 2 * interval);
            }
        }
    }
}

/// The application for which a search ended without placing anything, and how.
fn obstruction(trace: &Trace, scanning_for: Option<AppId>) -> Option<(AppId, Cause)> {
    match *trace {
        // Outside a scan, a renewal is only the routine visit to the reserved node.
        Trace::ReservationRenewed { container, .. } if scanning_for == Some(container.id.app()) => {
            Some((container.id.app(), Cause::ReservationStopsScan))
        }
        Trace::TurnEnded { reservation } => Some((reservation.id.app(), Cause::ReservationEndsTurn)),
        Trace::ProposalRefused { app, node, rule: Rule::NodeReserved { node: reserved, .. }, .. }
            if reserved == node =>
        {
            Some((app, Cause::ProposalOnReservedNode))
        }
        Trace::ProposalRefused { app, rule: Rule::NodeReserved { .. }, .. } => Some((app, Cause::FulfilmentRefused)),
        Trace::Skipped { app: Some(app), rule: Rule::EnoughReservations { .. }, .. } => {
            Some((app, Cause::ReservationBarsOtherNodes))
        }
        _ => None,
    }
}

fn breach(run: &RunState, app: AppId) -> Option<Breach> {
    let diagnosis = run.rm.diagnose(app).filter(|diagnosis| diagnosis.obstacle().is_none())?;
    let (node, free) = diagnosis.checks.iter().find_map(|check| match check.rule {
        Rule::AnyNodeFits { roomiest, .. } => roomiest,
        _ => None,
    })?;
    // The RM counts a silent node's room until the node expires, but nothing could run there.
    run.nodes[node.index()].is_up().then_some(Breach::StarvedDespiteRoom {
        app,
        request: diagnosis.size,
        node,
        free,
        threshold: run.scenario.starved_after,
    })
}
