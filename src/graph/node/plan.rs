//! What a node is told, and what it declares, before frames reach it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use super::kernel::Checked;
use super::temporary::Place;
use super::{Bound, Input, Kernel, NodeId, OptionalInput, Output, PortId, Temporary};
use crate::array::{Array, DType, Expression, Given, asarray};
use crate::frame::{ImageSpec, Kind, KindId, Quantity};
use crate::kernel::Operand;
use crate::{Error, Result};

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
}

/// A node's answer to one set of arrivals.
#[derive(Default)]
pub(crate) struct Planned {
    pub arrivals: Vec<Arrival>,
    pub kernels: Vec<Checked>,
    /// Each declared output's index and spec, and the kernel that computes it, if one does.
    pub outputs: Vec<(usize, ImageSpec, Option<usize>)>,
}

impl Planned {
    /// Whether kernels do all the work, so that `process` is not called.
    pub fn is_computed(&self) -> bool {
        self.outputs.iter().any(|(.., kernel)| kernel.is_some())
    }
}

/// A node's view of its inputs' specs, where it says what its outputs will be.
pub struct Plan {
    /// No other plan has it.
    id: u64,
    node: NodeId,
    feeds: Vec<Option<Feed>>,
    /// Whether each output is connected.
    taken: Vec<bool>,
    /// What each of this plan's arrays stands for.
    stand_ins: RefCell<Vec<Bound>>,
    /// What the outputs' values are, if the node leaves that as it is.
    kept_quantity: Option<Quantity>,
    pub(crate) planned: Planned,
}

impl NodeId {
    /// The index of `port`, if it is one of this node's.
    pub(super) fn own(self, port: PortId) -> Result<usize> {
        (port.node == self)
            .then_some(port.index)
            .ok_or_else(|| Error::invalid("it used a port of another node; use the ports that it is handed"))
    }
}

