//! A queue's capacities and its largest container, in each of their spellings.

use yarnscope_core::config::{Capacity, Portion};
use yarnscope_core::{Config, Resource};

use crate::findings::quote;
use crate::hadoop::properties::Property;
use crate::hadoop::reader::{FromProperty, Reader, trim};
use crate::limits;
use crate::settings::capacity::LEGACY_QUEUE_MODE;

/// A `capacity`. Hadoop looks for the brackets and the `w` without trimming the value.
pub(super) fn capacity(property: &Property, cluster: &Config, reader: &mut Reader) -> Capacity {
    if is_mixed(&property.value) {
        if reader.get(LEGACY_QUEUE_MODE) {
            let message = format!("Hadoop reads this as no capacity, unless `{}` is false", LEGACY_QUEUE_MODE.name);
            reader.report.warn(&property.location, message);
        }
        return Capacity::Fraction(0.0);
    } else if bracketed(&property.value).is_some() {
        return Capacity::Amounts(amounts(property, cluster, reader).unwrap_or_default());
    }
    if let Some(weight) = property.value.strip_suffix('w').and_then(f32::from_property) {
        if weight == -1.0 {
            return Capacity::Fraction(0.0);
        } else if !(0.0..=10_000.0).contains(&weight) {
            reader
                .report
                .refuse(&property.location, format!("illegal weight of {weight}: it must lie between 0 and 10000"));
        }
        return Capacity::Weight(weight);
    }
    Capacity::Fraction(percentage(property, true, reader).unwrap_or_default() / 100.0)
}

/// Whether it is a vector with a percentage or a weight in it.
fn is_mixed(value: &str) -> bool {
    bracketed(value).is_some_and(|pairs| pairs.iter().any(|(_, value)| value.trim().ends_with(['%', 'w'])))
}

/// `QueueCapacityConfigParser`: `25`, `2w` or `[memory=50%,vcores=2w]`. One without memory counts as none.
pub(super) fn vector(value: &str, cluster: &Config) -> Option<[Portion; Resource::MAX_TYPES]> {
    let value = value.replace(' ', "");
    let portion = |text: &str, bare: fn(f32) -> Portion| {
        let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let number: f32 = crate::float(number)?;
        Some(match unit {
            "" => bare(number),
            "%" => Portion::Percent(number),
            "w" => Portion::Weight(number),
            _ => Portion::Amount((f64::from(number) * in_mebibytes(unit)?) as f32),
        })
    };
    let Some(pairs) = bracketed(&value) else { return Some([portion(&value, Portion::Percent)?; _]) };
    let mut vector = [Portion::default(); _];
    for (kind, own) in pairs.iter().filter_map(|(name, own)| Some((resource_index(name, cluster)?, own))) {
        vector[kind] = portion(own, Portion::Amount).unwrap_or_default();
    }
    Some(vector).filter(|vector| {
        !matches!(vector[Resource::MEMORY], Portion::Amount(0.0) | Portion::Percent(0.0) | Portion::Weight(0.0))
    })
}

/// A `maximum-capacity`, as a fraction and as amounts. Hadoop checks its range for labels only.
pub(super) fn maximum(property: &Property, labelled: bool, cluster: &Config, reader: &mut Reader) -> (f32, Resource) {
    if is_mixed(&property.value) {
        return (1.0, Resource::ZERO);
    } else if let Some(amounts) = amounts(property, cluster, reader) {
        return (1.0, amounts);
    }
    let percent = percentage(property, labelled, reader).filter(|&percent| percent != -1.0).unwrap_or(100.0);
    if !labelled && !(0.0..=100.0).contains(&percent) {
        reader.report.warn(
            &property.location,
            format!("a maximum capacity of {percent} is not a percentage, yet Hadoop accepts it"),
        );
    }
    (percent / 100.0, Resource::ZERO)
}

fn percentage(property: &Property, check_range: bool, reader: &mut Reader) -> Option<f32> {
    let (name, value) = (quote(&property.name), &property.value);
    let hint = match f32::from_property(value) {
        Some(percent) if !check_range || (0.0..=100.0).contains(&percent) => return Some(percent),
        Some(percent) => {
            reader.report.refuse(
                &property.location,
                format!("illegal capacity of {percent} in {name}: it must lie between 0 and 100"),
            );
            return None;
        }
        None if trim(value).ends_with('%') => "leave out the % sign",
        None if trim(value) != value && trim(value).ends_with(['w', ']']) => "leave out the space around it",
        None if value.contains("${") => "the variable is not defined in these files",
        None => {
            "write a percentage such as 12.5, or amounts such as [memory=4096,vcores=4]; a guarantee may be a weight such as 2w"
        }
    };
    reader.report.refuse(&property.location, format!("{name} is {}, which Hadoop cannot read: {hint}", quote(value)));
    None
}

