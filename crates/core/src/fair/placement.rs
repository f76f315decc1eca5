//! Which queue an application goes to (Hadoop's `FSPlacementRule`s), and whether it is let in.

use super::FairScheduler;
use super::queues::ROOT_PATH;
use crate::config::{PlacementRule, PlacementTarget};
use crate::rm_state::Context;
use crate::scheduler::{Placement, Scheduler};
use crate::{QueueId, Refusal, Submission};

const DEFAULT_QUEUE: &str = "default";

pub(super) fn from_root(name: &str) -> String {
    let rooted = name.split('.').next() == Some(ROOT_PATH);
    if rooted { name.to_owned() } else { format!("{ROOT_PATH}.{name}") }
}

/// The queue named after a user or group.
fn named_after(parent: Option<&str>, name: &str) -> String {
    let name = name.trim().replace('.', "_dot_");
    parent.map_or_else(|| from_root(&name), |parent| format!("{parent}.{name}"))
}

fn check_path(path: &str) -> Result<(), Refusal> {
    let legal = path.split('.').all(|part| !part.is_empty() && part.trim() == part);
    if legal { Ok(()) } else { Err(Refusal::UnknownQueue { name: path.into() }) }
}

impl FairScheduler {
    pub(super) fn place_by_rules(&self, submission: &Submission) -> Result<Placement, Refusal> {
        let implied = self.implied_rules();
        let rules = if self.allocations.placement.is_empty() { &implied } else { &self.allocations.placement };
        for rule in rules {
            if let Some(mut path) = self.apply_rule(rule, submission)? {
                // `RMAppManager` keeps the submitted spelling if only the case differs.
                if path.eq_ignore_ascii_case(&submission.queue) {
                    path = from_root(&submission.queue);
                }
                check_path(&path)?;
                let queue = self.queues.find(&path).map(|queue| queue.id);
                return Ok(Placement { path: path.into(), queue, by_rule: rule.target != PlacementTarget::Specified });
            }
        }
        Err(Refusal::RejectedByPlacement)
    }

    /// The rules of a file that has none.
    fn implied_rules(&self) -> Vec<PlacementRule> {
        let rule = |target, create| PlacementRule { target, create, parent: None };
        let mut rules = vec![rule(PlacementTarget::Specified, self.settings.allow_undeclared_pools)];
        if self.settings.user_as_default_queue {
            rules.push(rule(PlacementTarget::User, self.settings.allow_undeclared_pools));
        }
        rules.push(rule(PlacementTarget::Default(DEFAULT_QUEUE.into()), true));
        rules
    }

    /// `None` passes the application on to the next rule.
    fn apply_rule(&self, rule: &PlacementRule, submission: &Submission) -> Result<Option<String>, Refusal> {
        if rule.target == PlacementTarget::PrimaryGroup && submission.groups.is_empty() {
            return Err(Refusal::RejectedByPlacement);
        }
        let parent = match &rule.parent {
            Some(parent) => match self.apply_rule(parent, submission)? {
                Some(path) if !self.queues.find(&path).is_some_and(|queue| queue.leaf) => Some(path),
                _ => return Ok(None),
            },
            None => None,
        };
        let is_declared = |path: &String| self.queues.find(path).is_some_and(|queue| !queue.dynamic);
        let mut group_queues = submission.groups.iter().map(|group| named_after(parent.as_deref(), group));
        let path = match &rule.target {
            PlacementTarget::Specified => {
                check_path(&submission.queue)?;
                (&*submission.queue != DEFAULT_QUEUE).then(|| from_root(&submission.queue))
            }
            PlacementTarget::User => Some(named_after(parent.as_deref(), &submission.user)),
            PlacementTarget::PrimaryGroup => group_queues.next(),
            // Despite the rule's name, the primary group is tried too.
            PlacementTarget::SecondaryGroupExistingQueue => group_queues.find(is_declared),
            PlacementTarget::Default(queue) => Some(from_root(queue)),
            PlacementTarget::Reject => return Err(Refusal::RejectedByPlacement),
        };
        Ok(path.filter(|path| rule.create || is_declared(path)))
    }

    /// Creates the queue if need be.
    pub(super) fn leaf_for(&mut self, cx: &mut Context, path: &str) -> Result<QueueId, Refusal> {
        check_path(path)?;
        let nearest = self.queues.nearest(path).id;
        let queue = self.ensure_queue(path, true, cx.now, cx.journal);
        if self.queues.nearest(path).id != nearest {
            self.recompute_steady_shares();
        }
        let queue = queue?;
        if self.queues[queue].leaf { Ok(queue) } else { Err(Refusal::NotALeaf { queue }) }
    }

    /// `FairScheduler.addApplication`. A queue created here stays even if it refuses the application.
    pub(super) fn accept(&mut self, cx: &mut Context, submission: &Submission, path: &str) -> Result<QueueId, Refusal> {
        let queue = self.leaf_for(cx, path)?;
        if !self.may_submit(queue, submission) {
            return Err(Refusal::AccessDenied { queue });
        }
        let app = &mut cx.rm.apps[submission.app];
        app.priority = 0;
        if let Some(am) = app.am_size {
            self.check_ask(cx.rm, queue, am)?;
        }
        Ok(queue)
    }

    /// The ACLs hold whatever `yarn.acl.enable` says.
    fn may_submit(&self, leaf: QueueId, submission: &Submission) -> bool {
        self.queues.ancestry(leaf).any(|queue| {
            self.queues.acls.get(&queue.path).unwrap_or(&[None, None]).iter().any(|acl| match acl {
                Some(acl) => acl.admits(&submission.user, &submission.groups),
                None => queue.id == QueueId::ROOT,
            })
        })
    }
}
