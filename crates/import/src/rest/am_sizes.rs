//! The sizes of running AMs, which decide who waits in ACCEPTED. Only the CapacityScheduler reports each one.

use yarnscope_core::Stage;

use super::placement::Cluster;
use super::{LiveApp, LiveNode, LiveQueue};
use crate::{Facts, Size};

/// Gives a size to each running AM among one queue's `apps` that has none.
pub(super) fn infer_am_sizes(queue: Option<&LiveQueue>, apps: &mut [&mut LiveApp], facts: &mut Facts) {
    for app in apps.iter_mut().filter(|app| app.am.is_none() && app.holds_am() && app.containers == Some(1)) {
        app.am = Some(app.total(|usage| &usage.used));
    }
    let is_fair = facts.replies.is_fair == Some(true);
    let reported =
        queue.map(|queue| queue.shares.values().fold(Size::default(), |sum, own| sum.plus(&own.usage.am_used)));
    let diagnostic = apps
        .iter()
        .rev()
        .filter(|app| app.stage == Stage::Inactive)
        .find_map(|app| app.diagnostic.as_ref()?.used.clone());
    // The CapacityScheduler charges an AM from its activation.
    let charged = apps.iter().filter(|app| app.holds_am() || (app.stage == Stage::Activated && !is_fair));
    let known = charged.filter_map(|app| app.am.as_ref()).fold(Size::default(), |sum, am| sum.plus(am));
    let left = reported.or(diagnostic).map(|total| total.minus(&known)).filter(|left| left.memory > 0);

    let mut open: Vec<_> = apps.iter_mut().filter(|app| app.am.is_none() && app.holds_am()).collect();
    let by_asks: Option<Vec<Size>> = open.iter().map(|app| am_size_from_asks(app)).collect();
    let adds_up = |sizes: &Vec<Size>| {
        let sum = sizes.iter().fold(Size::default(), |sum, am| sum.plus(am));
        left.as_ref().is_none_or(|left| (left.memory, left.vcores) == (sum.memory, sum.vcores))
    };
    let sizes = by_asks.filter(adds_up).unwrap_or_else(|| match &left {
        Some(left) => left.split(open.len() as i64),
        None => open.iter().map(|app| average_container(app)).collect(),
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
        (app.am, app.is_am_guessed) = (Some(am), true);
    }
}

/// Where the guesses are more than a node holds, hands the excess to other guessed AMs of the same queue.
pub(super) fn fit_to_nodes(apps: &mut [LiveApp], nodes: &[LiveNode], cluster: &Cluster) {
    let node_of = |app: &LiveApp| cluster.find(app.am_node.as_deref().filter(|_| app.holds_am())?);
    let placed: Vec<_> = apps.iter().enumerate().filter_map(|(index, app)| Some((index, node_of(app)?))).collect();
    let guessed: Vec<_> = placed.iter().copied().filter(|&(app, _)| apps[app].is_am_guessed).collect();
    let step = Size::common_step(nodes.iter().map(|node| &node.used).chain(apps.iter().flat_map(|app| &app.am)));
    type Part = fn(&mut Size) -> &mut i64;
    let kinds: [(Part, i64); 2] = [(|size| &mut size.memory, step), (|size| &mut size.vcores, 1)];
    for (part, least) in kinds {
        // What is left on each node, and in an application, if all its containers but the AMs are of the least size.
        let am = |app: &LiveApp| *part(&mut app.am.clone().unwrap_or_default());
        let beyond_least = |mut used: Size, containers: Option<i64>| {
            part(&mut used).saturating_sub(least.saturating_mul(containers.unwrap_or(0)))
        };
        let mut spare: Vec<_> = nodes.iter().map(|node| beyond_least(node.used.clone(), node.containers)).collect();
        placed.iter().for_each(|&(app, node)| spare[node] = spare[node].saturating_sub(am(&apps[app]) - least));
        for &(giver, from) in &guessed {
            for &(taker, to) in &guessed {
                if spare[from] >= 0 {
                    break;
                }
                let app = &apps[taker];
                let room = beyond_least(app.total(|usage| &usage.used), app.containers).saturating_sub(am(app) - least);
                let amount = spare[from].saturating_neg().min(spare[to]).min(room).min(am(&apps[giver]) - least);
                if amount > 0 && app.queue == apps[giver].queue {
                    for (app, node, more) in [(giver, from, -amount), (taker, to, amount)] {
                        apps[app].am.iter_mut().for_each(|am| *part(am) += more);
                        spare[node] -= more;
                    }
                }
            }
        }
    }
}

/// The AM's size, if every task is of the size that the application still asks for.
fn am_size_from_asks(app: &LiveApp) -> Option<Size> {
    let (used, tasks) = (app.total(|usage| &usage.used), app.containers? - 1);
    let left = |task: &Size| {
        Size::new(used.memory - task.memory.saturating_mul(tasks), used.vcores - task.vcores.saturating_mul(tasks))
    };
    app.asks.iter().map(|ask| left(&ask.size)).find(|am| am.memory > 0 && am.vcores > 0)
}

fn average_container(app: &LiveApp) -> Size {
    let used = app.total(|usage| &usage.used);
    let parts = Size::new(used.memory, used.vcores).split(app.containers.unwrap_or(used.vcores).max(1));
    parts.last().cloned().unwrap_or(Size::new(1024, 1))
}
