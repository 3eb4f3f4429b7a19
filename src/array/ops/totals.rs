//! Sums, products and extremes over axes.

use super::accumulate::Total;
use super::comparison::{equal, isnan, where_};
use super::creation::iota;
use super::expect_real;
use super::reduce::{Monoid, Reduction};
use crate::array::promotion::default_integer;
use crate::array::{Array, Axes, DType, Expression, asarray};
use crate::{Error, Result};

/// `array` with `filler` for each NaN.
pub(super) fn without_nan(array: impl Into<Expression>, filler: i32) -> Result<Array> {
    let array = asarray(array)?;
    if array.dtype().is_inexact() { asarray(where_(isnan(&array), filler, &array)) } else { Ok(array) }
}

/// The result in `dtype`, computed in at least 32 bits.
pub(crate) fn combined(array: &Array, reduction: &Reduction, monoid: &Monoid, dtype: DType) -> Result<Array> {
    reduction.apply(&array.astype(dtype.widened())?, monoid)?.astype(dtype)
}

fn total_over(array: Array, axes: Axes, total: Total) -> Result<Array> {
    let reduction = Reduction::new(&array, axes)?;
    reduction.finish(total.of(&array, reduction.count(), |array, monoid| reduction.apply(array, monoid)))
}

/// The sum. Integers add up in the default integer's width; floats in their own, pairwise.
///
/// Where that width is 32 bits, reading a sum that does not fit gives [`Error::Numerical`].
pub fn sum(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    total_over(asarray(array)?, axes.into(), Total::Sum)
}

/// The product. Integers multiply in the default integer's width, and are checked as in [`sum`].
pub fn prod(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    total_over(asarray(array)?, axes.into(), Total::Product)
}

/// The sum of what is not NaN.
pub fn nansum(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    sum(without_nan(array, 0), axes)
}

/// The product of what is not NaN.
pub fn nanprod(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    prod(without_nan(array, 1), axes)
}

/// How many elements are not zero.
pub fn count_nonzero(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    let truths = asarray(array)?.astype(DType::Bool)?;
    let reduction = Reduction::new(&truths, axes)?;
    reduction.finish(combined(&truths, &reduction, &Monoid::sum(), DType::U32)?.astype(default_integer()?))
}

fn truth_over(array: Array, axes: Axes, monoid: &Monoid) -> Result<Array> {
    let reduction = Reduction::new(&array, axes)?;
    reduction.finish(combined(&array.astype(DType::Bool)?, &reduction, monoid, DType::Bool))
}

/// Whether any element is not zero.
pub fn any(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    truth_over(asarray(array)?, axes.into(), &Monoid::maximum())
}

/// Whether no element is zero.
pub fn all(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    truth_over(asarray(array)?, axes.into(), &Monoid::minimum())
}

/// One of `min`, `max`, `nanmin` and `nanmax`.
#[derive(Clone, Copy)]
struct Extreme {
    name: &'static str,
    is_greatest: bool,
    skips_nan: bool,
}

impl Extreme {
    fn value(self, array: &Array, reduction: &Reduction) -> Result<Array> {
        expect_real(self.name, array)?;
        if reduction.count() == 0 {
            return Err(Error::shape(format!(
                "`{}` of no elements is not defined; the axes of {array:?} that it runs over must not be empty",
                self.name
            )));
        }
        let monoid = match (self.is_greatest, self.skips_nan && array.dtype().is_float()) {
            (true, true) => Monoid::new("array maximum", "fmax_$FAMILY(a, b)", "nan_$FAMILY()"),
            (false, true) => Monoid::new("array minimum", "fmin_$FAMILY(a, b)", "nan_$FAMILY()"),
            (true, false) => Monoid::maximum(),
            (false, false) => Monoid::minimum(),
        };
        combined(array, reduction, &monoid, array.dtype())
    }

    fn position(self, array: &Array, reduction: &Reduction) -> Result<Array> {
        if self.skips_nan && !array.is_traced() {
            // Computed twice, the extreme might not equal itself.
            array.evaluate()?;
        }
        let extreme = self.value(array, reduction)?;
        if self.skips_nan && !array.is_traced() && any(isnan(extreme.evaluate()?), ..)?.item()? {
            return Err(Error::numerical(format!(
                "`{}` met elements that are all NaN; leave those out first",
                self.name
            )));
        }
        let is_found = equal(array, &extreme) | (isnan(array) & isnan(&extreme));
        let candidates = asarray(where_(is_found, iota(&reduction.shape_without(false)), u32::MAX))?;
        reduction.apply(&candidates, &Monoid::minimum())?.astype(default_integer()?)
    }
}

macro_rules! extremes {
    ($($(#[$doc:meta])* $name:ident $method:ident $is_greatest:literal $skips_nan:literal)*) => {$(
        $(#[$doc])*
        pub fn $name(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
            let array = asarray(array)?;
            let reduction = Reduction::new(&array, axes)?;
            let extreme = Extreme { name: stringify!($name), is_greatest: $is_greatest, skips_nan: $skips_nan };
            reduction.finish(extreme.$method(&array, &reduction))
        }
    )*};
}

extremes! {
    /// The least element, or NaN if there is one.
    min value false false
    /// The greatest element, or NaN if there is one.
    max value true false
    /// The least element that is not NaN.
    nanmin value false true
    /// The greatest element that is not NaN.
    nanmax value true true
    /// The first position of [`min`], counted in C order over `axes`.
    argmin position false false
    /// The first position of [`max`], counted in C order over `axes`.
    argmax position true false
    /// The first position of [`nanmin`]. Elements that are all NaN are an error.
    nanargmin position false true
    /// The first position of [`nanmax`]. Elements that are all NaN are an error.
    nanargmax position true true
}
