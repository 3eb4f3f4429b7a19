//! The covariance matrix.

use super::matmul::matmul;
use crate::array::{Array, Expression, asarray, conj, keepdims, mean};
use crate::{Error, Result};

/// The covariance of variables whose observations are the rows. NumPy's `correction` is 1.
///
/// As in NumPy, the result has the default float's precision, and one variable gives one number.
pub fn cov(variables: impl Into<Expression>, correction: f64) -> Result<Array> {
    let variables = asarray(variables)?;
    let (rows, count) = match *variables.shape() {
        [count] => (1, count),
        [rows, count] => (rows, count),
        _ => {
            return Err(Error::shape(format!(
                "`cov` cannot take {variables:?}; give a row for each variable"
            )));
        }
    };
    let dtype = variables.dtype().at_least_default_float()?;
    let variables = variables.reshaped(&[rows, count])?.astype(dtype)?;
    let centered = asarray(&variables - mean(&variables, keepdims(1)))?.started()?;
    let products = matmul(&centered, conj(centered.transpose()))?;
    asarray(products / (count as f64 - correction).max(0.0))?.squeeze(..)
}
