//! WGSL with its arguments, as a node hands it over.

use super::{Bound, Input, NodeId, PortId, Temporary};
use crate::array::{Array, DType};
use crate::frame::{Image, ImageSpec, Reindex};
use crate::gpu::{Recorder, Role};
use crate::kernel::{
    Call, Form, Layout, Operand, Piece, Program, Reach, Scalar, Shader, Step, Wgsl, unrolled,
};
use crate::{Error, Result};

/// WGSL that makes one image, with its arguments bound by name.
///
/// The text declares no bindings. For an argument `src` it may use `load_src(i)`,
/// `sample_src(at)`, `src_width` and the other names listed in `docs/kernels.md`.
#[derive(Clone)]
#[must_use]
pub struct Kernel {
    wgsl: Wgsl,
    form: Form,
    workgroups: [u32; 3],
    arguments: Vec<(String, Argument)>,
    constants: Vec<(String, Scalar)>,
    parameters: Vec<(String, Scalar)>,
    /// Arguments whose reach is given, not worked out from the text.
    pinned: Vec<(usize, Reach)>,
}

/// What [`Kernel::bind`] takes: an [`Input`], a [`Temporary`], an [`Image`] or an [`Array`].
#[derive(Clone)]
pub struct Argument(Supply);

#[derive(Clone)]
enum Supply {
    Port(PortId),
    Known(Layout, Bound),
    Array(Array),
}

/// A kernel that is known to compile.
pub(crate) struct Checked {
    pub call: Call,
    pub inputs: Vec<Bound>,
}

impl<K> From<Input<K>> for Argument {
    fn from(input: Input<K>) -> Self {
        Self(Supply::Port(input.0))
    }
}

impl From<Temporary> for Argument {
    fn from(temporary: Temporary) -> Self {
        Self(Supply::Known(temporary.spec.layout(), temporary.bound()))
    }
}

impl From<&Image> for Argument {
    fn from(image: &Image) -> Self {
        Self(Supply::Known(image.spec().layout(), Bound::Storage(image.storage().clone())))
    }
}

impl From<&Array> for Argument {
    /// The elements in C order, as one row. A complex number is two channels, and a `bool` a `u8`.
    fn from(array: &Array) -> Self {
        Self(Supply::Array(array.clone()))
    }
}

impl Kernel {
    /// WGSL whose `fn pixel` returns one output pixel.
    ///
    /// Each of its parameters is the pixel of the image bound to that name, or the position
    /// `at: vec3<i32>`. The result is rounded half to even and saturates.
    pub fn pixel(wgsl: impl Into<Wgsl>) -> Self {
        Self::new(wgsl.into(), Form::Pixel)
    }

    /// WGSL whose `fn source(at: vec3<i32>) -> vec3<i32>` says where each output pixel is copied
    /// from in the one bound image. Edge pixels repeat beyond the border.
    pub fn remap(wgsl: impl Into<Wgsl>) -> Self {
        Self::new(wgsl.into(), Form::Remap)
    }

    /// WGSL with its own `@compute` entry point. It must write every pixel, with
    /// `store4_output` or `store_output`.
    pub fn compute(wgsl: impl Into<Wgsl>, workgroups: [u32; 3]) -> Self {
        Self { workgroups, ..Self::new(wgsl.into(), Form::Compute) }
    }

    /// Copies the one bound image into the output's element type.
    pub fn convert() -> Self {
        Self::new("".into(), Form::Convert)
    }

    /// Copies the pixels that `reindex` picks from `image`.
    pub fn reindex(reindex: &Reindex, image: impl Into<Argument>) -> Self {
        let kernel = Self::remap(include_str!("../../../shaders/frame/reindex.wgsl"));
        let kernel = (0..3).fold(kernel, |kernel, axis| {
            let step = if reindex.is_reversed[axis] { -1 } else { 1 };
            kernel.count(&format!("AXIS{axis}"), reindex.axes[axis]).constant(&format!("STEP{axis}"), step)
        });
        kernel.parameters("first", reindex.first.map(|index| index as i32)).bind("image", image)
    }

    fn new(wgsl: Wgsl, form: Form) -> Self {
        Self {
            wgsl,
            form,
            workgroups: [0; 3],
            arguments: Vec::new(),
            constants: Vec::new(),
            parameters: Vec::new(),
            pinned: Vec::new(),
        }
    }

    /// Binds an image or array. One that the node keeps is uploaded only once.
    pub fn bind(mut self, name: &str, argument: impl Into<Argument>) -> Self {
        self.arguments.push((name.into(), argument.into()));
        self
    }

    /// Sets `params.NAME`. Changing it compiles nothing.
    pub fn parameter(mut self, name: &str, value: impl Into<Scalar>) -> Self {
        self.parameters.push((name.into(), value.into()));
        self
    }

