//! The one builder of kernels, which nodes and array operations both use.
//!
//! This layer knows no arrays, images or ports. The layers that do convert them into an [`Argument`], and
//! take them out again when they turn the kernel into a [`Call`].

use std::any::Any;
use std::sync::Arc;

use super::dtype::DType;
use super::exact::Exact;
use super::fusion::Call;
use super::grid::{WORKGROUP_SIZE, grid};
use super::layout::{Layout, check_elements};
use super::parameters::Parameters;
use super::piece::Piece;
use super::shader::{Form, Reach, Scalar, Shader};
use super::wgsl::Wgsl;
use crate::{Error, Result};

/// Threads are numbered in 32 bits, and so are the spare ones that fill the last workgroups.
const MAX_THREADS: usize = 1 << 31;

/// WGSL that makes one image, with its arguments bound by name.
///
/// The text declares no bindings. For an argument `src` it may use `load_src(i)`,
/// `sample_src(at)`, `src_width` and the other names listed in `docs/kernels.md`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Kernel {
    wgsl: Wgsl,
    form: Form,
    workgroups: [u32; 3],
    /// How often the entry point calls `fn thread`, for a kernel of [`Kernel::threads`].
    threads: Option<usize>,
    bindings: Vec<Binding>,
    constants: Vec<(String, Scalar)>,
    pub(crate) parameters: Parameters,
    /// Whether nothing else holds the buffer that the output starts as, so that the kernel may change it.
    pub(crate) may_overwrite: bool,
    is_unzeroed: bool,
    pub(super) exact: Option<Exact>,
    /// The bit by which it tells of clipped values. It is 0 until a plan gives it that of its node.
    pub(crate) note: Option<u32>,
}

/// What [`Kernel::bind`] takes: an [`Input`](crate::Input), a [`Temporary`](crate::graph::Temporary), an
/// [`Image`](crate::Image) or an [`Array`](crate::Array).
#[derive(Clone, Debug)]
pub struct Argument(Arc<dyn Any + Send + Sync>);

/// An argument under its name.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub name: String,
    pub argument: Argument,
    /// How the kernel reads the argument, unless that is to be worked out from the text.
    pub reach: Option<Reach>,
}

impl Argument {
    pub(crate) fn new(supply: impl Any + Send + Sync) -> Self {
        Self(Arc::new(supply))
    }

