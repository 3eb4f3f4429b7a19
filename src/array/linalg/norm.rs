//! Norms of vectors and matrices.

use super::decompose::svd;
use crate::Result;
use crate::array::ops::reduce::{Monoid, Reduction};
use crate::array::ops::statistics::squared_magnitude;
use crate::array::{Array, Axes, Expression, abs, asarray, max, min, not_equal, pow, sqrt, sum};

fn as_floats(array: impl Into<Expression>) -> Result<Array> {
    asarray(array).and_then(|array| array.astype(array.dtype().for_fraction()?))
}

/// The Euclidean length over `axes`; over two, that is Frobenius's norm.
pub fn norm(array: impl Into<Expression>, axes: impl Into<Axes>) -> Result<Array> {
    vector_norm(array, 2.0, axes)
}

/// The `order`-th root of the sum of each magnitude to that power.
///
/// An infinite order gives the greatest magnitude, or the least; 0 counts what is not zero.
pub fn vector_norm(array: impl Into<Expression>, order: f64, axes: impl Into<Axes>) -> Result<Array> {
    let array = as_floats(array)?;
    if order.is_infinite() {
        return if order > 0.0 { max(abs(array), axes) } else { min(abs(array), axes) };
    }
    let (reduction, wide) = (Reduction::new(&array, axes)?, array.astype(array.dtype().widened())?);
    let total = |terms: Expression| reduction.apply(&asarray(terms)?, &Monoid::sum());
    let norm: Expression = match order {
        0.0 => total(not_equal(&wide, 0).astype(wide.dtype().real())).into(),
        1.0 => total(abs(wide)).into(),
        2.0 => sqrt(total(squared_magnitude(wide).into())),
        _ => pow(total(pow(abs(wide), order)), 1.0 / order),
    };
    reduction.finish(norm.astype(array.dtype().real()))
}

/// Which norm [`matrix_norm`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixNorm {
    /// The root of the sum of squares.
    Frobenius,
    /// The greatest sum of a column's magnitudes.
    One,
    /// The greatest sum of a row's magnitudes.
    Infinity,
    /// The greatest singular value, found on the host.
    Two,
    /// The sum of the singular values, found on the host.
    Nuclear,
}

/// The norm of each matrix in the last two axes.
pub fn matrix_norm(matrices: impl Into<Expression>, which: MatrixNorm) -> Result<Array> {
    let matrices = as_floats(matrices)?;
    match which {
        MatrixNorm::Frobenius => norm(matrices, [-2, -1]),
        MatrixNorm::One => max(sum(abs(matrices), -2), -1),
        MatrixNorm::Infinity => max(sum(abs(matrices.swapaxes(-1, -2)), -2), -1),
        MatrixNorm::Two => max(svd(matrices)?.s, -1),
        MatrixNorm::Nuclear => sum(svd(matrices)?.s, -1),
    }
}
