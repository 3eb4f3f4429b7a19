//! Kinds of data that are blocks of timed samples, which a graph joins and cuts but never drops.

use std::sync::Arc;
use std::time::Duration;

use super::{Kind, Payload};
use crate::{Error, Result};

/// A kind that is a block of timed samples, such as a [`Waveform`](super::Waveform).
///
/// Where a graph would drop a frame of another kind, it appends the next block to this one. Such
/// a kind can also be joined by [span](crate::Connection::span). Its [`Kind::SAMPLES`] must be
/// `Some(SampleRules::of::<Self>())`, and its default is a block with no samples.
///
/// ```
/// use std::time::Duration;
///
/// use cineflow::frame::{Kind, SampleRules, Samples};
///
/// /// When the heart's R waves came.
/// #[derive(Clone, Default)]
/// struct Beats(Vec<Duration>);
///
/// impl Kind for Beats {
///     const SAMPLES: Option<SampleRules> = Some(SampleRules::of::<Self>());
///
///     fn byte_size(&self) -> usize {
///         size_of_val(&self.0[..])
///     }
/// }
///
/// impl Samples for Beats {
///     fn last_time(&self) -> Option<Duration> {
///         self.0.last().copied()
///     }
///
///     fn append(&mut self, later: &Self) -> cineflow::Result<()> {
///         self.0.extend(&later.0);
///         Ok(())
///     }
///
///     fn take_until(&mut self, time: Duration) -> Self {
///         Self(self.0.drain(..self.0.partition_point(|beat| *beat <= time)).collect())
///     }
///
///     fn delay(&mut self, by: Duration) {
///         self.0.iter_mut().for_each(|beat| *beat += by);
///     }
/// }
/// ```
pub trait Samples: Kind + Default {
    /// The time of the last sample, or `None` if the block is empty.
    fn last_time(&self) -> Option<Duration>;

    /// Adds the samples of the next block. It fails if that block is of another signal.
    fn append(&mut self, later: &Self) -> Result<()>;

    /// Removes and returns the samples before the first one that is later than `time`.
    fn take_until(&mut self, time: Duration) -> Self;

    /// Makes every sample later, as a recording needs when it loops.
    fn delay(&mut self, by: Duration);
}

/// The most bytes of samples, or of other side values, that may wait in any one place of a graph.
const MAX_WAITING_BYTES: usize = 256 << 20;

/// The methods of a [`Samples`] kind, in the form that [`Kind::SAMPLES`] hands to a graph.
#[derive(Clone, Copy, Debug)]
pub struct SampleRules {
    pub(crate) empty: fn() -> Payload,
    pub(crate) last_time: fn(&Payload) -> Option<Duration>,
    append: fn(&mut Payload, &Payload) -> Result<()>,
    pub(crate) take_until: fn(&mut Payload, Duration) -> Payload,
    pub(crate) delay: fn(&mut Payload, Duration),
}

impl SampleRules {
    /// Collects the methods of the kind `K`.
    pub const fn of<K: Samples>() -> Self {
        Self {
            empty: || K::default().into_payload(),
            last_time: |block| K::from_payload(block)?.last_time(),
            append: |block, later| {
                edit(block, |block: &mut K| block.append(&K::from_payload(later).unwrap_or_default()))
            },
            take_until: |block, time| edit(block, |block: &mut K| block.take_until(time)).into_payload(),
            delay: |block, by| edit(block, |block: &mut K| block.delay(by)),
        }
    }

    /// Appends a block to one that waits, within the limit on what may wait.
    pub(crate) fn append(&self, waiting: &mut Payload, later: &Payload) -> Result<()> {
        check_waiting(waiting.byte_size().saturating_add(later.byte_size()))?;
        (self.append)(waiting, later)
    }
}

/// Fails if so many bytes of samples or side values may not wait in one place.
pub(crate) fn check_waiting(bytes: usize) -> Result<()> {
    if bytes <= MAX_WAITING_BYTES {
        return Ok(());
    }
    Err(Error::too_large(format!(
        "more than {} MiB of samples or side values wait here; make the nodes that take them faster, do \
         not pause a live source for so long, and stamp them on the clock of the frames",
        MAX_WAITING_BYTES >> 20
    )))
}

/// Changes a block. One that nothing shares is not copied, so appending takes constant time on average.
fn edit<K: Samples, T>(block: &mut Payload, change: impl FnOnce(&mut K) -> T) -> T {
    let mut value = match std::mem::replace(block, ().into_payload()) {
        Payload::Other { value, .. } => value.downcast().map(Arc::unwrap_or_clone).unwrap_or_default(),
        Payload::Image(_) => K::default(),
    };
    let outcome = change(&mut value);
    *block = value.into_payload();
    outcome
}
