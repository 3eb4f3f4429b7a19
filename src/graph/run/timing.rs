//! Collects the device's times of a section's kernels for the report, without waiting for the device.

use std::collections::VecDeque;
use std::time::Duration;

use super::control::Control;
use crate::Result;
use crate::gpu::{Gpu, Submission, Timer};

/// A timed submission whose timestamps have not been read.
struct Sample {
    timer: Timer,
    /// The timed work, and once that has finished, the copy that fetches its timestamps.
    awaited: Submission,
    is_resolved: bool,
    at: Duration,
    /// The nodes of each dispatch.
    dispatches: Vec<Vec<usize>>,
}

#[derive(Default)]
pub(super) struct Timing {
    samples: VecDeque<Sample>,
    spare_timers: Vec<Timer>,
}

impl Timing {
    /// Gives a timer for one submission, unless the device has no timestamps.
    pub fn timer(&mut self, gpu: &Gpu) -> Result<Option<Timer>> {
        self.spare_timers.pop().map_or_else(|| Timer::new(gpu), |timer| Ok(Some(timer)))
    }

    /// Takes the timer back with the work that it measures, which was submitted `at` that time of the run.
    pub fn add(&mut self, timer: Timer, work: Submission, at: Duration, dispatches: Vec<Vec<usize>>) {
        self.samples.push_back(Sample { timer, awaited: work, is_resolved: false, at, dispatches });
    }

    /// Takes each sample as far as it can go without a wait.
    pub fn advance(&mut self, control: &Control) -> Result<()> {
        for sample in
            self.samples.iter_mut().filter(|sample| !sample.is_resolved && sample.awaited.is_finished())
        {
            (sample.awaited, sample.is_resolved) = (sample.timer.resolve()?, true);
        }
        while let Some(mut sample) =
            self.samples.pop_front_if(|sample| sample.is_resolved && sample.awaited.is_finished())
        {
            sample.count(control)?;
            self.spare_timers.push(sample.timer);
        }
        Ok(())
    }

    /// Waits until every sample is counted.
    pub fn finish(&mut self, control: &Control) -> Result<()> {
        while let Some(oldest) = self.samples.front() {
            oldest.awaited.wait()?;
            self.advance(control)?;
        }
        Ok(())
    }
}

impl Sample {
    fn count(&mut self, control: &Control) -> Result<()> {
        let mut sampled = Vec::new();
        for (nodes, time) in self.dispatches.iter().zip(self.timer.read()?) {
            for &node in nodes {
                let mut counts = control.ledger.node(node);
                counts.gpu_time += time / nodes.len() as u32;
                counts.gpu_samples += u64::from(!sampled.contains(&node));
                sampled.push(node);
            }
            if let Some(trace) = &control.trace {
                trace.gpu_span(&control.names(nodes), self.at, time);
            }
            self.at += time;
        }
        Ok(())
    }
}
