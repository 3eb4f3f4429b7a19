//! The matrix product of a GPU, whose workgroups share tiles of both factors in their memory.
//!
//! It loads single elements, so a factor of any size needs no padding, and a transposed one no copy.

use super::tiles::{LONGEST_PART, SHORT_PART, starts};
use crate::Result;
use crate::array::Array;
use crate::array::lazy::{Handling, shader};
use crate::array::ops::reduce::{Monoid, Reduction};
use crate::kernel::{Kernel, grid};

/// The rows and the columns of a tile, as in `matrix_product.wgsl`.
const SIDE: usize = 64;
/// A step takes this many bytes of each row on the left and each column on the right.
const STEP_BYTES: usize = 64;
/// With fewer workgroups than this, a long inner axis is split among more.
const FEW_TILES: usize = 64;

/// Whether a result of this size fills enough of its tiles.
pub(super) fn suits(rows: usize, columns: usize) -> bool {
    rows.min(columns) >= SIDE / 2
}

/// Gives the array to load a stack of matrices from, and the strides of its rows and columns there.
fn stored(matrices: &Array) -> (Array, [usize; 2]) {
    let last = matrices.ndim() - 1;
    let transposed = matrices.moved(last, last - 1);
    match transposed.is_whole() {
        true => (transposed, [1, matrices.shape()[last - 1]]),
        false => (matrices.clone(), [matrices.shape()[last], 1]),
    }
}

/// Multiplies stacks of matrices, as [`super::tiles::product`] does.
pub(super) fn product(left: &Array, right: &Array, batch: &[usize]) -> Result<Array> {
    let (rows, depth) = (left.shape()[left.ndim() - 2], left.shape()[left.ndim() - 1]);
    let (columns, dtype) = (right.shape()[right.ndim() - 1], left.dtype());
    let (left, [left_line, left_inner]) = stored(left);
    let (right, [right_inner, right_line]) = stored(right);
    let (matrices, down, across) =
        (batch.iter().product::<usize>(), rows.div_ceil(SIDE), columns.div_ceil(SIDE));
    let part = if matrices * down * across < FEW_TILES { SHORT_PART } else { LONGEST_PART };
    let parts = depth.div_ceil(part);
    let tiles = matrices * parts * down * across;

    let wgsl = shader!("matrix_product.wgsl").define("STEP", STEP_BYTES / dtype.size());
    let partial = Kernel::compute(wgsl, grid(tiles))
        .unrolled()
        .bind_stored("left", &left)
        .bind_stored("right", &right)
        .size("rows", rows)
        .size("depth", depth)
        .size("columns", columns)
        .size("down", down)
        .size("across", across)
        .size("tiles", tiles)
        .size("part", part)
        .size("parts", parts)
        .size("left_line", left_line)
        .size("left_inner", left_inner)
        .size("right_line", right_line)
        .size("right_inner", right_inner)
        .address("left_start", &starts(&left, batch, 1))
        .address("right_start", &starts(&right, batch, 1))
        .launch("array matrix product", Handling::Values, &[matrices, parts, rows, columns], dtype)?;
    let summed = Reduction::new(&partial, 1)?.apply(&partial, &Monoid::sum())?;
    summed.reshaped(&[batch, &[rows, columns]].concat())
}
