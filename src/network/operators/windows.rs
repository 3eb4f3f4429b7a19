//! Convolutions and pooling: the operators that move a window over up to three axes.

use super::Rule::{self, Many, One};
use super::reductions::spatial_axes;
use super::{Operation, Rules, single_precision};
use crate::array::{self as np, Array, DType, asarray};
use crate::network::kernels::{Convolution, Pooling, Window, pool};
use crate::{Error, Result};

pub(super) const RULES: Rules = &[
    ("AveragePool", One(mean_pool)),
    ("Conv", Rule::Convolution(|op| convolution(op, false))),
    ("ConvTranspose", Rule::Convolution(|op| convolution(op, true))),
    ("MaxPool", Many(max_pool)),
];

/// No size, stride, dilation or pad is larger, so places fit the kernels' 32 bits.
const MAX_SETTING: i64 = 1 << 14;

/// An attribute that has so many numbers, each at least `least`. That is also their default.
fn settings(operation: &Operation, name: &str, count: usize, least: i64) -> Result<Vec<usize>> {
    let defaults = vec![least; count];
    let given = operation.integers(name)?.filter(|given| !given.is_empty()).unwrap_or(&defaults);
    if given.len() != count || given.iter().any(|number| !(least..=MAX_SETTING).contains(number)) {
        return Err(Error::shape(format!("`{name}` needs {count} numbers from {least} to {MAX_SETTING}")));
    }
    Ok(given.iter().map(|&number| number as usize).collect())
}

/// The windows as the attributes give them, before their counts and any automatic padding are known.
fn stated(operation: &Operation, sizes: &[usize]) -> Result<Vec<Window>> {
    let (input, axes) = (operation.input(0)?, sizes.len());
    if !(1..=3).contains(&axes) || input.ndim() != axes + 2 || input.size() == 0 {
        return Err(Error::shape(format!(
            "the input has the shape {:?}, and not a batch, channels and the window's {axes} axes, of which there may be 1 to 3",
            input.shape()
        )));
    }
    let (strides, dilations) =
        (settings(operation, "strides", axes, 1)?, settings(operation, "dilations", axes, 1)?);
    let pads = settings(operation, "pads", 2 * axes, 0)?;
    let window = |axis: usize| Window {
        length: input.shape()[2 + axis],
        count: 0,
        size: sizes[axis],
        stride: strides[axis],
        dilation: dilations[axis],
        before: pads[axis] as isize,
        after: pads[axes + axis] as isize,
    };
    Ok((0..axes).map(window).collect())
}

/// With `auto_pad`, whether an odd pad has its larger part at the end.
fn pads_more_at_end(operation: &Operation) -> Result<Option<bool>> {
    match operation.text("auto_pad", "NOTSET")? {
        "NOTSET" | "VALID" | "" => Ok(None),
        "SAME_UPPER" => Ok(Some(true)),
        "SAME_LOWER" => Ok(Some(false)),
        other => Err(operation.unknown("auto_pad", other)),
    }
}

fn with_padding(window: Window, total: isize, is_more_at_end: bool) -> Window {
    let before = if is_more_at_end { total / 2 } else { total - total / 2 };
    Window { before, after: total - before, ..window }
}

/// With `rounds_up`, a last window may reach past the padding, if it starts before that.
fn sliding(operation: &Operation, sizes: &[usize], rounds_up: bool) -> Result<Vec<Window>> {
    let automatic = pads_more_at_end(operation)?;
    let counted = |window: Window| {
        let Window { length, stride, before, after, .. } = window;
        if let Some(is_more_at_end) = automatic {
            let count = length.div_ceil(stride);
            let total = ((count - 1) * stride + window.reach()).saturating_sub(length);
            return Ok(with_padding(Window { count, ..window }, total as isize, is_more_at_end));
        }
        let spare = if rounds_up { stride - 1 } else { 0 };
        let room =
            (length + (before + after) as usize + spare).checked_sub(window.reach()).ok_or_else(|| {
                Error::shape(format!("a window of {} is longer than its axis of {length}", window.reach()))
            })?;
        let starts_in_time = if rounds_up { (length + before as usize).div_ceil(stride) } else { usize::MAX };
        Ok(Window { count: (room / stride + 1).min(starts_in_time), ..window })
    };
    stated(operation, sizes)?.into_iter().map(counted).collect()
}