    /// Gives back what [`Argument::new`] was given, if that is a `T`.
    pub(crate) fn get<T: Any>(&self) -> Option<&T> {
        self.0.downcast_ref()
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

    /// WGSL whose `fn thread(t: u32)` is called once for each `t` under `count`, in parallel.
    ///
    /// The calls must write every pixel between them, as in [`Kernel::compute`]. The text may use the
    /// constant `THREADS`, which is `count`. That is at most 2³¹.
    ///
    /// ```
    /// let rows = "fn thread(y: u32) {
    ///     for (var x = 0u; x < output_width; x++) { store_output(y * output_width + x, f32(y)); }
    /// }";
    /// let kernel = cineflow::Kernel::threads(rows, 480);
    /// ```
    pub fn threads(wgsl: impl Into<Wgsl>, count: usize) -> Self {
        Self { threads: Some(count), ..Self::compute(wgsl, grid(count.div_ceil(WORKGROUP_SIZE))) }
    }

    /// Copies the one bound image into the output's element type.
    pub fn convert() -> Self {
        Self::new("".into(), Form::Convert)
    }

    pub(crate) fn new(wgsl: Wgsl, form: Form) -> Self {
        Self {
            wgsl,
            form,
            workgroups: [0; 3],
            threads: None,
            bindings: Vec::new(),
            constants: Vec::new(),
            parameters: Parameters::default(),
            may_overwrite: false,
            is_unzeroed: false,
            exact: None,
            note: None,
        }
    }

    /// Binds an image or array. One that the node keeps is uploaded only once.
    pub fn bind(self, name: &str, argument: impl Into<Argument>) -> Self {
        self.bind_with(name, argument, None)
    }

    /// Binds an image that is read so often that computing it at each load would cost more than
    /// storing it.
    pub fn bind_stored(self, name: &str, argument: impl Into<Argument>) -> Self {
        self.bind_with(name, argument, Reach::Stored)
    }

    /// Starts the output as `initial`, for an entry point that changes the atomic words of `cf_output`.
    ///
    /// If a pixel fills whole words and only one thread has it, `cf_load(i)` and `store_output` are faster.
    pub fn updating(self, initial: impl Into<Argument>) -> Self {
        self.bind_with("initial", initial, Reach::Initial)
    }

    /// Binds an argument, and says how the text reads it.
    pub(crate) fn bind_with(
        mut self,
        name: &str,
        argument: impl Into<Argument>,
        reach: impl Into<Option<Reach>>,
    ) -> Self {
        self.bindings.push(Binding { name: name.into(), argument: argument.into(), reach: reach.into() });
        self
    }

    /// Sets `params.NAME`. Changing it compiles nothing.
    pub fn parameter(mut self, name: &str, value: impl Into<Scalar>) -> Self {
        self.parameters.set(name, value.into());
        self
    }

    /// Sets `params.NAME0`, `params.NAME1` and so on.
    pub fn parameters<T: Into<Scalar>>(self, name: &str, values: impl IntoIterator<Item = T>) -> Self {
        (0..)
            .zip(values)
            .fold(self, |kernel, (number, value)| kernel.parameter(&format!("{name}{number}"), value))
    }

    /// Declares `const NAME`. Each value compiles a kernel of its own.
    pub fn constant(mut self, name: &str, value: impl Into<Scalar>) -> Self {
        self.constants.push((name.into(), value.into()));
        self
    }

    /// Declares `const NAME`, an `i32`.
    pub fn count(self, name: &str, value: usize) -> Self {
        self.constant(name, value as i32)
    }

    /// Declares `const NAME`, a `bool`.
    pub fn flag(self, name: &str, value: bool) -> Self {
        self.constant(name, Scalar { dtype: DType::Bool, bits: value.into() })
    }

    /// Writes out the loops that are marked for it. Their bounds may use the `i32` constants so far.
    pub fn unrolled(self) -> Self {
        let integers = self.constants.iter().filter(|(_, value)| value.dtype == DType::I32);
        let bounds = integers.map(|(name, value)| (name.clone(), value.bits.cast_signed())).collect();
        self.map_wgsl(|wgsl| wgsl.unrolled(bounds))
    }

    /// Leaves workgroup memory as it was found, for an entry point that writes each place before it reads it.
    ///
    /// WGSL promises zeros there, which on Metal and DirectX one thread of each workgroup writes alone.
    pub fn unzeroed(self) -> Self {
        Self { is_unzeroed: true, ..self }
    }

    /// Has the user told, once, if a value saturates because the output's type cannot hold it.
    ///
    /// It is for the kernels of a plan that have no entry point of their own. The check costs a comparison for
    /// each value, and nothing if the type holds every result.
    pub fn noting_clips(self) -> Self {
        Self { note: Some(0), ..self }
    }

    /// Changes the kernel's WGSL, for a helper that gives it a module or defines a placeholder.
    pub fn map_wgsl(self, change: impl FnOnce(Wgsl) -> Wgsl) -> Self {
        Self { wgsl: change(self.wgsl), ..self }
    }

    pub(crate) fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// Finishes a node's kernel, given the layout of each binding. The sizes become constants of its code,
    /// and its text is checked.
    pub(crate) fn into_sized_call(mut self, inputs: Vec<Layout>, output: Layout) -> Result<Call> {
        inputs
            .iter()
            .chain([&output])
            .try_for_each(|layout| check_elements(layout.pixels() * layout.channels))?;
        if let Some(count) = self.threads {
            if count > MAX_THREADS {
                return Err(Error::too_large(format!(
                    "a kernel cannot have {count} threads; give it at most {MAX_THREADS}, each with more to do"
                )));
            }
            let per_row = format!("{}u", self.workgroups[0].wrapping_mul(WORKGROUP_SIZE as u32));
            self = self.constant("THREADS", count as u32).with_thread_entry("THREADS", &per_row);
        }
        if let Some(exact) = self.exact.take() {
            let named: Vec<_> =
                self.bindings.iter().map(|binding| &*binding.name).zip(inputs.iter().copied()).collect();
            self.wgsl = exact.complete(self.wgsl, &named, output, self.note.is_some());
        }
        let reaches = self.bindings.iter().map(|binding| binding.reach).enumerate();
        let pinned = reaches.filter_map(|(input, reach)| Some((input, reach?))).collect();
        self.into_call(inputs, output, output.pixels(), None, pinned)
    }

    /// Finishes an array operation's kernel that makes so many `elements`. Its code holds no size, so it is
    /// compiled once for all of them.
    ///
    /// An entry point of its own runs on at least the workgroups that it asked [`grid`] for. They are
    /// numbered `workgroup_id.y * params.groups_per_row + workgroup_id.x`.
    pub(crate) fn into_sizeless_call(
        mut self,
        inputs: Vec<Layout>,
        output: Layout,
        elements: usize,
    ) -> Result<Call> {
        if let Some(count) = self.threads {
            self = self
                .parameter("threads", count as u32)
                .with_thread_entry("params.threads", "cf_params.runs_per_row");
        } else if self.form == Form::Compute {
            self.parameters.set("groups_per_row", self.workgroups[0].into());
        }
        let reach = self.bindings.iter().map(|binding| binding.reach.unwrap_or(Reach::Many)).collect();
        self.into_call(inputs, output, elements, Some(reach), Vec::new())
    }

    /// Adds the entry point that calls `fn thread`. `count` and `per_row` are WGSL for the number of threads
    /// in all, and in one row of workgroups.
    fn with_thread_entry(self, count: &str, per_row: &str) -> Self {
        let entry = format!(
            "@compute @workgroup_size({WORKGROUP_SIZE})\n\
             fn cf_each_thread(@builtin(global_invocation_id) id: vec3<u32>) {{\n\
             let t = id.y * {per_row} + id.x; if t < {count} {{ thread(t); }} }}"
        );
        self.map_wgsl(|wgsl| wgsl.with_generated(&entry))
    }

    fn into_call(
        self,
        inputs: Vec<Layout>,
        output: Layout,
        pixels: usize,
        reach: Option<Vec<Reach>>,
        pinned: Vec<(usize, Reach)>,
    ) -> Result<Call> {
        let Self {
            wgsl,
            form,
            workgroups,
            bindings,
            constants,
            parameters,
            may_overwrite,
            is_unzeroed,
            note,
            ..
        } = self;
        let input_bytes = inputs.iter().map(|layout| layout.pixels() * layout.pixel_bytes()).collect();
        let inputs = bindings.into_iter().map(|binding| binding.name).zip(inputs).collect();
        let Parameters { members: parameters, values } = parameters;
        let piece = Piece::checked(Shader {
            wgsl,
            form,
            inputs,
            output,
            constants,
            parameters,
            reach,
            pinned,
            note,
            is_unzeroed,
        })?;
        Ok(Call { piece, values, pixels, input_bytes, workgroups, may_overwrite })
    }
}
