//! Queue mappings: which queue a submission goes to (Hadoop's `CSMappingPlacementRule`).

use super::tree::QueueTree;
use crate::config::{AutoCreateStyle, CapacityConfig, MappingAction, MappingFallback, MappingMatch};
use crate::scheduler::Placement;
use crate::{Refusal, Submission};

pub(super) fn place(config: &CapacityConfig, tree: &QueueTree, submission: &Submission) -> Result<Placement, Refusal> {
    let mut mapper = Mapper { tree, submission, default: "root.default".into() };
    if mapper.specified().is_empty() || config.mappings_override {
        for rule in &config.mappings {
            if !mapper.matches(&rule.matches) {
                continue;
            }
            let path = match &rule.action {
                MappingAction::Reject => return Err(Refusal::RejectedByPlacement),
                MappingAction::SetDefault { path } => {
                    mapper.default = mapper.expand(path);
                    continue;
                }
                MappingAction::Place { path, create } => mapper.usable_leaf(&mapper.expand(path), *create),
            };
            let path = match (path, rule.fallback) {
                (Some(path), _) => Some(path),
                (None, MappingFallback::Skip) => continue,
                (None, MappingFallback::PlaceInDefault) => mapper.usable_leaf(&mapper.default, false),
                (None, MappingFallback::Reject) => None,
            };
            let path = path.ok_or(Refusal::RejectedByPlacement)?;
            return Ok(mapper.placement(Some(path)));
        }
    }
    Ok(mapper.placement(None))
}

/// Hadoop 3.3's `UserGroupMappingPlacementRule`. A rule that leads nowhere leaves the queue that was named.
pub(super) fn place_by_first_match(config: &CapacityConfig, tree: &QueueTree, submission: &Submission) -> Placement {
    let mapper = Mapper { tree, submission, default: String::new() };
    let path = match config.mappings.iter().find(|rule| mapper.matches(&rule.matches)).map(|rule| &rule.action) {
        Some(MappingAction::Place { path, create }) => mapper.usable_leaf(&mapper.expand(path), *create),
        _ => None,
    };
    let is_named = |path: &String| path.rsplit('.').next() == Some(mapper.specified());
    mapper.placement(path.filter(|path| mapper.specified().is_empty() || config.mappings_override || is_named(path)))
}

struct Mapper<'a> {
    tree: &'a QueueTree,
    submission: &'a Submission,
    default: String,
}

/// A dot would split a user or group into two levels of the path.
fn as_queue_name(name: &str) -> String {
    name.replace('.', "_dot_")
}

impl Mapper<'_> {
    /// Without a path from a rule, the queue that the submission names.
    fn placement(&self, path: Option<String>) -> Placement {
        let (by_rule, path) = (path.is_some(), path.map_or_else(|| self.submission.queue.clone(), Into::into));
        Placement { queue: self.tree.find(&path).ok(), path, by_rule }
    }

    fn specified(&self) -> &str {
        if *self.submission.queue == *"default" { "" } else { &self.submission.queue }
    }

    fn matches(&self, matcher: &MappingMatch) -> bool {
        match matcher {
            MappingMatch::All => true,
            MappingMatch::User(user) => *user == self.submission.user || **user == *"%user",
            MappingMatch::Group(group) => self.submission.groups.contains(group),
            MappingMatch::Application(name) => *name == self.submission.name || **name == *"%application",
        }
    }

    fn expand(&self, pattern: &str) -> String {
        let mut groups = self.submission.groups.iter().map(|group| as_queue_name(group));
        let primary_group = groups.next();
        let mut parts: Vec<String> = Vec::new();
        for part in pattern.split('.') {
            parts.push(match part {
                "%user" => as_queue_name(&self.submission.user),
                "%specified" => self.specified().into(),
                "%application" => self.submission.name.to_string(),
                "%default" => self.default.clone(),
                "%primary_group" => primary_group.clone().unwrap_or_else(|| part.into()),
                // The first further group for which a queue exists at this place.
                "%secondary_group" if primary_group.is_some() => {
                    let prefix: String = parts.iter().flat_map(|part| [part, "."]).collect();
                    groups.clone().find(|group| self.tree.find(&format!("{prefix}{group}")).is_ok()).unwrap_or_default()
                }
                _ => part.into(),
            });
        }
        parts.join(".")
    }

    /// The full path of a leaf that exists or, with `create`, could be created.
    fn usable_leaf(&self, path: &str, create: bool) -> Option<String> {
        if path.split('.').any(str::is_empty) {
            return None;
        }
        // The first part may be any queue's short name.
        let (head, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
        let path = format!("{}{rest}", self.tree[self.tree.find(head).ok()?].path);
        let usable = match self.tree.find(&path) {
            Ok(queue) => self.tree[queue].is_leaf,
            Err(_) => create && self.could_create(&path),
        };
        usable.then_some(path)
    }

    fn could_create(&self, path: &str) -> bool {
        let auto_create = |path| self.tree.find(path).map(|queue| self.tree[queue].config.auto_create.as_deref());
        let Some((parent, _)) = path.rsplit_once('.') else { return false };
        match auto_create(parent) {
            Ok(policy) => policy.is_some(),
            Err(_) => parent
                .rsplit_once('.')
                .and_then(|(grandparent, _)| auto_create(grandparent).ok()?)
                .is_some_and(|policy| matches!(policy.style, AutoCreateStyle::Flexible { .. })),
        }
    }
}
