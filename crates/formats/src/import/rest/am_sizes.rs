//! The sizes of running AMs, which decide who waits in ACCEPTED. Only the CapacityScheduler reports each one.

use yarnscope_core::Stage;

use super::{LiveApp, LiveQueue};
use crate::import::{Facts, Size};

/// `apps` are those of one queue.
pub(super) fn settle(queue: Option<&LiveQueue>, apps: &mut [&mut LiveApp], facts: &mut Facts) {
    for app in apps.iter_mut().filter(|app| app.am.is_none() && app.holds_am() && app.containers == Some(1)) {
        app.am = Some(app.total(|usage| &usage.used));
    }
    let is_fair = facts.replies.is_fair == Some(true);
    let reported =
        queue.map(|queue| queue.shares.values().fold(Size::default(), |sum, own| sum.plus(&own.usage.am_used)));
    let said =
        apps.iter().rev().filter(|app| app.stage == Stage::Inactive).find_map(|app| app.said.as_ref()?.used.clone());
    // The CapacityScheduler charges an AM from its activation.
    let charged = apps.iter().filter(|app| app.holds_am() || (app.stage == Stage::Activated && !is_fair));
    let known = charged.filter_map(|app| app.am.as_ref()).fold(Size::default(), |sum, am| sum.plus(am));
    let left = reported.or(said).map(|total| total.minus(&known)).filter(|left| left.memory > 0);

    let mut open: Vec<_> = apps.iter_mut().filter(|app| app.am.is_none() && app.holds_am()).collect();
    let by_asks: Option<Vec<Size>> = open.iter().map(|app| beside_tasks_as_asked(app)).collect();
    let adds_up = |sizes: &Vec<Size>| {
        left.as_ref().is_none_or(|left| left.memory == sizes.iter().map(|am| am.memory).sum::<i64>())
    };
    let sizes = by_asks.filter(adds_up).unwrap_or_else(|| match &left {
        Some(left) => left.split(open.len() as i64),
        None => open.iter().map(|app| like_the_rest(app)).collect(),
    });
    match (open.len(), &left) {
        (0, _) | (1, Some(_)) => {}
        (_, Some(_)) => facts.assume("What the scheduler reports for a queue's AMs is shared out among them."),
        (_, None) => facts.assume(
            "No reply gives the size of a running AM, so it is worked out from the application's other containers. \
             That decides the AM limit, so bring /ws/v1/cluster/scheduler too.",
        ),
    }
    for (app, mut am) in open.iter_mut().zip(sizes) {
        let (used, tasks) = (app.total(|usage| &usage.used), app.containers.map_or(0, |count| count - 1));
        am.memory = am.memory.min(used.memory - tasks).max(1);
        am.vcores = am.vcores.min(used.vcores - tasks).max(1);
        app.am = Some(am);
    }
}

/// What is left if every task is of the size that the application still asks for.
fn beside_tasks_as_asked(app: &LiveApp) -> Option<Size> {
    let (used, tasks) = (app.total(|usage| &usage.used), app.containers? - 1);
    let left = |task: &Size| {
        Size::new(used.memory - task.memory.saturating_mul(tasks), used.vcores - task.vcores.saturating_mul(tasks))
    };
    app.asks.iter().map(|ask| left(&ask.size)).find(|am| am.memory > 0 && am.vcores > 0)
}

fn like_the_rest(app: &LiveApp) -> Size {
    let used = app.total(|usage| &usage.used);
    let parts = Size::new(used.memory, used.vcores).split(app.containers.unwrap_or(used.vcores).max(1));
    parts.last().cloned().unwrap_or(Size::new(1024, 1))
}
