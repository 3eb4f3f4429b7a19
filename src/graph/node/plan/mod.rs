//! What a node is told, and what it declares, before frames reach it.

mod arrays;
mod meaning;
mod pieces;
mod planned;
mod precision;
mod read_back;
#[cfg(feature = "network")]
mod routine;
mod state;
mod trial;

use std::cell::RefCell;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use meaning::{Seen, TakenRange, leading};
pub(crate) use planned::{Arrival, Feed, Finish, Interest, Place, Planned, ReadBack};
pub(super) use precision::promises_digits;
pub use read_back::Replanner;
pub use state::State;

use super::{Bound, Input, Kernel, NodeId, OptionalInput, Output, PortId, Temporary};
use crate::array::DType;
use crate::frame::{ImageSpec, Kind, KindId};
use crate::kernel::Layout;
use crate::{Error, Result};

/// A node's view of its inputs' specs, where it says how each frame's outputs are made.
///
/// A plan holds kernels ([`Plan::compute`], [`Plan::temporary`]), what is kept between frames
/// ([`Plan::state`], [`Plan::earlier`], [`Plan::gather`]), and code for the host ([`Plan::read_back`]).
/// The graph runs it for every frame, fused with the plans of the nodes around it.
///
/// An output means what the first input does, except for what the node states in its [`ImageSpec`].
pub struct Plan {
    /// This number tells the plan's arrays from those of every other plan.
    id: u64,
    node: NodeId,
    feeds: Vec<Option<Feed>>,
    /// What is connected to each output.
    taken: Vec<Interest>,
    /// What each of this plan's arrays stands for.
    stand_ins: RefCell<Vec<Place>>,
    seen: Seen,
    /// The kernels are the user's and not the node's own.
    is_foreign: bool,
    /// Each input that the node clips, with the step that watches its values.
    watches: Vec<(usize, usize)>,
    /// The images that the node has said it rounds to `f32`.
    rounded: Vec<(Place, Layout)>,
    planned: Planned,
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("inputs", &self.planned.arrivals).finish_non_exhaustive()
    }
}

impl NodeId {
    /// The bit that stands for this node among the notes of kernels.
    pub(crate) fn note(self) -> u32 {
        1 << (self.index % 32)
    }

    /// The index of `port`, if it is one of this node's.
    pub(super) fn own(self, port: PortId) -> Result<usize> {
        (port.node == self)
            .then_some(port.index)
            .ok_or_else(|| Error::contract("it used a port of another node; use the ports that it is handed"))
    }
}

