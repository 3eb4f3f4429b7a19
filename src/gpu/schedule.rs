//! How a kernel should share its work among threads, which depends on the kind of adapter.

use super::Gpu;
use crate::Result;

/// How a kernel should share its work among threads. The result must be the same with either.
///
/// ```
/// use cineflow::gpu::Schedule;
///
/// let rows_per_thread = Schedule::current()?.choose(1, 16);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Schedule {
    /// A GPU runs tens of thousands of threads at once. Each has few registers, and workgroup memory is fast.
    ManyThreads,
    /// A software driver runs a few threads at a time. Its loads and barriers are slow, so each thread
    /// should make many pixels from what it has loaded.
    FewThreads,
}

impl Schedule {
    /// The schedule of the [current](Gpu::current) device.
    pub fn current() -> Result<Self> {
        Ok(Gpu::current()?.schedule())
    }

    /// Gives `many` for [`Schedule::ManyThreads`] and `few` for [`Schedule::FewThreads`].
    pub fn choose<T>(self, many: T, few: T) -> T {
        match self {
            Self::ManyThreads => many,
            Self::FewThreads => few,
        }
    }
}

impl Gpu {
    /// The schedule that suits this device.
    pub fn schedule(&self) -> Schedule {
        if self.adapter().is_software() { Schedule::FewThreads } else { Schedule::ManyThreads }
    }
}
