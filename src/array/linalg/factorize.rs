//! Factorizes matrices with `faer`, in double precision. Results are in C order.

use faer::linalg::solvers::Solve;
use faer::traits::ComplexField;
use faer::{Mat, MatRef};

use super::stack::Stack;
use crate::array::view::View;
use crate::array::{DType, Number};
use crate::{Complex, Error, Result};

/// The real or the complex numbers.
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

impl Stack {
    /// Brings the matrices to the host. If they have no elements, it gives none.
    fn matrices<T: Field>(&self) -> Result<Vec<Mat<T>>> {
        let values = self.array.numbers(T::of)?;
        if let Some(value) =
            values.iter().map(|&value| value.into()).find(|value| !value.complex().is_finite())
        {
            return Err(Error::numerical(format!(
                "{:?} holds {value}; give matrices of finite numbers",
                self.array
            )));
        }
        let matrix = |values| MatRef::from_row_major_slice(values, self.rows, self.columns).to_owned();
        Ok(values.chunks((self.rows * self.columns).max(1)).map(matrix).collect())
    }
}

fn by_rows<T: Field>(matrix: MatRef<'_, T>) -> impl Iterator<Item = Number> {
    matrix.row_iter().flat_map(|row| row.iter().map(|&value| value.into()))
}

fn real_part<T: Field>(value: &T) -> f64 {
    Into::<Number>::into(*value).real()
}

fn diverged<E>(_: E) -> Error {
    Error::numerical(
        "the decomposition did not converge; scale the matrix so that its elements are nearer to 1",
    )
}

/// Gives the solution for each matrix of `b`, whose batch that of `a` broadcasts to.
pub(super) fn solve(a: &Stack, b: &Stack) -> Result<Vec<Number>> {
    if a.dtype.is_complex() { solutions::<Complex<f64>>(a, b) } else { solutions::<f64>(a, b) }
}

fn solutions<T: Field>(a: &Stack, b: &Stack) -> Result<Vec<Number>> {
    let mut values = Vec::new();
    // A matrix that is broadcast is factorized once.
    let all: Vec<_> = a.matrices::<T>()?.iter().map(Mat::partial_piv_lu).collect();
    let numbers = View::packed(&a.batch).broadcast(&b.batch).into_iter().flat_map(|view| view.positions());
    for (number, b) in numbers.zip(b.matrices::<T>()?) {
        let factors = &all[number];
        if factors
            .U()
            .diagonal()
            .column_vector()
            .iter()
            .any(|&pivot| !pivot.into().complex().norm().is_normal())
        {
            return Err(Error::numerical(format!(
                "matrix {number} is singular, so there is no one solution; use `lstsq`"
            )));
        }
        values.extend(by_rows(factors.solve(b).as_ref()));
    }
    Ok(values)
}

/// Gives the solution of least squares, the rank of `a`, and its singular values.
pub(super) fn lstsq(a: &Stack, b: &Stack) -> Result<(Vec<Number>, usize, Vec<Number>)> {
    if a.dtype.is_complex() { fit::<Complex<f64>>(a, b) } else { fit::<f64>(a, b) }
}

fn fit<T: Field>(a: &Stack, b: &Stack) -> Result<(Vec<Number>, usize, Vec<Number>)> {
    let Some(matrix) = a.matrices::<T>()?.pop() else { return Ok(Default::default()) };
    let factors = matrix.thin_svd().map_err(diverged)?;
    let sizes: Vec<f64> = factors.S().column_vector().iter().map(real_part).collect();
    let precision = if a.dtype.real() == DType::F64 { f64::EPSILON } else { f32::EPSILON.into() };
    let rank =
        sizes.iter().take_while(|&&size| size > sizes[0] * precision * a.rows.max(a.columns) as f64).count();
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

/// Gives the eigenvalues and the eigenvectors.
pub(super) fn eigh(stack: &Stack) -> Result<[Vec<Number>; 2]> {
    if stack.dtype.is_complex() { eigen_parts::<Complex<f64>>(stack) } else { eigen_parts::<f64>(stack) }
}

fn eigen_parts<T: Field>(stack: &Stack) -> Result<[Vec<Number>; 2]> {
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

/// Gives `u`, `s` and `vh`.
pub(super) fn svd(stack: &Stack) -> Result<[Vec<Number>; 3]> {
    if stack.dtype.is_complex() {
        singular_parts::<Complex<f64>>(stack)
    } else {
        singular_parts::<f64>(stack)
    }
}

fn singular_parts<T: Field>(stack: &Stack) -> Result<[Vec<Number>; 3]> {
    let (mut u, mut s, mut vh) = (Vec::new(), Vec::new(), Vec::new());
    for matrix in stack.matrices::<T>()? {
        let found = matrix.thin_svd().map_err(diverged)?;
        u.extend(by_rows(found.U()));
        s.extend(found.S().column_vector().iter().map(real_part).map(Number::Float));
        vh.extend(by_rows(found.V().adjoint().to_owned().as_ref()));
    }
    Ok([u, s, vh])
}
