//! One node inside a stage, with the slots that it reads and writes.

use crate::Result;

use crate::frame::{BURNED_IN, Frame, ImageSpec, Payload};
use crate::graph::NodeId;
use crate::graph::node::{AnyProcess, Arrival, Feed, Plan, Planned};

/// What one output, or one of the stage's queues, has for the current frame.
#[derive(Clone, Default)]
#[expect(clippy::large_enum_variant, reason = "a box would be allocated for each frame")]
pub(super) enum Slot {
    #[default]
    Empty,
    /// Only while checking: the node did not say what it will send.
    Unknown,
    /// A kernel will make this image, or it is fused away and never exists.
    Planned(Frame<ImageSpec>),
    Ready(Frame<Payload>),
}

impl Slot {
    pub fn arrival(&self) -> Arrival {
        match self {
            Self::Empty | Self::Unknown => Arrival::Nothing,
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
            Self::Empty | Self::Unknown => None,
        }
    }
}

pub(super) struct Member {
    pub id: NodeId,
    pub process: Box<dyn AnyProcess>,
    pub feeds: Vec<Option<Feed>>,
    /// Each input's slot, if it is connected.
    pub inputs: Vec<Option<usize>>,
    /// Its outputs have consecutive slots.
    pub outputs: std::ops::Range<usize>,
    /// Whether each output is connected.
    pub taken: Vec<bool>,
    pub planned: Option<Planned>,
    /// A parameter changed since it last ran.
    pub is_stale: bool,
    /// What `process` last sent, for repeats that start further on.
    pub sent: Vec<(usize, Frame<Payload>)>,
}

impl Member {
    pub fn input_slots(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().flatten().copied()
    }

    /// What its outputs start with: the first input's metadata, and any input's warning about its pixels.
    pub fn header(&self, slots: &[Slot]) -> Option<Frame<()>> {
        let mut headers = self.input_slots().filter_map(|slot| slots[slot].header());
        let mut first = headers.next()?;
        if headers.any(|other| other.metadata.has_burned_in_text()) {
            first.metadata.insert(BURNED_IN, "YES");
        }
        Some(first)
    }

    /// Whether its plan shows that it sends one frame for each that it takes.
    pub fn sends_every_frame(&self) -> bool {
        self.planned.as_ref().is_some_and(Planned::is_computed)
    }

    /// Plans the node unless it is planned for these arrivals; true if it did.
    pub fn plan_for(&mut self, arrivals: impl Iterator<Item = Arrival> + Clone) -> Result<bool> {
        if self.planned.as_ref().is_some_and(|planned| planned.arrivals.iter().copied().eq(arrivals.clone()))
        {
            return Ok(false);
        }
        let mut plan = Plan::new(self.id, self.feeds.clone(), self.taken.clone(), arrivals.collect());
        self.process.plan(&mut plan)?;
        self.planned = Some(plan.planned);
        Ok(true)
    }
}
