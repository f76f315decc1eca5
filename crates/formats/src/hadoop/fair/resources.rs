//! The three ways to write resources (Hadoop's `parseResourceConfigValue`).

use yarnscope_core::config::ResourceLimit;
use yarnscope_core::{Name, Resource};

use crate::findings::{quote, suggestion};
use crate::hadoop::reader::trim;

/// `unnamed` is the amount of the types that a list of `name=value` leaves out.
pub(super) fn parse(text: &str, types: &[Name], unnamed: i64) -> Result<ResourceLimit, String> {
    if text.contains('=') {
        by_name(text, types, unnamed)
    } else if text.contains('%') {
        as_percentages(&text.to_ascii_lowercase()).ok_or_else(|| "write `50%`, or `50% memory, 25% cpu`".into())
    } else {
        as_amounts(&text.to_ascii_lowercase())
            .ok_or_else(|| "write both memory in mb and vcores, as in `4096 mb, 2 vcores`".into())
    }
}

/// Java's `split` drops empty items at the end.
fn items(text: &str) -> Vec<&str> {
    text.trim_end_matches(',').split(',').map(trim).collect()
}

fn by_name(text: &str, types: &[Name], unnamed: i64) -> Result<ResourceLimit, String> {
    let mut limit = ResourceLimit::Fraction([1.0; Resource::MAX_TYPES]);
    if !text.contains('%') {
        let mut amounts = Resource([unnamed; Resource::MAX_TYPES]);
        // Hadoop casts this default to `int`, which turns "unlimited" into -1.
        amounts[Resource::VCORES] = (unnamed as i32).into();
        limit = ResourceLimit::Amount(amounts);
    }
    for item in items(text) {
        let (name, value) =
            item.split_once('=').ok_or_else(|| format!("{} is not of the form `name=value`", quote(item)))?;
        let (name, value) = (trim(name), trim(value));
        let kind = types.iter().position(|known| **known == *name).ok_or_else(|| {
            let hint = suggestion(name, types.iter().map(|known| &**known));
            format!("{} is neither `memory-mb`, `vcores` nor in `yarn.resource-types`{hint}", quote(name))
        })?;
        match &mut limit {
            ResourceLimit::Fraction(fractions) => {
                fractions[kind] = percentage(value, "").ok_or("if one value is a percentage, all must be")?;
            }
            ResourceLimit::Amount(amounts) => {
                let amount = value.parse().ok().filter(|&amount| amount >= 0);
                amounts[kind] =
                    amount.ok_or_else(|| format!("{} is not a whole number without a unit", quote(value)))?;
            }
        }
    }
    Ok(limit)
}

/// With two values, further types get nothing.
fn as_percentages(text: &str) -> Option<ResourceLimit> {
    let items = items(text);
    if let [only] = items[..] {
        return Some(ResourceLimit::Fraction([percentage(only, "")?; Resource::MAX_TYPES]));
    }
    let mut fractions = [0.0; Resource::MAX_TYPES];
    for (fraction, name) in fractions.iter_mut().zip(["memory", "cpu"]) {
        *fraction = percentage(items.iter().find(|item| item.contains(name))?, name)?;
    }
    Some(ResourceLimit::Fraction(fractions))
}

/// Further types get nothing, and decimals are cut off.
fn as_amounts(text: &str) -> Option<ResourceLimit> {
    let mut items = items(text);
    if items.len() != 2 {
        items = amounts_anywhere(text);
    }
    let amount = |unit: &str| {
        let (number, rest) = leading_number(items.iter().find(|item| item.contains(unit))?)?;
        number.split('.').next()?.parse::<i32>().ok().filter(|_| rest.starts_with(unit))
    };
    (items.len() == 2).then_some(ResourceLimit::Amount(Resource::new(amount("mb")?.into(), amount("vcores")?.into())))
}

/// Each number that a word follows, with that word and any minus sign.
fn amounts_anywhere(text: &str) -> Vec<&str> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(start) = text[from..].find(|c: char| c.is_ascii_digit()).map(|at| from + at)
        && let Some((number, rest)) = leading_number(&text[start..])
    {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_lowercase());
        from = start + number.len();
        if after.len() < rest.len() {
            from = text.len() - after.len();
            found.push(&text[start - usize::from(text[..start].ends_with('-'))..from]);
        }
    }
    found
}

fn percentage(text: &str, name: &str) -> Option<f64> {
    let (number, rest) = leading_number(text)?;
    let number: f64 = crate::float(number)?;
    (trim(rest.strip_prefix('%')?) == name).then_some(number / 100.0)
}

/// Digits with any decimals, and what follows the spaces after them.
fn leading_number(text: &str) -> Option<(&str, &str)> {
    let digit = |c: char| c.is_ascii_digit();
    let rest = text.strip_prefix(digit)?.trim_start_matches(digit);
    let rest = rest.strip_prefix('.').map_or(rest, |decimals| decimals.trim_start_matches(digit));
    Some((&text[..text.len() - rest.len()], rest.trim_ascii_start()))
}
