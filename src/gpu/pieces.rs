//! Keeps every submission short, by timing heavy dispatches and running them in pieces.
//!
//! macOS kills work after a few hundred milliseconds, other systems after two seconds, and a window
//! cannot draw until the work before it is done. No node says what its kernels cost. A dispatch that
//! might be heavy is timed, piece by piece, the first time that it runs with sizes like these.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::cost::{Cost, CostKey, Workload};
use super::{Gpu, Label, Origin, Pipeline};
use crate::Result;

/// The time that one submission should take at most.
pub(super) const PIECE: Duration = Duration::from_millis(50);
/// If a submission takes longer, the times of its kernels are outdated and are measured again.
pub(super) const OVERLONG: Duration = Duration::from_millis(100);
/// A dispatch that cannot take longer is not worth the wait that timing it needs.
const LIGHT: Duration = Duration::from_millis(2);

/// The time that an invocation may add to a dispatch on the weakest GPU, which does 10¹¹ operations a second.
const SECONDS_WITH_LOOPS: f64 = 4e-6;
const SECONDS_WITHOUT_LOOPS: f64 = 1e-8;
/// A short piece's time says little, so the next is at most this many times as large.
const MAX_GROWTH: f64 = 16.0;
/// Even a small GPU runs about this many invocations at once, so fewer would take no less time.
const MIN_INVOCATIONS: f64 = 4096.0;
/// No piece is quicker than one invocation, or than launching the workgroups that it skips. Pieces
/// may take this many times that floor, or they would shrink without end and gain nothing.
const TIMES_THE_FLOOR: u32 = 3;

/// One run of a kernel.
pub(super) struct Dispatch {
    pub label: Label,
    pub pipeline: Arc<Pipeline>,
    pub group: wgpu::BindGroup,
    pub immediates: Arc<[u32]>,
    pub workgroups: [u32; 3],
    pub workload: Workload,
    /// Only a dispatch that may report a fault has an origin.
    pub origin: Option<Origin>,
}

impl Dispatch {
    fn invocations(&self) -> f64 {
        self.workgroups.iter().map(|&count| f64::from(count)).product::<f64>()
            * self.pipeline.traits.workgroup_size as f64
    }

    fn cost_key(&self) -> CostKey {
        (self.invocations().log2() as u32, self.pipeline.traits.has_loop.then_some(self.workload))
    }

    /// The most seconds that the dispatch may take, if its kernel has not been timed.
    fn guess(&self) -> f64 {
        self.invocations()
            * if self.pipeline.traits.has_loop { SECONDS_WITH_LOOPS } else { SECONDS_WITHOUT_LOOPS }
    }

    /// How long the dispatch should take, or `None` if it must [run in pieces](Dispatch::run_in_pieces).
    pub fn time_if_whole(&self, gpu: &Gpu) -> Option<Duration> {
        // A software driver has no watchdog, and pieces cost it more.
        if !self.pipeline.traits.is_wrapped || (gpu.adapter().is_software() && !gpu.is_presenting()) {
            return Some(Duration::ZERO);
        }
        let (seconds, most) = match self.pipeline.costs.get(&self.cost_key()) {
            Some(cost) => (cost.seconds_per_invocation * self.invocations(), PIECE),
            None => (self.guess(), LIGHT),
        };
        Duration::try_from_secs_f64(seconds).ok().filter(|time| *time <= most)
    }

    /// Hands `run` one range of lots after another, until they cover all workgroups. `run` gives the time
    /// that the piece took, or `None` to end early.
    pub fn run_in_pieces(
        &self,
        mut run: impl FnMut(RangeInclusive<u32>) -> Result<Option<Duration>>,
    ) -> Result<()> {
        let mut pieces = Pieces::new(self.guess(), MIN_INVOCATIONS / self.invocations());
        if let Some(cost) = self.pipeline.costs.get(&self.cost_key()) {
            pieces.expect(cost.seconds_per_invocation * self.invocations(), cost.floor);
        }
        while let Some(lots) = pieces.next_lots() {
            // Some drivers compile a kernel as it first runs.
            let has_run = self.pipeline.has_run.swap(true, Ordering::Relaxed);
            let Some(time) = run(lots)? else { return Ok(()) };
            if has_run {
                pieces.note(time);
            }
        }
        if let Some(seconds) = pieces.whole_seconds() {
            let cost = Cost { seconds_per_invocation: seconds / self.invocations(), floor: pieces.floor };
            self.pipeline.costs.keep(self.cost_key(), cost);
        }
        Ok(())
    }
}

