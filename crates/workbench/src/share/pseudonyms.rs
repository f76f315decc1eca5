//! One pseudonym for each name, wherever it occurs: a user and the queue that is named after them stay a pair.

use std::collections::BTreeMap;

/// Words that Hadoop or the scenario format gives a meaning.
const KEPT: [&str; 6] = ["", "*", "root", "default", "default-rack", "user"];

#[derive(Default)]
pub struct Pseudonyms(BTreeMap<String, String>);

impl Pseudonyms {
    /// Numbers the names in their own order, since schedulers break ties by name. Letters end a pseudonym, so that
    /// `count` can add digits.
    pub fn declare(&mut self, kind: &str, names: impl IntoIterator<Item = impl Into<String>>) {
        let mut names: Vec<String> = names.into_iter().map(Into::into).collect();
        names.retain(|name| !KEPT.contains(&name.as_str()) && !self.0.contains_key(name));
        names.sort();
        names.dedup();
        let width = names.len().saturating_sub(1).max(1).ilog(26) + 1;
        for (index, name) in names.into_iter().enumerate() {
            let letter = |place| char::from(b'a' + (index / 26_usize.pow(place) % 26) as u8);
            self.0.insert(name, format!("{kind}-{}", (0..width).rev().map(letter).collect::<String>()));
        }
    }

    /// A name that was not declared gets a pseudonym too, so none slips through.
    pub fn of(&mut self, name: &str) -> String {
        let name = name.trim();
        if KEPT.contains(&name)
            || name.starts_with('%') && name[1..].chars().all(|c| c.is_ascii_lowercase() || c == '_')
        {
            return name.into();
        }
        let next = format!("name-{}x", self.0.len());
        self.0.entry(name.into()).or_insert(next).clone()
    }

    /// A node, a rack or an application, which may be one of an entry's `count`.
    pub fn of_member(&mut self, name: &str) -> String {
        let name = name.trim_start_matches('/');
        let digits = name.len() - name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let dash = usize::from(digits > 0 && name[..name.len() - digits].ends_with('-'));
        for (entry, number) in (0..=digits + dash).map(|length| name.split_at(name.len() - length)) {
            if let Some(pseudonym) =
                self.0.get(entry).map(String::as_str).or(["n", "app"].into_iter().find(|own| *own == entry))
            {
                return format!("{pseudonym}{number}");
            }
        }
        self.of(name)
    }

    /// Each name between the `separators`.
    pub fn of_each(&mut self, text: &str, separators: &[char]) -> String {
        let part = |part: &str| {
            let name = part.strip_suffix(separators).unwrap_or(part);
            self.of(name) + &part[name.len()..]
        };
        text.split_inclusive(separators).map(part).collect()
    }
}
