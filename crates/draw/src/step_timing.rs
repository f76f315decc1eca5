//! The order of a step's animation: reports of exits, the room that they free, the scan, and each other kind of message in
//! turn. Then the amounts settle.

use yarnscope_view::{Frame, Motion, MotionKind, Party, Verdict};

use super::blocks::owner;
use super::{Action, Item, Layer, Rect, Scene, TimeSpan, text};

const VISIT_MS: u32 = 480;
const MOTION_MS: u32 = 700;
const SETTLE_MS: u32 = 340;
/// Neither the scan nor the messages take longer together, however many they are.
const PHASE_MS: u32 = 2100;
const MOST_MESSAGES: usize = 12;
const MESSAGE_HEIGHT: i32 = 22;

pub(super) struct StepTiming<'a> {
    frame: &'a Frame,
    /// When the scan is at its first candidate.
    first_visit: TimeSpan,
    /// One for each motion.
    motions: Vec<TimeSpan>,
    /// When the room that a report frees is given up, if a container follows into it.
    release: Option<TimeSpan>,
    pub settle: TimeSpan,
}

/// Whether the container itself travels, and not a message about it.
fn is_placement(motion: &Motion) -> bool {
    matches!(motion.kind, MotionKind::Allocate | MotionKind::Reserve)
}

impl<'a> StepTiming<'a> {
    pub fn of(frame: &'a Frame) -> Self {
        let visits = frame.scan.iter().filter(|candidate| candidate.verdict != Verdict::NotReached).count() as u32;
        let visit_ms = VISIT_MS.min(PHASE_MS / visits.max(1)).max(1);
        let groups = || frame.motions.chunk_by(|a, b| a.kind == b.kind);
        let motion_ms = MOTION_MS.min(PHASE_MS / groups().count().max(1) as u32).max(1);
        let (mut now, mut motions, mut first_visit, mut release) = (0, Vec::new(), None, None);
        let routine_ms = if frame.step.kind.is_routine() { motion_ms * 2 / 3 } else { motion_ms };
        for group in groups() {
            if first_visit.is_none() && group[0].kind != MotionKind::Confirmation {
                release = (now > 0 && frame.motions.iter().any(is_placement)).then_some(TimeSpan::new(now, SETTLE_MS));
                now = release.map_or(now, |release| release.end);
                first_visit = Some(now);
                now += visits * visit_ms;
            }
            let stagger = 90.min(360 / group.len() as u32);
            motions.extend((0..group.len() as u32).map(|index| TimeSpan::new(now + index * stagger, routine_ms)));
            now += routine_ms + (group.len() as u32 - 1) * stagger;
        }
        let first_visit = first_visit.unwrap_or_else(|| {
            now += visits * visit_ms;
            now - visits * visit_ms
        });
        let lands = frame.motions.last().is_some_and(is_placement);
        let settle = TimeSpan::new(if lands { now.saturating_sub(SETTLE_MS) } else { now }, SETTLE_MS);
        Self { frame, first_visit: TimeSpan::new(first_visit, visit_ms), motions, release, settle }
    }

    /// When the scan is at its `index`th candidate.
    pub fn visit(&self, index: usize) -> TimeSpan {
        let TimeSpan { start, end } = self.first_visit;
        TimeSpan::new((start + index as u32 * (end - start)).min(self.settle.start), (end - start).min(SETTLE_MS))
    }

