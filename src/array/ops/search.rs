//! Looking values up in sorted arrays.

use super::comparison::{equal, greater, greater_equal, isnan, less, where_};
use super::sort::{comparison, keys};
use super::{expect_real, length_of};
use crate::array::expression::promoted;
use crate::array::lazy::{Formula, Handling, shader};
use crate::array::promotion::default_integer;
use crate::array::{Array, DType, Expression, asarray};
use crate::kernel::{Kernel, Reach};
use crate::{Error, Result};

/// Which end of a run of equal elements [`searchsorted`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The position of the first.
    Left,
    /// The position after the last.
    Right,
}

/// Gives the positions that [`searchsorted`] does, as `u32`. Both arrays have the same real type.
pub(super) fn positions(sorted: &Array, wanted: &Array, side: Side) -> Result<Array> {
    let sorted = keys(sorted, true)?;
    Kernel::threads(shader!("search.wgsl").define("IS_BEFORE", comparison(&sorted)), wanted.size())
        .bind_with("sorted", &sorted, Reach::Many)
        .bind_with("wanted", &keys(wanted, true)?, Reach::Once)
        .size("length", sorted.size())
        .size("is_right", usize::from(side == Side::Right))
        .launch("array search", Handling::Words, wanted.shape(), DType::U32)
}

/// Where each of `values` would go in `sorted`, which has one axis, to keep it sorted.
pub fn searchsorted(
    sorted: impl Into<Expression>,
    values: impl Into<Expression>,
    side: Side,
) -> Result<Array> {
    let (sorted, values) = promoted(asarray(sorted)?, asarray(values)?)?;
    length_of("the sorted array", &sorted)?;
    expect_real("searchsorted", &sorted)?;
    positions(&sorted, &values, side)?.astype(default_integer()?)?.started()
}

/// The line through the points (`known_x`, `known_y`) at each `x`, in the default float.
///
/// `known_x` must rise. Beyond its ends, the first and last `known_y` hold.
pub fn interp(
    x: impl Into<Expression>,
    known_x: impl Into<Expression>,
    known_y: impl Into<Expression>,
) -> Result<Array> {
    let as_float = |array: Array| array.astype(array.dtype().at_least_default_float()?);
    let (x, known_x) = promoted(as_float(asarray(x)?), as_float(asarray(known_x)?))?;
    expect_real("interp", &x)?;
    let (known_x, known_y) = (known_x.started()?, as_float(asarray(known_y)?)?.started()?);
    let count = length_of("`known_x`", &known_x)?;
    if count == 0 || known_y.shape() != [count] {
        return Err(Error::shape(format!(
            "cannot interpolate between {known_x:?} and {known_y:?}; give one y for each x, and at least one"
        )));
    }
    let inputs = [&positions(&known_x, &x, Side::Right)?, &Array::scalar(count - 1, DType::U32)?];
    let below = Formula::on_words("max(a, 1u) - 1u").apply(&inputs, DType::U32)?;
    let above = Formula::on_words("min(a, b)").apply(&inputs, DType::U32)?;
    let [x0, x1, y0, y1] = [(&known_x, &below), (&known_x, &above), (&known_y, &below), (&known_y, &above)]
        .map(|(known, position)| known.picked(0, position));
    let (x0, x1, y0, y1) = (x0?, x1?, y0?, y1?);
    let between = (&y1 - &y0) / (&x1 - &x0) * (&x - &x0) + &y0;
    let is_known =
        less(&x, &x0) | equal(&x, &x0) | greater(&x, &x1) | greater_equal(&x0, &x1) | equal(&y0, &y1);
    asarray(where_(isnan(&x), &x, where_(is_known, y0, between)))?.started()
}
