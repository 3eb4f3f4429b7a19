//! Single numbers on the host, and their bytes in each element type.

use std::fmt;

use bytemuck::pod_read_unaligned as read;
use half::f16;
use num_complex::Complex;

use super::DType;
use super::promotion::{default_float, default_integer};
use crate::{Error, Result};

/// A Rust number. Like Python's, it has a family but no width: it takes that of the arrays that it
/// meets, so `&image * 0.5` keeps an `f32` image `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Number {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Complex(Complex<f64>),
}

macro_rules! numbers {
    ($variant:ident, $convert:expr, $($rust:ty),*) => {$(
        impl From<$rust> for Number {
            fn from(value: $rust) -> Self {
                Self::$variant($convert(value))
            }
        }
    )*};
}

numbers!(Bool, bool::from, bool);
numbers!(Integer, |value| value as i128, u8, i8, u16, i16, u32, i32, u64, i64, usize, isize);
numbers!(Float, f64::from, f16, f32, f64);
numbers!(Complex, |value: Complex<f32>| Complex::new(value.re.into(), value.im.into()), Complex<f32>);
numbers!(Complex, Complex::from, Complex<f64>);

impl Number {
    /// Its type when it meets an array of `other`, or nothing.
    pub(crate) fn dtype_beside(self, other: Option<DType>) -> Result<DType> {
        match (self, other) {
            (Self::Bool(_), _) => Ok(other.unwrap_or(DType::Bool)),
            (Self::Integer(_), None | Some(DType::Bool)) => default_integer(),
            (Self::Integer(_), Some(other)) => Ok(other),
            (Self::Float(_), _) => other.filter(|other| other.is_inexact()).map_or_else(default_float, Ok),
            (Self::Complex(_), _) => Self::Float(0.0).dtype_beside(other).map(DType::complex),
        }
    }

    pub(crate) fn complex(self) -> Complex<f64> {
        match self {
            Self::Bool(value) => f64::from(value).into(),
            Self::Integer(value) => (value as f64).into(),
            Self::Float(value) => value.into(),
            Self::Complex(value) => value,
        }
    }

    pub(crate) fn real(self) -> f64 {
        self.complex().re
    }

    /// The number as an integer. Floats are cut toward zero.
    pub(crate) fn integer(self) -> i128 {
        if let Self::Integer(value) = self { value } else { self.real() as i128 }
    }

    /// Whether `dtype` can hold it, if only rounded.
    pub(crate) fn fits(self, dtype: DType) -> bool {
        let in_range = |(least, most)| self.real().is_finite() && (least..=most).contains(&self.integer());
        (dtype.is_complex() || !matches!(self, Self::Complex(_)))
            && dtype.integer_range().is_none_or(in_range)
    }

    pub(crate) fn append_to(self, bytes: &mut Vec<u8>, dtype: DType) -> Result<()> {
        if !self.fits(dtype) {
            return Err(Error::of_type(format!(
                "{self} does not fit in {dtype}; convert the array with `astype` first"
            )));
        }
        let Complex { re, im } = self.complex();
        match dtype {
            DType::Bool => bytes.push(u8::from(re != 0.0)),
            DType::F16 => bytes.extend(f16::from_f64(re).to_le_bytes()),
            DType::F32 => bytes.extend((re as f32).to_le_bytes()),
            DType::F64 => bytes.extend(re.to_le_bytes()),
            DType::Complex64 => bytes.extend([re as f32, im as f32].into_iter().flat_map(f32::to_le_bytes)),
            DType::Complex128 => bytes.extend([re, im].into_iter().flat_map(f64::to_le_bytes)),
            _ => bytes.extend(&self.integer().to_le_bytes()[..dtype.size()]),
        }
        Ok(())
    }

    /// Reads the one element of `dtype` that `bytes` holds.
    pub(crate) fn from_bytes(bytes: &[u8], dtype: DType) -> Self {
        match dtype {
            DType::Bool => (bytes[0] != 0).into(),
            DType::U8 => read::<u8>(bytes).into(),
            DType::I8 => read::<i8>(bytes).into(),
            DType::U16 => read::<u16>(bytes).into(),
            DType::I16 => read::<i16>(bytes).into(),
            DType::U32 => read::<u32>(bytes).into(),
            DType::I32 => read::<i32>(bytes).into(),
            DType::U64 => read::<u64>(bytes).into(),
            DType::I64 => read::<i64>(bytes).into(),
            DType::F16 => read::<f16>(bytes).into(),
            DType::F32 => read::<f32>(bytes).into(),
            DType::F64 => read::<f64>(bytes).into(),
            DType::Complex64 => read::<Complex<f32>>(bytes).into(),
            DType::Complex128 => read::<Complex<f64>>(bytes).into(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) => fmt::Debug::fmt(value, f),
            Self::Complex(value) => value.fmt(f),
        }
    }
}