/// Parts the lots into ranges, each sized by the time of the one before.
struct Pieces {
    /// How many lots have been handed out.
    taken: u64,
    /// The share of all lots that the next piece should have, and that the last one had.
    next_share: f64,
    last_share: f64,
    least_share: f64,
    floor: Duration,
    /// The share and the time of the largest piece, in which the floor counts least.
    largest: Option<(f64, Duration)>,
}

impl Pieces {
    const LOTS: u64 = 1 << u32::BITS;

    /// Starts with a piece that is light even if the whole takes `most_seconds`.
    fn new(most_seconds: f64, least_share: f64) -> Self {
        let next_share = LIGHT.as_secs_f64() / most_seconds;
        Self { taken: 0, next_share, last_share: 0.0, least_share, floor: Duration::MAX, largest: None }
    }

    /// Starts with a full piece instead, because the whole is known to take about these `seconds`.
    fn expect(&mut self, seconds: f64, floor: Duration) {
        self.floor = floor;
        self.next_share = self.target_seconds() / seconds;
    }

    fn target_seconds(&self) -> f64 {
        PIECE.max(self.floor.saturating_mul(TIMES_THE_FLOOR)).as_secs_f64()
    }

    fn next_lots(&mut self) -> Option<RangeInclusive<u32>> {
        let first = u32::try_from(self.taken).ok()?;
        let lots = |share: f64| (share.min(1.0) * Self::LOTS as f64).ceil() as u64;
        let (least, left) = (lots(self.least_share).max(1), Self::LOTS - self.taken);
        // A sliver at the end might hold no workgroup, and its time would be taken for the floor.
        let count =
            Some(lots(self.next_share).max(least)).filter(|count| count + least <= left).unwrap_or(left);
        (self.taken, self.last_share) = (self.taken + count, count as f64 / Self::LOTS as f64);
        Some(first..=(self.taken - 1) as u32)
    }

    fn note(&mut self, time: Duration) {
        self.floor = self.floor.min(time);
        self.next_share = self.last_share * (self.target_seconds() / time.as_secs_f64()).min(MAX_GROWTH);
        if self.largest.is_none_or(|(share, _)| share <= self.last_share) {
            self.largest = Some((self.last_share, time));
        }
    }

    fn whole_seconds(&self) -> Option<f64> {
        self.largest.map(|(share, time)| time.as_secs_f64() / share)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn pieces_cover_each_lot_once_stay_short_and_waste_little(
            work in (-4.0..2.0f64).prop_map(|power| 10f64.powf(power)),
            floor in (-5.0..-0.5f64).prop_map(|power| 10f64.powf(power)),
            pessimism in 1.0..1e4f64,
        ) {
            let (mut pieces, mut next, mut times) = (Pieces::new(work * pessimism, 0.001 / (work * pessimism)), 0, Vec::new());
            while let Some(lots) = pieces.next_lots() {
                prop_assert_eq!(u64::from(*lots.start()), next);
                next = u64::from(*lots.end()) + 1;
                times.push(floor + work * (next - u64::from(*lots.start())) as f64 / 2f64.powi(32));
                pieces.note(Duration::from_secs_f64(times[times.len() - 1]));
            }
            prop_assert_eq!(next, 1 << 32);
            prop_assert!(times.iter().all(|time| *time < (3.0 * (floor + 0.002)).max(0.05) + 0.0011), "{times:?}");
            // Growing from the first piece takes up to twenty of them.
            prop_assert!(times.iter().sum::<f64>() < 1.5 * work + 20.0 * floor, "{times:?}");
        }
    }
}
