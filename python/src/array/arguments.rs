//! Python values as the array library's arguments.

use cineflow::array::fft::{self, Norm};
use cineflow::array::{Axes, Expression, Index, MatrixNorm, Number, Overlap, PadMode, Side, keepdims};
use cineflow::kernel::Scalar;
use cineflow::{Array, Complex, DType};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyFloat, PySlice};

use super::Dense;

/// An argument from Python. This stands in for `FromPyObject`, which this crate may not implement for
/// another's types.
pub trait Given: Sized + Send + 'static {
    fn given(value: &Bound<PyAny>) -> PyResult<Self>;
}

macro_rules! extracted {
    ($($type:ty),*) => {$(
        impl Given for $type {
            fn given(value: &Bound<PyAny>) -> PyResult<Self> {
                value.extract()
            }
        }
    )*};
}

extracted!(bool, isize, f64, String, (f64, f64));

impl Given for usize {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        let count: isize = value.extract()?;
        count.try_into().map_err(|_| {
            PyValueError::new_err(format!("a length or count cannot be {count}; give 0 or more"))
        })
    }
}

impl<T: Given> Given for Option<T> {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        (!value.is_none()).then(|| T::given(value)).transpose()
    }
}

impl<T: Given> Given for Vec<T> {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        value.try_iter()?.map(|item| T::given(&item?)).collect()
    }
}

impl Given for DType {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        let name: String =
            value.py().import("numpy")?.call_method1("dtype", (value,))?.getattr("name")?.extract()?;
        name.parse().map_err(|_| {
            PyTypeError::new_err(format!("an array cannot hold {name}; give it numbers or truth values"))
        })
    }
}

impl Given for Number {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        Ok(match () {
            () if value.is_instance_of::<PyBool>() => Self::Bool(value.extract()?),
            () if value.is_instance_of::<PyFloat>() => Self::Float(value.extract()?),
            () if let Ok(value) = value.cast::<PyComplex>() => {
                Self::Complex(Complex::new(value.real(), value.imag()))
            }
            () => Self::Integer(value.extract()?),
        })
    }
}

impl Given for Array {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        value.cast::<Dense>()?.get().value()
    }
}

impl Given for Expression {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        match value.is_instance_of::<Dense>() {
            true => Array::given(value).map(Self::from),
            false => Number::given(value).map(Self::from),
        }
    }
}

/// Python gives the axes or `None`, and whether they are kept.
impl Given for Axes {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        let (listed, are_kept): (Option<Vec<isize>>, bool) = value.extract()?;
        let axes = listed.map_or((..).into(), |listed| Self::from(&listed[..]));
        Ok(if are_kept { keepdims(axes) } else { axes })
    }
}

/// Python gives the axes, the lengths and the norm.
impl Given for fft::Options {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        let options = fft::over(Axes::given(&value.get_item(0)?)?).norm(Norm::given(&value.get_item(2)?)?);
        Ok(Option::<Vec<usize>>::given(&value.get_item(1)?)?.into_iter().fold(options, Self::lengths))
    }
}

impl Given for Index {
    fn given(value: &Bound<PyAny>) -> PyResult<Self> {
        let end = |name: &str| -> PyResult<Option<isize>> {
            Ok(value
                .getattr(name)?
                .extract::<Option<i128>>()?
                .map(|end| end.clamp(-isize::MAX as i128, isize::MAX as i128) as isize))
        };
        Ok(match () {
            () if value.is_none() => Self::NewAxis,
            () if value.is(value.py().Ellipsis()) => Self::Ellipsis,
            () if value.is_instance_of::<PySlice>() => {
                Self::Slice { start: end("start")?, stop: end("stop")?, step: end("step")?.unwrap_or(1) }
            }
            () => Self::At(value.extract()?),
        })
    }
}

macro_rules! choices {
    ($($type:ident $what:literal { $($name:literal => $choice:expr),* } $(else $other:expr)?;)*) => {$(
        impl Given for $type {
            fn given(value: &Bound<PyAny>) -> PyResult<Self> {
                match value.str()?.to_str()? {
                    $($name => Ok($choice),)*
                    $(_ if let Ok(number) = Number::given(value) => Ok($other(number)),)?
                    other => Err(PyValueError::new_err(format!("`{}` cannot be `{other}`; give one of {}", $what, [$($name),*].join(", ")))),
                }
            }
        }
    )*};
}

choices! {
    Overlap "mode" { "full" => Self::Full, "same" => Self::Same, "valid" => Self::Valid };
    Side "side" { "left" => Self::Left, "right" => Self::Right };
    Norm "norm" { "backward" => Self::Backward, "ortho" => Self::Ortho, "forward" => Self::Forward };
    MatrixNorm "ord" { "fro" => Self::Frobenius, "nuc" => Self::Nuclear, "1" => Self::One, "2" => Self::Two, "inf" => Self::Infinity };
    PadMode "mode" { "constant" => Self::ZEROS, "edge" => Self::Edge, "reflect" => Self::Reflect, "symmetric" => Self::Symmetric, "wrap" => Self::Wrap } else Self::Constant;
}

/// A number for a kernel, from its type's letter and its value.
pub fn scalar((letter, value): (char, f64)) -> Scalar {
    match letter {
        'u' => (value as u32).into(),
        'i' => (value as i32).into(),
        _ => (value as f32).into(),
    }
}
