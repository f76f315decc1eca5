//! Changes a setting where the scenario has it.

use super::Editor;
use crate::setting::{CAPACITY, LABELS, is_element};
use crate::text::{AllocationFile, EMPTY_ALLOCATIONS, Item, Path, PropertyFile, Value};
use crate::{Attempt, refuse};

/// Percentages are kept to thousandths.
const WHOLE: i64 = 100_000;

impl Editor {
    pub(super) fn set(&mut self, name: &str, value: Option<&str>) -> Attempt {
        if name.is_empty() || value.is_some_and(|value| value.contains(char::is_control)) {
            return refuse("A setting needs a name, and a value on one line.");
        }
        let siblings = value.map(|value| self.rebalanced_siblings(name, value)).transpose()?.unwrap_or_default();
        self.write(name, value)?;
        siblings.iter().try_for_each(|(name, value)| self.write(name, Some(value)))
    }

    pub(super) fn write(&mut self, name: &str, value: Option<&str>) -> Attempt {
        self.settings.record(name, value);
        if self.is_fair && is_element(name) {
            return self.write_element(name, value);
        }
        let mut is_done = false;
        // From the highest precedence. A removal must reach them all, or a lower value would come to light.
        for layer in self.layers.clone() {
            let keys = [Some(layer.to("conf").to(name)), self.queue_key(&layer, name)];
            for path in keys.into_iter().flatten() {
                match (value, self.document.get(&path).is_some()) {
                    (Some(value), true) if self.document.set(&path, Value::text(value)).is_ok() => return Ok(()),
                    (None, true) => self.document.remove(&path)?,
                    _ => {}
                }
            }
            for (path, text) in self.files(&layer) {
                if let Some(file) = PropertyFile::parse(&text).filter(|file| file.names().iter().any(|own| own == name))
                {
                    self.document.set(&path, Value::Text(file.with(name, value)))?;
                    is_done = value.is_some();
                }
            }
            if is_done {
                return Ok(());
            }
        }
        let (Some(value), base) = (value.map(Value::text), Path::default()) else { return Ok(()) };
        match self.queue_key(&base, name) {
            Some(path) if self.document.set(&path, value.clone()).is_ok() => Ok(()),
            _ => self.document.set(&base.to("conf").to(name), value),
        }
    }

    /// The key under `queues` that stands for a property, if its queue is listed there.
    fn queue_key(&self, layer: &Path, name: &str) -> Option<Path> {
        let (mut queue, mut rest) = (layer.clone(), name.strip_prefix(CAPACITY)?.strip_prefix("root.")?);
        while let Some((child, tail)) = rest.split_once('.')
            && self.document.get(&queue.to("queues").to(child)).is_some()
        {
            (queue, rest) = (queue.to("queues").to(child), tail);
        }
        let is_setting = rest != "queues" && yarnscope_formats::settings::find_for_queue(rest).is_some();
        (queue != *layer && is_setting).then(|| queue.to(rest))
    }

    fn files(&self, layer: &Path) -> Vec<(Path, String)> {
        let files = self.document.get(&layer.to("files")).map(Item::fields).unwrap_or_default();
        files
            .into_iter()
            .filter_map(|(name, file)| Some((layer.to("files").to(name), file.text()?.to_owned())))
            .collect()
    }

    fn write_element(&mut self, name: &str, value: Option<&str>) -> Attempt {
        let files = self.layers.iter().flat_map(|layer| self.files(layer));
        let new = (Path::default().to("files").to("fair-scheduler.xml"), EMPTY_ALLOCATIONS.to_owned());
        let changed =
            files.chain([new]).find_map(|(path, text)| Some((path, AllocationFile::parse(&text)?.with(name, value))));
        changed.map_or(Ok(()), |(path, text)| self.document.set(&path, Value::Text(text)))
    }

    /// If `name` is a queue's percentage, those of its siblings that make up the rest, in their present proportions.
    fn rebalanced_siblings(&self, name: &str, value: &str) -> Attempt<Vec<(String, String)>> {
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
            self.settings.written(&format!("{parent}.queues")).unwrap_or_default().split(',').map(str::trim).collect();
        let names = listed.iter().filter(|other| **other != child && !other.is_empty());
        let names = names.map(|other| format!("{parent}.{other}{}", &name[queue.len()..]));
        // Under a label, only those that have a share of it.
        let shares: Option<Vec<(String, i64)>> = (names
            .filter(|name| queue == owner || self.settings.written(name).is_some()))
        .map(|name| thousandths(self.settings.in_force(&name)).map(|share| (name, share.clamp(0, WHOLE))))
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
