//! What a node adds to the kernel builder: binding ports and images, and checking a kernel for its plan.

use super::plan::promises_digits;
use super::{Bound, Input, NodeId, PortId, Temporary};
use crate::array::Array;
use crate::frame::{Image, ImageSpec, Reindex};
use crate::gpu::{Recorder, Role};
pub use crate::kernel::{Argument, Kernel};
use crate::kernel::{Call, Layout, Operand, Program, Step, rounding_check};
use crate::{Error, Result, include_wgsl};

/// What an [`Argument`] holds, unless it is an array.
enum Supply {
    Port(PortId),
    Known(Layout, Bound),
}

/// A kernel that is known to compile.
pub(crate) struct Checked {
    pub call: Call,
    pub inputs: Vec<Bound>,
}

impl Argument {
    pub(super) fn known(layout: Layout, bound: Bound) -> Self {
        Self::new(Supply::Known(layout, bound))
    }
}

impl<K> From<Input<K>> for Argument {
    fn from(input: Input<K>) -> Self {
        Self::new(Supply::Port(input.0))
    }
}

impl From<Temporary> for Argument {
    fn from(temporary: Temporary) -> Self {
        Self::new(Supply::Known(temporary.spec.layout(), temporary.bound()))
    }
}

impl From<&Image> for Argument {
    fn from(image: &Image) -> Self {
        Self::new(Supply::Known(image.spec().layout(), Bound::Storage(image.storage().clone())))
    }
}

impl Kernel {
    /// Copies the pixels that `reindex` picks from `image`.
    pub fn reindex(reindex: &Reindex, image: impl Into<Argument>) -> Self {
        let kernel = Self::remap(include_wgsl!("../../../shaders/frame/reindex.wgsl"));
        let kernel = (0..3).fold(kernel, |kernel, axis| {
            let step = if reindex.is_reversed[axis] { -1 } else { 1 };
            kernel.count(&format!("AXIS{axis}"), reindex.axes[axis]).constant(&format!("STEP{axis}"), step)
        });
        kernel.parameters("first", reindex.first.map(|index| index as i32)).bind("image", image)
    }

    /// Records a kernel that binds no port, and gives the image that it will make.
    pub(crate) fn record_alone(self, recorder: &mut Recorder, spec: ImageSpec) -> Result<Image> {
        let no_port =
            |_| Err(Error::contract("it bound a port to a kernel that runs by itself; bind an image"));
        self.record(recorder, spec, None, no_port).map(|(image, _)| image)
    }

    /// Records the kernel, and gives the image that it will make and the number of dispatches.
    ///
    /// `image` gives what an input of `node` has. A node is refused wide values that `f32` would lose.
    pub(super) fn record<'a>(
        self,
        recorder: &mut Recorder,
        spec: ImageSpec,
        node: Option<NodeId>,
        image: impl Fn(PortId) -> Result<&'a Image>,
    ) -> Result<(Image, usize)> {
        let checked = self.check(&spec, |port| image(port).map(|image| *image.spec()))?;
        let storage = |bound: &Bound| match bound {
            Bound::Input(index) if let Some(node) = node => {
                Ok(image(PortId { node, index: *index })?.storage().clone())
            }
            Bound::Storage(storage) => Ok(storage.clone()),
            _ => Err(Error::contract(
                "it bound a temporary outside its plan; bind the image that `compute` returns",
            )),
        };
        let given = checked.inputs.iter().map(storage).collect::<Result<Vec<_>>>()?;
        let mut steps = Vec::new();
        for (input, layout) in checked.call.rounded_inputs().filter(|_| !checked.call.is_copy()) {
            let Some(node) = node else { break };
            let mut read = Operand::Given(input);
            for call in rounding_check(layout, promises_digits(spec.layout(), layout), node.index)? {
                steps.push(Step { call, inputs: vec![read], is_kept: true });
                read = Operand::Step(steps.len() - 1);
            }
        }
        steps.push(Step {
            call: checked.call,
            inputs: (0..given.len()).map(Operand::Given).collect(),
            is_kept: true,
        });
        let program = Program::new(recorder.gpu(), &steps, false, |_| recorder.label().clone())
            .map_err(|(_, error)| error)?;
        let result = program.record(recorder, &given, |_| Role::Device)?.pop().flatten();
        Ok((
            Image::from_storage(spec, result.ok_or_else(|| Error::device("a kernel gave no result"))?),
            steps.len(),
        ))
    }

    /// Checks that the kernel compiles and makes an image of `output`. `spec_of` gives what reaches a port.
    pub(super) fn check(
        self,
        output: &ImageSpec,
        spec_of: impl Fn(PortId) -> Result<ImageSpec>,
    ) -> Result<Checked> {
        if u32::try_from(output.checked_bytes()?).is_err() {
            return Err(Error::too_large(format!(
                "an image of {output} is over the limit of 4 GiB; ask for a smaller one"
            )));
        }
        let supplied = |argument: &Argument| match argument.get::<Supply>() {
            Some(Supply::Port(port)) => match spec_of(*port)? {
                spec if spec.pixels() == 0 => Err(Error::shape(format!(
                    "a kernel cannot read {spec}, which is empty; take it with a node on the CPU"
                ))),
                spec => Ok((spec.layout(), Bound::Input(port.index))),
            },
            Some(Supply::Known(layout, bound)) => Ok((*layout, bound.clone())),
            None => {
                let array = Array::of_argument(argument)?;
                let layout = Layout { extent: [array.size(), 1, 1], ..array.dtype().layout() };
                Ok((layout, Bound::Storage(array.packed_storage()?)))
            }
        };
        let (layouts, inputs) =
            self.bindings().iter().map(|binding| supplied(&binding.argument)).collect::<Result<_>>()?;
        Ok(Checked { call: self.into_sized_call(layouts, output.layout())?, inputs })
    }
}
