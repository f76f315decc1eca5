//! Answers to "why?" at one moment. Every rule is applied by the scheduler itself, to this moment or to a copy of it.

mod app;
mod node_and_queue;
mod queue_reach;

pub use app::{about_app, holders};
pub use node_and_queue::{about_node, about_queue};
use yarnscope_core::{AppId, AppState, Check, Diagnosis};
use yarnscope_sim::{Doubt, Wait, WaitReason};
use yarnscope_view::{CheckRow, Section};

use crate::describe::Describer;

/// The rules that bear on a wait, without those that go without saying.
pub fn checks(describer: Describer, app: AppId, diagnosis: &Diagnosis) -> Vec<CheckRow> {
    let shown =
        |check: &&Check| Some(&check.rule) == diagnosis.obstacle() || !describer.goes_without_saying(&check.rule);
    let checks = diagnosis
        .checks
        .iter()
        .filter(shown)
        .map(|check| describer.check(&check.rule, check.passed, diagnosis.partition));
    checks.chain(describer.starvation(app).filter(|_| diagnosis.obstacle().is_none())).collect()
}

/// Those that wait in a snapshot: first any that has not started, then by how much of its guarantee the queue holds.
pub fn by_need(describer: Describer) -> Vec<AppId> {
    let apps =
        (0..describer.scenario.apps.len()).map(AppId::from_index).take_while(|_| describer.scenario.is_snapshot());
    let need = |app: AppId| {
        let is_brief = matches!(describer.sim.wait(app)?, Wait::Unknown(Doubt::NothingInTheWay));
        let started = describer.rm.app(app).filter(|app| app.state == AppState::Running).and_then(|app| app.queue);
        let percent_held = started.map(|queue| {
            let owed =
                describer.across_partitions(queue, |view| view.fair.map_or(view.guarantee, |fair| fair.instantaneous));
            100 * describer.across_partitions(queue, |view| view.used).memory() / owed.memory().max(1)
        });
        Some(((started.is_some(), is_brief, percent_held), app))
    };
    let mut needs: Vec<_> = apps.filter_map(need).collect();
    needs.sort();
    needs.into_iter().map(|(_, app)| app).collect()
}

pub fn waits_for_nodes(diagnosis: &Diagnosis) -> bool {
    matches!(WaitReason::of(diagnosis), WaitReason::NoNodeFits | WaitReason::RoomWithheld | WaitReason::Turn)
}

pub fn section(question: &str, lines: Vec<String>) -> Section {
    Section { question: question.into(), lines, properties: Vec::new(), step: None }
}
