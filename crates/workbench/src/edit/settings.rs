//! Changes a setting where the scenario has it.

use yarnscope_formats::yaml::{self, Node};

use super::Editor;
use crate::setting::{BEHAVIOUR, CAPACITY, MONITOR, is_element};
use crate::text::{AllocationFile, EMPTY_ALLOCATIONS, Path, PropertyFile};
use crate::{Result, refuse};

impl Editor {
    pub(super) fn set(&mut self, name: &str, value: Option<&str>) -> Result {
        if name.is_empty() || value.is_some_and(|value| value.contains(char::is_control)) {
            return refuse("A setting needs a name, and a value on one line.");
        }
        if let Some(key) = name.strip_prefix(BEHAVIOUR) {
            let holders: Vec<_> = self.layers.iter().map(|layer| layer.to("behaviour")).collect();
            let path = self.first_with(&holders, key).unwrap_or(Path::default().to("behaviour").to(key));
            return value.map_or(Ok(()), |value| self.document.set(&path, yaml::scalar(value)));
        }
        let siblings = value.map(|value| self.settings.rebalanced_siblings(name, value)).transpose()?;
        let siblings = siblings.iter().flatten().map(|(name, value)| (name.as_str(), Some(value.as_str())));
        let mut changes = [(name, value)].into_iter().chain(siblings);
        if self.running.is_none() {
            return changes.try_for_each(|(name, value)| self.write(name, value));
        }
        changes.for_each(|(name, value)| self.settings.record(name, value));
        if (name, value) == (MONITOR, Some("true")) {
            self.settings.start_monitor();
        }
        self.reload_at_start()
    }

    /// Changes what the scenario starts with.
    pub fn write(&mut self, name: &str, value: Option<&str>) -> Result {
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
                    (Some(value), true) if self.document.set(&path, yaml::scalar(value)).is_ok() => return Ok(()),
                    (None, true) => self.document.remove(&path)?,
                    _ => {}
                }
            }
            for (path, text) in self.files(&layer) {
                if let Some(file) = PropertyFile::parse(&text).filter(|file| file.names().iter().any(|own| own == name))
                {
                    self.document.set(&path, yaml::scalar(file.with(name, value)))?;
                    is_done = value.is_some();
                }
            }
            if is_done {
                return Ok(());
            }
        }
        let (Some(value), base) = (value.map(yaml::scalar), Path::default()) else { return Ok(()) };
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
        let files = self.document.get(&layer.to("files")).into_iter().flat_map(Node::fields);
        files.filter_map(|(name, file)| Some((layer.to("files").to(name), file.text()?.to_owned()))).collect()
    }

    fn write_element(&mut self, name: &str, value: Option<&str>) -> Result {
        let files = self.layers.iter().flat_map(|layer| self.files(layer));
        let new = (Path::default().to("files").to("fair-scheduler.xml"), EMPTY_ALLOCATIONS.to_owned());
        let changed =
            files.chain([new]).find_map(|(path, text)| Some((path, AllocationFile::parse(&text)?.with(name, value))));
        changed.map_or(Ok(()), |(path, text)| self.document.set(&path, yaml::scalar(text)))
    }
}
