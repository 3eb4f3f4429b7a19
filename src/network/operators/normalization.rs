//! Operators that scale values by statistics of their neighbors.

use super::Rule::{Many, One};
use super::reductions::{axes_from, finite_peak, spatial_axes};
use super::shapes::flattened;
use super::{Operation, Rules};
use crate::array::{self as np, Array, Axes, PadMode, asarray, keepdims};
use crate::network::kernels::short_softmax;
use crate::{Error, Result};

pub(super) const RULES: Rules = &[
    ("BatchNormalization", Many(batch)),
    ("GroupNormalization", One(group)),
    ("InstanceNormalization", One(instance)),
    ("LayerNormalization", Many(layer)),
    ("LogSoftmax", One(|op| over_classes(op, log_softmax))),
    ("LpNormalization", One(unit_length)),
    ("LRN", One(local_response)),
    ("RMSNormalization", One(root_mean_square)),
    ("Softmax", One(|op| over_classes(op, softmax))),
];

/// The widest window of channels in `LRN`.
const MAX_NEIGHBORS: i64 = 64;

fn epsilon(operation: &Operation) -> Result<f32> {
    operation.float("epsilon", 1e-5)
}

/// An input that has a value for each channel, lined up with the first input's.
fn of_channels(operation: &Operation, position: usize) -> Result<Array> {
    operation.input(position)?.along(1, operation.input(0)?.ndim())
}

/// The mean and the variance over some axes, which stay with a length of 1.
struct Moments {
    mean: Array,
    variance: Array,
}

impl Moments {
    fn of(values: &Array, axes: Axes) -> Result<Self> {
        let mean = np::mean(values, axes.clone())?;
        Ok(Self { variance: np::mean(np::square(values - &mean), axes)?, mean })
    }

    fn inverse_spread(&self, operation: &Operation) -> Result<Array> {
        asarray(np::divide(1, np::sqrt(&self.variance + epsilon(operation)?)))
    }

    fn standardized(&self, values: &Array, operation: &Operation) -> Result<Array> {
        asarray((values - &self.mean) * self.inverse_spread(operation))
    }
}

pub(super) fn is_training(operation: &Operation) -> Result<bool> {
    if !operation.flag("spatial", true)? {
        return Err(operation.unknown("spatial", "0"));
    }
    Ok(operation.flag("training_mode", false)? || operation.outputs() > 1)
}

/// What batch normalization multiplies each channel by, and what it then adds.
pub(super) fn factor_and_offset(
    operation: &Operation,
    mean: &Array,
    variance: &Array,
) -> Result<(Array, Array)> {
    let factor = asarray(operation.input(1)? / np::sqrt(variance + epsilon(operation)?))?;
    let offset = asarray(operation.input(2)? - mean * &factor)?;
    let channels = operation.input(0)?.shape().get(1).copied().unwrap_or(1);
    Ok((factor.broadcast_to(&[channels])?, offset.broadcast_to(&[channels])?))
}

/// A model that was exported for training uses each batch's own statistics, and also gives the running ones.
fn batch(operation: &Operation) -> Result<Vec<Array>> {
    let (values, stored) = (operation.input(0)?, [operation.input(3)?, operation.input(4)?]);
    let mut used = stored.map(Array::clone);
    let mut running = Vec::new();
    if is_training(operation)? {
        let others = Vec::from_iter((0..values.ndim() as isize).filter(|axis| *axis != 1));
        let Moments { mean, variance } = Moments::of(values, keepdims(&others[..]))?;
        used = [mean.ravel()?, variance.ravel()?];
        let kept = operation.float("momentum", 0.9)?;
        for (old, new) in stored.into_iter().zip(&used) {
            running.push(asarray(old * kept + new * (1.0 - kept))?);
        }
    }
    let (factor, offset) = factor_and_offset(operation, &used[0], &used[1])?;
    let result = asarray(values * factor.along(1, values.ndim()) + offset.along(1, values.ndim()))?;
    Ok([vec![result], running].concat())
}

fn instance(operation: &Operation) -> Result<Array> {
    let values = operation.input(0)?;
    let standard = Moments::of(values, spatial_axes(values))?.standardized(values, operation)?;
    asarray(standard * of_channels(operation, 1) + of_channels(operation, 2))
}

