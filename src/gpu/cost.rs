//! What is remembered of how long a kernel takes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

/// A workload stands for the rough size of the numbers that may decide how long a kernel's loops run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Workload(u64);

impl Workload {
    /// Numbers count as alike if they lie between the same powers of two.
    pub fn of(numbers: impl IntoIterator<Item = f64>) -> Self {
        let mut hasher = DefaultHasher::new();
        numbers.into_iter().for_each(|number| (number.abs().to_bits() >> 52).hash(&mut hasher));
        Self(hasher.finish())
    }
}

/// What a kernel was found to cost when it was timed.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub seconds_per_invocation: f64,
    /// The time of its quickest piece.
    pub floor: Duration,
}

/// Runs of a kernel cost about the same if they agree in this: the bits in their number of invocations, and
/// their workload if the kernel has loops.
pub(super) type CostKey = (u32, Option<Workload>);
