//! Infers applications from the scheduler's figures for queues and users, where the `apps` reply is missing or hides
//! them.

use yarnscope_core::Stage;

use super::{LiveApp, LiveQueue, LiveUser, Usage};
use crate::{Size, TaskGroupEntry};

/// Inferring more applications would add nothing to an answer.
const MOST_PER_USER: i64 = 200;

/// Applications that add up to what is reported of each user.
pub(super) fn for_queue(queue: &LiveQueue) -> Vec<LiveApp> {
    let mut apps: Vec<_> = queue.users.iter().flat_map(|user| for_user(queue, user)).collect();
    let pending: Size = queue.shares.values().fold(Size::default(), |sum, share| sum.plus(&share.usage.pending));
    let count = queue.pending_containers.filter(|&count| count > 0).unwrap_or(pending.vcores);
    let usual = pending.divided_by(count.max(1));
    for app in apps.iter_mut().filter(|app| app.stage < Stage::Launched && usual.memory > 0) {
        app.am.get_or_insert(usual.clone());
    }
    let mut for_ams = apps.iter().filter(|app| app.stage < Stage::Launched).count() as i64;
    let asking = queue.users.iter().filter(|user| user.asks_for_more).map(|user| name(queue, user, "running"));
    let asking: Vec<_> = asking.filter_map(|id| apps.iter().position(|app| app.id == id)).collect();
    for (label, share) in queue.shares.iter().filter(|_| usual.memory > 0) {
        let all = share.usage.pending.memory / usual.memory;
        let tasks = (all - for_ams).max(0);
        for_ams -= all - tasks;
        for (&app, count) in asking.iter().zip(evenly(tasks, asking.len() as i64)).filter(|&(_, count)| count > 0) {
            apps[app].asks.push(TaskGroupEntry {
                count,
                size: usual.clone(),
                label: Some(label.clone()),
                ..TaskGroupEntry::default()
            });
        }
    }
    apps
}

fn name(queue: &LiveQueue, user: &LiveUser, role: &str) -> String {
    format!("{}-{}-{role}", queue.path.trim_start_matches("root."), user.name)
}

/// One application holds all the tasks. An active application may still wait for its AM, which is then not in `used`.
fn for_user(queue: &LiveQueue, user: &LiveUser) -> Vec<LiveApp> {
    let sum = |figure: fn(&Usage) -> &Size| user.usage.values().fold(Size::default(), |sum, own| sum.plus(figure(own)));
    let (active, used) = (user.active.min(MOST_PER_USER), sum(|usage| &usage.used));
    let am = Some(sum(|usage| &usage.am_used).divided_by(active.max(1))).filter(|am| am.memory > 0);
    let am = am.unwrap_or(Size::new(1024, 1));
    let am_label = user.usage.iter().max_by_key(|(_, usage)| usage.am_used.memory).map(|(label, _)| label.clone());
    let running = active.min(used.memory / am.memory);
    let app = |role: &str, number: i64, stage| {
        let role = if number > 0 { format!("{role}-{}", number + 1) } else { role.to_owned() };
        LiveApp {
            am_label: am_label.clone(),
            ..LiveApp::new(&name(queue, user, &role), &queue.path, &user.name, stage)
        }
    };
    let mut apps: Vec<_> = (0..running).map(|number| app("running", number, Stage::Registered)).collect();
    let mut rest = user.usage.clone();
    for other in apps.iter_mut().skip(1) {
        let usage = rest.entry(am_label.clone().unwrap_or_default()).or_default();
        usage.used = usage.used.minus(&am);
        other.usage.insert(am_label.clone().unwrap_or_default(), Usage { used: am.clone(), ..Usage::default() });
    }
    if let Some(first) = apps.first_mut() {
        rest.values_mut().for_each(|usage| usage.pending = Size::default());
        first.usage = rest;
    }
    apps.extend((0..active - running).map(|number| app("starting", number, Stage::Activated)));
    apps.iter_mut().for_each(|app| app.am = Some(am.clone()));
    apps.extend((0..user.pending.min(MOST_PER_USER)).map(|number| app("waiting", number, Stage::Inactive)));
    apps
}

/// Shares out the queue's use that its applications do not account for. Under the FairScheduler, that is all the use
/// of applications that the reply hides, and every type but memory and vcores.
pub(super) fn share_out_use(queue: &LiveQueue, apps: &mut [&mut LiveApp]) {
    let known = apps.iter().fold(Size::default(), |sum, app| sum.plus(&app.total(|usage| &usage.used)));
    let rest = queue.shares.values().fold(Size::default(), |sum, share| sum.plus(&share.usage.used)).minus(&known);
    let is_hidden = |app: &&mut &mut LiveApp| app.holds_am() && app.total(|usage| &usage.used).memory == 0;
    let hidden: Vec<_> = apps.iter_mut().filter(is_hidden).collect();
    let parts = Size::new(rest.memory, rest.vcores).split(hidden.len() as i64);
    hidden.into_iter().zip(parts).for_each(|(app, part)| app.usage.entry(String::new()).or_default().used = part);
    for (name, amount) in &rest.further {
        let asks = |app: &LiveApp| app.asks.iter().any(|ask| ask.size.amount(name) > 0);
        let likelihood = |app: &LiveApp| (app.has_held.contains(name), app.containers > Some(1), asks(app));
        let best = apps.iter().filter(|app| app.holds_am()).map(|app| likelihood(app)).max();
        let likely =
            |app: &LiveApp| best.is_some_and(|best| if best.0 { likelihood(app).0 } else { likelihood(app) == best });
        let holders: Vec<_> = apps.iter_mut().filter(|app| app.holds_am() && likely(app)).collect();
        let parts = evenly(*amount, holders.len() as i64);
        for (app, part) in holders.into_iter().zip(parts).filter(|&(_, part)| part > 0) {
            app.usage.entry(String::new()).or_default().used.further.push((name.clone(), part));
        }
    }
}

fn evenly(total: i64, parts: i64) -> impl Iterator<Item = i64> {
    (0..parts).map(move |part| total / parts + i64::from(part < total % parts))
}
