//! Stands in for `factorize.rs` in a build without the feature `linalg`.
//!
//! The functions stay, so that all that calls them compiles and only their use is an error.

use super::stack::Stack;
use crate::array::Number;
use crate::{Error, Result};

fn missing<T>() -> Result<T> {
    Err(Error::MissingFeature { action: "solve or decompose matrices", feature: "linalg" })
}

pub(super) fn solve(_: &Stack, _: &Stack) -> Result<Vec<Number>> {
    missing()
}

pub(super) fn lstsq(_: &Stack, _: &Stack) -> Result<(Vec<Number>, usize, Vec<Number>)> {
    missing()
}

pub(super) fn eigh(_: &Stack) -> Result<[Vec<Number>; 2]> {
    missing()
}

pub(super) fn svd(_: &Stack) -> Result<[Vec<Number>; 3]> {
    missing()
}
