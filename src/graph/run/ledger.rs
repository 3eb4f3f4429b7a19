//! Counts what becomes of every frame, and the time that each node takes.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hdrhistogram::Histogram;
use parking_lot::{Mutex, MutexGuard};

use super::Clock;

/// Why a frame went no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DropReason {
    /// The run was stopped while it was on its way.
    Stopped,
    /// It only reached outputs that nothing is connected to.
    Unused,
    /// A join found no partner for it.
    Unmatched,
    /// A node sent nothing for it.
    Skipped,
    /// A newer frame replaced it, at a live source, on a latest-only connection or before a screen showed it.
    Replaced,
    /// A seek outdated it.
    Stale,
    /// It was read after a seek only to warm nodes up.
    WarmUp,
    /// It reached a live source damaged.
    Damaged,
    /// It was a block of samples, all of which went on as part of a later block.
    Merged,
}

impl fmt::Display for DropReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&heck::ToKebabCase::to_kebab_case(format!("{self:?}").as_str()))
    }
}

/// A frame that meets several fates, on several branches, is counted under the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    Dropped(DropReason),
    Delivered,
    Failed,
}

#[derive(Clone, Default)]
pub(super) struct NodeCounts {
    pub frames_in: u64,
    pub frames_out: u64,
    pub dropped: BTreeMap<DropReason, u64>,
    pub cpu_time: Duration,
    /// The sum over the `gpu_samples` frames that were timed.
    pub gpu_time: Duration,
    pub gpu_samples: u64,
}

#[derive(Clone, Default)]
pub(super) struct Totals {
    pub produced: u64,
    pub fates: BTreeMap<Fate, u64>,
    /// When the first and the latest frame reached a sink.
    pub deliveries: Option<(Duration, Duration)>,
    /// The times from source to sink, in microseconds.
    pub latencies: Option<Histogram<u64>>,
    pub dispatches: u64,
    pub submissions: u64,
}

pub(super) struct Ledger {
    pub clock: Arc<dyn Clock>,
    pub started: Duration,
    totals: Mutex<Totals>,
    nodes: Vec<Mutex<NodeCounts>>,
}

/// Stands for one source frame. When the last copy of the frame is gone, its fate is counted.
pub(super) struct Ticket {
    ledger: Arc<Ledger>,
    born: Duration,
    fate: Mutex<Fate>,
    was_delivered: AtomicBool,
}

impl Ledger {
    pub fn new(nodes: usize, clock: Arc<dyn Clock>) -> Arc<Self> {
        // It keeps three significant digits, and the histogram's size does not grow with the stream.
        let totals = Totals { latencies: Histogram::new(3).ok(), ..Totals::default() };
        Arc::new(Self {
            started: clock.now(),
            clock,
            totals: totals.into(),
            nodes: (0..nodes).map(|_| Mutex::default()).collect(),
        })
    }

    pub fn node(&self, node: usize) -> MutexGuard<'_, NodeCounts> {
        self.nodes[node].lock()
    }

    pub fn totals(&self) -> MutexGuard<'_, Totals> {
        self.totals.lock()
    }

    pub fn count_drop(&self, node: usize, reason: DropReason) {
        *self.node(node).dropped.entry(reason).or_default() += 1;
    }

    /// Counts frames that a node lost by itself.
    pub fn count_losses(&self, node: usize, losses: &[(DropReason, u64)], is_source: bool) {
        for &(reason, count) in losses.iter().filter(|(_, count)| *count > 0) {
            *self.node(node).dropped.entry(reason).or_default() += count;
            if is_source {
                self.node(node).frames_out += count;
                let mut totals = self.totals();
                totals.produced += count;
                *totals.fates.entry(Fate::Dropped(reason)).or_default() += count;
            }
        }
    }

    pub fn issue(self: &Arc<Self>, source: usize) -> Arc<Ticket> {
        self.totals().produced += 1;
        self.node(source).frames_out += 1;
        let fate = Mutex::new(Fate::Dropped(DropReason::Stopped));
        Arc::new(Ticket {
            ledger: self.clone(),
            born: self.clock.now(),
            fate,
            was_delivered: AtomicBool::new(false),
        })
    }
}

impl Ticket {
    pub fn mark(&self, fate: Fate) {
        let mut known = self.fate.lock();
        *known = fate.max(*known);
        drop(known);
        // A held frame is delivered again and again, but its latency counts once.
        if fate == Fate::Delivered && !self.was_delivered.swap(true, Ordering::Relaxed) {
            let mut totals = self.ledger.totals();
            let now = self.ledger.clock.now();
            totals.deliveries.get_or_insert((now, now)).1 = now;
            if let Some(latencies) = &mut totals.latencies {
                // It resizes itself, and fails only past any latency that can occur.
                let _ = latencies.record(now.saturating_sub(self.born).as_micros() as u64);
            }
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        *self.ledger.totals().fates.entry(*self.fate.get_mut()).or_default() += 1;
    }
}