fn group(operation: &Operation) -> Result<Array> {
    let (values, groups) =
        (operation.input(0)?, operation.required("num_groups", operation.integer("num_groups")?)?);
    let batches = values.shape().first().copied().unwrap_or(1);
    let grouped = values.reshape(&[batches as isize, groups as isize, -1])?;
    let standard = Moments::of(&grouped, spatial_axes(&grouped))?.standardized(&grouped, operation)?;
    // Before opset 21, the scale and the bias are for each group and not for each channel.
    let standard = if operation.opset < 21 { standard } else { standard.reshaped(values.shape())? };
    let lined_up = |position: usize| operation.input(position)?.along(1, standard.ndim());
    asarray(&standard * lined_up(1) + lined_up(2))?
        .reshape(&Vec::from_iter(values.shape().iter().map(|&length| length as isize)))
}

fn layer(operation: &Operation) -> Result<Vec<Array>> {
    let values = operation.input(0)?;
    let moments = Moments::of(values, axes_from(operation.axis(-1)?, values))?;
    let scaled = asarray(moments.standardized(values, operation)? * operation.input(1)?)?;
    let result = operation.optional(2).map_or(Ok(scaled.clone()), |bias| asarray(&scaled + bias))?;
    Ok(vec![result, moments.mean.clone(), moments.inverse_spread(operation)?])
}

fn root_mean_square(operation: &Operation) -> Result<Array> {
    let values = operation.input(0)?;
    let power = np::mean(np::square(values), axes_from(operation.axis(-1)?, values))?;
    asarray(values / np::sqrt(power + epsilon(operation)?) * operation.input(1)?)
}

fn unit_length(operation: &Operation) -> Result<Array> {
    let (values, axis) = (operation.input(0)?, keepdims(operation.axis(-1)? as isize));
    let length = match operation.integer("p")?.unwrap_or(2) {
        1 => np::sum(np::abs(values), axis)?,
        2 => asarray(np::sqrt(np::sum(np::square(values), axis)))?,
        other => return Err(operation.unknown("p", &other.to_string())),
    };
    asarray(values / np::where_(np::equal(&length, 0), 1, &length))
}

fn local_response(operation: &Operation) -> Result<Array> {
    let values = operation.input(0)?;
    let size =
        operation.integer("size")?.filter(|size| (1..=MAX_NEIGHBORS).contains(size) && values.ndim() > 1);
    let size = size
        .ok_or_else(|| Error::shape(format!("it needs channels, and a `size` up to {MAX_NEIGHBORS}")))?
        as usize;
    let mut widths = vec![(0, 0); values.ndim()];
    widths[1] = ((size - 1) / 2, size / 2);
    let squares = np::pad(np::square(values), &widths, PadMode::ZEROS)?;
    let shifted = |first: usize| squares.narrow(1, first..first + values.shape()[1]);
    let sum = (1..size).try_fold(shifted(0), |sum, first| asarray(sum + shifted(first)))?;
    let base = sum * (operation.float("alpha", 1e-4)? / size as f32) + operation.float("bias", 1.0)?;
    asarray(values / np::pow(base, operation.float("beta", 0.75)?))
}

/// Before opset 13, all the axes from `axis` on count as one.
fn over_classes(operation: &Operation, apply: fn(&Array, usize) -> Result<Array>) -> Result<Array> {
    let values = operation.input(0)?;
    match operation.opset {
        13.. => apply(values, operation.axis(-1)?),
        _ => apply(&flattened(values, operation.axis(1)?)?, 1)?.reshaped(values.shape()),
    }
}

fn softmax(values: &Array, axis: usize) -> Result<Array> {
    short_softmax(values, axis).unwrap_or_else(|| {
        let powers = asarray(np::exp(values - finite_peak(values, keepdims(axis as isize))))?;
        asarray(&powers / np::sum(&powers, keepdims(axis as isize)))
    })
}

fn log_softmax(values: &Array, axis: usize) -> Result<Array> {
    let shifted = asarray(values - finite_peak(values, keepdims(axis as isize)))?;
    asarray(&shifted - np::log(np::sum(np::exp(&shifted), keepdims(axis as isize))))
}
