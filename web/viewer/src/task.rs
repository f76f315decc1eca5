//! Work in the background that can be cancelled.

use futures_util::future::{AbortHandle, abortable};

/// Work in the background, which is cancelled when this is dropped.
#[must_use]
pub struct Task(AbortHandle);

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + 'static) -> Self {
        let (work, handle) = abortable(work);
        wasm_bindgen_futures::spawn_local(async {
            let _cancelled = work.await;
        });
        Self(handle)
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// At most one task of each kind.
pub struct Tasks<Kind>(Vec<(Kind, Task)>);

impl<Kind> Default for Tasks<Kind> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Kind: PartialEq> Tasks<Kind> {
    /// Cancels the last task of this kind.
    pub fn start(&mut self, kind: Kind, work: impl Future<Output = ()> + 'static) {
        self.cancel(&kind);
        self.0.push((kind, Task::spawn(work)));
    }

    pub fn cancel(&mut self, kind: &Kind) {
        self.0.retain(|(own, _)| own != kind);
    }
}
