//! The distinct elements of an array.

use super::comparison::{isnan, not_equal};
use super::differences::diff;
use super::expect_real;
use super::joining::concatenate;
use super::places::Places;
use super::reduce::Monoid;
use super::scan::scanned;
use super::select::true_positions;
use super::sort::{sorted, sorting_order};
use crate::Result;
use crate::array::promotion::default_integer;
use crate::array::view::View;
use crate::array::{Array, DType, Expression, asarray};

/// What [`unique_all`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unique {
    /// The distinct elements, in rising order.
    pub values: Array,
    /// Where each value first appears, in C order.
    pub indices: Array,
    /// For each element of the array, its position among `values`.
    pub inverse_indices: Array,
    /// How often each value appears.
    pub counts: Array,
}

/// Whether each of the sorted elements differs from the one before it.
fn are_first(sorted: &Array, merges_nan: bool) -> Result<Array> {
    let Some(last) = sorted.size().checked_sub(1) else { return sorted.astype(DType::Bool) };
    let (earlier, later) = (sorted.narrow(0, 0..last), sorted.narrow(0, 1..last + 1));
    let differs =
        if merges_nan { not_equal(&earlier, later) & !isnan(earlier) } else { not_equal(earlier, later) };
    concatenate([[true].into(), differs], 0)
}

/// The distinct elements in rising order. As in NumPy, all NaN count as one. It waits for the device.
pub fn unique(array: impl Into<Expression>) -> Result<Array> {
    let array = asarray(array)?;
    expect_real("unique", &array)?;
    let sorted = sorted(&array.ravel()?)?.started()?;
    sorted.select(are_first(&sorted, true))?.started()
}

/// The distinct elements, with their positions and counts. As in the array API standard, each NaN
/// counts on its own. It waits for the device.
pub fn unique_all(array: impl Into<Expression>) -> Result<Unique> {
    let (array, integer) = (asarray(array)?, default_integer()?);
    expect_real("unique_all", &array)?;
    let flat = array.ravel()?.started()?;
    let order = sorting_order(&flat)?.started()?;
    let are_first = are_first(&flat.picked(0, &order)?.started()?, false)?;
    let starts = true_positions(&are_first)?;
    let indices = order.picked(0, &starts)?.started()?;
    let groups = asarray(scanned(&are_first.astype(DType::U32)?, 0, &Monoid::sum())? - 1)?;
    let unsorted = Places { view: View::from_axes([(flat.size(), 0)], 0), steps: Some((order, 1)) };
    Ok(Unique {
        values: flat.picked(0, &indices)?.started()?,
        indices: indices.astype(integer)?,
        inverse_indices: unsorted.fill(&groups.astype(integer)?, array.shape())?.started()?,
        counts: diff(concatenate([starts, vec![flat.size() as u32].into()], 0), 1, 0)?.astype(integer)?,
    })
}
