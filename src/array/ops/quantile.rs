//! Percentiles, by sorting and interpolating linearly: NumPy's default method.

use super::comparison::{equal, isfinite, isnan, less, where_};
use super::creation::full;
use super::elementwise::{floor, maximum, minimum};
use super::expect_real;
use super::reduce::Reduction;
use super::sort::sorted;
use super::totals::count_nonzero;
use crate::array::promotion::default_float;
use crate::array::{Array, Axes, DType, Expression, Number, asarray, keepdims};
use crate::{Error, Result};

/// Gives the quantiles at `levels`, which run from 0 to `top`.
fn quantiles(array: Array, levels: Expression, top: f64, axes: Axes, skips_nan: bool) -> Result<Array> {
    expect_real("percentile", &array)?;
    let (levels, reduction, dtype) =
        (asarray(levels)?, Reduction::new(&array, axes)?, array.dtype().for_fraction()?);
    let fractions = levels.numbers(Number::real)?;
    if let Some(level) = fractions.iter().find(|level| !(0.0..=top).contains(*level)) {
        return Err(Error::parameter("levels", level, format!("levels from 0 to {top}")));
    }
    let (shape, count) = ([levels.shape(), &reduction.result_shape()].concat(), reduction.count());
    if count == 0 {
        return full(&shape, f64::NAN, dtype);
    }
    let order: Vec<usize> = reduction.axes(false).chain(reduction.axes(true)).collect();
    let rows = sorted(&array.permuted(&order).reshaped(&[1, array.size() / count, count])?)?.started()?;

    let of_levels = |value: &dyn Fn(f64) -> f64, dtype: DType| {
        Array::from_numbers(fractions.iter().map(|level| value(level / top)), &[levels.size(), 1, 1], dtype)
    };
    let (last, below, weight) = if skips_nan {
        let float = default_float()?;
        let last = asarray(maximum(count_nonzero(!isnan(&rows), keepdims(2))? - 1, 0))?.astype(DType::U32)?;
        let position = asarray(of_levels(&|fraction| fraction, float)? * last.astype(float))?;
        let below = asarray(minimum(floor(&position).astype(DType::U32), &last))?;
        let weight = asarray((&position - below.astype(float)).astype(dtype.widened()))?;
        (last, below, weight)
    } else {
        // Positions are worked out on the host, because a device without f64 cannot count past 2²⁴ in floats.
        let position = |fraction: f64| fraction * (count - 1) as f64;
        (
            Array::scalar(count - 1, DType::U32)?,
            of_levels(&|fraction| position(fraction).floor(), DType::U32)?,
            of_levels(&|fraction| position(fraction).fract(), dtype.widened())?,
        )
    };
    let at = |index: Array| rows.picked_along(2, &index)?.astype(dtype.widened());
    let (low, high) = (at(below.clone())?, at(asarray(minimum(below + 1, last))?)?);

    // This interpolates from the nearer end, so that both ends are exact and the result never falls.
    let span = asarray(&high - &low)?;
    let between = where_(less(&weight, 0.5), &low + &span * &weight, &high - &span * (1 - &weight));
    let mut result = where_(
        equal(&weight, 0),
        &low,
        where_(isfinite(&span), between, &low * (1 - &weight) + &high * &weight),
    );
    if !skips_nan {
        result = where_(isnan(rows.narrow(2, count - 1..count)), f64::NAN, result);
    }
    asarray(result.astype(dtype))?.reshaped(&shape)?.started()
}

macro_rules! quantiles {
    ($skips_nan:literal, $quantile:ident, $percentile:ident, $median:ident, $of:literal) => {
        #[doc = concat!("The quantiles at `levels` from 0 to 1", $of, ". The levels' axes come first in the result.")]
        pub fn $quantile(array: impl Into<Expression>, levels: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
            quantiles(asarray(array)?, levels.into(), 1.0, axes.into(), $skips_nan)
        }

        #[doc = concat!("[`", stringify!($quantile), "`] with `levels` from 0 to 100.")]
        pub fn $percentile(array: impl Into<Expression>, levels: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
            quantiles(asarray(array)?, levels.into(), 100.0, axes.into(), $skips_nan)
        }

        #[doc = concat!("The median", $of, ".")]
        pub fn $median(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
            $quantile(array, 0.5, axes)
        }
    };
}

quantiles!(false, quantile, percentile, median, "");
quantiles!(true, nanquantile, nanpercentile, nanmedian, " of what is not NaN");
