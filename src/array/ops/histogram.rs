//! Counting elements into bins.

use super::comparison::{equal, where_};
use super::creation::{linspace, zeros};
use super::search::{Side, positions};
use super::segments::Segments;
use super::select::extremes;
use super::sort::sorting_order;
use super::{expect_real, length_of};
use crate::array::expression::promoted;
use crate::array::lazy::{Handling, shader};
use crate::array::promotion::default_integer;
use crate::array::{Array, DType, Expression, Number, asarray};
use crate::kernel::{Kernel, Reach};
use crate::{Error, Result};

/// How often each number under `bins` is among the `u32` elements. Others are left out.
fn counted(numbers: &Array, bins: usize) -> Result<Array> {
    Kernel::threads(shader!("count.wgsl"), numbers.size())
        .bind_with("numbers", numbers, Reach::Once)
        .updating(&zeros(&[bins], DType::U32)?)
        .size("bins", bins)
        .launch("array histogram", Handling::Words, &[bins], DType::U32)
}

/// The counts in `bins` equal bins over `range`, and the bins' edges.
///
/// Without a range, it is that of the elements, and finding it waits for the device.
pub fn histogram(
    array: impl Into<Expression>,
    bins: usize,
    range: impl Into<Option<(f64, f64)>>,
) -> Result<(Array, Array)> {
    let array = asarray(array)?;
    expect_real("histogram", &array)?;
    let (least, most) = match range.into() {
        Some(range) => range,
        None if array.size() == 0 => (0.0, 1.0),
        None => extremes(array.evaluate()?).map(|(least, most)| (least.real(), most.real()))?,
    };
    if bins == 0 || !(least.is_finite() && most.is_finite() && least <= most) {
        return Err(Error::invalid(format!(
            "cannot make {bins} bins from {least} to {most}; give at least one, and a finite range that rises"
        )));
    }
    let margin = if least == most { 0.5 } else { 0.0 };
    let edges =
        linspace(least - margin, most + margin, bins.saturating_add(1), array.dtype().for_fraction()?)?;
    // This is judged at the ends, where the type's steps are widest, so that nothing waits for the device.
    let precision = match edges.dtype() {
        DType::F16 => crate::f16::EPSILON.into(),
        DType::F32 => f32::EPSILON.into(),
        _ => f64::EPSILON,
    };
    let step = precision * (least.abs().max(most.abs()) + margin).log2().floor().exp2();
    if (most - least + 2.0 * margin) / (bins as f64) < step / 2.0 {
        return Err(Error::numerical(format!(
            "{} cannot tell {bins} bins from {least} to {most} apart; use fewer, or a wider type",
            edges.dtype()
        )));
    }
    Ok((counts_between(&array.astype(edges.dtype())?, &edges.copy()?.started()?)?, edges))
}

/// The counts between rising `edges`. A bin has its lower edge, and the last one also its upper.
pub fn histogram_with_edges(array: impl Into<Expression>, edges: impl Into<Expression>) -> Result<Array> {
    let (array, edges) = promoted(asarray(array)?, asarray(edges)?)?;
    expect_real("histogram", &array)?;
    if length_of("`edges`", &edges)? < 2 || !edges.numbers(Number::real)?.is_sorted() {
        return Err(Error::invalid(format!(
            "the {} edges make no bins; give at least two, in rising order",
            edges.size()
        )));
    }
    counts_between(&array, &edges)
}

fn counts_between(array: &Array, edges: &Array) -> Result<Array> {
    let bins = edges.size() - 1;
    // Below the first edge this wraps around, and so is left out too.
    let numbers =
        where_(equal(array, edges.at(0, bins)), bins - 1, positions(edges, array, Side::Right)? - 1);
    counted(&asarray(numbers)?, bins)?.astype(default_integer()?)?.started()
}

/// The numbers as `u32`, and how many bins they need.
fn bin_numbers(numbers: Array, least_bins: usize) -> Result<(Array, usize)> {
    if length_of("the array of bin numbers", &numbers)? == 0 {
        return Ok((zeros(&[0], DType::U32)?, least_bins));
    }
    let (least, most) = extremes(&numbers)?;
    if numbers.dtype().is_inexact() || !least.fits(DType::U32) || !most.fits(DType::U32) {
        return Err(Error::invalid(format!(
            "there are no bins from {least} to {most}; give integers from 0 up"
        )));
    }
    Ok((numbers.astype(DType::U32)?, least_bins.max(most.integer() as usize + 1)))
}

/// How often each integer from 0 up appears, in at least `least_bins` bins. It waits for the device.
pub fn bincount(numbers: impl Into<Expression>, least_bins: usize) -> Result<Array> {
    let (numbers, bins) = bin_numbers(asarray(numbers)?, least_bins)?;
    counted(&numbers, bins)?.astype(default_integer()?)?.started()
}

/// Like [`bincount`], adding up `weights` in the default float. Each run gives the same bits.
pub fn bincount_weighted(
    numbers: impl Into<Expression>,
    weights: impl Into<Expression>,
    least_bins: usize,
) -> Result<Array> {
    let ((numbers, bins), weights) = (bin_numbers(asarray(numbers)?, least_bins)?, asarray(weights)?);
    if weights.shape() != numbers.shape() {
        return Err(Error::shape(format!(
            "{weights:?} does not weigh {} numbers; give one weight for each",
            numbers.size()
        )));
    }
    let dtype = weights.dtype().at_least_default_float()?;
    let counts = counted(&numbers, bins)?;
    let segments = Segments::new(counts.read::<u32>()?.iter().map(|&count| count as usize));
    segments.sum_rows(&weights.picked(0, &sorting_order(&numbers)?)?.astype(dtype)?, 1)?.ravel()?.started()
}
