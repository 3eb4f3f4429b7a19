//! The functions on arrays, by name.

use cineflow::array::{Axes, Expression, MatrixNorm, Number, Overlap, PadMode, Side, fft};
use cineflow::{Array, DType, Result};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::{Dense, Given};
use crate::interpreter::working;

/// The library's functions, and wrappers that bring the rest into the same form.
mod named {
    pub use cineflow::array::fft::{
        fft, fft2, fftconvolve, fftfreq, fftn, fftshift, ifft, ifft2, ifftn, ifftshift, irfft, irfft2,
        irfftn, rfft, rfft2, rfftfreq, rfftn,
    };
    pub use cineflow::array::*;
    use cineflow::{DType, Result};

    pub fn astype(array: Expression, dtype: DType) -> Expression {
        array.astype(dtype)
    }

    pub fn copy(array: Array) -> Result<Array> {
        array.copy()
    }

    pub fn evaluate(array: Array) -> Result<Array> {
        array.evaluate().cloned()
    }

    pub fn view(array: Array, dtype: DType) -> Result<Array> {
        array.view(dtype)
    }

    pub fn select(array: Array, mask: Array) -> Result<Array> {
        array.select(mask)
    }

    pub fn full(shape: Vec<usize>, value: Expression, dtype: Option<DType>) -> Result<Array> {
        cineflow::array::full(&shape, value, dtype)
    }

    pub fn tile(array: Array, counts: Vec<usize>) -> Result<Array> {
        cineflow::array::tile(array, &counts)
    }

    pub fn pad(array: Array, widths: Vec<usize>, mode: PadMode) -> Result<Array> {
        let pairs: Vec<(usize, usize)> = widths.as_chunks().0.iter().map(|&pair| pair.into()).collect();
        cineflow::array::pad(array, &pairs, mode)
    }

    pub fn einsum(subscripts: String, arrays: Vec<Array>) -> Result<Array> {
        cineflow::array::einsum(&subscripts, arrays)
    }

    pub fn histogram(array: Array, bins: usize, range: Option<(f64, f64)>) -> Result<Vec<Array>> {
        cineflow::array::histogram(array, bins, range).map(|(counts, edges)| vec![counts, edges])
    }

    pub fn unique_all(array: Array) -> Result<Vec<Array>> {
        cineflow::array::unique_all(array)
            .map(|found| vec![found.values, found.indices, found.inverse_indices, found.counts])
    }

    pub fn lstsq(a: Array, b: Array) -> Result<Vec<Array>> {
        let found = cineflow::array::lstsq(a, b)?;
        Ok(vec![found.solution, asarray(found.rank)?, found.singular_values])
    }

    pub fn eigh(matrices: Array) -> Result<Vec<Array>> {
        cineflow::array::eigh(matrices).map(|found| vec![found.eigenvalues, found.eigenvectors])
    }

    pub fn svd(matrices: Array) -> Result<Vec<Array>> {
        cineflow::array::svd(matrices).map(|found| vec![found.u, found.s, found.vh])
    }

    pub fn elementwise(
        parameters: String,
        expression: String,
        preamble: String,
        dtype: Option<DType>,
        arguments: Vec<Expression>,
    ) -> Expression {
        let kernel = ElementwiseKernel::new(&parameters, &expression).preamble(preamble);
        dtype.into_iter().fold(kernel, ElementwiseKernel::returns).call(arguments)
    }

    pub fn reduction(
        texts: Vec<String>,
        dtype: Option<DType>,
        arguments: Vec<Expression>,
        axes: Axes,
    ) -> Result<Array> {
        let [parameters, map, combine, identity, preamble] = texts.try_into().unwrap_or_default();
        let kernel = ReductionKernel::new(&parameters, &map, &combine, &identity).preamble(preamble);
        dtype.into_iter().fold(kernel, ReductionKernel::returns).call(arguments, axes)
    }
}

trait Outcome {
    fn arrays(self) -> Result<Vec<Array>>;
}

impl Outcome for Expression {
    fn arrays(self) -> Result<Vec<Array>> {
        named::asarray(self).arrays()
    }
}

impl Outcome for Result<Array> {
    fn arrays(self) -> Result<Vec<Array>> {
        self.map(|array| vec![array])
    }
}

impl Outcome for Result<Vec<Array>> {
    fn arrays(self) -> Self {
        self
    }
}

