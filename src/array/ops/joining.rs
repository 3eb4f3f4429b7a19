//! Joining arrays, splitting them, and repeating them.

use super::creation::{check_storable, iota};
use super::places::Places;
use super::reduce::Monoid;
use super::scan::scanned;
use super::search::{Side, positions};
use super::select::extremes;
use super::totals::sum;
use crate::array::lazy::Formula;
use crate::array::shape::{axis_of, checked_size, with_length};
use crate::array::view::View;
use crate::array::{Array, DType, Expression, asarray, zeros};
use crate::{Error, Result};

fn all_arrays(arrays: impl IntoIterator<Item = impl Into<Expression>>) -> Result<(Vec<Array>, DType)> {
    let arrays = arrays.into_iter().map(asarray).collect::<Result<Vec<_>>>()?;
    let dtype = arrays.iter().map(Array::dtype).reduce(DType::promote);
    Ok((arrays, dtype.ok_or_else(|| Error::shape("there are no arrays to join; give at least one"))?))
}

/// Joins arrays along an axis that they have. The other lengths must agree.
pub fn concatenate(arrays: impl IntoIterator<Item = impl Into<Expression>>, axis: isize) -> Result<Array> {
    let (arrays, dtype) = all_arrays(arrays)?;
    let first = arrays[0].shape();
    let axis = axis_of(axis, first.len())?;
    let fits =
        |array: &Array| array.ndim() == first.len() && with_length(array.shape(), axis, first[axis]) == first;
    if let Some(number) = arrays.iter().position(|array| !fits(array)) {
        return Err(Error::shape(format!(
            "array {number} has the shape {:?}, but the first has {first:?}; only axis {axis} may differ",
            arrays[number].shape()
        )));
    }
    let shape =
        with_length(first, axis, arrays.iter().fold(0, |sum, array| array.shape()[axis].saturating_add(sum)));
    check_storable(&shape, dtype)?;
    let (mut joined, mut view) = (None::<Array>, View::packed(&shape));
    for part in arrays.iter().filter(|part| part.size() > 0) {
        view.shape[axis] = part.shape()[axis];
        let (places, part) = (Places::from(view.clone()), part.astype(dtype)?);
        match &mut joined {
            Some(joined) => joined.scatter(&places, part)?,
            None => joined = Some(places.fill(&part, &shape)?),
        }
        view.advance(axis, view.shape[axis]);
    }
    joined.map_or_else(|| zeros(&shape, dtype), Array::started)
}

/// Joins arrays of one shape along a new axis.
pub fn stack(arrays: impl IntoIterator<Item = impl Into<Expression>>, axis: isize) -> Result<Array> {
    let (arrays, _) = all_arrays(arrays)?;
    if let Some(other) = arrays.iter().find(|array| array.shape() != arrays[0].shape()) {
        return Err(Error::shape(format!("cannot stack {:?} and {other:?}; give them one shape", arrays[0])));
    }
    concatenate(arrays.iter().map(|array| array.expand_dims(axis)), axis)
}

/// Views of `sections` equal parts along `axis`.
pub fn split(array: impl Into<Expression>, sections: usize, axis: isize) -> Result<Vec<Array>> {
    let array = asarray(array)?;
    let length = array.shape()[axis_of(axis, array.ndim())?];
    if sections == 0 || sections > length.max(1) || !length.is_multiple_of(sections) {
        return Err(Error::shape(format!(
            "a length of {length} does not split into {sections} equal parts; give a divisor, or use `split_at`"
        )));
    }
    split_at(array, &(1..sections).map(|section| section * (length / sections)).collect::<Vec<_>>(), axis)
}

/// Views of the parts before, between and after `positions` along `axis`.
pub fn split_at(array: impl Into<Expression>, positions: &[usize], axis: isize) -> Result<Vec<Array>> {
    let array = asarray(array)?;
    let axis = axis_of(axis, array.ndim())?;
    let length = array.shape()[axis];
    let ends: Vec<usize> = [&[0], positions, &[length]].concat().iter().map(|&end| end.min(length)).collect();
    Ok(ends.windows(2).map(|ends| array.narrow(axis, ends[0]..ends[1].max(ends[0]))).collect())
}

/// The whole array, `counts[k]` times along each axis, counted from the last.
pub fn tile(array: impl Into<Expression>, counts: &[usize]) -> Result<Array> {
    let array = asarray(array)?;
    let ndim = array.ndim().max(counts.len());
    let array = array.reshaped(&[&vec![1; ndim - array.ndim()], array.shape()].concat())?;
    let counts = [&vec![1; ndim - counts.len()], counts].concat();
    let shape: Vec<usize> =
        counts.iter().zip(array.shape()).map(|(count, &length)| count.saturating_mul(length)).collect();
    check_storable(&shape, array.dtype())?;
    let axes = counts.iter().zip(array.view.axes()).flat_map(|(&count, axis)| [(count, 0), axis]);
    repeated(&array, axes, &shape)
}

/// The elements that `axes` visit in `array`, under `shape`.
fn repeated(array: &Array, axes: impl Iterator<Item = (usize, isize)>, shape: &[usize]) -> Result<Array> {
    if checked_size(shape)? == 0 {
        return zeros(shape, array.dtype());
    }
    array.with_view(View::from_axes(axes.filter(|(length, _)| *length != 1), array.offset())).reshaped(shape)
}

/// Each entry of `axis`, `counts` times: one count for all, or one for each entry.
pub fn repeat(array: impl Into<Expression>, counts: impl Into<Expression>, axis: isize) -> Result<Array> {
    let (array, counts) = (asarray(array)?, asarray(counts)?);
    let axis = axis_of(axis, array.ndim())?;
    let length = array.shape()[axis];
    let each = counts.broadcast_to(&[length])?;
    let (least, most) = if counts.size() > 0 { extremes(&counts)? } else { (0.into(), 0.into()) };
    if !counts.dtype().is_integer() || !least.fits(DType::U32) || !most.fits(DType::U32) {
        return Err(Error::invalid(format!(
            "cannot repeat from {least} to {most} times; give whole numbers from 0 up"
        )));
    }
    if least == most {
        let count = most.integer() as usize;
        let shape = with_length(array.shape(), axis, length.saturating_mul(count));
        check_storable(&shape, array.dtype())?;
        let axes =
            array.view.axes().take(axis + 1).chain([(count, 0)]).chain(array.view.axes().skip(axis + 1));
        return repeated(&array, axes, &shape);
    }
    // The counts are summed as floats first, where a total too large cannot wrap.
    check_storable(&[sum(each.astype(DType::F32), ..)?.number()?.real() as usize], DType::U32)?;
    let ends = scanned(&each.astype(DType::U32)?, 0, &Monoid::sum())?.started()?;
    let total = ends.at(0, length - 1).item::<u32>()? as usize;
    array.picked(axis, &positions(&ends, &iota(&[total])?, Side::Right)?)?.started()
}

/// Moves the entries of `axis` on by `shift`; those that leave one end come in at the other.
pub fn roll(array: impl Into<Expression>, shift: isize, axis: isize) -> Result<Array> {
    let array = asarray(array)?;
    let axis = axis_of(axis, array.ndim())?;
    let length = array.shape()[axis];
    let shift = shift.rem_euclid(length.max(1) as isize);
    let inputs = [&Array::scalar(shift, DType::U32)?, &Array::scalar(length, DType::U32)?];
    let sources = Formula::on_words("i - a + select(0u, b, i < a)")
        .cheap()
        .over(&[length])
        .apply(&inputs, DType::U32)?;
    array.picked(axis, &sources)
}
