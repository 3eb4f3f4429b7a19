//! Differences between neighbors.

use std::f64::consts::{PI, TAU};

use super::comparison::{equal, greater, less, not_equal, where_};
use super::creation::iota;
use super::elementwise::{abs, maximum, minimum};
use super::expect_real;
use super::padding::{PadMode, pad};
use super::scan::cumsum;
use crate::array::shape::axis_of;
use crate::array::{Array, DType, Expression, asarray};
use crate::{Error, Result};

/// Each element less the one before it along `axis`, `times` over. Truth values give whether they differ.
pub fn diff(array: impl Into<Expression>, times: usize, axis: isize) -> Result<Array> {
    let mut array = asarray(array)?;
    let axis = axis_of(axis, array.ndim())?;
    for last in (0..array.shape()[axis]).rev().take(times) {
        let (earlier, later) = (array.narrow(axis, 0..last), array.narrow(axis, 1..last + 1));
        array =
            asarray(if array.dtype() == DType::Bool { not_equal(later, earlier) } else { later - earlier })?;
    }
    Ok(array)
}

/// The slope along `axis`, for samples `spacing` apart: central differences, one-sided at the ends.
pub fn gradient(array: impl Into<Expression>, spacing: f64, axis: isize) -> Result<Array> {
    let array = asarray(array)?;
    let axis = axis_of(axis, array.ndim())?;
    let (length, dtype) = (array.shape()[axis], array.dtype().for_fraction()?);
    if length < 2 {
        return Err(Error::shape(format!(
            "axis {axis} of {array:?} is too short for a slope; give it at least 2 elements"
        )));
    }
    let position = iota(&[length])?;
    let (before, after) = (asarray(maximum(&position, 1) - 1)?, asarray(minimum(&position + 1, length - 1))?);
    let rise = array.picked(axis, &after)?.astype(dtype)? - array.picked(axis, &before)?.astype(dtype);
    let run = asarray((after - before).astype(dtype.real()) * spacing)?;
    asarray(rise / run.along(axis, array.ndim()))
}

/// Adds whole turns to phases in radians, so that no step along `axis` is larger than π.
pub fn unwrap(phases: impl Into<Expression>, axis: isize) -> Result<Array> {
    let phases = asarray(phases)?;
    expect_real("unwrap", &phases)?;
    let (resolved, phases) = (axis_of(axis, phases.ndim())?, phases.astype(phases.dtype().for_fraction()?)?);
    if phases.size() == 0 {
        return Ok(phases);
    }
    let steps = diff(&phases, 1, axis)?;
    let shortest = asarray((&steps + PI) % TAU - PI)?;
    let shortest = where_(equal(&shortest, -PI) & greater(&steps, 0), PI, shortest);
    let corrections = where_(less(abs(&steps), PI), 0, shortest - &steps);
    let widths: Vec<_> = (0..phases.ndim()).map(|other| (usize::from(other == resolved), 0)).collect();
    asarray(&phases + pad(cumsum(corrections, axis), &widths, PadMode::ZEROS))?.started()
}