impl Plan {
    pub(crate) fn new(
        node: NodeId,
        feeds: Vec<Option<Feed>>,
        taken: Vec<Interest>,
        arrivals: Vec<Arrival>,
        seen: Seen,
    ) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            node,
            feeds,
            taken,
            stand_ins: RefCell::default(),
            seen,
            is_foreign: false,
            watches: Vec::new(),
            rounded: Vec::new(),
            planned: Planned { arrivals, ..Planned::default() },
        }
    }

    /// Checks that the plan is whole. `kinds` are those of the outputs.
    pub(crate) fn finish(mut self, kinds: &[KindId]) -> Result<Planned> {
        self.carry_meaning(kinds);
        self.attach_watches();
        self.check_rounding()?;
        let planned = self.planned;
        if !planned.is_computed() && planned.remembers() {
            return Err(Error::contract(
                "its plan keeps state but makes no output; add `Plan::send` or `Plan::compute`",
            ));
        }
        let unmade = |(output, interest): (usize, &Interest)| match *interest {
            Interest::Needed(name) if !planned.makes(output) => Some(name),
            _ => None,
        };
        match self.taken.iter().enumerate().find_map(unmade).filter(|_| planned.is_computed()) {
            Some(name) => Err(Error::contract(format!(
                "its output `{name}` is connected, but its plan does not make it, and `process` is not called \
                 once a plan makes another; make it with `Plan::compute` or `Plan::read_back`"
            ))),
            None => Ok(planned),
        }
    }

    /// The spec of the images that reach `input`.
    pub fn spec<K>(&self, input: Input<K>) -> Result<ImageSpec> {
        self.spec_of(input.0)
    }

    /// The input, if frames have it. The node is planned again when that changes.
    pub fn present<K>(&self, input: OptionalInput<K>) -> Option<Input<K>> {
        let arrival = self.planned.arrivals.get(self.node.own(input.0).ok()?)?;
        (*arrival != Arrival::Nothing).then(|| input.into())
    }

    /// Whether an input that accepts several kinds is connected to kind `C`.
    pub fn carries<C: Kind>(&self, input: Input<impl Kind>) -> bool {
        self.feed(input.0).is_some_and(|feed| feed.kind.is::<C>())
    }

    /// How many frames will reach `input`, if that is known.
    pub fn frames<K>(&self, input: Input<K>) -> Option<u64> {
        self.feed(input.0)?.frames
    }

    /// For a node that [`sums_up`](crate::Description::sums_up), the recording that `input` is made from, if it is
    /// made from one.
    pub fn preview<K>(&self, input: Input<K>) -> Option<super::Preview> {
        self.feed(input.0)?.preview.clone()
    }

    /// Whether anything is connected to `output`. A viewer connects itself to every output.
    pub fn is_connected<K>(&self, output: Output<K>) -> bool {
        self.interest(output.0) != Interest::None
    }

    /// Whether the plan must make `output`, because more than a viewer is connected to it.
    pub fn is_needed<K>(&self, output: Output<K>) -> bool {
        matches!(self.interest(output.0), Interest::Needed(_))
    }

    fn interest(&self, port: PortId) -> Interest {
        self.node.own(port).ok().and_then(|output| self.taken.get(output).copied()).unwrap_or(Interest::None)
    }

    /// An error that names both ends of the connection. `needed` completes "the input needs …".
    pub fn mismatch<K>(&self, input: Input<K>, needed: impl Into<String>) -> Error {
        let (output, name) =
            self.feed(input.0).map(|feed| (feed.output.clone(), feed.input.clone())).unwrap_or_default();
        let found = self.spec(input).map_or("something else".into(), |spec| spec.to_string());
        Error::PortMismatch { output, input: name, found, needed: needed.into() }
    }

    /// The images that reach `input`, for code that takes them and the results of kernels alike.
    pub fn image<K>(&self, input: Input<K>) -> Result<Temporary> {
        Ok(Temporary { spec: self.spec(input)?, place: Place::Input(input.0.index) })
    }

    /// Adds a kernel whose result is for this node's later kernels.
    pub fn temporary(&mut self, spec: ImageSpec, mut kernel: Kernel) -> Result<Temporary> {
        if let Some(note) = &mut kernel.note {
            (*note, self.planned.saturates_at) = (self.node.note(), Some(spec.dtype()));
        }
        let checked = kernel.check(&spec, |port| self.spec_of(port))?;
        for bound in &checked.inputs {
            if let Bound::Planned(place) = bound {
                self.check_place(*place)?;
            }
        }
        self.planned.kernels.push(checked);
        Ok(Temporary { place: Place::Step(self.planned.kernels.len() - 1), spec })
    }

    /// `image` in another element type. Values round half to even and saturate.
    pub fn converted(&mut self, image: Temporary, dtype: DType) -> Result<Temporary> {
        if image.spec.dtype() == dtype {
            return Ok(image);
        }
        self.temporary(image.spec.with_dtype(dtype), Kernel::convert().bind("value", image))
    }

    /// Says that `kernel` makes `output`, for every frame.
    pub fn compute<K>(&mut self, output: Output<K>, spec: ImageSpec, kernel: Kernel) -> Result<()> {
        let result = self.temporary(spec, kernel)?;
        self.send(output, result)
    }

    /// Says that `image` is `output`, for every frame. An input's image is passed on without a copy.
    pub fn send<K>(&mut self, output: Output<K>, image: Temporary) -> Result<()> {
        self.add_output(output.0, image.spec, Some(self.check_place(image.place)?))
    }

    /// Says what image `process` or a read-back will send, so that later nodes are checked before the run.
    pub fn declare<K>(&mut self, output: Output<K>, spec: ImageSpec) -> Result<()> {
        self.add_output(output.0, spec, None)
    }

    /// Adds a field to the metadata of every frame that the node sends.
    pub fn annotate(&mut self, name: &str, value: impl ToString) {
        self.planned.fields.push((name.into(), value.to_string()));
    }

    /// Tells the user something that is no error. A node is planned many times, so it should remember what it has said.
    pub fn notice(&self, message: &str) {
        crate::notice(format_args!("{message}"));
    }

    fn add_output(&mut self, port: PortId, spec: ImageSpec, place: Option<Place>) -> Result<()> {
        let output = self.node.own(port)?;
        if place.is_some() {
            self.check_unmade(output)?;
        }
        self.planned.outputs.push((output, spec, place));
        Ok(())
    }

    fn check_unmade(&self, output: usize) -> Result<()> {
        if self.planned.makes(output) {
            return Err(Error::contract("its plan makes one output twice; keep one of the two"));
        }
        Ok(())
    }

    /// Gives `place` back if this plan has it.
    fn check_place(&self, place: Place) -> Result<Place> {
        let planned = &self.planned;
        let exists = match place {
            Place::Input(input) => matches!(planned.arrivals.get(input), Some(Arrival::Image(_))),
            Place::Step(step) => step < planned.kernels.len(),
            Place::Earlier { history, .. } => history < planned.histories.len(),
            Place::State(state) => state < planned.states.len(),
            Place::Misfit => {
                return Err(Error::contract(
                    "it viewed an image as one of another size in bytes; make that with a kernel",
                ));
            }
        };
        exists.then_some(place).ok_or_else(|| {
            Error::contract("it bound a temporary of another plan; make temporaries anew in each `plan`")
        })
    }

    fn feed(&self, port: PortId) -> Option<&Feed> {
        self.feeds.get(self.node.own(port).ok()?)?.as_ref()
    }

    fn spec_of(&self, port: PortId) -> Result<ImageSpec> {
        match self.planned.arrivals.get(self.node.own(port)?) {
            Some(Arrival::Image(spec)) => Ok(self.as_seen(port.index, *spec)),
            _ => Err(Error::contract(
                "it asked for the spec of an input that has no image; check optional inputs with `present`",
            )),
        }
    }
}