fn spreading(operation: &Operation, sizes: &[usize]) -> Result<Vec<Window>> {
    let (automatic, mut windows) = (pads_more_at_end(operation)?, stated(operation, sizes)?);
    let extra = settings(operation, "output_padding", sizes.len(), 0)?;
    // Some exporters list the batch and the channels too.
    let wanted = operation
        .integers("output_shape")?
        .and_then(|shape| shape.get(shape.len().checked_sub(sizes.len())?..));
    for (axis, window) in windows.iter_mut().enumerate() {
        let full = ((window.length - 1) * window.stride + window.reach() + extra[axis]) as isize;
        let same = automatic.map(|_| (window.length * window.stride) as isize);
        let count = match wanted.map(|shape| shape[axis].max(0) as isize).or(same) {
            Some(count) => {
                *window = with_padding(*window, (full - count).max(0), automatic == Some(true));
                count
            }
            None => full - window.before - window.after,
        };
        window.count = usize::try_from(count)
            .ok()
            .filter(|count| *count > 0)
            .ok_or_else(|| Error::shape("its result is empty"))?;
    }
    Ok(windows)
}

fn convolution(operation: &Operation, is_transposed: bool) -> Result<Convolution> {
    let (input, weights) = (single_precision(operation.input(0)?)?, single_precision(operation.input(1)?)?);
    let groups = usize::try_from(operation.integer("group")?.unwrap_or(1)).unwrap_or(0);
    let misfit = || {
        let (weights, input) = (weights.shape(), input.shape());
        Error::shape(format!(
            "weights of shape {weights:?} in {groups} groups do not fit an input of shape {input:?}"
        ))
    };
    let &[first, second, ref sizes @ ..] = weights.shape() else { return Err(misfit()) };
    if weights.size() == 0
        || !first.is_multiple_of(groups)
        || sizes.iter().any(|&size| size as i64 > MAX_SETTING)
    {
        return Err(misfit());
    }
    // The weights' own shape says the same.
    operation.integers("kernel_shape")?;
    let windows =
        if is_transposed { spreading(operation, sizes)? } else { sliding(operation, sizes, false)? };
    let grouped = weights.reshaped(&[&[groups, first / groups, second], sizes].concat())?;
    let grouped = if is_transposed { grouped.swapaxes(1, 2)? } else { grouped };
    if groups * grouped.shape()[2] != input.shape()[1] {
        return Err(misfit());
    }
    let outputs = [groups, grouped.shape()[1]];
    let bias = match operation.optional(2) {
        Some(bias) => single_precision(bias)?.reshape(&outputs.map(|length| length as isize))?,
        None => np::zeros(&outputs, DType::F32)?,
    };
    Ok(Convolution { input, weights: grouped, bias, windows, is_transposed })
}

fn pooling_windows(operation: &Operation) -> Result<Vec<Window>> {
    let axes = operation.required("kernel_shape", operation.integers("kernel_shape")?)?.len();
    sliding(operation, &settings(operation, "kernel_shape", axes, 1)?, operation.flag("ceil_mode", false)?)
}

fn mean_pool(operation: &Operation) -> Result<Array> {
    let (input, mut windows) = (operation.input(0)?, pooling_windows(operation)?);
    let counts_padding = operation.flag("count_include_pad", false)?;
    // ONNX's reference also counts the taps that `ceil_mode` puts past the padding. PyTorch does not, so its
    // models need the other rule, but none of them is dilated.
    if windows.iter().any(|axis| axis.dilation > 1) {
        windows.iter_mut().for_each(|axis| axis.after += axis.stride as isize);
    }
    let covers_all =
        |axis: &Window| (axis.size, axis.dilation, axis.before, axis.after) == (axis.length, 1, 0, 0);
    match windows.iter().all(covers_all) {
        // A reduction shares each window among many threads.
        true => np::mean(input, spatial_axes(input)),
        false => pool(&single_precision(input)?, &windows, Pooling::Mean { counts_padding }),
    }
}

fn max_pool(operation: &Operation) -> Result<Vec<Array>> {
    let (input, windows) = (operation.input(0)?, pooling_windows(operation)?);
    let (values, counts_by_column) = (single_precision(input)?, operation.flag("storage_order", false)?);
    let mut results = vec![pool(&values, &windows, Pooling::Greatest)?.astype(input.dtype())?];
    if operation.outputs() > 1 {
        let places = pool(&values, &windows, Pooling::PlaceOfGreatest)?;
        results
            .push(if counts_by_column { by_column(&places, &windows)? } else { places }.astype(DType::I64)?);
    }
    Ok(results)
}

/// Counts places with the first of the windows' axes as the fastest, where they were in C order.
fn by_column(places: &Array, windows: &[Window]) -> Result<Array> {
    let (mut outer, mut within) = (places.clone(), np::zeros(&[], DType::U32)?);
    for axis in windows.iter().rev() {
        within = asarray(within * axis.length + np::remainder(&outer, axis.length))?;
        outer = asarray(np::floor_divide(outer, axis.length))?;
    }
    asarray(outer * windows.iter().map(|axis| axis.length).product::<usize>() + within)
}