fn bracketed(value: &str) -> Option<Vec<(&str, &str)>> {
    let inner = value.strip_prefix('[')?.strip_suffix(']')?;
    let allowed = |c: char| c.is_ascii_alphanumeric() || "_.,-= /%".contains(c);
    (!inner.is_empty() && inner.chars().all(allowed)).then(|| {
        inner
            .trim()
            .split(',')
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name.trim(), value))
            .collect()
    })
}

/// `internalGetLabeledResourceRequirementForQueue`: without memory, amounts count as none at all.
fn amounts(property: &Property, cluster: &Config, reader: &mut Reader) -> Option<Resource> {
    let mut amounts = Resource::ZERO;
    for (name, value) in bracketed(&property.value)? {
        let (number, unit) =
            value.split_at(value.find(|c: char| c.is_ascii_alphabetic() || c == '%').unwrap_or(value.len()));
        let pair = quote(&format!("{name}={value}"));
        match (resource_index(name, cluster), in_mebibytes(unit), number.parse::<u32>()) {
            (None, ..) => {
                reader.report.warn(&property.location, format!("Hadoop ignores {pair}: there is no such resource type"))
            }
            (_, None, _) => {
                reader
                    .report
                    .warn(&property.location, format!("Hadoop ignores {pair}: write no unit for MB, or Mi, Gi or Ti"));
            }
            (.., Err(_)) => {
                reader.report.refuse(&property.location, format!("{pair} is not a whole number without spaces"))
            }
            (Some(kind), Some(factor), Ok(number)) => amounts[kind] = (f64::from(number) * factor).min(1e15) as i64,
        }
    }
    Some(if amounts.memory() == 0 { Resource::ZERO } else { amounts })
}

/// `UnitsConversionUtil`, in which `G` is decimal. A number without a unit stays as it is.
fn in_mebibytes(unit: &str) -> Option<f64> {
    let power = |units: &[&str]| units.iter().position(|known| *known == unit).map(|position| position as i32);
    let binary = power(&["Ki", "Mi", "Gi", "Ti", "Pi"]).map(|power| 1024_f64.powi(power - 1));
    let decimal =
        power(&["p", "n", "u", "m", "", "k", "M", "G", "T", "P"]).map(|power| 1000_f64.powi(power - 4) / 1_048_576.0);
    if unit.is_empty() { Some(1.0) } else { binary.or(decimal) }
}

fn resource_index(name: &str, cluster: &Config) -> Option<usize> {
    let name = if name == "memory" { "memory-mb" } else { name };
    cluster.resource_types.iter().position(|declared| **declared == *name)
}

/// `ResourceUtils.createResourceFromString`: a type that is left out gets a maximum of zero.
pub(super) fn maximum_allocation(property: &Property, cluster: &Config, reader: &mut Reader) -> Option<Resource> {
    let mut maximum = Resource::ZERO;
    for pair in trim(&property.value).trim_end_matches(',').split(',').map(trim) {
        let Some((kind, amount)) = allocation_pair(pair, cluster) else {
            let message =
                format!("{} is not a declared resource with an amount; write memory-mb=4096,vcores=2", quote(pair));
            reader.report.refuse(&property.location, message);
            return None;
        };
        maximum[kind] = amount;
    }
    if maximum.memory() == 0 {
        reader
            .report
            .warn(&property.location, "Hadoop reads this as no memory at all; write memory-mb=4096 or memory=4G");
    }
    Some(maximum)
}

fn allocation_pair(pair: &str, cluster: &Config) -> Option<(usize, i64)> {
    let (name, value) = pair.split_once('=')?;
    let device = matches!(name, "gpu" | "fpga").then(|| format!("yarn.io/{name}"));
    let kind = resource_index(device.as_deref().unwrap_or(name), cluster)?;
    let (number, unit) = value.split_at(value.find(|c: char| !c.is_ascii_digit()).unwrap_or(value.len()));
    let number = number.parse::<i64>().ok()?.min(limits::AMOUNT);
    match unit.trim_start() {
        // Under the name `memory`, a bare number is bytes.
        "" if name == "memory" => Some((kind, number >> 20)),
        "G" | "g" if kind == Resource::MEMORY => Some((kind, number << 10)),
        "" | "M" | "m" | "G" | "g" => Some((kind, number)),
        _ => None,
    }
}
