//! What a fix says will happen, and whether it did.

/// A fix's outcome must last this many seconds.
const LASTING: usize = 20;
/// The time allowed to a fix that names none, and the most to any.
const LONGEST: usize = 30 * 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The cause is true, and the first fix does what it says.
    Agree,
    /// Something that was said is false.
    Differ(String),
    /// Nothing false was said, but the wait was not ended: the reason is `unknown`, or no fix was offered.
    Unknown(String),
}

pub(super) struct Promise {
    /// The cause and the fix.
    words: String,
    containers: u32,
    /// In seconds.
    deadline: usize,
    pub covers: Vec<(&'static str, String)>,
}

impl Promise {
    /// A reply shows neither the phases of heartbeats nor preemption's timers, so the time has some slack.
    pub fn new(words: String, containers: u32, by_ms: Option<u64>, covers: Vec<(&'static str, String)>) -> Self {
        let deadline = by_ms.map_or(LONGEST, |by| LONGEST.min(2 * by.div_ceil(1000) as usize + 30));
        Self { words, containers, deadline, covers }
    }

    /// `held` has the application's containers at the end of each second since the fix.
    fn is_kept(&self, held: &[u32]) -> bool {
        held.windows(LASTING).take(self.deadline).any(|span| span.iter().all(|&held| held >= self.containers))
    }

    pub fn is_settled(&self, held: &[u32]) -> bool {
        self.is_kept(held) || held.len() >= self.deadline + LASTING
    }

    pub fn judge(&self, held: &[u32]) -> Verdict {
        if self.is_kept(held) {
            return Verdict::Agree;
        }
        let (last, most) = (held.last().unwrap_or(&0), held.iter().max().unwrap_or(&0));
        Verdict::Differ(format!(
            "{} promises {} containers; after {} s it holds {last}, and the most was {most}",
            self.words,
            self.containers,
            held.len()
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outcome_must_come_in_time_and_last() {
        let promise = Promise::new(String::new(), 3, Some(5000), Vec::new());
        let agrees = |spans: &[(u32, usize)]| {
            let held: Vec<u32> = spans.iter().flat_map(|&(held, seconds)| vec![held; seconds]).collect();
            assert!(promise.is_settled(&held));
            promise.judge(&held) == Verdict::Agree
        };
        assert!(agrees(&[(1, 39), (3, 10), (4, 10)]));
        assert!(!agrees(&[(1, 40), (3, 100)]), "late");
        assert!(!agrees(&[(2, 100)]), "too few");
        assert!(!agrees(&[(3, 19), (2, 100)]), "lost again");
    }
}
