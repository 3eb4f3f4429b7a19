//! What functions take, and what element-wise ones give.

use half::f16;
use num_complex::Complex;

use super::{Array, DType, Element, Number};
use crate::Result;

/// An array, a [`Number`], or the error that stopped one from being made.
///
/// Operators cannot return a `Result` and still be chained, so they and the other element-wise
/// functions return this. [`asarray`], or any function that returns a `Result`, reports the first
/// error in it. Arrays, numbers, vectors and `Result<Array>` all convert to it.
#[derive(Debug)]
#[must_use = "pass it to `asarray` to get its array or its error"]
pub struct Expression(pub(super) Result<Term>);

#[derive(Clone, Debug)]
pub(super) enum Term {
    Array(Array),
    Number(Number),
}

/// The array of an expression, or the first error in it. Nothing is copied or computed.
pub fn asarray(value: impl Into<Expression>) -> Result<Array> {
    match value.into().0? {
        Term::Array(array) => Ok(array),
        Term::Number(number) => Array::scalar(number, number.dtype_beside(None)?),
    }
}

impl Expression {
    /// See [`Array::astype`].
    pub fn astype(self, dtype: DType) -> Self {
        self.0.and_then(|term| term.cast(dtype)).into()
    }
}

impl Term {
    pub fn cast(&self, dtype: DType) -> Result<Array> {
        match self {
            Self::Array(array) => array.astype(dtype),
            Self::Number(number) => Array::scalar(*number, dtype),
        }
    }

    /// The type that all of `terms` promote to. Numbers count only for their family.
    pub fn common_type(terms: &[Self]) -> Result<DType> {
        let arrays = terms
            .iter()
            .filter_map(|term| if let Self::Array(array) = term { Some(array.dtype) } else { None });
        let mut common = arrays.reduce(DType::promote);
        for term in terms {
            if let Self::Number(number) = term {
                common = Some(number.dtype_beside(common)?);
            }
        }
        Ok(common.unwrap_or(DType::Bool))
    }
}

/// Both as arrays of their common type.
pub(super) fn promoted(a: impl Into<Expression>, b: impl Into<Expression>) -> Result<(Array, Array)> {
    let terms = [a.into().0?, b.into().0?];
    let dtype = Term::common_type(&terms)?;
    Ok((terms[0].cast(dtype)?, terms[1].cast(dtype)?))
}

impl From<Array> for Expression {
    fn from(array: Array) -> Self {
        Self(Ok(Term::Array(array)))
    }
}

impl From<&Array> for Expression {
    fn from(array: &Array) -> Self {
        array.clone().into()
    }
}

impl From<Result<Array>> for Expression {
    fn from(array: Result<Array>) -> Self {
        Self(array.map(Term::Array))
    }
}

impl<T: Element> From<Vec<T>> for Expression {
    fn from(values: Vec<T>) -> Self {
        Array::from(values).into()
    }
}

impl<T: Element, const N: usize> From<[T; N]> for Expression {
    fn from(values: [T; N]) -> Self {
        values.to_vec().into()
    }
}

macro_rules! numbers {
    ($($rust:ty),*) => {$(
        impl From<$rust> for Expression {
            fn from(number: $rust) -> Self {
                Self(Ok(Term::Number(number.into())))
            }
        }
    )*};
}

numbers!(
    Number,
    bool,
    u8,
    i8,
    u16,
    i16,
    u32,
    i32,
    u64,
    i64,
    usize,
    isize,
    f16,
    f32,
    f64,
    Complex<f32>,
    Complex<f64>
);
