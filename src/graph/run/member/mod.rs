//! One node inside a stage, with the slots that it reads and writes.

mod awaited;
mod memory;

use std::sync::Arc;

pub(super) use awaited::Awaited;
pub(super) use memory::{Memory, Phase};

use crate::Result;
use crate::frame::{BURNED_IN, Frame, ImageSpec, Payload};
use crate::graph::node::{AnyProcess, Arrival, Feed, Interest, NodeId, Plan, Planned, Replanner};

/// What one output, or one of the stage's queues, has for the current frame.
#[derive(Clone, Default)]
#[expect(clippy::large_enum_variant, reason = "a box would be allocated for each frame")]
pub(super) enum Slot {
    #[default]
    Empty,
    /// While the graph is checked, this is an output whose node did not say what it will send.
    Unknown,
    /// A kernel will make this image, or it is fused away and never exists.
    Planned(Frame<ImageSpec>),
    /// A read-back will make this value, from kernels that are yet to be recorded.
    Promised(Frame<()>),
    Ready(Frame<Payload>),
}

impl Slot {
    pub fn arrival(&self) -> Arrival {
        match self {
            Self::Empty | Self::Unknown => Arrival::Nothing,
            Self::Promised(_) => Arrival::Other,
            Self::Planned(frame) => Arrival::Image(frame.data),
            Self::Ready(frame) => frame.image().map_or(Arrival::Other, |image| Arrival::Image(*image.spec())),
        }
    }

    pub fn ready(&self) -> Option<&Frame<Payload>> {
        match self {
            Self::Ready(frame) => Some(frame),
            _ => None,
        }
    }

    pub fn header(&self) -> Option<Frame<()>> {
        match self {
            Self::Planned(frame) => Some(frame.carrying(())),
            Self::Ready(frame) => Some(frame.carrying(())),
            Self::Promised(header) => Some(header.clone()),
            Self::Empty | Self::Unknown => None,
        }
    }
}

pub(super) struct Member {
    pub id: NodeId,
    pub name: Arc<str>,
    pub process: Box<dyn AnyProcess>,
    pub feeds: Vec<Option<Feed>>,
    /// Each input's slot, if it is connected.
    pub inputs: Vec<Option<usize>>,
    /// The slots of its outputs, which are consecutive.
    pub outputs: std::ops::Range<usize>,
    /// What is connected to each output.
    pub taken: Vec<Interest>,
    pub planned: Option<Planned>,
    pub memory: Memory,
    /// The memory has yet to be fitted to the plan. That waits for a frame, so that a refused plan loses nothing.
    pub has_new_plan: bool,
    /// A parameter changed since it last ran.
    pub is_stale: bool,
    /// What `process` last sent, for repeats that start further on.
    pub sent: Vec<(usize, Frame<Payload>)>,
}

impl Member {
    pub fn input_slots(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().flatten().copied()
    }

    /// The header that its outputs start with: the first input's metadata, and any input's warning about its pixels.
    pub fn header(&self, slots: &[Slot]) -> Option<Frame<()>> {
        let mut headers = self.input_slots().filter_map(|slot| slots[slot].header());
        let mut first = headers.next()?;
        if headers.any(|other| other.metadata.has_burned_in_text()) {
            first.metadata.insert(BURNED_IN, "YES");
        }
        Some(first)
    }

    /// Fills its output slots with the specs that its plan gives.
    pub fn declare(&self, slots: &mut [Slot], header: &Frame<()>) {
        for (output, spec, _) in self.planned.iter().flat_map(|planned| &planned.outputs) {
            slots[self.outputs.start + output] = Slot::Planned(header.carrying(*spec));
        }
    }

    /// Whether its plan makes its outputs, so that it runs no code of its own for a frame.
    pub fn is_computed(&self) -> bool {
        self.planned.as_ref().is_some_and(Planned::is_computed)
    }

    /// Whether its plan shows that it sends one frame for each that it takes.
    pub fn sends_every_frame(&self) -> bool {
        self.is_computed() && self.planned.as_ref().is_some_and(|planned| planned.rhythm.is_none())
    }

    pub fn remembers(&self) -> bool {
        self.planned.as_ref().is_some_and(Planned::remembers)
    }

    /// How many earlier frames it needs after a seek.
    pub fn warm_up(&self) -> u64 {
        self.process.history().saturating_add(self.planned.as_ref().map_or(0, Planned::warm_up))
    }

    /// Plans the node unless it is planned for these arrivals, and says whether it did.
    pub fn plan_for(&mut self, arrivals: impl Iterator<Item = Arrival> + Clone) -> Result<bool> {
        let holds = |planned: &Planned| {
            planned.arrivals.iter().copied().eq(arrivals.clone())
                && !planned.replanner.as_ref().is_some_and(Replanner::is_requested)
        };
        if self.planned.as_ref().is_some_and(holds) {
            return Ok(false);
        }
        let mut plan = Plan::new(self.id, self.feeds.clone(), self.taken.clone(), arrivals.collect());
        self.process.plan(&mut plan)?;
        (self.planned, self.has_new_plan) = (Some(plan.finish()?), true);
        Ok(true)
    }

    /// Fits the memory to the plan. It gives false if something that was kept starts afresh.
    pub fn fit_memory(&mut self) -> bool {
        match &self.planned {
            Some(planned) if std::mem::take(&mut self.has_new_plan) => self.memory.adopt(planned),
            _ => true,
        }
    }

    /// Its phase for a frame. `index` is that frame's, unless it is the last one over again.
    pub fn phase(&mut self, index: Option<u64>) -> Phase {
        self.fit_memory();
        let Some(planned) = self.planned.as_ref().filter(|planned| planned.remembers()) else {
            return Phase::default();
        };
        index.into_iter().for_each(|index| self.memory.advance(planned, index));
        self.memory.phase(planned)
    }
}
