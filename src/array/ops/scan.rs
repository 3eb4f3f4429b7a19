//! Running totals.

use super::accumulate::Total;
use super::reduce::{CHUNK, Monoid};
use super::totals::without_nan;
use crate::Result;
use crate::array::lazy::shader;
use crate::array::shape::axis_of;
use crate::array::{Array, DType, Expression, asarray};
use crate::kernel::{Kernel, Reach};

/// The running totals along `axis`, in the array's type, which has at least 32 bits.
pub(super) fn scanned(array: &Array, axis: usize, monoid: &Monoid) -> Result<Array> {
    let shape = array.shape();
    let [outer, length, inner] =
        [&shape[..axis], &shape[axis..=axis], &shape[axis + 1..]].map(|axes| axes.iter().product());
    let parts = usize::div_ceil(length, CHUNK);
    let scan = |earlier: &str| {
        let wgsl = shader!("scan.wgsl").with_module("earlier", earlier).define("CHUNK", format!("{CHUNK}u"));
        Kernel::threads(monoid.supply(wgsl), outer * parts * inner).bind_with("x", array, Reach::Once)
    };
    let kernel = if parts > 1 {
        let totals = scanned(&monoid.pass(array, [outer, length, inner], true)?, 1, monoid)?;
        scan("import package::inputs::get_totals; fn before(t: u32) -> $VALUE { return get_totals(t); }")
            .bind_stored("totals", &totals)
    } else {
        scan("import package::monoid::identity; fn before(t: u32) -> $VALUE { return identity(); }")
    };
    kernel.size("length", length).size("inner", inner).size("parts", parts).launch(
        "array scan",
        monoid.handling,
        shape,
        array.dtype(),
    )
}

/// For each element of a mask in C order, how many are `true` up to it, and how many in all.
pub(super) fn running_count(mask: &Array) -> Result<(Array, usize)> {
    let so_far = scanned(&mask.ravel()?.astype(DType::U32)?, 0, &Monoid::sum())?.started()?;
    let count = mask.size().checked_sub(1).map_or(Ok(0), |last| so_far.at(0, last).item::<u32>())?;
    Ok((so_far, count as usize))
}

fn cumulative(array: Array, axis: isize, total: Total) -> Result<Array> {
    let axis = axis_of(axis, array.ndim())?;
    total.of(&array, array.shape()[axis], |array, monoid| scanned(array, axis, monoid))?.started()
}

/// The running sum along `axis`, in the type that `sum` gives.
pub fn cumsum(array: impl Into<Expression>, axis: isize) -> Result<Array> {
    cumulative(asarray(array)?, axis, Total::Sum)
}

/// The running product along `axis`, in the type that `prod` gives.
pub fn cumprod(array: impl Into<Expression>, axis: isize) -> Result<Array> {
    cumulative(asarray(array)?, axis, Total::Product)
}

/// The running sum, with NaN as 0.
pub fn nancumsum(array: impl Into<Expression>, axis: isize) -> Result<Array> {
    cumsum(without_nan(array, 0), axis)
}

/// The running product, with NaN as 1.
pub fn nancumprod(array: impl Into<Expression>, axis: isize) -> Result<Array> {
    cumprod(without_nan(array, 1), axis)
}
