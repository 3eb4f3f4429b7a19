//! A transform that is checked and prepared once, and may have callbacks.

use std::fmt;

use super::Norm;
use super::transform::{Callback, Direction, Transform, working_type};
use crate::array::{Arguments, Array, Axes, DType, ElementwiseKernel, Expression, asarray, zeros};
use crate::{Error, Result};

/// A transform for arrays of one shape and type, over some axes and batched over the others.
///
/// ```
/// use cineflow::array::{self as np, ElementwiseKernel, fft::Plan};
/// use cineflow::DType;
///
/// let rows = np::ones(&[3, 8], DType::F32)?;
/// let mut spectra = np::zeros(&[3, 5], DType::Complex64)?;
/// let tapered = ElementwiseKernel::new("sample, window", "sample * window");
/// let plan = Plan::new(&rows, &spectra, -1)?.on_load(tapered, (np::hanning(8, None),))?;
/// plan.run_into(&rows, &mut spectra)?;
/// assert!((spectra.read::<cineflow::Complex<f32>>()?[0].re - 3.5).abs() < 1e-6);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Plan {
    transform: Transform,
    /// The element type of the arrays that the plan is given.
    input_type: DType,
    on_load: Option<Callback>,
}

impl Plan {
    /// A transform from arrays like `input` to arrays like `output`; their values are not used.
    ///
    /// From complex to complex it is forward, unless made [`inverse`](Plan::inverse). From real to
    /// complex it is forward, and from complex to real inverse. A real length `n` on the last of
    /// `axes` has `n / 2 + 1` complex points. A real input may be of any type.
    pub fn new(input: &Array, output: &Array, axes: impl Into<Axes>) -> Result<Self> {
        let (direction, signal, dtype) = match (input.dtype(), output.dtype()) {
            (from, to) if from.is_complex() && to.is_complex() => (Direction::Forward, input, from),
            (_, to) if to.is_complex() => (Direction::FromReal, input, to),
            (from, _) if from.is_complex() => (Direction::ToReal, output, from),
            (from, to) => {
                return Err(Error::of_type(format!(
                    "no transform goes from {from} to {to}; make one of them, or both, complex64 or complex128"
                )));
            }
        };
        if input.dtype().is_float() && input.dtype().size() > dtype.real().size() {
            return Err(Error::of_type(format!(
                "a transform from f64 to {dtype} would lose precision; make the output complex128, or the input f32"
            )));
        }
        let axes = axes.into().resolve(signal.ndim())?;
        let transform = Transform::new(signal.shape(), axes.clone(), working_type(dtype)?, direction)?;
        let [(input_shape, _), (output_shape, output_type)] = transform.sides();
        if input.shape() != input_shape || output.shape() != output_shape {
            return Err(Error::shape(format!(
                "no transform over the axes {axes:?} goes from {input:?} to {output:?}; one from {input_shape:?} to {output_shape:?} would"
            )));
        }
        if output.dtype() != output_type {
            return Err(Error::of_type(format!(
                "a transform of {dtype} does not give {}; make the output {output_type}",
                output.dtype()
            )));
        }
        Ok(Self { transform, input_type: input.dtype(), on_load: None })
    }

    /// Makes a transform from complex to complex the inverse one.
    pub fn inverse(mut self) -> Result<Self> {
        self.transform.direction = match self.transform.direction {
            Direction::Forward | Direction::Inverse => Direction::Inverse,
            Direction::ToReal => Direction::ToReal,
            Direction::FromReal => {
                return Err(Error::invalid(
                    "a transform from real to complex is forward; for its inverse, plan one from complex to real",
                ));
            }
        };
        Ok(self)
    }

    /// Sets which direction is scaled.
    pub fn norm(mut self, norm: Norm) -> Self {
        self.transform.norm = norm;
        self
    }

    /// Has the first pass apply `kernel` to each point as it loads it.
    ///
    /// The kernel's first parameter is the point, whose type is `T`, and `i` is its number in C
    /// order. `arguments` are for the others: numbers, arrays that broadcast to the input, and
    /// tables. Those without a type get the transform's precision and stay real or complex.
    pub fn on_load(mut self, kernel: ElementwiseKernel, arguments: impl Into<Arguments>) -> Result<Self> {
        let [(shape, dtype), _] = self.transform.sides();
        self.on_load = Some(checked(kernel, arguments.into(), &shape, dtype)?);
        Ok(self)
    }

    /// Has the last pass apply `kernel` to each point, after scaling, as it stores it. It is
    /// called as in [`Plan::on_load`], and if it [returns](ElementwiseKernel::returns) another
    /// type, so does the plan.
    pub fn on_store(mut self, kernel: ElementwiseKernel, arguments: impl Into<Arguments>) -> Result<Self> {
        let [_, (shape, dtype)] = self.transform.sides();
        self.transform.on_store = Some(checked(kernel, arguments.into(), &shape, dtype)?);
        Ok(self)
    }

    /// Transforms `input`, which may be any view. It does not wait for the device.
    pub fn run(&self, input: impl Into<Expression>) -> Result<Array> {
        self.lazy_result(&asarray(input)?)?.started()
    }

    /// Like [`Plan::run`], into an array of the result's shape and type. A
    /// [`HostArray`](crate::array::HostArray) gets the result straight into host-visible memory.
    pub fn run_into(&self, input: impl Into<Expression>, output: &mut Array) -> Result<()> {
        let result = self.lazy_result(&asarray(input)?)?;
        if (result.shape(), result.dtype()) != (output.shape(), output.dtype()) {
            return Err(Error::shape(format!(
                "the plan gives {result:?}, which does not fit {output:?}; give an output like the first"
            )));
        }
        replace(output, result)
    }

    /// Replaces `array` by its transform; for a real one, that has another shape and type. Passes
    /// still alternate between two spare buffers, and clones of the array keep its old values.
    pub fn run_in_place(&self, array: &mut Array) -> Result<()> {
        replace(array, self.lazy_result(array)?)
    }

    fn lazy_result(&self, input: &Array) -> Result<Array> {
        let [(shape, dtype), _] = self.transform.sides();
        if input.shape() != shape || input.dtype() != self.input_type {
            return Err(Error::shape(format!(
                "the plan is for {shape:?} of {}, not for {input:?}; give such an array, or make another plan",
                self.input_type
            )));
        }
        let mut points = input.astype(dtype)?;
        if let Some(callback) = &self.on_load {
            points = callback.apply(points, &shape, &|whole| Ok(whole.clone()))?.astype(dtype)?;
        }
        self.transform.apply(&points, self.on_load.is_some())
    }
}

/// Tries the callback, so that its mistakes show now. Lazy arguments are computed once.
fn checked(
    kernel: ElementwiseKernel,
    arguments: Arguments,
    shape: &[usize],
    dtype: DType,
) -> Result<Callback> {
    let callback = Callback(kernel, arguments.terms()?);
    callback.apply(zeros(shape, dtype)?, shape, &|whole| Ok(whole.clone()))?;
    for term in &callback.1 {
        if let crate::array::expression::Term::Array(array) = term {
            array.evaluate()?;
        }
    }
    Ok(callback)
}

fn replace(array: &mut Array, result: Array) -> Result<()> {
    if !result.is_traced() {
        result.node.storage_in(array.role())?;
    }
    *array = result;
    Ok(())
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [(from, _), (to, dtype)] = self.transform.sides();
        write!(f, "Plan({from:?} {} to {to:?} {dtype})", self.input_type)
    }
}
