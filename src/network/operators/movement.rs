//! Operators that join tensors, cut them apart or pad them.

use super::Rule::{Many, One};
use super::operation::{axis_among, lengths};
use super::{Operation, Rules};
use crate::array::{self as np, Array, Index, Number, PadMode};
use crate::network::kernels::joined;
use crate::{Error, Result};

pub(super) const RULES: Rules = &[
    ("Concat", One(concatenate)),
    ("Pad", One(pad)),
    ("Slice", One(slice)),
    ("Split", Many(split)),
    ("Trilu", One(triangle)),
];

fn concatenate(operation: &Operation) -> Result<Array> {
    let parts = Vec::from_iter(operation.inputs().iter().flatten());
    let (axis, dtype) = (operation.axis(0)?, operation.input(0)?.dtype());
    let is_short_list = |part: &&Array| !part.is_traced() && part.ndim() == 1 && part.size() <= 8;
    if !parts.iter().all(is_short_list) {
        return joined(&parts, axis)?.map_or_else(|| np::concatenate(parts, axis as isize), Ok);
    }
    // A shape is joined on the host, as the next operator reads it there.
    let numbers =
        parts.iter().map(|part| part.numbers(|number| number)).collect::<Result<Vec<_>>>()?.concat();
    Array::from_numbers(numbers.iter().copied(), &[numbers.len()], dtype)
}

/// The axes that an input lists, or else the first so many.
fn chosen_axes(listed: Option<Vec<i64>>, count: usize, among: usize) -> Result<Vec<usize>> {
    listed
        .unwrap_or_else(|| (0..count as i64).collect())
        .into_iter()
        .map(|axis| axis_among(axis, among))
        .collect()
}

fn pad(operation: &Operation) -> Result<Array> {
    let mut values = operation.input(0)?.clone();
    let pads = operation.required("pads", operation.listed(1, "pads")?)?;
    let axes = chosen_axes(operation.fixed_integers(3)?, values.ndim(), values.ndim())?;
    if pads.len() != 2 * axes.len() {
        return Err(Error::shape(format!("{} pads do not fit {} axes", pads.len(), axes.len())));
    }
    let filler = operation.fixed_number(2)?.unwrap_or(Number::from(operation.float("value", 0.0)?));
    let mode = match operation.text("mode", "constant")? {
        "constant" => PadMode::Constant(filler),
        "edge" => PadMode::Edge,
        "reflect" => PadMode::Reflect,
        "wrap" => PadMode::Wrap,
        other => return Err(operation.unknown("mode", other)),
    };
    let mut widths = vec![(0, 0); values.ndim()];
    for (position, &axis) in axes.iter().enumerate() {
        let (ends, length) = ([pads[position], pads[axes.len() + position]], values.shape()[axis]);
        // A negative pad cuts, and past the values it cuts into the other end's pad.
        let [start, end] = ends.map(|pad| pad.min(0).unsigned_abs() as usize);
        values = values.narrow(axis, start.min(length)..length.saturating_sub(end).max(start.min(length)));
        let added = |pad: i64, cut: usize| (pad.max(0) as usize).saturating_sub(cut.saturating_sub(length));
        widths[axis] = (added(ends[0], end), added(ends[1], start));
    }
    np::pad(values, &widths, mode)
}

fn slice(operation: &Operation) -> Result<Array> {
    let values = operation.input(0)?;
    let starts = operation.required("starts", operation.listed(1, "starts")?)?;
    let ends = operation.required("ends", operation.listed(2, "ends")?)?;
    let axes = chosen_axes(operation.listed(3, "axes")?, starts.len(), values.ndim())?;
    let steps = operation.fixed_integers(4)?.unwrap_or(vec![1; starts.len()]);
    if [ends.len(), axes.len(), steps.len()] != [starts.len(); 3] {
        return Err(Error::shape("the starts, ends, axes and steps differ in number"));
    }
    let mut indices = vec![Index::from(..); values.ndim()];
    for (position, &axis) in axes.iter().enumerate() {
        let length = values.shape()[axis] as i64;
        // Unlike Python, ONNX starts a backward slice at the first element if it is told to start before that.
        let start = Some(starts[position].max(-length) as isize);
        let step = steps[position].clamp(-length - 1, length + 1) as isize;
        indices[axis] = Index::Slice { start, stop: Some(ends[position] as isize), step };
    }
    values.slice(&indices)
}

fn split(operation: &Operation) -> Result<Vec<Array>> {
    let (values, axis) = (operation.input(0)?, operation.axis(0)?);
    let (length, count) = (values.shape()[axis], operation.outputs().max(1));
    // The number of outputs says the same.
    operation.integer("num_outputs")?;
    let sizes = match operation.listed(1, "split")? {
        Some(sizes) => lengths(&sizes)?,
        None => {
            let each = length.div_ceil(count);
            (0..count).map(|part| each.min(length.saturating_sub(part * each))).collect()
        }
    };
    if sizes.iter().copied().fold(0, usize::saturating_add) != length {
        return Err(Error::shape(format!("its parts do not add up to the length {length}")));
    }
    let parts = sizes.into_iter().scan(0, |end, size| {
        *end += size;
        Some(values.narrow(axis, *end - size..*end))
    });
    Ok(parts.collect())
}

fn triangle(operation: &Operation) -> Result<Array> {
    let offset = operation.fixed_number(1)?.map_or(0, |offset| offset.integer() as isize);
    match operation.flag("upper", true)? {
        true => np::triu(operation.input(0)?, offset),
        false => np::tril(operation.input(0)?, offset),
    }
}
