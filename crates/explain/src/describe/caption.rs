//! A step in one sentence, and its cause in one or two more.

use yarnscope_core::{ContainerInfo, Event, NodeId, Resource, Trace};
use yarnscope_sim::{Step, WorldEvent};
use yarnscope_view::StepKind;

use super::{Describer, list};
use crate::importance::Importance;
use crate::step_event::{StepEvent, headline_event, step_events};

/// How many of a step's lesser events its detail mentions.
const MAX_OTHER_EVENTS: usize = 3;

#[derive(Default)]
pub struct Caption {
    pub headline: String,
    pub detail: String,
}

impl Caption {
    pub fn new(headline: String, detail: impl Into<String>) -> Self {
        Self { headline, detail: detail.into() }
    }

    pub fn add(&mut self, sentence: &str) {
        if !self.detail.is_empty() && !sentence.is_empty() {
            self.detail.push(' ');
        }
        self.detail.push_str(sentence);
    }
}

/// Events of one step that are told in one sentence.
pub(super) struct EventGroup<'a> {
    pub step: &'a Step,
    pub members: Vec<StepEvent<'a>>,
}

impl<'a> EventGroup<'a> {
    pub fn containers(&self) -> impl Iterator<Item = &'a ContainerInfo> {
        self.members.iter().filter_map(|member| member.container())
    }

    pub fn size(&self) -> Resource {
        self.containers().map(|container| container.size).sum()
    }

    /// Chooses the word that agrees with the number of members.
    pub fn agree(&self, one: &'static str, several: &'static str) -> &'static str {
        if self.members.len() == 1 { one } else { several }
    }

    pub fn traces(&self) -> impl Iterator<Item = &'a Trace> + use<'a> {
        crate::step_event::traces(self.step)
    }
}

impl Describer<'_> {
    pub fn caption(&self, step: &Step) -> Caption {
        let mut groups: Vec<(Importance, EventGroup)> = Vec::new();
        for step_event in step_events(step) {
            let Some((_, importance)) = step_event.importance() else { continue };
            // Events about containers share a sentence, whatever their applications.
            let joins = |(other, group): &&mut (Importance, EventGroup)| {
                *other == importance
                    && (step_event.container_id().is_some() || group.members[0].app() == step_event.app())
            };
            match groups.iter_mut().find(joins) {
                Some((_, group)) => group.members.push(step_event),
                None => groups.push((importance, EventGroup { step, members: vec![step_event] })),
            }
        }
        groups.sort_by_key(|&(importance, _)| importance);
        let mut captions = groups.iter().map(|(_, group)| group).filter(|group| !implied(group));
        let mut caption = captions.next().map(|group| self.group(group)).unwrap_or_default();
        let placing = matches!(headline_event(step), Some((_, StepKind::Allocate | StepKind::Reserve)));
        for group in captions.take(MAX_OTHER_EVENTS) {
            let sentence = self.group(group).headline;
            // What made the room comes first.
            if placing && matches!(group.members[0], StepEvent::Rm(Event::NodeFreed { .. } | Event::Ended { .. })) {
                caption.detail = format!("{sentence} {}", caption.detail);
            } else {
                caption.add(&sentence);
            }
        }
        caption
    }

    /// One of a step's events by itself.
    pub fn caption_of(&self, step: &Step, step_event: StepEvent) -> Caption {
        self.group(&EventGroup { step, members: vec![step_event] })
    }

    fn group(&self, group: &EventGroup) -> Caption {
        match group.members[0] {
            StepEvent::Submitted(app) => self.submission(app),
            StepEvent::Refused(app, refusal) => {
                let what = app.map_or("the refresh".into(), |app| format!("{}'s ask", self.app(app)));
                Caption::new(format!("The RM refuses {what}."), format!("The cause: {}.", self.refusal(refusal)))
            }
            StepEvent::Warned(id) => Caption::new(
                format!("{}'s AM is warned that it will lose {}.", self.app(id.app()), self.members(group)),
                "It could save its work or choose others to give up. Like most AMs, it ignores the warning.",
            ),
            StepEvent::Rm(event) => self.event(event, group),
            StepEvent::World(event) => self.world_event(event, group),
        }
    }

    /// The group's containers by name.
    pub(super) fn members(&self, group: &EventGroup) -> String {
        let mut members = group.members.clone();
        members.sort_by_key(|member| member.container_id());
        list(members.iter().filter_map(|member| match member.container() {
            Some(container) => Some(self.container(container)),
            None => member.container_id().map(|id| self.container_id(id)),
        }))
    }

    pub(super) fn nodes_of(&self, group: &EventGroup) -> String {
        let mut nodes: Vec<NodeId> = group.members.iter().filter_map(|member| member.node()).collect();
        nodes.sort();
        nodes.dedup();
        list(nodes.into_iter().map(|node| self.node(node).into()))
    }
}

/// Whether the step's headline already says this, or leaves it not worth saying.
fn implied(group: &EventGroup) -> bool {
    let Some((headline_event, _)) = headline_event(group.step) else { return false };
    let member = group.members[0];
    match (headline_event, member) {
        (StepEvent::Rm(Event::Launched { .. }), _) => false,
        (StepEvent::Rm(_), StepEvent::Rm(Event::Launched { .. })) => true,
        (StepEvent::World(WorldEvent::OutOfMemory { .. }), StepEvent::World(WorldEvent::Exited { .. })) => true,
        (StepEvent::Rm(Event::NodeRemoved { .. }), StepEvent::World(WorldEvent::NodeDown { .. })) => true,
        (
            StepEvent::Submitted(_) | StepEvent::Rm(Event::Ended { .. } | Event::AttemptFailed { .. }),
            StepEvent::Rm(Event::AppActivated { .. }),
        ) => member.app() == headline_event.app(),
        (StepEvent::Rm(Event::AppRejected { .. }), StepEvent::Submitted(_) | StepEvent::Rm(Event::AppState { .. })) => {
            true
        }
        _ => false,
    }
}
