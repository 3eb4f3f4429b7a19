//! Sorts rows that fit in a GPU's workgroup memory, in one pass.

use super::comparison;
use crate::Result;
use crate::array::lazy::{Handling, shader};
use crate::array::{Array, DType};
use crate::kernel::{Kernel, Reach, grid};

/// Every device has this much workgroup memory.
const WORKGROUP_BYTES: usize = 16 << 10;
/// Shorter rows share a workgroup, so that each invocation has two pairs to order.
const LEAST_HELD: usize = 1024;

/// The longest row of such keys that a workgroup holds.
pub(super) fn capacity(dtype: DType) -> usize {
    WORKGROUP_BYTES / dtype.size()
}

/// Sorts keys in rows of `length`, which is within the [`capacity`].
pub(super) fn sorted(keys: &Array, length: usize) -> Result<Array> {
    let (rows, padded) = (keys.size() / length, length.next_power_of_two());
    let held = padded.max(LEAST_HELD);
    let wgsl = shader!("sort/bitonic.wgsl")
        .define("IS_BEFORE", comparison(keys))
        .define("CAPACITY", capacity(keys.dtype()));
    Kernel::compute(wgsl, grid(rows.div_ceil(held / padded)))
        .bind_with("keys", keys, Reach::Once)
        .size("rows", rows)
        .size("length", length)
        .size("padded", padded)
        .size("held", held)
        .launch("array sort", Handling::Words, keys.shape(), keys.dtype())
}
