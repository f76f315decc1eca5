//! Collects findings, so that a reader can carry on and the user sees all of them at once.

use std::collections::BTreeSet;

pub use yarnscope_view::quote;

use crate::{Diagnostic, LoadError, Loaded, Location, Severity, limits};

const MOST_HINTS: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct Findings {
    findings: BTreeSet<(Severity, Location, String)>,
    counts: [usize; 4],
}

impl Findings {
    pub fn add(&mut self, severity: Severity, location: &Location, message: impl Into<String>) {
        let count = &mut self.counts[severity as usize];
        if *count < limits::DIAGNOSTICS {
            *count += usize::from(self.findings.insert((severity, location.clone(), message.into())));
        } else {
            let message = format!("only the first {} findings of this kind are listed", limits::DIAGNOSTICS);
            self.findings.insert((severity, Location::default(), message));
        }
    }

    pub fn malformed(&mut self, location: &Location, message: impl Into<String>) {
        self.add(Severity::Malformed, location, message);
    }

    pub fn refuse(&mut self, location: &Location, message: impl Into<String>) {
        self.add(Severity::Refused, location, message);
    }

    pub fn warn(&mut self, location: &Location, message: impl Into<String>) {
        self.add(Severity::Warning, location, message);
    }

    pub fn note(&mut self, location: &Location, message: impl Into<String>) {
        self.add(Severity::Note, location, message);
    }

    /// Whether a further one is among the first, and so is worth a search through all of the user's names for a hint.
    pub fn is_worth_a_hint(&self, severity: Severity) -> bool {
        self.counts[severity as usize] < MOST_HINTS
    }

    pub fn has(&self, severity: Severity) -> bool {
        self.counts[severity as usize] > 0
    }

    pub fn has_errors(&self) -> bool {
        self.has(Severity::Malformed) || self.has(Severity::Refused)
    }

    pub fn extend(&mut self, other: Self) {
        for (severity, location, message) in other.findings {
            self.add(severity, &location, message);
        }
    }

    /// Gives `loaded` with these findings, unless one of them is an error.
    pub fn into_result(self, loaded: Option<Loaded>) -> Result<Loaded, LoadError> {
        match loaded.filter(|_| !self.has_errors()) {
            Some(loaded) => Ok(Loaded { diagnostics: self.into_diagnostics(), ..loaded }),
            None => Err(LoadError { diagnostics: self.into_diagnostics() }),
        }
    }

    /// The gravest first, then by file and line.
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        // Where a value cannot be read, nothing is known of what Hadoop makes of it.
        let unread = self.findings.iter().filter(|(severity, at, _)| *severity == Severity::Malformed && at.line > 0);
        let unread: BTreeSet<Location> = unread.map(|(_, location, _)| location.clone()).collect();
        self.findings
            .into_iter()
            .filter(|(severity, location, _)| *severity != Severity::Refused || !unread.contains(location))
            .map(|(severity, location, message)| Diagnostic { severity, location, message })
            .collect()
    }
}

/// The candidate that `word` most likely misspells, with the number of edits between them.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let word: String = word.chars().take(200).collect::<String>().to_ascii_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&word, &candidate.to_ascii_lowercase());
    candidates.into_iter().map(|candidate| (candidate, distance(candidate))).min_by_key(|&(_, edits)| edits)
}

/// "; did you mean `x`?" for a close candidate, and otherwise nothing.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(word, candidates) {
        Some((candidate, edits)) if edits <= word.len().div_ceil(3) => format!("; did you mean `{candidate}`?"),
        _ => String::new(),
    }
}

/// "1 node", "2 nodes".
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix("ty")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ties"),
        (_, None) => format!("{count} {noun}s"),
    }
}
