//! The settings that belong to no one scheduler.

use yarnscope_core::config::{AmConfig, LivenessConfig, PartitionConfig};
use yarnscope_core::{Config, Millis, Name, PartitionId, Resource};

use super::reader::{Reader, count, split_list, trim};
use super::settings::Setting;
use super::settings::cluster::*;
use crate::findings::quote;

pub(super) fn read(labels: &[PartitionConfig], is_fair: bool, reader: &mut Reader) -> Config {
    let mut config = Config::default();
    config.partitions.extend_from_slice(labels);
    config.resource_types.extend(resource_types(reader));
    allocation_bounds(&mut config, is_fair, reader);
    config.max_application_priority = reader.get(MAX_PRIORITY);
    config.am = am(&mut config, reader);
    config.liveness = liveness(reader);
    config
}

/// The partition of a label, which is added as an exclusive one if it is new.
pub(super) fn declare_label(config: &mut Config, label: &str) -> PartitionId {
    config.partition(label).unwrap_or_else(|| {
        config.partitions.push(PartitionConfig { name: label.into(), exclusive: true });
        PartitionId::from_index(config.partitions.len() - 1)
    })
}

/// `ResourceUtils.getResourceInformationMapFromConfig`.
fn resource_types(reader: &mut Reader) -> Vec<Name> {
    let mut types: Vec<Name> = Vec::new();
    for name in split_list(&reader.get::<String>(RESOURCE_TYPES)) {
        let quoted = quote(name);
        if matches!(name, "memory" | "memory-mb" | "vcores") {
            reader.refuse(
                &[RESOURCE_TYPES],
                format!("attempt to re-define mandatory resource {quoted}: list only further types"),
            );
        } else if types.iter().any(|listed| **listed == *name) {
            reader.refuse(&[RESOURCE_TYPES], format!("the resource type {quoted} is listed twice"));
        } else if !is_resource_name(name) {
            let rule = "it begins with a letter, may follow a name space and a slash, and holds only letters, digits and . _ -";
            reader.refuse(&[RESOURCE_TYPES], format!("{quoted} is not a valid resource name: {rule}"));
        } else if types.len() + 2 == Resource::MAX_TYPES {
            let message = format!(
                "{quoted} is one resource type too many: the limit is {} beside memory and vcores",
                types.len()
            );
            reader.report.malformed(&reader.location(&[RESOURCE_TYPES]), message);
        } else {
            types.push(name.into());
        }
    }
    types
}

fn is_resource_name(name: &str) -> bool {
    let (space, own) = name.split_once('/').unwrap_or(("x", name));
    let is_host_part = |part: &str| {
        !part.is_empty()
            && part.trim_matches('-') == part
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    space.split('.').all(is_host_part)
        && own.starts_with(|c: char| c.is_ascii_alphabetic())
        && own.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

/// `ResourceUtils.setAllocationForMandatoryResources` and `CapacitySchedulerConfigValidator`.
fn allocation_bounds(config: &mut Config, is_fair: bool, reader: &mut Reader) {
    let least = i64::from(!is_fair);
    for (kind, name) in config.resource_types.iter().enumerate() {
        let (mut minimum, mut maximum) = (0, i64::MAX);
        if let Some(&[low, high]) = [[MINIMUM_MB, MAXIMUM_MB], [MINIMUM_VCORES, MAXIMUM_VCORES]].get(kind) {
            (minimum, maximum) = (reader.get::<i32>(low).into(), reader.get::<i32>(high).into());
            if minimum < least || minimum > maximum {
                let (low_name, high_name) = (low.name, high.name);
                let message = format!(
                    "`{low_name}` is {minimum}, but must lie between {least} and `{high_name}`, which is {maximum}"
                );
                reader.refuse(&[low, high], message);
            }
        }
        let mut by_type = |setting: &Setting| reader.find::<i64>(&setting.named(name)).filter(|&amount| amount >= 0);
        config.minimum_allocation[kind] = by_type(TYPE_MINIMUM).unwrap_or(minimum).min(crate::limits::AMOUNT);
        config.maximum_allocation[kind] = by_type(TYPE_MAXIMUM).unwrap_or(maximum);
    }
}

fn am(config: &mut Config, reader: &mut Reader) -> AmConfig {
    let max_attempts: i32 = reader.get(MAX_ATTEMPTS);
    let global_max_attempts = reader.find(GLOBAL_MAX_ATTEMPTS.name);
    for (setting, attempts) in [(MAX_ATTEMPTS, Some(max_attempts)), (GLOBAL_MAX_ATTEMPTS, global_max_attempts)] {
        if attempts.is_some_and(|attempts| attempts <= 0) {
            reader.refuse(&[setting], format!("`{}` must be at least 1", setting.name));
        }
    }
    let label: String = reader.get(AM_LABEL);
    AmConfig {
        max_attempts: count(max_attempts),
        global_max_attempts: count(global_max_attempts.unwrap_or(max_attempts)),
        node_blacklisting: reader.get(AM_BLACKLISTING),
        blacklisting_disable_threshold: reader.get(AM_BLACKLIST_THRESHOLD),
        default_partition: (!label.is_empty()).then(|| declare_label(config, &label)),
        allow_non_exclusive_allocation: reader.get(AM_BORROWS),
    }
}

fn liveness(reader: &mut Reader) -> LivenessConfig {
    let liveness = LivenessConfig {
        node_heartbeat_interval: reader.interval(HEARTBEAT),
        skip_node_multiplier: count(reader.get(SKIP_NODE_MULTIPLIER)),
        node_expiry: reader.interval(NODE_EXPIRY),
        am_expiry: am_expiry(reader),
        container_allocation_expiry: reader.interval(CONTAINER_EXPIRY),
    };
    if liveness.node_expiry < liveness.node_heartbeat_interval {
        reader.refuse(
            &[NODE_EXPIRY, HEARTBEAT],
            format!("`{}` must be no less than `{}`", NODE_EXPIRY.name, HEARTBEAT.name),
        );
    }
    liveness
}

/// Of the three timers, `AMLivelinessMonitor` alone takes a unit, as in `15m`.
fn am_expiry(reader: &mut Reader) -> Millis {
    let with_unit = reader
        .properties
        .value(AM_EXPIRY.name)
        .map(trim)
        .filter(|value| value.ends_with(|unit: char| unit.is_ascii_alphabetic()));
    let parsed = with_unit.and_then(|value| crate::parse_time(value).ok()).filter(|&expiry| expiry > 0);
    parsed.unwrap_or_else(|| reader.interval(AM_EXPIRY))
}
