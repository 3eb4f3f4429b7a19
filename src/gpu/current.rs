//! The device that a thread's array operations use.

use std::cell::RefCell;

use super::Gpu;
use crate::Result;

thread_local! {
    static CURRENT: RefCell<Option<Gpu>> = const { RefCell::new(None) };
}

/// Puts the outer device back, also when a panic unwinds.
struct Restore(Option<Gpu>);

impl Drop for Restore {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

impl Gpu {
    /// The device of the array operations that this thread writes: that of the innermost
    /// [`Gpu::scope`], inside a node its graph's, or else [`Gpu::shared`].
    pub fn current() -> Result<Self> {
        CURRENT.with_borrow(Clone::clone).map_or_else(Self::shared, Ok)
    }

    /// Calls `work` with this as the [current](Gpu::current) device.
    pub fn scope<T>(&self, work: impl FnOnce() -> T) -> T {
        let _outer = Restore(CURRENT.replace(Some(self.clone())));
        work()
    }
}
