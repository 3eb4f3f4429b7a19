//! A finished plan, as the executor runs it.

use std::sync::Arc;

use crate::Result;
use crate::frame::{Cut, Evidence, Image, ImageSpec, KindId, Meaning, Mosaic, Payload, Value, ValueRange};
use crate::graph::node::kernel::Checked;
pub(crate) use crate::graph::node::temporary::Place;

/// What reaches an input.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "most are images, and a box would be allocated for each frame")]
pub(crate) enum Arrival {
    Nothing,
    Image(ImageSpec),
    /// Data of a kind that has no spec.
    Other,
}

/// The connection behind an input.
#[derive(Clone)]
pub(crate) struct Feed {
    pub output: String,
    pub input: String,
    pub kind: KindId,
    /// How many frames will come, if that is known before the run.
    pub frames: Option<u64>,
    /// It is known to have one frame, which is held for all.
    pub is_still: bool,
    /// It is set if the frames come from one recording, and some node sums a stream up.
    pub preview: Option<crate::graph::node::Preview>,
}

/// What is connected to an output.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interest {
    None,
    /// Only a viewer is connected, which shows whatever a node gives.
    Viewer,
    /// The output with this name must be made.
    Needed(&'static str),
}

/// A node's answer to one set of arrivals.
#[derive(Default)]
pub(crate) struct Planned {
    pub arrivals: Vec<Arrival>,
    pub kernels: Vec<Checked>,
    /// The kernels that must run although nothing reads their results, because they may refuse a frame.
    pub checks: Vec<usize>,
    /// The type of the kernel that notes when it clips values.
    pub saturates_at: Option<crate::DType>,
    /// Each output that has a spec: its index, that spec, and its image if the plan makes it on the device.
    pub outputs: Vec<(usize, ImageSpec, Option<Place>)>,
    pub read_backs: Vec<ReadBack>,
    /// With more than one, so many threads make the read-backs' values early.
    pub read_back_threads: usize,
    pub histories: Vec<History>,
    pub states: Vec<Carried>,
    /// Set if the node gives a result only for each group of frames.
    pub rhythm: Option<Rhythm>,
    /// Set if the node cuts each frame into pieces.
    pub cut: Option<Arc<Cut>>,
    /// Set if the node joins the pieces of each frame.
    pub mosaic: Option<Mosaic>,
    /// The metadata fields that the outputs gain.
    pub fields: Vec<(String, String)>,
    /// The calibrations that they gain, each with the space that it leads to.
    pub calibrations: Vec<(String, [[f64; 4]; 4])>,
    /// The meaning of each output that has a spec, by its index. It is empty if no input has an image.
    pub meanings: Vec<Option<Meaning>>,
    /// What a trial showed of each of the `outputs`.
    pub evidence: Vec<Evidence>,
    /// The node may move pixels without a word, which is looked into once a frame has poses.
    pub awaits_poses: bool,
    /// The inputs whose range must be checked against their data, or taken from it.
    pub ranged_inputs: Vec<usize>,
    /// The range that a kernel watches, and notes when an input leaves it.
    pub clips_to: Option<ValueRange>,
    /// The inputs that the node clips and that no kernel watches, each with that range.
    pub clipped_inputs: Vec<(usize, ValueRange)>,
    /// A frame has shown something that the plan did not know.
    pub is_outdated: bool,
    pub replanner: Option<super::Replanner>,
}

/// An image whose versions from the latest frames are kept.
pub(crate) struct History {
    pub place: Place,
    pub spec: ImageSpec,
    /// The greatest age that the node asks for.
    pub length: usize,
}

/// An image that one frame leaves for the next.
pub(crate) struct Carried {
    pub spec: ImageSpec,
    pub first: Place,
    pub next: Place,
    /// How many earlier frames matter, unless all do.
    pub warm_up: Option<u64>,
    /// The state starts afresh when a new plan has another key.
    pub key: Value,
}

/// When a node that gathers frames gives a result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Rhythm {
    /// The history that must be full.
    pub history: usize,
    pub frames: usize,
    pub step: usize,
}

/// The node's code that turns images into an output's value, on the host.
pub(crate) type Finish = Arc<dyn Fn(&[Image]) -> Result<Payload> + Send + Sync>;

/// An output that the node's code makes once the GPU has finished.
pub(crate) struct ReadBack {
    pub output: usize,
    pub images: Vec<(Place, ImageSpec)>,
    /// How many of the images, from the first, are brought to the host.
    pub fetched: usize,
    pub finish: Finish,
}

impl Planned {
    /// Whether the plan makes the outputs, so that `process` is not called.
    pub fn is_computed(&self) -> bool {
        !self.read_backs.is_empty() || self.outputs.iter().any(|(.., place)| place.is_some())
    }

    pub fn makes(&self, output: usize) -> bool {
        self.read_backs.iter().any(|read_back| read_back.output == output)
            || self.outputs.iter().any(|(made, _, place)| *made == output && place.is_some())
    }

    /// Whether anything is kept from frame to frame.
    pub fn remembers(&self) -> bool {
        !self.histories.is_empty() || !self.states.is_empty()
    }

    /// How many earlier frames rebuild all that is kept. One state may feed another, so they add up.
    pub fn warm_up(&self) -> u64 {
        let histories = self.histories.iter().map(|history| history.length as u64);
        histories.chain(self.states.iter().filter_map(|state| state.warm_up)).fold(0, u64::saturating_add)
    }

    /// Whether [`Planned::warm_up`] frames do rebuild it, because no state reaches back to the start.
    pub fn can_be_rebuilt(&self) -> bool {
        self.states.iter().all(|state| state.warm_up.is_some())
    }
}
