//! What tests/browser/bench/core.ts calls. The clock is the caller's.

#![expect(unsafe_code, reason = "plain exports need no bindings")]

use std::cell::RefCell;

use yarnscope_core::{Journal, ResourceManager};

use crate::{Case, Log};

thread_local! {
    static REPLAY: RefCell<Option<(Log, ResourceManager)>> = const { RefCell::new(None) };
}

/// Writes the log of the case with this index, and returns how many batches it has.
#[unsafe(no_mangle)]
extern "C" fn prepare(case: usize) -> usize {
    let log = Log::of(Case::all().nth(case).expect("there is such a case"));
    let (batches, rm) = (log.batch_count(), log.start());
    REPLAY.set(Some((log, rm)));
    batches
}

#[unsafe(no_mangle)]
extern "C" fn restart() {
    with_replay(|log, rm| *rm = log.start());
}

#[unsafe(no_mangle)]
extern "C" fn play(batch: usize) {
    with_replay(|log, rm| log.play(rm, log.batch(batch), &mut Journal::default()));
}

fn with_replay(act: impl FnOnce(&Log, &mut ResourceManager)) {
    REPLAY.with_borrow_mut(|replay| {
        let (log, rm) = replay.as_mut().expect("a log was prepared");
        act(log, rm);
    });
}
