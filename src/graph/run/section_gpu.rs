//! A stage's use of the device: one submission for each frame or group, a few in flight, some timed.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

use super::control::Control;
use super::early::EarlyReadBacks;
use super::timing::Timing;
use crate::Result;
use crate::gpu::{Gpu, Origin, Recorder, Streaming, Submission};
use crate::graph::node::Device;

/// One frame in so many is timed. Timestamps cost a pass for each dispatch, so only a trace times all.
const TIMED_EVERY: u64 = 64;

/// The run's device, opened when a stage first needs it.
#[derive(Clone, Default)]
pub(super) struct LazyGpu(pub Arc<OnceLock<Gpu>>);

impl LazyGpu {
    pub fn get(&self) -> Result<&Gpu> {
        match self.0.get() {
            Some(gpu) => Ok(gpu),
            None => Gpu::shared().map(|gpu| self.0.get_or_init(|| gpu)),
        }
    }
}

pub(super) struct SectionGpu {
    pub gpu: LazyGpu,
    control: Arc<Control>,
    recorder: Option<Recorder>,
    streaming: Option<Streaming>,
    /// The index of the frame that is being recorded.
    pub frame: Option<u64>,
    /// The bits of the nodes whose kernels have clipped values.
    pub notes: Arc<AtomicU32>,
    pub early: EarlyReadBacks,
    in_flight: VecDeque<Submission>,
    pub max_in_flight: usize,
    submitted: u64,
    /// The number of the next submission that is timed.
    next_timed: u64,
    dispatches: u64,
    /// The nodes of each recorded dispatch, if the submission is to be timed.
    timed: Vec<Vec<usize>>,
    timing: Timing,
}

impl SectionGpu {
    pub fn new(gpu: LazyGpu, control: Arc<Control>, max_in_flight: usize) -> Self {
        Self {
            gpu,
            control,
            recorder: None,
            streaming: None,
            frame: None,
            notes: Arc::default(),
            early: EarlyReadBacks::default(),
            in_flight: VecDeque::new(),
            max_in_flight,
            submitted: 0,
            next_timed: 1,
            dispatches: 0,
            timed: Vec::new(),
            timing: Timing::default(),
        }
    }

    /// Waits for all that was submitted, so that its buffers return and its times are counted.
    pub fn finish(&mut self) -> Result<()> {
        (self.recorder, self.streaming) = (None, None);
        self.in_flight.drain(..).try_for_each(|submission| submission.wait())?;
        self.timing.finish(&self.control)
    }

    fn is_timed(&self) -> bool {
        self.submitted >= self.next_timed
    }

    /// Leaves this submission untimed, as it has kernels that are new. Some drivers compile one as it first runs.
    pub fn skip_timing(&mut self) {
        self.next_timed = self.next_timed.max(self.submitted + 1);
        self.timed.clear();
    }

    /// Whether work is recorded that another frame may join. A timed frame is measured alone.
    pub fn may_share_submission(&self) -> bool {
        self.recorder.is_some() && !self.is_timed()
    }
}

impl Device for SectionGpu {
    fn recorder(&mut self) -> Result<&mut Recorder> {
        let gpu = self.gpu.get()?;
        self.streaming.get_or_insert_with(|| gpu.streaming());
        Ok(self.recorder.get_or_insert_with(|| Recorder::noting_in(gpu, &self.notes)))
    }

    fn count_dispatch(&mut self, nodes: &[usize]) {
        self.dispatches += 1;
        if let Some(recorder) = &mut self.recorder {
            recorder.name_next_dispatch(|| Origin { node: self.control.names(nodes), frame: self.frame });
        }
        if self.is_timed() {
            self.timed.push(nodes.to_vec());
        }
    }

    fn submit(&mut self) -> Result<()> {
        let Some(mut recorder) = self.recorder.take() else { return Ok(()) };
        let dispatches = std::mem::take(&mut self.timed);
        let mut timer = if dispatches.is_empty() { None } else { self.timing.timer(recorder.gpu())? };
        let at = self.control.ledger.clock.now();
        let Some(submission) = recorder.submit_timed(timer.as_mut())? else { return Ok(()) };
        self.early.start();
        self.timing.advance(&self.control)?;
        if let Some(timer) = timer {
            self.timing.add(timer, submission.clone(), at, dispatches);
        }
        if self.is_timed() {
            self.next_timed = self.submitted + if self.control.trace.is_some() { 1 } else { TIMED_EVERY };
        }
        self.submitted += 1;
        let mut totals = self.control.ledger.totals();
        totals.submissions += 1;
        totals.dispatches += std::mem::take(&mut self.dispatches);
        drop(totals);
        // Consumers that never read back would otherwise let the device's queue grow without end.
        self.in_flight.push_back(submission);
        let is_full = self.in_flight.len() > self.max_in_flight;
        self.in_flight.pop_front_if(|_| is_full).map_or(Ok(()), |oldest| oldest.wait())
    }
}
