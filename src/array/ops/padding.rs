//! Extends an array beyond its ends.

use super::comparison::where_;
use super::creation::{check_storable, full};
use crate::array::lazy::Formula;
use crate::array::{Array, DType, Expression, Number, asarray};
use crate::{Error, Result};

/// What [`pad`] puts beyond the ends of `a b c`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PadMode {
    /// The padding holds this number.
    Constant(Number),
    /// `a a | a b c | c c`
    Edge,
    /// `c b | a b c | b a`
    Reflect,
    /// `b a | a b c | c b`
    Symmetric,
    /// `b c | a b c | a b`
    Wrap,
}

impl PadMode {
    /// Padding with zeros.
    pub const ZEROS: Self = Self::Constant(Number::Bool(false));
}

/// Adds elements before and after each axis. `widths` has a pair for each axis, or one for all.
pub fn pad(array: impl Into<Expression>, widths: &[(usize, usize)], mode: PadMode) -> Result<Array> {
    let mut array = asarray(array)?;
    if widths.len() != 1 && widths.len() != array.ndim() {
        return Err(Error::shape(format!(
            "{} pairs of widths do not fit the shape {:?}; give one pair, or one for each axis",
            widths.len(),
            array.shape()
        )));
    }
    let widths: Vec<(usize, usize)> = widths.iter().copied().cycle().take(array.ndim()).collect();
    let padded = |(length, (before, after)): (&usize, &(usize, usize))| {
        length.saturating_add(*before).saturating_add(*after)
    };
    let shape: Vec<usize> = array.shape().iter().zip(&widths).map(padded).collect();
    check_storable(&shape, array.dtype())?;
    if array.size() == 0 {
        return match mode {
            PadMode::Constant(value) => full(&shape, value, array.dtype()),
            _ if shape.contains(&0) => full(&shape, 0, array.dtype()),
            _ => Err(Error::shape(format!("{array:?} has no elements to repeat; pad it with a constant"))),
        };
    }
    let word = |value: usize| Array::scalar(value, DType::U32);
    for (axis, &(before, _)) in widths.iter().enumerate().filter(|(_, widths)| **widths != (0, 0)) {
        let length = array.shape()[axis];
        let (source, period) = match mode {
            PadMode::Constant(_) | PadMode::Edge => ("min(max(i, d) - d, b - 1u)", 1),
            PadMode::Reflect => ("mirrored(i, a, b, c)", (2 * length - 2).max(1)),
            PadMode::Symmetric => ("mirrored(i, a, b, c)", 2 * length),
            PadMode::Wrap => ("wrapped(i, a, b)", length),
        };
        let inputs = [&word(period - before % period)?, &word(length)?, &word(period)?, &word(before)?];
        let along_axis = |expression, dtype| {
            Formula::on_words(expression).cheap().over(&shape[axis..=axis]).apply(&inputs, dtype)
        };
        array = array.picked(axis, &along_axis(source, DType::U32)?)?;
        if let PadMode::Constant(value) = mode {
            let is_inside = along_axis("u32(i - d < b)", DType::Bool)?.along(axis, shape.len())?;
            array = asarray(where_(is_inside, &array, Array::scalar(value, array.dtype())))?;
        }
    }
    Ok(array)
}
