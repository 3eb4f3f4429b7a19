//! Running totals.

use super::accumulate::Total;
use super::reduce::{CHUNK, Monoid};
use super::teams::{Teams, WIDEST};
use super::totals::without_nan;
use crate::Result;
use crate::array::lazy::shader;
use crate::array::shape::axis_of;
use crate::array::{Array, DType, Expression, asarray};
use crate::gpu::Schedule;
use crate::kernel::{Kernel, Reach};

/// The running totals along `axis`, in the array's type, which has at least 32 bits.
///
/// A long axis is cut into parts. Their totals are found and scanned first, so no workgroup waits for another.
pub(super) fn scanned(array: &Array, axis: usize, monoid: &Monoid) -> Result<Array> {
    let shape = array.shape();
    let [outer, length, inner] =
        [&shape[..axis], &shape[axis..=axis], &shape[axis + 1..]].map(|axes| axes.iter().product());
    // Invocations that walk short columns side by side already load neighbors, and need no barrier.
    let walks = Schedule::current()?.choose(length <= CHUNK && inner >= WIDEST, true);
    let (kernel, totals) = if walks {
        by_walks(array, [outer, length, inner], monoid)
    } else {
        by_teams(array, [outer, length, inner], monoid)
    }?;
    let (kernel, earlier) = match totals {
        Some(totals) => (
            kernel.bind_stored("totals", &scanned(&totals, 1, monoid)?),
            "import package::inputs::get_totals; fn before(t: u32) -> $VALUE { return get_totals(t); }",
        ),
        None => {
            (kernel, "import package::monoid::identity; fn before(t: u32) -> $VALUE { return identity(); }")
        }
    };
    kernel.map_wgsl(|wgsl| monoid.supply(wgsl.with_module("earlier", earlier))).size("length", length).launch(
        "array scan",
        monoid.handling,
        shape,
        array.dtype(),
    )
}

/// The kernel in which an invocation scans a part, and the totals of the parts if there are several.
fn by_walks(array: &Array, shape: [usize; 3], monoid: &Monoid) -> Result<(Kernel, Option<Array>)> {
    let [outer, length, inner] = shape;
    let parts = length.div_ceil(CHUNK);
    let wgsl = shader!("scan/walk.wgsl").define("CHUNK", format!("{CHUNK}u"));
    let kernel = Kernel::threads(wgsl, outer * parts * inner)
        .bind_with("x", array, Reach::Once)
        .size("inner", inner)
        .size("parts", parts);
    Ok((kernel, (parts > 1).then(|| monoid.pass(array, shape, true)).transpose()?))
}

/// The kernel in which a team scans a part, and the totals of the parts if there are several.
fn by_teams(array: &Array, shape: [usize; 3], monoid: &Monoid) -> Result<(Kernel, Option<Array>)> {
    let [outer, length, inner] = shape;
    // A round takes four elements, which the pass that finds the totals may have to load one by one.
    let teams = Teams::new([outer, length.div_ceil(4), inner], CHUNK / 4);
    let fours = match inner == 1 && (outer == 1 || length.is_multiple_of(4)) {
        true => shader!("scan/quads.wgsl"),
        false => shader!("scan/singles.wgsl"),
    };
    let wgsl = shader!("scan/tree.wgsl").with_module("fours", fours);
    let kernel = teams.kernel(wgsl).unrolled().bind_with("x", array, Reach::Once);
    let totals = (teams.parts() > 1).then(|| monoid.tree_pass(array, shape, Some(4 * teams.span)));
    Ok((kernel, totals.transpose()?))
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
