//! The steps that led up to a moment, as a sequence diagram with the idle heartbeats between them.

use yarnscope_core::{Input, Millis, NodeId};
use yarnscope_explain::StepContent;
use yarnscope_explain::describe::Describer;
use yarnscope_explain::frame::FrameBuilder;
use yarnscope_explain::step_event::input;
use yarnscope_view::units::{duration, grouped};
use yarnscope_view::{Decision, Failure, Party, Position, Recent, RowKind, Sequence, SequenceRow, StepKind, View};

use crate::Run;
use crate::cursor::Cursor;

const MOST_LANES: usize = 7;
/// So few nodes all have a lane, whether or not they take part.
const FEW_NODES: usize = 3;
/// More instants of idle heartbeats in a row are folded.
const MOST_IDLE_ROWS: usize = 4;

pub(crate) type DecisionOf = fn(&Run, &Cursor) -> Option<Decision>;

impl Run {
    pub(crate) fn recent(&mut self, at: &Position, steps: u32, decision_of: DecisionOf) -> Result<Recent, Failure> {
        let (now, last) = (self.go(at, None)?, self.cursor.number);
        let trailing = self.trailing.get_or_insert_with(|| Cursor::new(&self.timeline));
        while !trailing.approach(&self.timeline, &self.index, last.saturating_sub(steps.into()), &mut { u64::MAX }) {}
        let (mut cursor, mut rows, mut decision) = (trailing.clone(), Vec::new(), None);
        let mut silence = Silence::after(&cursor);
        while cursor.number < last {
            cursor.forward(&self.index, &mut |_, _| {});
            let describer = cursor.describer();
            rows.extend(silence.until(describer, Some(&cursor.content)));
            rows.extend(
                describer.sequence(&cursor.content).into_iter().map(|row| SequenceRow { step: cursor.number, ..row }),
            );
            silence = Silence::after(&cursor);
            decision = decision_of(self, &cursor).or(decision);
        }
        while now > cursor.time && cursor.sim.step_until(now).is_some() {}
        rows.extend(silence.until(cursor.describer(), None));
        Ok(Recent { sequence: in_lanes(cursor.describer(), rows), decision })
    }

    pub(crate) fn decision(&self, cursor: &Cursor) -> Option<Decision> {
        let (describer, content, view, kind) = (cursor.describer(), &cursor.content, &View::default(), self.resource);
        let builder = FrameBuilder {
            describer,
            content,
            view,
            kind,
            follow: None,
            selected: None,
            large: false,
            standing_round: None,
        };
        let parts = Some(builder.working()).filter(|parts| !parts.is_empty())?;
        Some(Decision {
            step: cursor.number,
            time_ms: cursor.time,
            headline: content.caption(describer).headline,
            parts,
        })
    }
}

/// The state at a step, as far as it bears on the idle heartbeats that follow. The simulator skips those, but they come at
/// fixed times.
struct Silence {
    /// What every row of it has in common.
    row: SequenceRow,
    /// Each node that is up, with its latest heartbeat and what an idle one says.
    nodes: Vec<(u32, Millis, String)>,
    renewals: u32,
}

impl Silence {
    fn after(cursor: &Cursor) -> Self {
        let describer = cursor.describer();
        let up = describer.rm.nodes().filter(|node| describer.sim.node_manager(node.id).is_up());
        let nodes =
            up.map(|node| (node.id.0, describer.sim.last_heartbeat(node.id), describer.idle_heartbeat(node.id)));
        let row = SequenceRow {
            step: cursor.number,
            time_ms: cursor.time,
            kind: RowKind::Fold,
            label: String::new(),
            about: StepKind::Note,
            app: None,
            awaits_exit: describer.awaits_exit(),
        };
        Self { row, nodes: nodes.collect(), renewals: renewals(describer) }
    }

    /// `next` is the step that ends it, whose own heartbeat is not idle.
    fn until(&self, describer: Describer, next: Option<&StepContent>) -> Vec<SequenceRow> {
        let interval = describer.rm.config().liveness.node_heartbeat_interval;
        let busy = match next {
            Some(StepContent::Step(step)) if let Some(Input::NodeHeartbeat(beat)) = input(step) => Some(beat.node.0),
            _ => None,
        };
        let (mut beats, mut most) = (Vec::new(), 0);
        for (node, before, label) in &self.nodes {
            let last = describer.sim.last_heartbeat(NodeId(*node)).saturating_sub(if busy == Some(*node) {
                interval
            } else {
                0
            });
            let count = last.saturating_sub(*before).div_ceil(interval);
            most = most.max(count);
            beats.extend((0..count).take(MOST_IDLE_ROWS + 1).map(|back| (last - back * interval, *node, label)));
        }
        beats.sort();
        let instants: Vec<_> = beats.chunk_by(|a, b| a.0 == b.0).collect();
        let renewed = renewals(describer).saturating_sub(self.renewals);
        if instants.len() > MOST_IDLE_ROWS {
            let renewing = if renewed > 0 { format!(": renewed {}×", grouped(renewed.into())) } else { String::new() };
            let label = format!("heartbeat × {}, {}{renewing}", grouped(most), duration(most * interval));
            return vec![SequenceRow { label, time_ms: beats[beats.len() - 1].0, ..self.row.clone() }];
        }
        let row = |instant: &[(Millis, u32, &String)]| SequenceRow {
            time_ms: instant[0].0,
            kind: RowKind::IdleHeartbeats(instant.iter().map(|&(_, node, _)| node).collect()),
            label: instant
                .iter()
                .map(|&(.., label)| label)
                .max_by_key(|label| label.len())
                .cloned()
                .unwrap_or_default(),
            ..self.row.clone()
        };
        instants.into_iter().map(row).collect()
    }
}

fn renewals(describer: Describer) -> u32 {
    let reservations = describer.rm.nodes().filter_map(|node| node.reservation.as_ref());
    reservations.map(|reserved| describer.renewals(&reserved.info)).max().unwrap_or(0)
}

/// Gives lanes to the parties that took part last. What the others did is told on the lane of whom they spoke with.
fn in_lanes(describer: Describer, mut rows: Vec<SequenceRow>) -> Sequence {
    let few =
        describer.rm.nodes().map(|node| Party::Node(node.id.0)).filter(|_| describer.rm.nodes().count() <= FEW_NODES);
    let mut parties = vec![Party::ResourceManager];
    for party in few.chain(rows.iter().rev().flat_map(|row| row.kind.parties())) {
        if parties.len() < MOST_LANES && !parties.contains(&party) {
            parties.push(party);
        }
    }
    parties.sort();
    let name = |party| match party {
        Party::App(app) => describer.app(yarnscope_core::AppId(app)),
        Party::ResourceManager => "RM",
        Party::Node(node) => describer.node(NodeId(node)),
    };
    rows.retain_mut(|row| {
        if let RowKind::IdleHeartbeats(nodes) = &mut row.kind {
            nodes.retain(|&node| parties.contains(&Party::Node(node)));
            return !nodes.is_empty();
        }
        let (shown, hidden): (Vec<_>, Vec<_>) =
            row.kind.parties().into_iter().partition(|party| parties.contains(party));
        if let Some(&hidden) = hidden.first() {
            row.label = format!("{}: {}", name(hidden), row.label);
            row.kind = RowKind::Act(shown.first().copied().unwrap_or(Party::ResourceManager));
        }
        true
    });
    Sequence { lanes: parties.into_iter().map(|party| (party, name(party).into())).collect(), rows }
}