    /// Declares `const NAME`. Each value compiles a kernel of its own.
    pub fn constant(mut self, name: &str, value: impl Into<Scalar>) -> Self {
        self.constants.push((name.into(), value.into()));
        self
    }

    /// Sets `params.NAME0`, `params.NAME1` and so on.
    pub fn parameters<T: Into<Scalar>>(self, name: &str, values: impl IntoIterator<Item = T>) -> Self {
        (0..)
            .zip(values)
            .fold(self, |kernel, (number, value)| kernel.parameter(&format!("{name}{number}"), value))
    }

    /// Declares `const NAME`, an `i32`.
    pub fn count(self, name: &str, value: usize) -> Self {
        self.constant(name, value as i32)
    }

    /// Declares `const NAME`, a `bool`.
    pub fn flag(self, name: &str, value: bool) -> Self {
        self.constant(name, Scalar { dtype: DType::Bool, bits: value.into() })
    }

    /// Binds an image that is read so often that computing it at each load would cost more than
    /// storing it.
    pub fn bind_stored(mut self, name: &str, argument: impl Into<Argument>) -> Self {
        self.pinned.push((self.arguments.len(), Reach::Stored));
        self.bind(name, argument)
    }

    /// Starts the output as `initial`, for an entry point that changes the atomic words of `cf_output`.
    pub fn updating(mut self, initial: impl Into<Argument>) -> Self {
        self.pinned.push((self.arguments.len(), Reach::Initial));
        self.bind("initial", initial)
    }

    /// Writes out the loops that are marked for it. Their bounds may use the constants so far.
    pub fn unrolled(mut self) -> Self {
        let constants = self.constants.iter().map(|(name, value)| (name.as_str(), value.bits.cast_signed()));
        self.wgsl.text = unrolled(&self.wgsl.text, &mut constants.collect()).into();
        self
    }

    /// Records it at once, for a kernel that binds no port.
    pub(crate) fn record_alone(self, recorder: &mut Recorder, spec: ImageSpec) -> Result<Image> {
        self.record(recorder, spec, NodeId { graph: u64::MAX, index: 0 }, |_| Err(Error::Ended))
    }

    /// `image` gives what an input of `node` has.
    pub(super) fn record<'a>(
        self,
        recorder: &mut Recorder,
        spec: ImageSpec,
        node: NodeId,
        image: impl Fn(PortId) -> Result<&'a Image>,
    ) -> Result<Image> {
        let checked = self.check(&spec, |port| image(port).map(|image| *image.spec()))?;
        let storage = |bound: &Bound| match bound {
            Bound::Input(index) => Ok(image(PortId { node, index: *index })?.storage().clone()),
            Bound::Storage(storage) => Ok(storage.clone()),
            _ => Err(Error::invalid(
                "it bound a temporary outside its plan; bind the image that `compute` returns",
            )),
        };
        let given = checked.inputs.iter().map(storage).collect::<Result<Vec<_>>>()?;
        let steps = [Step {
            call: checked.call,
            inputs: (0..given.len()).map(Operand::Given).collect(),
            is_kept: true,
        }];
        let program = Program::compile(recorder.gpu(), &steps, false).map_err(|(_, error)| error)?;
        let result = program.record(recorder, &given, |_| Role::Device)?.pop().flatten();
        Ok(Image::from_storage(spec, result.ok_or_else(|| Error::device("a kernel gave no result"))?))
    }

    pub(super) fn check(
        self,
        output: &ImageSpec,
        spec_of: impl Fn(PortId) -> Result<ImageSpec>,
    ) -> Result<Checked> {
        if u32::try_from(output.checked_bytes()?).is_err() {
            return Err(Error::invalid(format!(
                "an image of {output} is over the limit of 4 GiB; ask for a smaller one"
            )));
        }
        let (mut layouts, mut inputs) = (Vec::new(), Vec::new());
        for (name, Argument(supply)) in self.arguments {
            let (layout, bound) = match supply {
                Supply::Port(port) => (spec_of(port)?.layout(), Bound::Input(port.index)),
                Supply::Known(layout, bound) => (layout, bound),
                Supply::Array(array) => (
                    Layout { extent: [array.size(), 1, 1], ..array.dtype().layout() },
                    Bound::Storage(array.packed_storage()?),
                ),
            };
            layouts.push((name, layout));
            inputs.push(bound);
        }
        let (parameters, values) =
            self.parameters.into_iter().map(|(name, value)| ((name, value.dtype), value)).unzip();
        let shader = Shader {
            wgsl: self.wgsl,
            form: self.form,
            inputs: layouts,
            output: output.layout(),
            constants: self.constants,
            parameters,
            reach: None,
            pinned: self.pinned,
        };
        let pixels = shader.output.pixels();
        let piece = Piece::checked(shader)?;
        Ok(Checked {
            call: Call { piece, values, pixels, workgroups: self.workgroups, may_overwrite: false },
            inputs,
        })
    }
}
