//! Solving and decomposing, on the host with `faer`, in double precision.
//!
//! These wait for the device and bring the matrices over. The result has their type, or for
//! integers the default float.

use faer::linalg::solvers::Solve;
use faer::traits::ComplexField;
use faer::{Mat, MatRef};

use crate::array::expression::promoted;
use crate::array::shape::checked_size;
use crate::array::view::View;
use crate::array::{Array, DType, Expression, Number, asarray, broadcast_shapes};
use crate::{Complex, Error, Result};

trait Field: ComplexField<Real = f64> + Copy + Into<Number> {
    fn of(number: Number) -> Self;
}

impl Field for f64 {
    fn of(number: Number) -> Self {
        number.real()
    }
}

impl Field for Complex<f64> {
    fn of(number: Number) -> Self {
        number.complex()
    }
}

/// Matrices in the last two axes of an array.
struct Stack {
    array: Array,
    batch: Vec<usize>,
    rows: usize,
    columns: usize,
    /// That of results.
    dtype: DType,
}

impl Stack {
    fn new(operation: &str, array: Array, must_be_square: bool) -> Result<Self> {
        match *array.shape() {
            [ref batch @ .., rows, columns] if rows == columns || !must_be_square => {
                Ok(Self { batch: batch.to_vec(), rows, columns, dtype: array.dtype().for_fraction()?, array })
            }
            _ => Err(Error::shape(format!(
                "`{operation}` cannot take the shape {:?}; give {}matrices in the last two axes",
                array.shape(),
                if must_be_square { "square " } else { "" }
            ))),
        }
    }

    /// None, if they have no elements.
    fn matrices<T: Field>(&self) -> Result<Vec<Mat<T>>> {
        let values = self.array.numbers(T::of)?;
        if let Some(value) =
            values.iter().map(|&value| value.into()).find(|value| !value.complex().is_finite())
        {
            return Err(Error::invalid(format!(
                "{:?} holds {value}; give matrices of finite numbers",
                self.array
            )));
        }
        let matrix = |values| MatRef::from_row_major_slice(values, self.rows, self.columns).to_owned();
        Ok(values.chunks((self.rows * self.columns).max(1)).map(matrix).collect())
    }

    /// One result of shape `each` for each matrix. Those that `values` lacks are zero.
    fn results(&self, values: Vec<Number>, each: &[usize], dtype: DType) -> Result<Array> {
        let shape = [&self.batch, each].concat();
        let values = values.into_iter().chain(std::iter::repeat(0.into())).take(checked_size(&shape)?);
        Array::from_numbers(values, &shape, dtype)
    }
}

fn by_rows<T: Field>(matrix: MatRef<'_, T>) -> impl Iterator<Item = Number> {
    matrix.row_iter().flat_map(|row| row.iter().map(|&value| value.into()))
}

fn real_part<T: Field>(value: &T) -> f64 {
    Into::<Number>::into(*value).real()
}

fn diverged<E>(_: E) -> Error {
    Error::invalid(
        "the decomposition did not converge; scale the matrix so that its elements are nearer to 1",
    )
}

/// The `x` with `a @ x == b`, for square `a`, **on the host**.
///
/// `b` is one vector, or matrices whose leading axes broadcast with those of `a`.
pub fn solve(a: impl Into<Expression>, b: impl Into<Expression>) -> Result<Array> {
    fn solutions<T: Field>(a: &Stack, b: &Stack) -> Result<Vec<Number>> {
        let mut values = Vec::new();
        // A matrix that is broadcast is factorized once.
        let all: Vec<_> = a.matrices::<T>()?.iter().map(Mat::partial_piv_lu).collect();
        let numbers =
            View::packed(&a.batch).broadcast(&b.batch).into_iter().flat_map(|view| view.positions());
        for (number, b) in numbers.zip(b.matrices::<T>()?) {
            let factors = &all[number];
            if factors
                .U()
                .diagonal()
                .column_vector()
                .iter()
                .any(|&pivot| !pivot.into().complex().norm().is_normal())
            {
                return Err(Error::invalid(format!(
                    "matrix {number} is singular, so there is no one solution; use `lstsq`"
                )));
            }
            values.extend(by_rows(factors.solve(b).as_ref()));
        }
        Ok(values)
    }

    let (a, b) = promoted(asarray(a)?, asarray(b)?)?;
    let is_vector = b.ndim() == 1;
    let (a, b) = (
        Stack::new("solve", a, true)?,
        Stack::new("solve", if is_vector { b.expand_dims(1)? } else { b }, false)?,
    );
    expect_rows(&a, &b)?;
    let batch = broadcast_shapes(&[&a.batch, &b.batch])?;
    let b = Stack::new("solve", b.array.broadcast_to(&[&batch[..], &[b.rows, b.columns]].concat())?, false)?;
    let values =
        if a.dtype.is_complex() { solutions::<Complex<f64>>(&a, &b)? } else { solutions::<f64>(&a, &b)? };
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
    /// Those of `a`, falling.
    pub singular_values: Array,
}

