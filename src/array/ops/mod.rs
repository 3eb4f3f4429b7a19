//! The operations on arrays, one theme to a file.
//!
//! Functions that the crate shares give lazy arrays, so that a larger operation is one submission.
//! A public one that is not element-wise ends with `started`.

mod accumulate;
pub(super) mod assign;
pub(super) mod cast;
pub(super) mod comparison;
pub(super) mod convolve;
pub(super) mod creation;
pub(super) mod differences;
pub(super) mod elementwise;
pub(super) mod histogram;
pub(super) mod joining;
pub(super) mod padding;
pub(super) mod places;
pub(super) mod quantile;
pub(super) mod reduce;
pub(super) mod scan;
pub(super) mod search;
pub(super) mod segments;
pub(super) mod select;
pub(super) mod sort;
pub(super) mod statistics;
mod teams;
pub(super) mod totals;
pub(super) mod triangles;
pub(super) mod unique;
pub(super) mod windows;

use super::{Array, DType};
use crate::{Error, Result};

/// The error of an operation that has no meaning for a type.
pub(super) fn undefined(operation: &str, dtype: DType) -> Error {
    let mend = if dtype.is_complex() { "take `real` or `abs` first" } else { "convert it with `astype`" };
    Error::of_type(format!("`{operation}` is not defined for {dtype}; {mend}"))
}

pub(super) fn expect_real(operation: &str, array: &Array) -> Result<()> {
    if array.dtype().is_complex() { Err(undefined(operation, array.dtype())) } else { Ok(()) }
}

/// The length of an argument that must have one axis.
pub(super) fn length_of(what: &str, array: &Array) -> Result<usize> {
    match *array.shape() {
        [length] => Ok(length),
        _ => Err(Error::shape(format!("{what} has the shape {:?}; give it one axis", array.shape()))),
    }
}
