//! Picking elements by arrays of indices, or by masks.

use super::creation::iota;
use super::places::Places;
use super::scan::running_count;
use super::totals::{max, min};
use crate::array::lazy::Formula;
use crate::array::promotion::default_integer;
use crate::array::shape::{axis_of, position_on, with_length};
use crate::array::view::View;
use crate::array::{Array, DType, Expression, Number, asarray, broadcast_shapes};
use crate::{Error, Result};

/// The least and greatest element, from where the array is.
pub(super) fn extremes(array: &Array) -> Result<(Number, Number)> {
    if array.dtype().is_integer() && array.node.if_stored().is_some_and(|storage| storage.is_on_host()) {
        let values = array.numbers(Number::integer)?;
        let ends = values.iter().min().zip(values.iter().max());
        if let Some((&least, &most)) = ends {
            return Ok((Number::Integer(least), Number::Integer(most)));
        }
    }
    let (least, most) = (min(array, ..)?, max(array, ..)?);
    Ok((least.number()?, most.number()?))
}

/// Gives indices into an axis as `u32`, with negative ones counted from the end.
///
/// The host cannot see those that depend on a stream's frames. The kernel checks them, and one that is
/// outside the axis fails its frame.
pub(super) fn checked_indices(indices: impl Into<Expression>, axis: usize, length: usize) -> Result<Array> {
    let indices = asarray(indices)?;
    if !indices.dtype().is_integer() {
        return Err(Error::of_type(format!(
            "indices cannot be {}; give integers, or for a mask use `select` or `set_where`",
            indices.dtype()
        )));
    }
    if indices.size() > 0 {
        let (least, most) = if indices.is_traced() { (0.into(), 0.into()) } else { extremes(&indices)? };
        position_on(axis, least.integer(), length)?;
        position_on(axis, most.integer(), length)?;
    }
    let is_within = |(least, most): (i128, i128)| -least <= length as i128 && most < length as i128;
    let may_be_outside = indices.is_traced() && !indices.dtype().integer_range().is_some_and(is_within);
    let length = Array::scalar(length, DType::I32)?;
    if may_be_outside {
        let expression = format!("checked_index(checked_nearest_to_{}(a), b)", indices.dtype().widened());
        return Formula::on_words(&expression).with_checks().apply(&[&indices, &length], DType::U32);
    }
    let inputs = [&indices.astype(DType::I32)?, &length];
    Formula::on_words("u32(clamp(select(a, a + b, a < 0), 0, b - 1))").apply(&inputs, DType::U32)
}

pub(super) fn checked_mask(mask: impl Into<Expression>, array: &Array) -> Result<Array> {
    let mask = asarray(mask)?;
    if mask.dtype() != DType::Bool {
        return Err(Error::of_type(format!(
            "a mask cannot be {}; compare it with 0, or for indices use `take`",
            mask.dtype()
        )));
    }
    if !array.shape().starts_with(mask.shape()) {
        return Err(Error::shape(format!(
            "a mask of shape {:?} does not fit an array of shape {:?}; give it the lengths of the array's first axes",
            mask.shape(),
            array.shape()
        )));
    }
    Ok(mask)
}

/// The numbers, in C order, of the elements that are `true`, as `u32`.
pub(super) fn true_positions(mask: &Array) -> Result<Array> {
    let mask = mask.ravel()?;
    let (so_far, count) = running_count(&mask)?;
    let steps =
        Formula::on_words("select(0xffffffffu, b - 1u, a != 0u)").apply(&[&mask, &so_far], DType::U32)?;
    let places = Places { view: View::from_axes([(mask.size(), 0)], 0), steps: Some((steps, 1)) };
    places.fill(&iota(mask.shape())?, &[count])?.started()
}

impl Array {
    /// The entries `indices` of `axis`, which are `u32` and within it. Their axes take its place.
    pub(crate) fn picked(&self, axis: usize, indices: &Self) -> Result<Self> {
        let repeated = indices.shape().iter().map(|&length| (length, 0));
        let axes = self.view.axes().take(axis).chain(repeated).chain(self.view.axes().skip(axis + 1));
        let first = self.with_view(View::from_axes(axes, self.view.offset));
        let indices = indices.reshaped(&[indices.shape(), &vec![1; self.ndim() - axis - 1]].concat())?;
        first.gather(self.strides()[axis], &indices.broadcast_to(first.shape())?)
    }

    /// Like [`Array::picked`], with other indices for each position on the other axes.
    pub(crate) fn picked_along(&self, axis: usize, indices: &Self) -> Result<Self> {
        let shape = broadcast_shapes(&[&with_length(self.shape(), axis, 1), indices.shape()])?;
        let first = self.narrow(axis, 0..1).broadcast_to(&shape)?;
        first.gather(self.strides()[axis], &indices.broadcast_to(&shape)?)
    }

    /// NumPy's `a[mask]`, for a mask over the array's first axes: the selected parts, along one axis.
    ///
    /// It waits for the device, to learn how many there are.
    pub fn select(&self, mask: impl Into<Expression>) -> Result<Self> {
        let mask = checked_mask(mask, self)?;
        self.reshaped(&[&[mask.size()], &self.shape()[mask.ndim()..]].concat())?
            .picked(0, &true_positions(&mask)?)
    }
}

/// The entries `indices` of `axis`; their axes take its place. Negative indices count from the end.
///
/// Indices that are on the device are checked there, which waits for it. Those that depend on a
/// frame, in a node, are checked without a wait, and fail that frame with [`Error::Index`].
pub fn take(array: impl Into<Expression>, indices: impl Into<Expression>, axis: isize) -> Result<Array> {
    let array = asarray(array)?;
    let axis = axis_of(axis, array.ndim())?;
    array.picked(axis, &checked_indices(indices, axis, array.shape()[axis])?)
}

/// Picks along `axis` with other indices for each position, as those from `argsort` are.
pub fn take_along_axis(
    array: impl Into<Expression>,
    indices: impl Into<Expression>,
    axis: isize,
) -> Result<Array> {
    let array = asarray(array)?;
    let axis = axis_of(axis, array.ndim())?;
    let indices = checked_indices(indices, axis, array.shape()[axis])?;
    if indices.ndim() != array.ndim() {
        return Err(Error::shape(format!(
            "indices of shape {:?} do not fit an array of shape {:?}; give them as many axes",
            indices.shape(),
            array.shape()
        )));
    }
    array.picked_along(axis, &indices)
}

/// For each axis, the positions on it of the elements that are not zero. It waits for the device.
pub fn nonzero(array: impl Into<Expression>) -> Result<Vec<Array>> {
    let array = asarray(array)?;
    axis_of(0, array.ndim())?;
    let positions = true_positions(&array.astype(DType::Bool)?)?;
    let coordinate = |(length, stride): (usize, isize)| {
        let inputs = [&positions, &Array::scalar(stride, DType::U32)?, &Array::scalar(length, DType::U32)?];
        Formula::on_words("a / b % c").apply(&inputs, DType::U32)?.astype(default_integer()?)
    };
    View::packed(array.shape()).axes().map(coordinate).collect()
}
