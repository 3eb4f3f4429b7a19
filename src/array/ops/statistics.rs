//! Means and spreads. Integers give the default float.

use super::comparison::{isnan, where_};
use super::elementwise::{imag, maximum, real, sqrt, square};
use super::reduce::{Monoid, Reduction};
use super::totals::without_nan;
use crate::Result;
use crate::array::{Array, Axes, DType, Expression, asarray};

/// Gives `real(a * conj(a))`.
pub(crate) fn squared_magnitude(array: impl Into<Expression>) -> Result<Array> {
    let array = asarray(array)?;
    asarray(if array.dtype().is_complex() {
        square(real(&array)) + square(imag(&array))
    } else {
        square(array)
    })
}

/// The values behind each result.
struct Sample {
    array: Array,
    reduction: Reduction,
    skips_nan: bool,
    dtype: DType,
}

impl Sample {
    fn new(array: impl Into<Expression>, axes: impl Into<Axes>, skips_nan: bool) -> Result<Self> {
        let array = asarray(array)?;
        let (reduction, dtype) = (Reduction::new(&array, axes)?, array.dtype().for_fraction()?);
        Ok(Self { skips_nan: skips_nan && array.dtype().is_inexact(), array, reduction, dtype })
    }

    /// Gives the values in the working type. They are converted anew for each pass, which is cheaper than
    /// storing the wider type.
    fn values(&self) -> Result<Array> {
        self.array.astype(self.dtype.widened())
    }

    fn count(&self) -> Result<Array> {
        let dtype = self.dtype.widened().real();
        if !self.skips_nan {
            return Array::scalar(self.reduction.count(), dtype);
        }
        self.reduction
            .apply(&asarray((!isnan(&self.array)).astype(DType::U32))?, &Monoid::sum())?
            .astype(dtype)
    }

    fn mean(&self, count: &Array) -> Result<Array> {
        let values = if self.skips_nan { without_nan(self.values(), 0)? } else { self.values()? };
        asarray(self.reduction.apply(&values, &Monoid::sum())? / count)
    }

    /// Works the variance out from the distances to the mean, so that a large offset costs no precision.
    fn variance(&self, correction: f64) -> Result<Array> {
        let count = self.count()?;
        let mut squares = squared_magnitude(self.values()? - self.mean(&count))?;
        let mut freedom = asarray(maximum(&count - correction, 0))?;
        if self.skips_nan {
            squares = asarray(where_(isnan(&self.array), 0, squares))?;
            freedom = asarray(where_(&freedom, &freedom, f64::NAN))?;
        }
        asarray(self.reduction.apply(&squares, &Monoid::sum())? / freedom)
    }
}

macro_rules! statistics {
    ($skips_nan:literal, $mean:ident, $var:ident, $std:ident, $of:literal) => {
        #[doc = concat!("The mean", $of, ".")]
        pub fn $mean(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
            let sample = Sample::new(array, axes, $skips_nan)?;
            sample.reduction.finish(sample.mean(&sample.count()?)?.astype(sample.dtype))
        }

        #[doc = concat!("The variance", $of, ". The divisor is the count less `correction`, NumPy's `ddof`.")]
        pub fn $var(array: impl Into<Expression>, axes: impl Into<Axes>, correction: f64) -> Result<Array> {
            let sample = Sample::new(array, axes, $skips_nan)?;
            sample.reduction.finish(sample.variance(correction)?.astype(sample.dtype.real()))
        }

        #[doc = concat!("The standard deviation", $of, ": the root of [`", stringify!($var), "`].")]
        pub fn $std(array: impl Into<Expression>, axes: impl Into<Axes>, correction: f64) -> Result<Array> {
            let sample = Sample::new(array, axes, $skips_nan)?;
            sample.reduction.finish(sqrt(sample.variance(correction)).astype(sample.dtype.real()))
        }
    };
}

statistics!(false, mean, var, std, "");
statistics!(true, nanmean, nanvar, nanstd, " of what is not NaN");