/// Solves `a @ x == b` by least squares, for one matrix and a vector or matrix, **on the host**.
pub fn lstsq(a: impl Into<Expression>, b: impl Into<Expression>) -> Result<LeastSquares> {
    fn fit<T: Field>(a: &Stack, b: &Stack) -> Result<(Vec<Number>, usize, Vec<Number>)> {
        let Some(matrix) = a.matrices::<T>()?.pop() else { return Ok(Default::default()) };
        let factors = matrix.thin_svd().map_err(diverged)?;
        let sizes: Vec<f64> = factors.S().column_vector().iter().map(real_part).collect();
        let precision = if a.dtype.real() == DType::F64 { f64::EPSILON } else { f32::EPSILON.into() };
        let rank = sizes
            .iter()
            .take_while(|&&size| size > sizes[0] * precision * a.rows.max(a.columns) as f64)
            .count();
        let solution = b.matrices::<T>()?.pop().map(|b| {
            let parts = factors.U().subcols(0, rank).adjoint() * b;
            factors.V().subcols(0, rank)
                * Mat::from_fn(rank, parts.ncols(), |k, column| {
                    parts[(k, column)] * T::of(sizes[k].recip().into())
                })
        });
        let solution = solution.iter().flat_map(|solution| by_rows(solution.as_ref())).collect();
        Ok((solution, rank, sizes.into_iter().map(Number::Float).collect()))
    }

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
    let (solution, rank, sizes) =
        if a.dtype.is_complex() { fit::<Complex<f64>>(&a, &b)? } else { fit::<f64>(&a, &b)? };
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
    /// Rising.
    pub eigenvalues: Array,
    /// One in each column.
    pub eigenvectors: Array,
}

/// The eigenvalues and eigenvectors of symmetric or Hermitian matrices, **on the host**. Only the
/// lower triangle is used, but all elements must be finite.
pub fn eigh(matrices: impl Into<Expression>) -> Result<Eigh> {
    fn parts<T: Field>(stack: &Stack) -> Result<[Vec<Number>; 2]> {
        let (mut values, mut vectors) = (Vec::new(), Vec::new());
        for mut matrix in stack.matrices::<T>()? {
            // As in NumPy, the diagonal is taken to be real.
            matrix
                .diagonal_mut()
                .column_vector_mut()
                .iter_mut()
                .for_each(|value| *value = T::of(real_part(value).into()));
            let found = matrix.self_adjoint_eigen(faer::Side::Lower).map_err(diverged)?;
            values.extend(found.S().column_vector().iter().map(real_part).map(Number::Float));
            vectors.extend(by_rows(found.U()));
        }
        Ok([values, vectors])
    }

    let stack = Stack::new("eigh", asarray(matrices)?, true)?;
    let [values, vectors] =
        if stack.dtype.is_complex() { parts::<Complex<f64>>(&stack)? } else { parts::<f64>(&stack)? };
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
    fn parts<T: Field>(stack: &Stack) -> Result<[Vec<Number>; 3]> {
        let (mut u, mut s, mut vh) = (Vec::new(), Vec::new(), Vec::new());
        for matrix in stack.matrices::<T>()? {
            let found = matrix.thin_svd().map_err(diverged)?;
            u.extend(by_rows(found.U()));
            s.extend(found.S().column_vector().iter().map(real_part).map(Number::Float));
            vh.extend(by_rows(found.V().adjoint().to_owned().as_ref()));
        }
        Ok([u, s, vh])
    }

    let stack = Stack::new("svd", asarray(matrices)?, false)?;
    let [u, s, vh] =
        if stack.dtype.is_complex() { parts::<Complex<f64>>(&stack)? } else { parts::<f64>(&stack)? };
    let count = stack.rows.min(stack.columns);
    Ok(Svd {
        u: stack.results(u, &[stack.rows, count], stack.dtype)?,
        s: stack.results(s, &[count], stack.dtype.real())?,
        vh: stack.results(vh, &[count, stack.columns], stack.dtype)?,
    })
}
