//! Keeps the percentages of sibling queues at a sum of 100.

use crate::setting::{CAPACITY, LABELS, Settings};
use crate::{Result, refuse};

/// Percentages are kept to thousandths.
const WHOLE: i64 = 100_000;

impl Settings {
    /// If `name` is a queue's percentage, those of its siblings that make up the rest, in their present proportions.
    pub fn rebalanced_siblings(&self, name: &str, value: &str) -> Result<Vec<(String, String)>> {
        let thousandths =
            |text: &str| Some((text.trim().parse::<f64>().ok().filter(|n| n.is_finite())? * 1000.0).round() as i64);
        let Some((owner, own)) =
            name.strip_suffix(".capacity").filter(|_| name.starts_with(CAPACITY)).zip(thousandths(value))
        else {
            return Ok(Vec::new());
        };
        let queue = owner.split_once(LABELS).map_or(owner, |(queue, _)| queue);
        let Some((parent, child)) = queue.rsplit_once('.') else { return Ok(Vec::new()) };
        let listed: Vec<&str> =
            self.written(&format!("{parent}.queues")).unwrap_or_default().split(',').map(str::trim).collect();
        let names = listed.iter().filter(|other| **other != child && !other.is_empty());
        let names = names.map(|other| format!("{parent}.{other}{}", &name[queue.len()..]));
        // Under a label, only those that have a share of it.
        let shares: Option<Vec<(String, i64)>> = (names.filter(|name| queue == owner || self.written(name).is_some()))
            .map(|name| thousandths(self.in_force(&name)).map(|share| (name, share.clamp(0, WHOLE))))
            .collect();
        let Some(shares) = shares.filter(|shares| !shares.is_empty() && listed.contains(&child)) else {
            return Ok(Vec::new());
        };
        if !(0..=WHOLE).contains(&own) {
            return refuse(format!("A capacity is a percentage from 0 to 100, not {value}."));
        }
        let new = apportion(WHOLE - own, &shares.iter().map(|&(_, share)| share).collect::<Vec<_>>());
        let changed = shares.into_iter().zip(new).filter(|((_, old), new)| old != new);
        Ok(changed.map(|((name, _), new)| (name, (new as f64 / 1000.0).to_string())).collect())
    }
}

/// Shares `total` out by largest remainder, in tenths of a percent unless that would leave a queue with nothing.
fn apportion(total: i64, weights: &[i64]) -> Vec<i64> {
    let weights = if weights.iter().all(|&weight| weight == 0) { vec![1; weights.len()] } else { weights.to_vec() };
    let sum: i64 = weights.iter().sum();
    let is_fine_enough = |&unit: &i64| {
        total % unit == 0 && weights.iter().all(|&weight| weight == 0 || total * weight / sum >= 10 * unit)
    };
    let unit = [100, 10].into_iter().find(is_fine_enough).unwrap_or(1);
    let units = total / unit;
    let mut parts: Vec<i64> = weights.iter().map(|weight| units * weight / sum).collect();
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(units * weights[index] % sum));
    let left = units - parts.iter().sum::<i64>();
    order.into_iter().take(left as usize).for_each(|index| parts[index] += 1);
    parts.into_iter().map(|part| part * unit).collect()
}
