//! Running many seeds on every core.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::{Mutex, mpsc};

use crate::input::ERASE_LINE;

pub fn range(text: &str) -> Result<Range<u64>, String> {
    let range = text.split_once("..").and_then(|(from, to)| Some(from.trim().parse().ok()?..to.trim().parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or("write A..B with A below B, such as 0..1000".into())
}

/// `collect` sees the results in whatever order they finish. Without `threads`, all cores are used.
pub fn in_parallel<T, R: Send>(
    threads: Option<NonZeroUsize>,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
    collect: impl FnMut(R),
) {
    let threads = threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let (items, (sender, results)) = (Mutex::new(items), mpsc::channel());
    let next = || items.lock().ok()?.next();
    std::thread::scope(|scope| {
        for sender in vec![sender; threads.min(1024)] {
            let work = &work;
            scope.spawn(move || std::iter::from_fn(next).try_for_each(|item| sender.send(work(item))));
        }
        results.into_iter().for_each(collect);
    });
}

pub fn show_progress(text: &str) {
    if io::stderr().is_terminal() {
        _ = write!(io::stderr(), "{ERASE_LINE}{text}");
    }
}