    /// Sends containers and messages on their way, between parties that are already in the scene.
    pub fn add_motion(&self, scene: &mut Scene) {
        (scene.settle, scene.exits) = (self.settle, self.release);
        for item in scene.items.iter_mut().filter(|item| matches!(item.action, Some(Action::SelectContainer(_)))) {
            item.timing = self.release;
        }
        self.add_probe(scene);
        for (index, (motion, &timing)) in self.frame.motions.iter().zip(&self.motions).enumerate() {
            let id = motion.container.as_deref().unwrap_or_default();
            let key = format!("book:{id}");
            // A message between a node and the rest leaves, or reaches, the container that it is about.
            let place = |party| {
                let block = scene.item(&format!("run:{id}")).or_else(|| scene.item(&key));
                block
                    .filter(|_| matches!(party, Party::Node(_)))
                    .map(|item| item.rect)
                    .or_else(|| place_of(scene, party))
            };
            let (Some(from), Some(to)) = (place(motion.from), place(motion.to)) else { continue };
            if is_placement(motion) {
                if let Some(block) = scene.items.iter_mut().find(|item| item.key == key) {
                    let small = Rect::new(0, 0, block.rect.width * 2 / 3, block.rect.height * 2 / 3);
                    (block.route, block.timing) = (vec![small.centred_on(from)], Some(timing));
                }
            } else if index < MOST_MESSAGES {
                let label = text::fit(&wording(motion), 11, 190);
                let size = Rect::new(0, 0, text::width(&label, 11) + 22, MESSAGE_HEIGHT);
                let within = |place| {
                    let rect = size.centred_on(place);
                    Rect { x: rect.x.min(scene.width - rect.width).max(0), ..rect }
                };
                let message =
                    Item::new(format!("message:{}:{index}", self.frame.step.number), within(to), Layer::Message)
                        .body(MESSAGE_HEIGHT / 2, "bubble")
                        .text(size.width / 2, 15, "small strong middle inverse", label)
                        .flying_from([within(from)]);
                scene.add(message.coloured(colour(motion)).timed(timing));
            }
        }
    }

    /// An outline that visits the candidates in order, and stays on the last.
    fn add_probe(&self, scene: &mut Scene) {
        let visited = || self.frame.scan.iter().filter(|candidate| candidate.verdict != Verdict::NotReached);
        let mut route: Vec<_> =
            visited().filter_map(|candidate| place_of(scene, Party::Node(candidate.node))).collect();
        let (Some(rect), Some(last)) = (route.pop(), visited().next_back()) else { return };
        let timing = TimeSpan { end: self.visit(route.len()).start.max(self.visit(0).end), ..self.visit(0) };
        let probe = Item::new(format!("probe:{}", self.frame.step.number), rect, Layer::Verdict).body(10, "ring");
        scene.add(probe.coloured(verdict_colour(last.verdict)).timed(timing).flying_from(route));
    }
}

pub(super) fn verdict_colour(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allocated => "is-good",
        Verdict::Reserved => "is-warn",
        Verdict::Refused => "is-bad",
        Verdict::Skipped | Verdict::NotReached => "",
    }
}

fn place_of(scene: &Scene, party: Party) -> Option<Rect> {
    let key = match party {
        Party::ResourceManager => "rm".to_owned(),
        Party::App(app) => format!("app:{app}"),
        Party::Node(node) => format!("node:{node}"),
    };
    scene.item(&key).map(|item| item.rect)
}

fn wording(motion: &Motion) -> String {
    let verb = match motion.kind {
        MotionKind::Submit => "submit",
        MotionKind::Ask => "ask",
        MotionKind::Grant => "grant",
        MotionKind::Launch => "launch",
        MotionKind::Release => "release",
        MotionKind::Warning => "warning",
        MotionKind::KillOrder => "kill",
        MotionKind::Allocate | MotionKind::Reserve | MotionKind::Confirmation => "",
    };
    match (motion.label.as_str(), &motion.container) {
        (label, Some(container)) if label == verb => format!("{verb} {container}"),
        (label, Some(container)) if verb.is_empty() && !label.contains(' ') => format!("{container} {label}"),
        (label, _) if label.contains(verb) => label.to_owned(),
        (label, _) => format!("{verb} {label}"),
    }
}

fn colour(motion: &Motion) -> &'static str {
    match motion.kind {
        MotionKind::KillOrder | MotionKind::Warning => "is-bad",
        _ => motion.app.map_or("is-ink", owner),
    }
}
