//! Operators that read or write the places which another tensor names.

use super::Rule::One;
use super::operation::axis_among;
use super::{Operation, Rules};
use crate::array::{self as np, Array, DType, Expression, asarray, checked_size};
use crate::{Error, Result};

pub(super) const RULES: Rules = &[
    ("Gather", One(gather)),
    ("GatherElements", One(gather_elements)),
    ("GatherND", One(gather_slices)),
    ("ScatterND", One(scatter_slices)),
];

/// `ScatterND` has a table with an entry for each slice that it could write.
const MAX_SLICES: usize = 1 << 24;
/// It takes a pass for each time that one slice is written.
const MAX_WRITES: u32 = 16;

fn gather(operation: &Operation) -> Result<Array> {
    let (values, indices, axis) = (operation.input(0)?, operation.input(1)?, operation.axis(0)?);
    if indices.is_traced() || indices.ndim() > 0 {
        return np::take(values, indices, axis as isize);
    }
    // One fixed index makes a view.
    Ok(values.at(axis, axis_among(indices.number()?.integer() as i64, values.shape()[axis])?))
}

fn gather_elements(operation: &Operation) -> Result<Array> {
    let (mut values, indices, axis) = (operation.input(0)?.clone(), operation.input(1)?, operation.axis(0)?);
    // On the other axes, the indices may cover only the start of the values.
    for (other, &length) in
        indices.shape().iter().enumerate().take(values.ndim()).filter(|(other, _)| *other != axis)
    {
        values = values.narrow(other, 0..length.min(values.shape()[other]));
    }
    np::take_along_axis(values, indices, axis as isize)
}

/// A tensor as a list of slices, and the number of the slice that each row of some indices names.
struct Slices {
    all: Array,
    chosen: Array,
}

/// The first `batches` axes of both inputs run together.
fn slices(operation: &Operation, batches: usize) -> Result<Slices> {
    let (values, indices) = (operation.input(0)?, operation.input(1)?);
    let fits = |(named, rows): &(&usize, &[usize])| {
        batches <= rows.len()
            && batches.saturating_add(**named) <= values.ndim()
            && rows[..batches] == values.shape()[..batches]
    };
    let (&named, rows) = indices.shape().split_last().filter(fits).ok_or_else(|| {
        Error::shape(format!(
            "indices of shape {:?} do not fit a tensor of shape {:?}",
            indices.shape(),
            values.shape()
        ))
    })?;
    let (outer, inner) = values.shape().split_at(batches + named);
    let mut chosen = np::zeros(rows, DType::I32)?;
    for (axis, &length) in outer.iter().enumerate() {
        let places = np::arange(0, length, 1, DType::I32)?;
        // Taking from the axis's own places checks each index, and counts a negative one from the end.
        let place = match axis.checked_sub(batches) {
            Some(column) => np::take(places, indices.at(rows.len(), column), 0)?,
            None => places.along(axis, rows.len())?,
        };
        chosen = asarray(chosen * length + place)?;
    }
    Ok(Slices { all: values.reshaped(&[&[checked_size(outer)?], inner].concat())?, chosen })
}

fn gather_slices(operation: &Operation) -> Result<Array> {
    let batches = operation.integer("batch_dims")?.unwrap_or(0);
    let Slices { all, chosen } = slices(operation, batches.try_into().unwrap_or(usize::MAX))?;
    np::take(all, chosen, 0)
}

/// The indices are known beforehand, so each slice of the result fetches its own update, and none race.
fn scatter_slices(operation: &Operation) -> Result<Array> {
    let reduction = operation.text("reduction", "none")?;
    let combine: fn(&Array, Array) -> Expression = match reduction {
        "none" => |_, new| new.into(),
        "add" | "mean" => |old, new| old + new,
        "mul" => |old, new| old * new,
        "max" => |old, new| np::maximum(old, new),
        "min" => |old, new| np::minimum(old, new),
        other => return Err(operation.unknown("reduction", other)),
    };
    let Slices { mut all, chosen } = slices(operation, 0)?;
    let count = all.shape()[0];
    if chosen.is_traced() || count > MAX_SLICES {
        return Err(Error::invalid(format!(
            "our engine must know the indices beforehand, among up to {MAX_SLICES} slices"
        )));
    }
    let shape = [&[chosen.size()], &all.shape()[1..]].concat();
    let updates =
        operation.input(2)?.reshape(&Vec::from_iter(shape.iter().map(|&length| length as isize)))?;
    let mut left = Vec::from_iter(chosen.read::<i32>()?.iter().map(|&slice| slice as usize).zip(0..));
    let mut writes = vec![0; count];
    left.iter().for_each(|&(slice, _)| writes[slice] += 1);
    if writes.iter().any(|&writes| writes > MAX_WRITES) {
        return Err(Error::too_large(format!("it writes one place over {MAX_WRITES} times")));
    }
    while !left.is_empty() {
        let mut sources = vec![-1; count];
        left.retain(|&(slice, update)| {
            let is_taken = sources[slice] >= 0;
            sources[slice] = if is_taken { sources[slice] } else { update };
            is_taken
        });
        let sources = Array::from(sources);
        let new = combine(&all, np::take(&updates, &sources, 0)?);
        all = asarray(np::where_(np::less(sources.along(0, all.ndim()), 0), &all, new))?;
    }
    if reduction == "mean" {
        let terms = (Array::from(writes).along(0, all.ndim())? + 1).astype(all.dtype());
        all = asarray(if all.dtype().is_float() { &all / terms } else { np::floor_divide(&all, terms) })?;
    }
    all.reshaped(operation.input(0)?.shape())
}
