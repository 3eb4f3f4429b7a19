//! Weighted sums along one axis, from a table.

use super::{shader, unrolled_if_short};
use crate::array::{Array, DType, Handling, checked_size};
use crate::{Kernel, Result};

/// For each place of the result, `each` places of the input with their weights.
pub(in crate::network) struct Taps {
    pub each: usize,
    pub sources: Vec<u32>,
    pub weights: Vec<f32>,
}

pub(in crate::network) fn resample(input: &Array, axis: usize, taps: Taps) -> Result<Array> {
    let (mut shape, count) = (input.shape().to_vec(), taps.sources.len() / taps.each);
    let length = std::mem::replace(&mut shape[axis], count);
    let kernel = Kernel::threads(shader!("resample.wgsl"), checked_size(&shape)?)
        .count("TAPS", taps.each)
        .size("length", length)
        .divisor("count", count)
        .divisor("inner", shape[axis + 1..].iter().product())
        .bind_stored("input", input)
        .bind_stored("sources", &Array::from(taps.sources))
        .bind_stored("weights", &Array::from(taps.weights));
    unrolled_if_short(kernel, taps.each).launch("resampling", Handling::Values, &shape, DType::F32)
}
