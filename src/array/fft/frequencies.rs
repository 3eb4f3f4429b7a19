//! The frequency of each point of a spectrum, and spectra with zero in the middle.

use crate::array::promotion::default_float;
use crate::array::{Array, Axes, DType, Expression, arange, asarray, roll};
use crate::{Error, Result};

/// `count` multiples, from `first` on, of the lowest frequency of `length` samples.
fn multiples(first: isize, count: usize, length: usize, spacing: f64, dtype: Option<DType>) -> Result<Array> {
    let dtype = dtype.map_or_else(default_float, Ok)?;
    if length == 0 || !spacing.is_normal() || !dtype.is_float() {
        return Err(Error::invalid(format!(
            "{length} samples {spacing} apart have no frequencies of {dtype}; give a length, a spacing other than 0 and a float type"
        )));
    }
    asarray(
        (arange(first, first.saturating_add_unsigned(count), 1, default_float()?)?
            / (length as f64 * spacing))
            .astype(dtype),
    )
}

/// The frequency of each point of an `fft` of `length` samples `spacing` apart, in cycles per unit.
pub fn fftfreq(length: usize, spacing: f64, dtype: impl Into<Option<DType>>) -> Result<Array> {
    ifftshift(multiples(-((length / 2) as isize), length, length, spacing, dtype.into()), 0)
}

/// Like [`fftfreq`], for an `rfft`.
pub fn rfftfreq(length: usize, spacing: f64, dtype: impl Into<Option<DType>>) -> Result<Array> {
    multiples(0, length / 2 + 1, length, spacing, dtype.into())
}

fn shifted(array: Array, axes: Axes, sign: isize) -> Result<Array> {
    let axes = axes.resolve(array.ndim())?;
    axes.into_iter()
        .try_fold(array, |array, axis| roll(&array, sign * (array.shape()[axis] / 2) as isize, axis as isize))
}

/// Moves the frequency zero to the middle of `axes`.
pub fn fftshift(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    shifted(asarray(array)?, axes.into(), 1)
}

/// Undoes [`fftshift`].
pub fn ifftshift(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    shifted(asarray(array)?, axes.into(), -1)
}
