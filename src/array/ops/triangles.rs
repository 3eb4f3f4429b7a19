//! Matrices that are defined by their diagonals.

use super::comparison::{equal, greater_equal, less_equal, where_};
use super::creation::{check_storable, iota};
use crate::Result;
use crate::array::promotion::default_float;
use crate::array::shape::axis_of;
use crate::array::{Array, DType, Expression, asarray};

/// For each element of a matrix, how far it is above the diagonal.
fn above_diagonal(rows: usize, columns: usize) -> Result<Array> {
    asarray(iota(&[1, columns])?.astype(DType::I32)? - iota(&[rows, 1])?.astype(DType::I32))
}

/// A matrix with ones on the diagonal that is `offset` above the main one.
pub fn eye(rows: usize, columns: usize, offset: isize, dtype: impl Into<Option<DType>>) -> Result<Array> {
    let dtype = dtype.into().map_or_else(default_float, Ok)?;
    check_storable(&[rows, columns], dtype)?;
    asarray(equal(above_diagonal(rows, columns)?, offset).astype(dtype))
}

fn triangle(matrices: Array, keeps: impl FnOnce(Array) -> Expression) -> Result<Array> {
    let rows = axis_of(-2, matrices.ndim())?;
    asarray(where_(
        keeps(above_diagonal(matrices.shape()[rows], matrices.shape()[rows + 1])?),
        matrices,
        false,
    ))
}

/// Zeroes what lies above the diagonal `offset` in each matrix.
pub fn tril(matrices: impl Into<Expression>, offset: isize) -> Result<Array> {
    triangle(asarray(matrices)?, |above| less_equal(above, offset))
}

/// Zeroes what lies below the diagonal `offset` in each matrix.
pub fn triu(matrices: impl Into<Expression>, offset: isize) -> Result<Array> {
    triangle(asarray(matrices)?, |above| greater_equal(above, offset))
}