impl Plan {
    pub(crate) fn new(
        node: NodeId,
        feeds: Vec<Option<Feed>>,
        taken: Vec<bool>,
        arrivals: Vec<Arrival>,
    ) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let planned = Planned { arrivals, ..Planned::default() };
        Self {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            node,
            feeds,
            taken,
            stand_ins: RefCell::default(),
            kept_quantity: None,
            planned,
        }
    }

    /// The spec of the images that reach `input`.
    pub fn spec<K>(&self, input: Input<K>) -> Result<ImageSpec> {
        self.spec_of(input.0).map(|spec| spec.with_quantity(Quantity::Unknown))
    }

    /// What the values are. [`Plan::spec`] leaves it out, so that no node passes it on unawares.
    pub fn quantity<K>(&self, input: Input<K>) -> Result<Quantity> {
        self.spec_of(input.0).map(|spec| spec.signal.quantity)
    }

    /// For a node that moves or smooths values: decibels stay decibels, and so on.
    pub fn keep_quantity<K>(&mut self, input: Input<K>) -> Result<()> {
        let is_of_values = |form: &Quantity| {
            matches!(form, Quantity::Amplitude | Quantity::Power | Quantity::Decibels | Quantity::Velocity)
        };
        self.kept_quantity = Some(self.quantity(input)?).filter(is_of_values);
        Ok(())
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

    /// Whether anything is connected to `output`.
    pub fn is_connected<K>(&self, output: Output<K>) -> bool {
        self.node.own(output.0).is_ok_and(|output| self.taken.get(output) == Some(&true))
    }

    /// An error that names both ends of the connection. `needed` completes "the input needs …".
    pub fn mismatch<K>(&self, input: Input<K>, needed: impl Into<String>) -> Error {
        let (output, name) =
            self.feed(input.0).map(|feed| (feed.output.clone(), feed.input.clone())).unwrap_or_default();
        let found = self.spec(input).map_or("something else".into(), |spec| spec.to_string());
        Error::PortMismatch { output, input: name, found, needed: needed.into() }
    }

    /// Says that `kernel` makes `output`, for every frame.
    pub fn compute<K>(&mut self, output: Output<K>, spec: ImageSpec, kernel: Kernel) -> Result<()> {
        let result = self.temporary(spec, kernel)?;
        self.send(output, result)
    }

    /// The images that reach `input`, for code that takes them and temporaries alike.
    pub fn image<K>(&self, input: Input<K>) -> Result<Temporary> {
        Ok(Temporary { spec: self.spec(input)?, place: Place::Input(input.0.index) })
    }

    /// Says that `image` is `output`, for every frame.
    pub fn send<K>(&mut self, output: Output<K>, image: Temporary) -> Result<()> {
        let Place::Step(step) = image.place else {
            return self.compute(output, image.spec, Kernel::convert().bind("value", image));
        };
        self.add_output(output.0, image.spec, Some(step))
    }

    /// `image` in another element type. Values round half to even and saturate.
    pub fn converted(&mut self, image: Temporary, dtype: DType) -> Result<Temporary> {
        if image.spec.dtype() == dtype {
            return Ok(image);
        }
        self.temporary(image.spec.with_dtype(dtype), Kernel::convert().bind("value", image))
    }

    /// An array that stands for each image that reaches `input`, for [`Plan::compute_array`].
    ///
    /// It has no values yet, so operations that need them, such as `read` and `nonzero`, fail.
    pub fn array<K>(&self, input: Input<K>) -> Result<Array> {
        self.image(input).map(|image| self.array_of(image))
    }

    /// An array that stands for `image`, as [`Plan::array`] does for an input.
    pub fn array_of(&self, image: Temporary) -> Array {
        let mut stand_ins = self.stand_ins.borrow_mut();
        stand_ins.push(image.bound());
        Array::placeholder((self.id, stand_ins.len() - 1), &image.spec.shape(), image.spec.dtype())
    }

    /// Says that an expression over this plan's [arrays](Plan::array) makes `output`, for every
    /// frame. It is fused with the nodes around it.
    ///
    /// The result becomes an image as in [`Image::from_array`](crate::Image::from_array). If it is
    /// as large as the first input, it has that input's geometry.
    pub fn compute_array<K>(&mut self, output: Output<K>, result: impl Into<Expression>) -> Result<()> {
        let result = asarray(result)?;
        let like = self.planned.arrivals.iter().find_map(|arrival| match arrival {
            Arrival::Image(spec) => Some(spec),
            _ => None,
        });
        self.compute_array_as(output, ImageSpec::of_result(&result, like)?, result)
    }

    /// Like [`Plan::compute_array`], for an image of `spec`, which has as many elements. If its type
    /// is another, they round half to even and saturate.
    pub fn compute_array_as<K>(
        &mut self,
        output: Output<K>,
        spec: ImageSpec,
        result: impl Into<Expression>,
    ) -> Result<()> {
        let image = self.temporary_array(spec, result)?;
        self.send(output, image)
    }

    /// Like [`Plan::compute_array_as`], but the result is for this node's later kernels.
    pub fn temporary_array(&mut self, spec: ImageSpec, result: impl Into<Expression>) -> Result<Temporary> {
        let result = asarray(result)?;
        let made = spec.with_dtype(result.dtype().as_pixel());
        if made.checked_bytes()? != result.size() * result.dtype().size() {
            return Err(Error::shape(format!(
                "{result:?} does not fill an image of {spec}; give it the shape {:?}",
                spec.shape()
            )));
        }
        let (steps, given) = result.traced_steps()?;
        let first = self.planned.kernels.len();
        for step in steps {
            let bound = |operand: &Operand| match *operand {
                Operand::Step(step) => Ok(Bound::Temporary(first + step)),
                Operand::Given(index) => match &given[index] {
                    Given::Storage(storage) => Ok(Bound::Storage(storage.clone())),
                    Given::Placeholder((plan, array)) if *plan == self.id => {
                        Ok(self.stand_ins.borrow()[*array].clone())
                    }
                    Given::Placeholder(_) => Err(Error::invalid(
                        "it used an array of another plan; call `Plan::array` in each `plan`",
                    )),
                },
            };
            let inputs = step.inputs.iter().map(bound).collect::<Result<_>>()?;
            self.planned.kernels.push(Checked { call: step.call, inputs });
        }
        self.converted(
            Temporary { place: Place::Step(self.planned.kernels.len() - 1), spec: made },
            spec.dtype(),
        )
    }

    /// Adds a kernel whose result is for this node's later kernels.
    pub fn temporary(&mut self, spec: ImageSpec, kernel: Kernel) -> Result<Temporary> {
        let checked = kernel.check(&spec, |port| self.spec_of(port))?;
        let step = self.planned.kernels.len();
        if checked.inputs.iter().any(|bound| matches!(bound, Bound::Temporary(earlier) if *earlier >= step)) {
            return Err(Error::invalid(
                "it bound a temporary of another plan; make temporaries anew in each `plan`",
            ));
        }
        self.planned.kernels.push(checked);
        Ok(Temporary { place: Place::Step(step), spec })
    }

    /// Says what `process` will send, so that later nodes are checked before the run.
    pub fn declare<K>(&mut self, output: Output<K>, spec: ImageSpec) -> Result<()> {
        self.add_output(output.0, spec, None)
    }

    fn add_output(&mut self, port: PortId, spec: ImageSpec, kernel: Option<usize>) -> Result<()> {
        self.planned.outputs.push((
            self.node.own(port)?,
            self.kept_quantity.map_or(spec, |form| spec.with_quantity(form)),
            kernel,
        ));
        Ok(())
    }

    fn feed(&self, port: PortId) -> Option<&Feed> {
        self.feeds.get(self.node.own(port).ok()?)?.as_ref()
    }

    fn spec_of(&self, port: PortId) -> Result<ImageSpec> {
        match self.planned.arrivals.get(self.node.own(port)?) {
            Some(Arrival::Image(spec)) => Ok(*spec),
            _ => Err(Error::invalid(
                "it asked for the spec of an input that has no image; check optional inputs with `present`",
            )),
        }
    }
}
