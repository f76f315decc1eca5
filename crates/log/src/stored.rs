//! Facts as a short text, which takes the log's place among a reader's files and in links.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use yarnscope_core::Millis;

use crate::Facts;
use crate::reader::MOST_STATEMENTS;

const HEADER: &str = "yarnscope-log-facts ";
const VERSION: &str = "1";
/// Late in the year 2999.
const LATEST: Millis = 32_500_000_000_000;

/// Whether these are the bytes of [`Facts::to_text`].
pub fn is_stored(bytes: &[u8]) -> bool {
    bytes.starts_with(HEADER.as_bytes())
}

impl Facts {
    /// A line with the version, and then postcard in zlib in base64.
    pub fn to_text(&self) -> String {
        let bytes = postcard::to_allocvec(self).expect("facts are plain data");
        format!("{HEADER}{VERSION}\n{}\n", STANDARD_NO_PAD.encode(compress_to_vec_zlib(&bytes, 2)))
    }

    pub fn from_text(text: &str) -> Result<Self, String> {
        let damaged = || "these facts of a log are damaged: open the log itself again".to_owned();
        let (version, body) = text.strip_prefix(HEADER).and_then(|rest| rest.split_once('\n')).ok_or_else(damaged)?;
        if version.trim() != VERSION {
            return Err("these facts of a log need a newer yarnscope".to_owned());
        }
        let packed = STANDARD_NO_PAD.decode(body.trim()).map_err(|_| damaged())?;
        let bytes = decompress_to_vec_zlib_with_limit(&packed, 24 * MOST_STATEMENTS).map_err(|_| damaged())?;
        postcard::from_bytes(&bytes).ok().filter(Self::is_sound).ok_or_else(damaged)
    }

    /// What a [`History`](crate::History) relies on. It checks each index itself.
    fn is_sound(&self) -> bool {
        self.statements.is_sorted_by_key(|&(time, _)| time)
            && self.statements.last().map_or(0, |&(time, _)| time).max(self.start) <= self.end
            && self.end <= LATEST
            && self.types.len() <= 4
            && self.sizes.iter().flatten().all(|amount| amount.unsigned_abs() <= 1 << 32)
    }

    /// Replaces every name that a person chose. The ids of applications and containers stay.
    pub fn anonymise(&mut self) {
        let Self { users, hosts, labels, titles, .. } = self;
        for (names, kind) in [(users, "user"), (hosts, "node"), (labels, "label"), (titles, "job")] {
            names.iter_mut().zip(1..).for_each(|(name, number)| *name = format!("{kind}{number}"));
        }
        // Part by part, so that a queue's short name still matches its path.
        let mut parts = BTreeMap::from([("root".to_owned(), "root".to_owned())]);
        for path in &mut self.queues {
            let mut replaced = |part: &str| {
                let next = format!("queue{}", parts.len());
                parts.entry(part.to_owned()).or_insert(next).clone()
            };
            *path = path.split('.').map(&mut replaced).collect::<Vec<_>>().join(".");
        }
        let own_types = self.types.iter_mut().zip(1..).filter(|(name, _)| !name.starts_with("yarn.io/"));
        own_types.for_each(|(name, number)| *name = format!("resource{number}"));
        // They name files.
        self.remarks.clear();
    }
}
