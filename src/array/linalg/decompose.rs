//! Solving and decomposing, on the host with `faer`, in double precision.
//!
//! These wait for the device and bring the matrices over. The result has their type, or for
//! integers the default float. Without the Cargo feature `linalg` they give `Error::MissingFeature`.

use super::factorize;
use super::stack::Stack;
use crate::array::expression::promoted;
use crate::array::{Array, Expression, asarray, broadcast_shapes};
use crate::{Error, Result};

/// The `x` with `a @ x == b`, for square `a`, **on the host**.
///
/// `b` is one vector, or matrices whose leading axes broadcast with those of `a`.
pub fn solve(a: impl Into<Expression>, b: impl Into<Expression>) -> Result<Array> {
    let (a, b) = promoted(asarray(a)?, asarray(b)?)?;
    let is_vector = b.ndim() == 1;
    let (a, b) = (
        Stack::new("solve", a, true)?,
        Stack::new("solve", if is_vector { b.expand_dims(1)? } else { b }, false)?,
    );
    expect_rows(&a, &b)?;
    let batch = broadcast_shapes(&[&a.batch, &b.batch])?;
    let b = Stack::new("solve", b.array.broadcast_to(&[&batch[..], &[b.rows, b.columns]].concat())?, false)?;
    let values = factorize::solve(&a, &b)?;
    b.results(values, &[b.rows, b.columns][..2 - usize::from(is_vector)], a.dtype)
}

fn expect_rows(a: &Stack, b: &Stack) -> Result<()> {
    if a.rows != b.rows {
        return Err(Error::shape(format!(
            "the matrix has {} rows but the right side has {}; make them agree",
            a.rows, b.rows
        )));
    }
    Ok(())
}

/// What [`lstsq`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeastSquares {
    /// The shortest `x` among those that bring `a @ x` nearest to `b`.
    pub solution: Array,
    /// How many singular values stand out from rounding errors.
    pub rank: usize,
    /// The singular values of `a`, falling.
    pub singular_values: Array,
}

/// Solves `a @ x == b` by least squares, for one matrix and a vector or matrix, **on the host**.
pub fn lstsq(a: impl Into<Expression>, b: impl Into<Expression>) -> Result<LeastSquares> {
    let (a, b) = promoted(asarray(a)?, asarray(b)?)?;
    if a.ndim() != 2 || !(1..=2).contains(&b.ndim()) {
        return Err(Error::shape(format!(
            "`lstsq` cannot take {a:?} and {b:?}; give a matrix, and a vector or matrix"
        )));
    }
    let ndim = b.ndim();
    let (a, b) = (
        Stack::new("lstsq", a, false)?,
        Stack::new("lstsq", if ndim == 1 { b.expand_dims(1)? } else { b }, false)?,
    );
    expect_rows(&a, &b)?;
    let (solution, rank, sizes) = factorize::lstsq(&a, &b)?;
    Ok(LeastSquares {
        solution: a.results(solution, &[a.columns, b.columns][..ndim], a.dtype)?,
        rank,
        singular_values: a.results(sizes, &[a.rows.min(a.columns)], a.dtype.real())?,
    })
}

/// What [`eigh`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Eigh {
    /// The eigenvalues, rising.
    pub eigenvalues: Array,
    /// The eigenvectors, one in each column.
    pub eigenvectors: Array,
}

/// The eigenvalues and eigenvectors of symmetric or Hermitian matrices, **on the host**. Only the
/// lower triangle is used, but all elements must be finite.
pub fn eigh(matrices: impl Into<Expression>) -> Result<Eigh> {
    let stack = Stack::new("eigh", asarray(matrices)?, true)?;
    let [values, vectors] = factorize::eigh(&stack)?;
    Ok(Eigh {
        eigenvalues: stack.results(values, &[stack.rows], stack.dtype.real())?,
        eigenvectors: stack.results(vectors, &[stack.rows; 2], stack.dtype)?,
    })
}

/// What [`svd`] finds: a matrix is `u * s @ vh`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Svd {
    /// The left singular vectors, one in each column.
    pub u: Array,
    /// The singular values, falling.
    pub s: Array,
    /// The conjugates of the right singular vectors, one in each row.
    pub vh: Array,
}

/// The thin singular value decomposition, NumPy's with `full_matrices=False`, **on the host**.
pub fn svd(matrices: impl Into<Expression>) -> Result<Svd> {
    let stack = Stack::new("svd", asarray(matrices)?, false)?;
    let [u, s, vh] = factorize::svd(&stack)?;
    let count = stack.rows.min(stack.columns);
    Ok(Svd {
        u: stack.results(u, &[stack.rows, count], stack.dtype)?,
        s: stack.results(s, &[count], stack.dtype.real())?,
        vh: stack.results(vh, &[count, stack.columns], stack.dtype)?,
    })
}
