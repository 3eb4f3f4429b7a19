//! Operators that give the same elements another shape or order. Most are views, and cost nothing.

use super::Rule::{Many, One};
use super::operation::{axis_among, lengths};
use super::{Operation, Rules};
use crate::array::{self as np, Array, DType, broadcast_shapes};
use crate::{Error, Result};

pub(super) const RULES: Rules = &[
    ("DepthToSpace", One(depth_to_space)),
    ("Dropout", Many(dropout)),
    ("Expand", One(expand)),
    ("Flatten", One(flatten)),
    ("Identity", One(|op| op.input(0).cloned())),
    ("Reshape", One(reshape)),
    ("SpaceToDepth", One(space_to_depth)),
    ("Squeeze", One(squeeze)),
    ("Tile", One(|op| np::tile(op.input(0)?, &lengths(&op.required("repeats", op.fixed_integers(1)?)?)?))),
    ("Transpose", One(transpose)),
    ("Unsqueeze", One(unsqueeze)),
];

pub(super) fn signed(numbers: &[i64]) -> Vec<isize> {
    numbers.iter().map(|&number| number as isize).collect()
}

/// Outside training, it drops nothing.
fn dropout(operation: &Operation) -> Result<Vec<Array>> {
    let is_training = operation.fixed_number(2)?.is_some_and(|flag| flag.integer() != 0);
    if is_training && operation.fixed_number(1)?.is_none_or(|ratio| ratio.real() != 0.0) {
        return Err(Error::invalid("values are dropped at random, as the model was exported for training"));
    }
    let values = operation.input(0)?;
    Ok(vec![values.clone(), Array::scalar(true, DType::Bool)?.broadcast_to(values.shape())?])
}

fn expand(operation: &Operation) -> Result<Array> {
    let (values, shape) = (operation.input(0)?, operation.required("shape", operation.fixed_integers(1)?)?);
    values.broadcast_to(&broadcast_shapes(&[values.shape(), &lengths(&shape)?])?)
}

/// The array as a matrix, whose columns start at `axis`.
pub(super) fn flattened(values: &Array, axis: usize) -> Result<Array> {
    let (rows, columns) = values.shape().split_at(axis);
    values.reshaped(&[np::checked_size(rows)?, np::checked_size(columns)?])
}

fn flatten(operation: &Operation) -> Result<Array> {
    let (values, axis) = (operation.input(0)?, operation.integer("axis")?.unwrap_or(1));
    flattened(values, axis_among(axis, values.ndim() + usize::from(axis >= 0))?)
}

fn reshape(operation: &Operation) -> Result<Array> {
    let values = operation.input(0)?;
    let mut shape = signed(&operation.required("shape", operation.fixed_integers(1)?)?);
    if !operation.flag("allowzero", false)? {
        let zeros = shape.iter_mut().zip(values.shape()).filter(|(length, _)| **length == 0);
        zeros.for_each(|(length, old)| *length = *old as isize);
    }
    values.reshape(&shape)
}

fn squeeze(operation: &Operation) -> Result<Array> {
    match operation.listed(1, "axes")? {
        Some(axes) => operation.input(0)?.squeeze(&signed(&axes)[..]),
        None => operation.input(0)?.squeeze(..),
    }
}

fn unsqueeze(operation: &Operation) -> Result<Array> {
    let (values, listed) = (operation.input(0)?, operation.required("axes", operation.listed(1, "axes")?)?);
    let axes = listed.iter().map(|&axis| axis_among(axis, values.ndim() + listed.len()));
    let mut axes = axes.collect::<Result<Vec<_>>>()?;
    axes.sort_unstable();
    axes.into_iter().try_fold(values.clone(), |values, axis| values.expand_dims(axis as isize))
}

fn transpose(operation: &Operation) -> Result<Array> {
    let values = operation.input(0)?;
    operation.integers("perm")?.map_or(Ok(values.transpose()), |order| values.permute_dims(&signed(order)))
}

/// The sizes of an operator that trades channels for square blocks of pixels.
struct Blocks {
    shape: [isize; 4],
    side: isize,
    /// The place within a block is the inner part of a channel's number, as in PyTorch.
    is_inner: bool,
}

fn blocks(operation: &Operation) -> Result<Blocks> {
    let shape = <[usize; 4]>::try_from(operation.input(0)?.shape())
        .map_err(|_| Error::shape("the input needs four axes"))?;
    let side = operation.integer("blocksize")?.filter(|side| (1..=1 << 15).contains(side));
    let is_inner = match operation.text("mode", "DCR")? {
        "DCR" => false,
        "CRD" => true,
        other => return Err(operation.unknown("mode", other)),
    };
    let side = operation.required("blocksize", side)? as isize;
    Ok(Blocks { shape: shape.map(|length| length as isize), side, is_inner })
}

fn depth_to_space(operation: &Operation) -> Result<Array> {
    let Blocks { shape: [batch, channels, height, width], side, is_inner } = blocks(operation)?;
    let (values, left) = (operation.input(0)?, channels / (side * side));
    let turned = match is_inner {
        true => values.reshape(&[batch, left, side, side, height, width])?.permuted(&[0, 1, 4, 2, 5, 3]),
        false => values.reshape(&[batch, side, side, left, height, width])?.permuted(&[0, 3, 4, 1, 5, 2]),
    };
    turned.reshape(&[batch, left, height.saturating_mul(side), width.saturating_mul(side)])
}

fn space_to_depth(operation: &Operation) -> Result<Array> {
    let Blocks { shape: [batch, channels, height, width], side, is_inner } = blocks(operation)?;
    let apart = operation.input(0)?.reshape(&[batch, channels, height / side, side, width / side, side])?;
    let turned = apart.permuted(if is_inner { &[0, 1, 3, 5, 2, 4] } else { &[0, 3, 5, 1, 2, 4] });
    turned.reshape(&[batch, channels.saturating_mul(side * side), height / side, width / side])
}
