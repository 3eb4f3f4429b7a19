//! One node inside a stage, with the slots that it reads and writes.

mod awaited;
mod memory;
mod pairing;
mod pieces;
mod results;

use std::sync::Arc;

pub(super) use awaited::Awaited;
pub(super) use memory::{Memory, Phase};
use pieces::Pieces;
use results::Finding;

use crate::Result;
use crate::frame::{Frame, Image, ImageSpec, KindId, Payload, Stamp, ValueRange};
use crate::graph::node::{AnyProcess, Arrival, Feed, Interest, NodeId, Plan, Planned, Replanner, Seen};
use crate::graph::sums::Standing;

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

    /// The arrival, for a piece of a frame with its own place.
    pub fn placed_arrival(&self) -> Arrival {
        match (self.arrival(), self.header().and_then(|header| header.metadata.piece)) {
            (Arrival::Image(spec), Some(piece)) => Arrival::Image(piece.placed(spec)),
            (arrival, _) => arrival,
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
    pub output_kinds: Vec<KindId>,
    pub planned: Option<Planned>,
    pub seen: Seen,
    /// What the results of its own code have shown, by output.
    pub findings: Vec<Option<Finding>>,
    pub has_told_of_clipping: bool,
    pub has_told_of_orientations: bool,
    /// How many frames ago an invalid one came, if any has since the last seek.
    pub age_of_invalid: Option<usize>,
    pub memory: Memory,
    pub pieces: Pieces,
    /// The memory has yet to be fitted to the plan. That waits for a frame, so that a refused plan loses nothing.
    pub has_new_plan: bool,
    /// A parameter changed since it last ran.
    pub is_stale: bool,
    /// What `process` last sent, for repeats that start further on.
    pub sent: Vec<(usize, Frame<Payload>)>,
    pub standing: Standing,
    /// It is set while the node has taken frames whose final sum it has not sent.
    pub owed: Option<LastFrame>,
    /// It has sent a sum, be it an interim one.
    pub has_summed: bool,
    /// For a sink in a graph with a sum, the stamp of the last new frame that it took.
    pub last_taken: Option<Stamp>,
}

/// What the sum of a stream takes from the last frame.
pub(super) struct LastFrame {
    pub header: Frame<()>,
    pub image: Option<Image>,
}

impl Member {
    pub fn input_slots(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().flatten().copied()
    }

    /// The header that its outputs start with: the first input's metadata, and any input's warning about its pixels.
    pub fn header(&self, slots: &[Slot]) -> Option<Frame<()>> {
        let slots_of = |is_still: bool| {
            let inputs = self.inputs.iter().zip(&self.feeds);
            inputs.filter_map(move |(slot, feed)| {
                slot.filter(|_| feed.as_ref().is_some_and(|feed| feed.is_still == is_still))
            })
        };
        // A still's fields are not those of the frames that it is held for.
        let mut headers = slots_of(false).chain(slots_of(true)).filter_map(|slot| slots[slot].header());
        let mut first = headers.next()?;
        for other in headers {
            first.metadata.inherit_warnings(&other.metadata);
            first.metadata.piece = first.metadata.piece.take().or(other.metadata.piece);
        }
        Some(first)
    }

    /// Fills its output slots with the specs that its plan gives.
    pub fn declare(&self, slots: &mut [Slot], header: &Frame<()>) {
        for (output, spec, _) in self.planned.iter().flat_map(|planned| &planned.outputs) {
            slots[self.outputs.start + output] =
                Slot::Planned(self.header_of(*output, header).map(|()| *spec));
        }
    }

    /// The header of one output of its plan, whose poses have followed the pixels.
    pub fn header_of(&self, output: usize, header: &Frame<()>) -> Frame<()> {
        let mut header = header.clone();
        let Some(planned) = &self.planned else { return header };
        if let Some(cut) = &planned.cut {
            header.metadata = cut.metadata_of(header.stamp.part as usize, &header.metadata);
        } else if let Some(mosaic) = &planned.mosaic {
            header.metadata = mosaic.metadata_of(&header.metadata);
        } else if let Some(meaning) = planned.meaning(output) {
            meaning.movement.apply(&mut header.metadata);
        }
        header
    }

    /// Has the node planned again if a frame's poses make it matter where the pixels go.
    pub fn note_poses(&mut self, header: &Frame<()>) {
        let is_open =
            !self.seen.is_tracked && self.planned.as_ref().is_none_or(|planned| planned.awaits_poses);
        if is_open && header.metadata.has_poses() {
            self.seen.is_tracked = true;
            self.planned.iter_mut().for_each(|planned| planned.is_outdated = true);
        }
    }

    /// Marks a result as invalid if one of the earlier frames that go into it was. A repeat is not `is_new`.
    pub fn note_validity(&mut self, header: &mut Frame<()>, is_new: bool) {
        let Some(reach) =
            self.planned.iter().flat_map(|planned| &planned.histories).map(|history| history.length).max()
        else {
            return;
        };
        if is_new {
            self.age_of_invalid =
                if header.is_valid() { self.age_of_invalid.map(|age| age + 1) } else { Some(0) };
        }
        if header.is_valid() && self.age_of_invalid.is_some_and(|age| age <= reach) {
            header.metadata.set_validity(false);
        }
    }

    /// Tells the user, once, that frames have left the range that it clips to.
    pub fn tell_of_clipping(&mut self, range: ValueRange) {
        if !std::mem::replace(&mut self.has_told_of_clipping, true) {
            crate::notice(format_args!(
                "node `{}`: some values lie outside the range of {range}, and are clipped; to state a wider one, put `values:min=,max=` before it",
                self.name
            ));
        }
    }

    /// The input slots that it clips to a range, until the user has been told of that.
    pub fn watched_slots(&self) -> impl Iterator<Item = (usize, ValueRange)> {
        let clipped = self
            .planned
            .iter()
            .filter(|_| !self.has_told_of_clipping)
            .flat_map(|planned| &planned.clipped_inputs);
        clipped.filter_map(|(input, range)| Some((self.inputs[*input]?, *range)))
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
        let current = self.planned.as_ref().filter(|planned| {
            !planned.is_outdated && !planned.replanner.as_ref().is_some_and(Replanner::is_requested)
        });
        if current.is_some_and(|planned| planned.arrivals.iter().copied().eq(arrivals.clone())) {
            return Ok(false);
        }
        let arrivals: Vec<Arrival> = arrivals.collect();
        // Slices of a volume each have another place, which is no reason to try the kernels again.
        let tried = current.filter(|planned| planned.differs_only_in_place(&arrivals));
        self.seen.evidence = tried.map(|planned| planned.evidence.clone()).unwrap_or_default();
        self.check_orientations(&arrivals)?;
        let mut plan =
            Plan::new(self.id, self.feeds.clone(), self.taken.clone(), arrivals, self.seen.clone());
        self.process.plan(&mut plan)?;
        (self.planned, self.has_new_plan) = (Some(plan.finish(&self.output_kinds)?), true);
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
