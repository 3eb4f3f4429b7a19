//! Operators that sum, compare or rank along axes.

use super::Rule::{Many, One};
use super::operation::axis_among;
use super::shapes::signed;
use super::{Operation, Rules};
use crate::array::{self as np, Array, Axes, DType, Number, PadMode, asarray, keepdims};
use crate::{Error, Result};

pub(super) const RULES: Rules = &[
    ("ArgMax", One(|op| place_of_extreme(op, |values, axes| np::argmax(values, axes)))),
    ("ArgMin", One(|op| place_of_extreme(op, |values, axes| np::argmin(values, axes)))),
    ("CumSum", One(running_sum)),
    ("GlobalAveragePool", One(|op| np::mean(op.input(0)?, spatial_axes(op.input(0)?)))),
    ("GlobalMaxPool", One(|op| np::max(op.input(0)?, spatial_axes(op.input(0)?)))),
    ("ReduceL1", One(|op| reduce(op, |values, axes| np::sum(np::abs(values), axes)))),
    ("ReduceL2", One(|op| reduce(op, |values, axes| asarray(np::sqrt(np::sum(np::square(values), axes)))))),
    ("ReduceLogSum", One(|op| reduce(op, |values, axes| asarray(np::log(np::sum(values, axes)))))),
    ("ReduceLogSumExp", One(|op| reduce(op, log_sum_exp))),
    ("ReduceMax", One(|op| reduce(op, |values, axes| extreme(values, axes, true)))),
    ("ReduceMean", One(|op| reduce(op, |values, axes| np::mean(values, axes)))),
    ("ReduceMin", One(|op| reduce(op, |values, axes| extreme(values, axes, false)))),
    ("ReduceProd", One(|op| reduce(op, |values, axes| np::prod(values, axes)))),
    ("ReduceSum", One(|op| reduce(op, |values, axes| np::sum(values, axes)))),
    ("ReduceSumSquare", One(|op| reduce(op, |values, axes| np::sum(np::square(values), axes)))),
    ("TopK", Many(top)),
];

/// The axes from `first` on, which a reduction keeps with a length of 1.
pub(super) fn axes_from(first: usize, values: &Array) -> Axes {
    keepdims(&Vec::from_iter(first as isize..values.ndim() as isize)[..])
}

pub(super) fn spatial_axes(values: &Array) -> Axes {
    axes_from(2, values)
}

/// `over` keeps the axes that it is given, with a length of 1.
fn reduce(operation: &Operation, over: fn(&Array, Axes) -> Result<Array>) -> Result<Array> {
    let values = operation.input(0)?;
    let mut axes = signed(&operation.listed(1, "axes")?.unwrap_or_default());
    if !operation.flag("noop_with_empty_axes", false)? && axes.is_empty() {
        axes = (0..values.ndim() as isize).collect();
    }
    let result = over(values, keepdims(&axes[..]))?.astype(values.dtype())?;
    if operation.flag("keepdims", true)? { Ok(result) } else { result.squeeze(&axes[..]) }
}

/// The greatest of no values is the least that their type has, and the other way round.
fn extreme(values: &Array, axes: Axes, is_greatest: bool) -> Result<Array> {
    if values.size() > 0 {
        return if is_greatest { np::max(values, axes) } else { np::min(values, axes) };
    }
    let (least, most) = match values.dtype().integer_range() {
        _ if values.dtype() == DType::Bool => (false.into(), true.into()),
        Some((least, most)) => (Number::Integer(least), Number::Integer(most)),
        None => (f64::NEG_INFINITY.into(), f64::INFINITY.into()),
    };
    np::full(np::sum(values, axes)?.shape(), if is_greatest { least } else { most }, values.dtype())
}

/// The greatest value, which exponentials are taken relative to so that they cannot overflow.
pub(super) fn finite_peak(values: &Array, axes: Axes) -> Result<Array> {
    let peak = extreme(values, axes, true)?;
    asarray(np::where_(np::isfinite(&peak), &peak, 0))
}

fn log_sum_exp(values: &Array, axes: Axes) -> Result<Array> {
    let peak = finite_peak(values, axes.clone())?;
    asarray(np::log(np::sum(np::exp(values - &peak), axes)) + &peak)
}

fn place_of_extreme(operation: &Operation, find: fn(&Array, Axes) -> Result<Array>) -> Result<Array> {
    let (values, axis) = (operation.input(0)?, operation.axis(0)?);
    let axes =
        if operation.flag("keepdims", true)? { keepdims(axis as isize) } else { (axis as isize).into() };
    let place = match operation.flag("select_last_index", false)? {
        true => asarray(np::subtract(
            values.shape()[axis].saturating_sub(1),
            find(&values.flip(axis as isize)?, axes),
        ))?,
        false => find(values, axes)?,
    };
    place.astype(DType::I64)
}

fn running_sum(operation: &Operation) -> Result<Array> {
    let values = operation.input(0)?;
    let axis = operation.required("axis", operation.fixed_number(1)?)?.integer() as i64;
    let (axis, is_reversed) = (axis_among(axis, values.ndim())?, operation.flag("reverse", false)?);
    let turned = |values: &Array| if is_reversed { values.flip(axis as isize) } else { Ok(values.clone()) };
    let mut widths = vec![(0, 0); values.ndim()];
    widths[axis].0 = operation.flag("exclusive", false)?.into();
    let terms = np::pad(turned(values)?, &widths, PadMode::ZEROS)?.narrow(axis, 0..values.shape()[axis]);
    turned(&np::cumsum(terms, axis as isize)?.astype(values.dtype())?)
}

/// Of equal values, the earlier comes first.
fn top(operation: &Operation) -> Result<Vec<Array>> {
    let (values, axis) = (operation.input(0)?, operation.axis(-1)?);
    let count = operation.fixed_number(1)?.map(|count| count.integer() as i64).or(operation.integer("k")?);
    let count =
        usize::try_from(operation.required("k", count)?).ok().filter(|count| *count <= values.shape()[axis]);
    let count =
        count.ok_or_else(|| Error::shape(format!("`k` is not from 0 to {}", values.shape()[axis])))?;
    // The result is sorted whether or not that is asked for.
    operation.flag("sorted", true)?;
    let keys = match (operation.flag("largest", true)?, values.dtype().is_integer()) {
        (true, true) => asarray(np::bitwise_invert(values))?,
        (true, false) => asarray(np::negative(values))?,
        (false, _) => values.clone(),
    };
    let places = np::argsort(keys, axis as isize)?.narrow(axis, 0..count);
    Ok(vec![np::take_along_axis(values, &places, axis as isize)?, places.astype(DType::I64)?])
}
