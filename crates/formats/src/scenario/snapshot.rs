//! What a scenario keeps of a real ResourceManager's own words.

use strum::VariantArray;
use yarnscope_core::{PartitionId, Resource};
use yarnscope_sim::{ReportedQueue, RmDiagnostic, Snapshot, Source, WaitReason};

use super::{Builder, size};
use crate::findings::{quote, suggestion};
use crate::yaml::Node;

impl Builder<'_> {
    pub fn snapshot(&self, entry: &Node, is_what_if: bool) -> Snapshot {
        let is_listed = |source: &Source| entry.names_of("from").any(|(name, _)| name == source.into_str());
        Snapshot {
            sources: Source::VARIANTS.iter().copied().filter(is_listed).collect(),
            queues: entry.items_of("queues").iter().filter_map(|queue| self.reported_queue(queue)).collect(),
            is_what_if,
        }
    }

    /// `None` for a label that nothing else in the scenario has.
    fn reported_queue(&self, entry: &Node) -> Option<ReportedQueue> {
        let number = |key| crate::float(entry.text_of(key)?);
        Some(ReportedQueue {
            path: entry.text_of("queue")?.into(),
            partition: if entry.get("label").is_some() { self.partition(entry)? } else { PartitionId::DEFAULT },
            guarantee: size(entry, "guarantee"),
            maximum: size(entry, "maximum"),
            used: size(entry, "used"),
            am_used: size(entry, "am-used"),
            am_limit: self.amounts(entry, "am-limit"),
            am_fraction: number("maximum-am-resource-percent"),
            user_limit_factor: number("user-limit-factor"),
        })
    }

    pub fn diagnostic(&mut self, entry: &Node) -> RmDiagnostic {
        let (name, names) = (entry.text_of("reason").unwrap_or_default(), WaitReason::VARIANTS.iter());
        let reason = names.clone().find(|reason| reason.into_str() == name).copied().unwrap_or_else(|| {
            let hint = suggestion(name, names.map(|reason| reason.into_str()));
            self.report.malformed(entry.location_of("reason"), format!("there is no reason {}{hint}", quote(name)));
            WaitReason::Unknown
        });
        let [request, used, limit, total] = ["request", "used", "limit", "total"].map(|key| self.amounts(entry, key));
        RmDiagnostic { reason, request, used, limit, total }
    }

    fn amounts(&self, holder: &Node, key: &str) -> Option<Resource> {
        Some(self.resource(holder.get(key)?, 0, 1))
    }
}
