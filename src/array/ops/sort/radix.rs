//! Sorts long rows on a GPU, a byte at a time from the lowest. For each byte, one kernel counts its values
//! in each part of a row, and another moves the keys. Equal keys keep their order.

use crate::Result;
use crate::array::lazy::{Handling, shader};
use crate::array::ops::reduce::Monoid;
use crate::array::ops::scan::scanned;
use crate::array::{Array, DType};
use crate::kernel::{Kernel, Wgsl, grid};

/// The values of a byte, and the invocations of a workgroup.
const DIGITS: usize = 256;
/// The keys that an invocation takes of each tile. `sort/tile.wgsl` needs from 8 to 15.
const EACH: usize = 8;
const TILE: usize = EACH * DIGITS;
/// So many workgroups fill a GPU. A row with more parts has their counts added up in passes of their own.
const FEW_PARTS: usize = 256;
const MOST_TILES_IN_PART: usize = 8;

/// Sorts rows of `length` records by the keys of elements of `dtype`, which start at the word `first_word`.
///
/// Both kernels of the first byte call `records` for a copy of their own. One that they shared would be stored.
pub(super) fn sorted(
    records: &dyn Fn() -> Result<Array>,
    length: usize,
    dtype: DType,
    first_word: usize,
) -> Result<Array> {
    let (mut to_count, mut to_move) = (records()?, records()?);
    let (rows, tiles) = (to_move.size() / length, length.div_ceil(TILE));
    let span = TILE * (rows * tiles).div_ceil(FEW_PARTS).clamp(1, MOST_TILES_IN_PART);
    let parts = length.div_ceil(span);
    let word = if to_move.dtype() == DType::U32 { "key" } else { "key[params.word]" };
    let digits = shader!("sort/digits.wgsl").define("EACH", EACH).define("WORD", word);
    // The key of a narrow integer only repeats its sign in the other bytes.
    let bytes = if dtype.is_float() { dtype.size().max(4) } else { dtype.size() };
    for byte in 0..bytes {
        let has_sign = dtype.is_signed_integer() && bytes < 4 && byte + 1 == bytes;
        let kernel = |wgsl: Wgsl, keys: &Array| {
            Kernel::compute(wgsl.with_module("digits", digits.clone()), grid(rows * parts))
                .unrolled()
                .bind_with("keys", keys, keys.reach_when_unrolled())
                .size("rows", rows)
                .size("length", length)
                .size("span", span)
                .size("parts", parts)
                .size("word", first_word + byte / 4)
                .size("shift", byte % 4 * 8)
                .size("sign", if has_sign { DIGITS / 2 } else { 0 })
        };
        let counts = kernel(shader!("sort/count.wgsl"), &to_count).launch(
            "array sort, counting",
            Handling::Words,
            &[rows, parts, DIGITS],
            DType::U32,
        )?;
        let (module, counts) = match parts <= FEW_PARTS {
            true => (shader!("sort/few_parts.wgsl"), counts),
            false => (shader!("sort/many_parts.wgsl"), scanned(&counts, 1, &Monoid::sum())?),
        };
        let scatter = shader!("sort/scatter.wgsl")
            .with_module("counts", module)
            .with_module("tile", shader!("sort/tile.wgsl"));
        to_move = kernel(scatter, &to_move).bind_stored("counts", &counts).launch(
            "array sort, moving",
            Handling::Words,
            to_move.shape(),
            to_move.dtype(),
        )?;
        to_count = to_move.clone();
    }
    Ok(to_move)
}