macro_rules! called {
    ($py:ident, $given:ident, $function:ident ($($argument:ident: $type:ty),*)) => {{
        let mut positions = 0..;
        $(let $argument = <$type>::given(&$given.get_item(positions.next().unwrap_or_default())?)?;)*
        working($py, || named::$function($($argument),*).arrays())
    }};
}

macro_rules! functions {
    ($([$($function:ident)+] $signature:tt)*) => {
        #[pyfunction]
        pub fn call(py: Python, name: &str, given: &Bound<PyTuple>) -> PyResult<Vec<Dense>> {
            let arrays = match name {
                $($(stringify!($function) => called!(py, given, $function $signature),)+)*
                _ => Err(PyValueError::new_err(format!("there is no function `{name}`"))),
            };
            Ok(arrays?.into_iter().map(Dense::from).collect())
        }
    };
}

functions! {
    [
        asarray negative abs sign square floor ceil trunc round sqrt exp exp2 expm1 log log2 log10 log1p
        sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh real imag conj angle bitwise_invert
        isnan isinf isfinite signbit logical_not
    ] (a: Expression)
    [
        add subtract multiply divide floor_divide remainder fmod pow maximum minimum fmax fmin copysign hypot
        logaddexp atan2 complex bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift
        equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor
        matmul solve polyval histogram_with_edges
    ] (a: Expression, b: Expression)
    [where_ clip interp] (a: Expression, b: Expression, c: Expression)
    [isclose] (a: Expression, b: Expression, relative: f64, absolute: f64)
    [copy evaluate nonzero unique unique_all eigh svd] (a: Array)
    [select lstsq] (a: Array, b: Array)
    [astype] (a: Expression, dtype: DType)
    [view] (a: Array, dtype: DType)
    [
        sum prod nansum nanprod count_nonzero any all min max nanmin nanmax argmin argmax nanargmin nanargmax
        mean nanmean median nanmedian fftshift ifftshift
    ] (a: Array, axes: Axes)
    [var std nanvar nanstd] (a: Array, axes: Axes, correction: f64)
    [quantile percentile nanquantile nanpercentile] (a: Array, levels: Expression, axes: Axes)
    [cumsum cumprod nancumsum nancumprod sort argsort unwrap tril triu] (a: Array, axis: isize)
    [take take_along_axis repeat] (a: Array, b: Expression, axis: isize)
    [concatenate stack] (arrays: Vec<Array>, axis: isize)
    [convolve correlate] (a: Array, b: Array, overlap: Overlap)
    [bartlett blackman hamming hanning] (length: usize, dtype: Option<DType>)
    [kaiser fftfreq rfftfreq] (length: usize, number: f64, dtype: Option<DType>)
    [fft fft2 fftn ifft ifft2 ifftn rfft rfft2 rfftn irfft irfft2 irfftn] (a: Array, options: fft::Options)
    [fftconvolve] (a: Array, b: Array, overlap: Overlap, axes: Axes)
    [full] (shape: Vec<usize>, value: Expression, dtype: Option<DType>)
    [arange] (start: Number, stop: Number, step: Number, dtype: Option<DType>)
    [linspace] (start: Number, stop: Number, count: usize, dtype: Option<DType>)
    [eye] (rows: usize, columns: usize, offset: isize, dtype: Option<DType>)
    [diff] (a: Array, times: usize, axis: isize)
    [gradient] (a: Array, spacing: f64, axis: isize)
    [roll] (a: Array, shift: isize, axis: isize)
    [tile] (a: Array, counts: Vec<usize>)
    [pad] (a: Array, widths: Vec<usize>, mode: PadMode)
    [searchsorted] (a: Array, values: Expression, side: Side)
    [cov] (a: Array, correction: f64)
    [histogram] (a: Array, bins: usize, range: Option<(f64, f64)>)
    [bincount] (a: Array, bins: usize)
    [bincount_weighted polyfit] (a: Array, b: Array, count: usize)
    [tensordot] (a: Array, b: Array, a_axes: Axes, b_axes: Axes)
    [einsum] (subscripts: String, arrays: Vec<Array>)
    [vector_norm] (a: Array, order: f64, axes: Axes)
    [matrix_norm] (a: Array, which: MatrixNorm)
    [elementwise] (parameters: String, body: String, preamble: String, dtype: Option<DType>, all: Vec<Expression>)
    [reduction] (texts: Vec<String>, dtype: Option<DType>, all: Vec<Expression>, axes: Axes)
}
