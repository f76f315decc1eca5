//! Where on the stage a reader can act. The stage leaves these places free.

use yarnscope_view::{Frame, NodeState, QueueRow};

use crate::{Rect, Transition, portion, queues};

pub(crate) const JOB_WIDTH: i32 = 58;
pub(crate) const FAIL_WIDTH: i32 = 52;
const BUTTON_HEIGHT: i32 = 22;

#[derive(Clone, Debug, PartialEq)]
pub enum Handle<'a> {
    AddJob(&'a QueueRow),
    FailNode(&'a str),
    /// A slider from 0 to `most` per cent, along the queue's bar.
    Limit {
        queue: &'a QueueRow,
        is_maximum: bool,
        percent: u32,
        most: u32,
    },
}

/// The handles of the stage that `drawn` ends in.
pub fn handles<'a>(frame: &'a Frame, drawn: &Transition) -> Vec<(Handle<'a>, Rect)> {
    let mut handles = Vec::new();
    for (index, queue) in frame.queues.items.iter().enumerate() {
        let key = queues::key(queue);
        let Some((name, bar)) = drawn.place_of(&key).zip(drawn.place_of(&format!("{key}:bar"))) else { continue };
        if queue.leaf {
            handles
                .push((Handle::AddJob(queue), Rect::new(name.right() + 6, name.y - 2, JOB_WIDTH - 6, BUTTON_HEIGHT)));
        }
        let parent = frame.queues.items[..index].iter().rfind(|other| other.depth < queue.depth);
        let promised = |row: &QueueRow| row.fair.as_ref().map_or(row.guarantee, |fair| fair.steady);
        let limits = [
            (false, promised(queue), parent.map_or(queue.total, promised)),
            (true, queue.maximum, parent.filter(|_| !frame.is_fair()).map_or(queue.total, |parent| parent.maximum)),
        ];
        for (is_maximum, amount, whole) in limits.into_iter().filter(|&(.., whole)| whole > 0) {
            let reach = whole.min(queues::full_scale(queue));
            let [percent, most] = [amount, reach].map(|amount| (portion(amount, whole, 200) as u32).div_ceil(2));
            let rect = Rect { width: portion(reach, queues::full_scale(queue), bar.width), ..bar };
            handles.push((Handle::Limit { queue, is_maximum, percent, most }, rect));
        }
    }
    for node in frame.nodes.items.iter().filter(|node| node.state == NodeState::Up) {
        let beside = |name: Rect| Rect::new(name.right() + 6, name.y - 1, FAIL_WIDTH - 4, BUTTON_HEIGHT);
        handles.extend(
            drawn.place_of(&format!("node:{}:name", node.id)).map(|name| (Handle::FailNode(&node.name), beside(name))),
        );
    }
    handles
}
