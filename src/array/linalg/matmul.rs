//! Matrix and tensor products.

use super::{shared_tiles, tiles};
use crate::array::expression::promoted;
use crate::array::ops::reduce::{Monoid, Reduction};
use crate::array::shape::checked_size;
use crate::array::{Array, Axes, Expression, asarray, broadcast_shapes, zeros};
use crate::gpu::Schedule;
use crate::{Error, Result};

/// The products of stacks of matrices, which have one type and agree in their inner length.
pub(super) fn product(left: &Array, right: &Array) -> Result<Array> {
    let ((left_batch, left_matrix), (right_batch, right_matrix)) =
        (left.shape().split_at(left.ndim() - 2), right.shape().split_at(right.ndim() - 2));
    let (batch, rows, depth, columns) =
        (broadcast_shapes(&[left_batch, right_batch])?, left_matrix[0], left_matrix[1], right_matrix[1]);
    let (shape, dtype) = ([&batch[..], &[rows, columns]].concat(), left.dtype());
    if left.size() == 0 || right.size() == 0 {
        return zeros(&shape, dtype);
    }
    let (left, right) = (left.astype(dtype.widened())?, right.astype(dtype.widened())?);
    let is_shared = right_batch.iter().all(|&length| length == 1);
    let is_thin = (if is_shared { left.size() / depth } else { rows }) == 1 || columns == 1 || depth == 1;
    let result = if is_thin && checked_size(&[&shape[..], &[depth]].concat()).is_ok() {
        // No loaded element would serve twice within a tile.
        let terms = asarray(left.expand_dims(-1)? * right.expand_dims(-3))?;
        Reduction::new(&terms, -2)?.apply(&terms, &Monoid::sum())?
    } else if is_shared {
        tiled(&left.reshaped(&[left.size() / depth, depth])?, &right.reshaped(&[depth, columns])?, &[])?
    } else {
        tiled(&left, &right, &batch)?
    };
    result.reshaped(&shape)?.astype(dtype)
}

/// Multiplies with the kernel that suits the device and the result's size.
fn tiled(left: &Array, right: &Array, batch: &[usize]) -> Result<Array> {
    let (rows, columns) = (left.shape()[left.ndim() - 2], right.shape()[right.ndim() - 1]);
    match Schedule::current()? {
        Schedule::ManyThreads if shared_tiles::suits(rows, columns) => {
            shared_tiles::product(left, right, batch)
        }
        _ => tiles::product(left, right, batch),
    }
}

/// The matrix product, Python's `a @ b`.
///
/// Axes before the last two are a batch, and broadcast. An array with one axis is a row on the left
/// and a column on the right.
pub fn matmul(a: impl Into<Expression>, b: impl Into<Expression>) -> Result<Array> {
    let (a, b) = promoted(asarray(a)?, asarray(b)?)?;
    if a.ndim() == 0 || a.shape().last() != b.shape().get(b.ndim().saturating_sub(2)) {
        return Err(Error::shape(format!(
            "cannot multiply matrices of shapes {:?} and {:?}; the first needs as many columns as the second has rows",
            a.shape(),
            b.shape()
        )));
    }
    let left = if a.ndim() == 1 { a.expand_dims(0)? } else { a.clone() };
    let right = if b.ndim() == 1 { b.expand_dims(1)? } else { b.clone() };
    let added: Vec<isize> = [(a.ndim(), -2), (b.ndim(), -1)]
        .iter()
        .filter(|(ndim, _)| *ndim == 1)
        .map(|(_, axis)| *axis)
        .collect();
    product(&left, &right)?.squeeze(&added[..])?.started()
}

/// Sums products over the axes `a_axes` of `a` and `b_axes` of `b`, in pairs. The result has the
/// other axes of `a`, then those of `b`.
pub fn tensordot(
    a: impl Into<Expression>,
    b: impl Into<Expression>,
    a_axes: impl Into<Axes>,
    b_axes: impl Into<Axes>,
) -> Result<Array> {
    let (a, b) = promoted(asarray(a)?, asarray(b)?)?;
    let (a_summed, b_summed) = (a_axes.into().resolve(a.ndim())?, b_axes.into().resolve(b.ndim())?);
    let lengths =
        |array: &Array, axes: &[usize]| axes.iter().map(|&axis| array.shape()[axis]).collect::<Vec<_>>();
    let (summed, other) = (lengths(&a, &a_summed), lengths(&b, &b_summed));
    if summed != other {
        return Err(Error::shape(format!(
            "the axes to sum over have the lengths {summed:?} and {other:?}; make them agree"
        )));
    }
    let others =
        |ndim: usize, axes: &[usize]| (0..ndim).filter(|axis| !axes.contains(axis)).collect::<Vec<_>>();
    let (a_kept, b_kept) = (others(a.ndim(), &a_summed), others(b.ndim(), &b_summed));
    let (a_lengths, b_lengths) = (lengths(&a, &a_kept), lengths(&b, &b_kept));
    let [rows, depth, columns] = [&a_lengths, &summed, &b_lengths].map(|lengths| lengths.iter().product());
    let left = a.permuted(&[a_kept, a_summed].concat()).reshaped(&[rows, depth])?;
    let right = b.permuted(&[b_summed, b_kept].concat()).reshaped(&[depth, columns])?;
    product(&left, &right)?.reshaped(&[a_lengths, b_lengths].concat())?.started()
}
