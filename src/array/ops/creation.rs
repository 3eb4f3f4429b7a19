//! New arrays. A `dtype` of `None` is the current device's default float, or integer.

use super::length_of;
use crate::array::expression::Term;
use crate::array::lazy::Formula;
use crate::array::promotion::default_float;
use crate::array::shape::checked_size;
use crate::array::{Array, DType, Expression, Number, asarray};
use crate::{Error, Gpu, Result};

/// Fails unless the current device could store such an array.
pub(crate) fn check_storable(shape: &[usize], dtype: DType) -> Result<()> {
    Gpu::current()?.check_fits(checked_size(shape)? * dtype.size())
}

/// Each element's number in C order, as `u32`. It takes no memory.
pub(crate) fn iota(shape: &[usize]) -> Result<Array> {
    Formula::on_words("i").cheap().over(shape).apply(&[], DType::U32)
}

/// An array filled with `value`, which may be an array that broadcasts to `shape`. Without a
/// `dtype`, it has that of the value.
pub fn full(shape: &[usize], value: impl Into<Expression>, dtype: impl Into<Option<DType>>) -> Result<Array> {
    let value = match dtype.into() {
        Some(dtype) => value.into().0?.cast(dtype)?,
        None => asarray(value)?,
    };
    check_storable(shape, value.dtype())?;
    Formula::on_words("a").cheap().apply(&[&value.broadcast_to(shape)?], value.dtype())
}

/// An array of zeros.
pub fn zeros(shape: &[usize], dtype: impl Into<Option<DType>>) -> Result<Array> {
    full(shape, 0.0, dtype)
}

/// An array of ones.
pub fn ones(shape: &[usize], dtype: impl Into<Option<DType>>) -> Result<Array> {
    full(shape, 1.0, dtype)
}

/// An array of `like`'s shape and type, filled with `value`.
pub fn full_like(like: impl Into<Expression>, value: impl Into<Expression>) -> Result<Array> {
    asarray(like).and_then(|like| full(like.shape(), value, like.dtype()))
}

/// Zeros in `like`'s shape and type.
pub fn zeros_like(like: impl Into<Expression>) -> Result<Array> {
    full_like(like, 0)
}

/// Ones in `like`'s shape and type.
pub fn ones_like(like: impl Into<Expression>) -> Result<Array> {
    full_like(like, 1)
}

/// `start + k * step` for `count` values of `k`. Floats are computed in the widest type there is.
fn progression(start: Number, step: Number, count: usize, dtype: DType) -> Result<Array> {
    check_storable(&[count], dtype)?;
    let (working, start, step) = match (start, step) {
        (Number::Integer(start), Number::Integer(step)) if dtype.is_integer() => {
            let last = step.saturating_mul(count.saturating_sub(1) as i128).saturating_add(start);
            [start, last]
                .into_iter()
                .try_for_each(|end| Array::scalar(Number::Integer(end), dtype).map(drop))?;
            // Wrapping makes the unsigned type right for negative numbers too.
            let bits = |value: i128| {
                if dtype.size() == 8 { Number::from(value as u64) } else { (value as u32).into() }
            };
            (if dtype.size() == 8 { DType::U64 } else { DType::U32 }, bits(start), bits(step))
        }
        _ if dtype.is_complex() => (default_float()?.complex(), start, step),
        _ => (default_float()?, start, step),
    };
    let inputs = [&Array::scalar(start, working)?, &Array::scalar(step, working)?];
    let expression = ith_step(working);
    Formula::on_values(&expression).cheap().over(&[count]).apply(&inputs, working)?.astype(dtype)
}

/// Writes the WGSL of `a + i * b`. The product is rounded by itself, as in NumPy; a GPU would fuse it with
/// the sum, and miss a 0.
fn ith_step(dtype: DType) -> String {
    format!("a + value_{dtype}(words_{dtype}({}(i) * b))", dtype.real())
}

/// The numbers from `start` up to, but not including, `stop`, in steps of `step`.
pub fn arange(
    start: impl Into<Number>,
    stop: impl Into<Number>,
    step: impl Into<Number>,
    dtype: impl Into<Option<DType>>,
) -> Result<Array> {
    let numbers @ [start, stop, step] = [start.into(), stop.into(), step.into()];
    let count = match numbers {
        [Number::Integer(start), Number::Integer(stop), Number::Integer(step)] if step != 0 => {
            stop.saturating_sub(start).saturating_add(step - step.signum()).saturating_div(step) as f64
        }
        _ => ((stop.real() - start.real()) / step.real()).ceil(),
    };
    if !count.is_finite() || numbers.iter().any(|number| matches!(number, Number::Complex(_))) {
        return Err(Error::invalid(format!(
            "cannot count from {start} to {stop} in steps of {step}; give finite real numbers, and a step other than 0"
        )));
    }
    let dtype = dtype.into().map_or_else(|| Term::common_type(&numbers.map(Term::Number)), Ok)?;
    progression(start, step, count as usize, dtype)
}

/// `count` evenly spaced numbers from `start` to `stop`, both included.
pub fn linspace(
    start: impl Into<Number>,
    stop: impl Into<Number>,
    count: usize,
    dtype: impl Into<Option<DType>>,
) -> Result<Array> {
    let (start, stop) = (start.into(), stop.into());
    let working = Term::common_type(&[Number::Float(0.0), start, stop].map(Term::Number))?;
    let dtype = dtype.into().unwrap_or(working);
    check_storable(&[count], dtype)?;
    let step = (stop.complex() - start.complex()) / (count.max(2) - 1) as f64;
    let step =
        Array::scalar(if working.is_complex() { Number::Complex(step) } else { step.re.into() }, working)?;
    let last = Array::scalar(count.clamp(2, u32::MAX as usize) - 1, DType::U32)?;
    let inputs = [&Array::scalar(start, working)?, &step, &Array::scalar(stop, working)?, &last];
    let expression = format!("select({}, c, i == d)", ith_step(working));
    let values = Formula::on_values(&expression).cheap().over(&[count]).apply(&inputs, working)?;
    asarray(if dtype.is_integer() { super::elementwise::floor(values) } else { values.into() }.astype(dtype))
}

/// The order of a grid's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    /// The first coordinate runs along rows and the second down columns, as in a picture.
    Xy,
    /// Coordinate `k` runs along axis `k`.
    Ij,
}

/// For each one-dimensional array, a view that repeats it over the grid of all of them.
pub fn meshgrid(coordinates: &[&Array], indexing: Indexing) -> Result<Vec<Array>> {
    let mut shape =
        coordinates.iter().map(|axis| length_of("a coordinate", axis)).collect::<Result<Vec<_>>>()?;
    let mut axes: Vec<usize> = (0..shape.len()).collect();
    if indexing == Indexing::Xy && shape.len() > 1 {
        shape.swap(0, 1);
        axes.swap(0, 1);
    }
    let spread = |(values, axis): (&&Array, usize)| values.along(axis, shape.len())?.broadcast_to(&shape);
    coordinates.iter().zip(axes).map(spread).collect()
}
