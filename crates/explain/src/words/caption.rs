//! A step in one sentence, and its cause in one or two more.

use yarnscope_core::{ContainerInfo, Event, NodeId, Order, Resource, Trace};
use yarnscope_sim::{Step, WorldEvent};

use super::{Words, list};
use crate::happening::{Happening, happenings, lead};
use crate::view::StepKind;

/// How many of a step's lesser happenings its detail mentions.
const MAX_ASIDES: usize = 3;

#[derive(Default)]
pub(crate) struct Caption {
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

/// Happenings of one step that are told in one sentence.
pub(super) struct Group<'a> {
    pub step: &'a Step,
    pub members: Vec<Happening<'a>>,
}

impl<'a> Group<'a> {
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
        crate::happening::traces(self.step)
    }
}

impl Words<'_> {
    pub(crate) fn caption(&self, step: &Step) -> Caption {
        let mut groups: Vec<(u8, Group)> = Vec::new();
        for happening in happenings(step) {
            let Some((_, rank)) = happening.weight() else { continue };
            // What befalls containers is told for all applications at once.
            let joins = |(other, group): &&mut (u8, Group)| {
                *other == rank && (happening.container_id().is_some() || group.members[0].app() == happening.app())
            };
            match groups.iter_mut().find(joins) {
                Some((_, group)) => group.members.push(happening),
                None => groups.push((rank, Group { step, members: vec![happening] })),
            }
        }
        groups.order_by_key(|(rank, _)| u8::MAX - rank);
        let mut captions = groups.iter().map(|(_, group)| group).filter(|group| !implied(group));
        let mut caption = captions.next().map(|group| self.group(group)).unwrap_or_default();
        let placing = matches!(lead(step), Some((_, StepKind::Allocate | StepKind::Reserve)));
        for group in captions.take(MAX_ASIDES) {
            let sentence = self.group(group).headline;
            // What made the room comes first.
            if placing && matches!(group.members[0], Happening::Rm(Event::NodeFreed { .. } | Event::Ended { .. })) {
                caption.detail = format!("{sentence} {}", caption.detail);
            } else {
                caption.add(&sentence);
            }
        }
        caption
    }

    /// One of a step's happenings by itself.
    pub(crate) fn caption_of(&self, step: &Step, happening: Happening) -> Caption {
        self.group(&Group { step, members: vec![happening] })
    }

    fn group(&self, group: &Group) -> Caption {
        match group.members[0] {
            Happening::Submitted(app) => self.submission(app),
            Happening::Refused(app, refusal) => {
                let what = app.map_or("the refresh".into(), |app| format!("{}'s ask", self.app(app)));
                Caption::new(format!("The RM refuses {what}."), format!("The cause: {}.", self.refusal(refusal)))
            }
            Happening::Warned(id) => Caption::new(
                format!("{}'s AM is warned that it will lose {}.", self.app(id.app()), self.members(group)),
                "It could save its work or choose others to give up. Like most AMs, it ignores the warning.",
            ),
            Happening::Rm(event) => self.event(event, group),
            Happening::World(event) => self.world_event(event, group),
        }
    }

    /// The group's containers by name.
    pub(super) fn members(&self, group: &Group) -> String {
        let mut members = group.members.clone();
        members.order_by_key(|member| member.container_id());
        list(members.iter().filter_map(|member| match member.container() {
            Some(container) => Some(self.container(container)),
            None => member.container_id().map(|id| self.container_id(id)),
        }))
    }

    pub(super) fn nodes_of(&self, group: &Group) -> String {
        let mut nodes: Vec<NodeId> = group.members.iter().filter_map(|member| member.node()).collect();
        nodes.order();
        nodes.dedup();
        list(nodes.into_iter().map(|node| self.node(node).into()))
    }
}

/// Whether the step's headline already says this, or leaves it not worth saying.
fn implied(group: &Group) -> bool {
    let Some((lead, _)) = lead(group.step) else { return false };
    let member = group.members[0];
    match (lead, member) {
        (Happening::Rm(Event::Launched { .. }), _) => false,
        (Happening::Rm(_), Happening::Rm(Event::Launched { .. })) => true,
        (Happening::Rm(Event::NodeRemoved { .. }), Happening::World(WorldEvent::NodeDown { .. })) => true,
        (
            Happening::Submitted(_) | Happening::Rm(Event::Ended { .. } | Event::AttemptFailed { .. }),
            Happening::Rm(Event::AppActivated { .. }),
        ) => member.app() == lead.app(),
        (Happening::Rm(Event::AppRejected { .. }), Happening::Submitted(_) | Happening::Rm(Event::AppState { .. })) => {
            true
        }
        _ => false,
    }
}
