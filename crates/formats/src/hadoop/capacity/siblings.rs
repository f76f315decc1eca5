//! What a parent demands of its children's capacities: `AbstractParentQueue.setChildQueues`.

use yarnscope_core::Resource;
use yarnscope_core::config::{Capacity, QueueConfig};

use super::queues::{Parent, Tree};
use super::scope::{LABEL_KEY, Scope, prefix};
use crate::findings::quote;
use crate::settings::capacity::LEGACY_QUEUE_MODE;
use crate::settings::queue::{ALLOW_ZERO_SUM, CAPACITY, LABEL_CAPACITY, QUEUES};
use crate::settings::{CAPACITY_PREFIX, ROOT_PREFIX};

/// How far a sum of fractions may be from 0 or 1.
const PRECISION: f32 = 0.0005;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Percentages,
    Weights,
    Amounts,
}

fn capacity(queue: &QueueConfig, label: &str) -> Capacity {
    queue.capacities.get(label).map_or(Capacity::Fraction(0.0), |label| label.capacity)
}

fn fraction(queue: &QueueConfig, label: &str) -> f32 {
    if let Capacity::Fraction(fraction) = capacity(queue, label) { fraction } else { 0.0 }
}

fn minimum(queue: &QueueConfig, label: &str) -> Resource {
    if let Capacity::Amounts(amounts) = capacity(queue, label) { amounts } else { Resource::ZERO }
}

/// `getCapacityConfigurationTypeForQueues`, over the parent's labels. `None` is a mixture. As in
/// Hadoop, amounts hide the percentages of earlier siblings.
pub(super) fn mode(queues: &[QueueConfig], parent: &QueueConfig) -> Option<Mode> {
    let (mut percentages, mut weights, mut amounts) = (false, false, false);
    for queue in queues {
        for label in parent.capacities.keys() {
            match capacity(queue, label) {
                Capacity::Fraction(fraction) => percentages |= fraction > 0.0,
                Capacity::Weight(_) => weights = true,
                Capacity::Amounts(minimum) if minimum.is_zero() => {}
                Capacity::Amounts(_) => (amounts, percentages) = (true, false),
            }
        }
    }
    match (percentages, weights, amounts) {
        (_, false, false) => Some(Mode::Percentages),
        (false, true, false) => Some(Mode::Weights),
        (false, false, true) => Some(Mode::Amounts),
        _ => None,
    }
}

impl<'a> Tree<'_, 'a> {
    pub fn check_children(&mut self, scope: &Scope<'a>, parent: &QueueConfig) {
        if parent.children.is_empty() || !self.reader.get::<bool>(LEGACY_QUEUE_MODE) {
            return;
        }
        let path = &scope.path;
        let own = if scope.is_root() { Some(Mode::Percentages) } else { mode(std::slice::from_ref(parent), parent) };
        let (Some(own), Some(children)) = (own, mode(&parent.children, parent)) else {
            let who = if own.is_some() { "children" } else { "labels" };
            return self.refuse(
                scope,
                QUEUES,
                format!("the {who} of {path} mix percentages, weights and amounts: use one of the three"),
            );
        };
        if (own == Mode::Amounts) != (children == Mode::Amounts) && !scope.is_root() {
            return self.refuse(
                scope,
                QUEUES,
                format!("{path} and its children must all use amounts, or none of them"),
            );
        }
        for label in parent.capacities.keys() {
            match children {
                Mode::Percentages => self.check_percentages(scope, parent, label, own),
                Mode::Amounts => self.check_amounts(scope, parent, label),
                Mode::Weights => {}
            }
        }
    }

    /// Hadoop 3.3 takes amounts of zero for 0%, which it refuses beside other amounts.
    pub fn check_zero_amounts(&mut self, scope: &Scope<'a>, queue: &mut QueueConfig, parent: &Parent) {
        let has_amounts = |queue: &QueueConfig| queue.capacities.keys().any(|label| !minimum(queue, label).is_zero());
        let is_refused = has_amounts(queue) || has_amounts(parent.queue);
        for zero in queue.capacities.values_mut().filter(|own| own.capacity == Capacity::Amounts(Resource::ZERO)) {
            zero.capacity = Capacity::Fraction(0.0);
            if is_refused {
                let message = format!("before Hadoop 3.4, {} cannot have amounts of zero among others", scope.path);
                self.refuse(scope, CAPACITY, message);
            }
        }
    }

    fn check_amounts(&mut self, scope: &Scope<'a>, parent: &QueueConfig, label: &str) {
        let (own, sum) =
            (minimum(parent, label), parent.children.iter().map(|child| minimum(child, label)).sum::<Resource>());
        if !own.is_zero() && self.calculator.less(Resource::ZERO, own, sum) {
            let [own, sum] =
                [own, sum].map(|amounts| format!("{} MB and {} vcores", amounts.memory(), amounts.vcores()));
            self.refuse(
                scope,
                QUEUES,
                format!("{} has {own}{}, less than its children's {sum}", scope.path, on_label(label)),
            );
        }
    }

    fn check_percentages(&mut self, scope: &Scope<'a>, parent: &QueueConfig, label: &str, own_mode: Mode) {
        let sum = parent.children.iter().fold(0.0, |sum, child| sum + fraction(child, label));
        let own = if scope.is_root() { 1.0 } else { fraction(parent, label) };
        let must_match = own_mode == Mode::Percentages && !self.value::<bool>(scope, ALLOW_ZERO_SUM);
        let rule = match ((1.0 - sum).abs() <= PRECISION, sum.abs() <= PRECISION) {
            (false, false) => "not 100".to_owned(),
            (true, _) if must_match && own <= 0.0 => "but the parent has 0".to_owned(),
            (_, true) if must_match && own > PRECISION => format!("but the parent has {}", percent(own)),
            _ => return,
        };

        let key = if label.is_empty() { CAPACITY.name.to_owned() } else { LABEL_CAPACITY.named(label) };
        let properties = self.reader.properties;
        let property = |child: &QueueConfig| properties.get(&format!("{}{}.{key}", prefix(&scope.path), child.name));
        let shares = parent.children.iter().take(12).map(|child| match property(child) {
            Some(_) => format!("{} {}", child.name, percent(fraction(child, label))),
            None => format!("{} unset", child.name),
        });
        let shares = shares.chain((parent.children.len() > 12).then(|| "…".into())).collect::<Vec<_>>().join(", ");
        // A label that no child has a share of is there because some key names it.
        let label_key = format!("{LABEL_KEY}{label}.");
        let naming: Vec<_> =
            properties.under(CAPACITY_PREFIX).into_iter().filter(|(key, _)| key.contains(&label_key)).collect();
        if !label.is_empty()
            && naming.iter().all(|(_, property)| property.name.starts_with(&format!("{ROOT_PREFIX}{label_key}")))
        {
            self.reader.omittable.extend(naming.iter().map(|(_, property)| property.name.clone()));
        }
        let shares_written = parent.children.iter().filter_map(property).rfind(|property| property.location.line > 0);
        let location =
            scope.location(shares_written.or(naming.first().map(|(_, property)| *property)).or(scope.get(QUEUES)));
        let (path, label, sum) = (&scope.path, on_label(label), percent(sum));
        self.reader.report.refuse(
            &location,
            format!("illegal capacity sum: the children of {path}{label} add up to {sum}, {rule} ({shares})"),
        );
    }
}

fn on_label(label: &str) -> String {
    if label.is_empty() { String::new() } else { format!(" on the label {}", quote(label)) }
}

fn percent(fraction: f32) -> f64 {
    (f64::from(fraction) * 1e5).round() / 1e3
}
