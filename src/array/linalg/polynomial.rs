//! Polynomials, with the coefficient of the highest power first.

use super::decompose::lstsq;
use crate::array::expression::promoted;
use crate::array::ops::{expect_real, length_of};
use crate::array::promotion::default_float;
use crate::array::{Array, Expression, Number, arange, asarray, pow, where_, zeros};
use crate::{Error, Result};

/// The polynomial's value at each `x`, by Horner's rule.
pub fn polyval(coefficients: impl Into<Expression>, x: impl Into<Expression>) -> Result<Array> {
    let (coefficients, x) = promoted(asarray(coefficients)?, x)?;
    let mut terms =
        (0..length_of("the array of coefficients", coefficients.evaluate()?)?).map(|k| coefficients.at(0, k));
    terms.try_fold(zeros(x.shape(), x.dtype())?, |value, coefficient| asarray(value * &x + coefficient))
}

/// The polynomial of this degree that is nearest to the points by least squares, in the default
/// float. If `y` has two axes, each column is fitted. The solving is done on the host.
pub fn polyfit(x: impl Into<Expression>, y: impl Into<Expression>, degree: usize) -> Result<Array> {
    let (x, y, float) = (asarray(x)?, asarray(y)?, default_float()?);
    expect_real("polyfit", &x)?;
    let count = length_of("`x`", &x)?;
    if y.shape().first() != Some(&count) || count <= degree {
        return Err(Error::shape(format!(
            "cannot fit degree {degree} to {x:?} and {y:?}; give a row of `y` for each `x`, and more of them than the degree"
        )));
    }
    // Powers of numbers near 1 keep the problem well conditioned.
    let scale = x.numbers(Number::real)?.iter().fold(0.0, |most, x| x.abs().max(most));
    let (scale, powers) = (asarray(where_(scale, scale, 1.0))?, arange(degree, -1, -1, float)?);
    let scaled = lstsq(pow(x.astype(float)?.expand_dims(1)? / &scale, &powers), y)?.solution;
    asarray(&scaled / asarray(pow(scale, powers))?.along(0, scaled.ndim()))
}
