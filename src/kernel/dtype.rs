//! Element types.

use std::fmt;
use std::str::FromStr;

use num_complex::Complex;

use crate::{Error, Result};

/// A Rust type that arrays can hold. It is implemented for the types in [`DType`] alone.
pub trait Element: bytemuck::NoUninit + bytemuck::CheckedBitPattern + Send + Sync + sealed::Sealed {
    /// This type, as a value.
    const DTYPE: DType;
}

mod sealed {
    pub trait Sealed: Sized {
        /// The same bits, as a type for which all bits are valid.
        type Raw: bytemuck::Pod + Send + Sync;

        fn into_raw(values: Vec<Self>) -> Vec<Self::Raw>;
    }
}

macro_rules! dtypes {
    ($($variant:ident $rust:ty, $raw:ty, $short:literal, $numpy:literal, $kind:literal;)*) => {
        /// The type of an array's elements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`", stringify!($rust), "`, NumPy's `", $numpy, "`.")] $variant,)*
        }

        impl DType {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// The bytes in one element.
            pub const fn size(self) -> usize {
                match self { $(Self::$variant => size_of::<$rust>(),)* }
            }

            /// NumPy's name for it, such as `uint8`.
            pub const fn numpy_name(self) -> &'static str {
                match self { $(Self::$variant => $numpy,)* }
            }

            pub(crate) const fn name(self) -> &'static str {
                match self { $(Self::$variant => $short,)* }
            }

            /// NumPy's letter for its family: `b`, `u`, `i`, `f` or `c`.
            pub(crate) const fn kind(self) -> char {
                match self { $(Self::$variant => $kind,)* }
            }
        }

        $(
            impl sealed::Sealed for $rust {
                type Raw = $raw;

                fn into_raw(values: Vec<Self>) -> Vec<$raw> {
                    bytemuck::cast_vec(values)
                }
            }

            impl Element for $rust {
                const DTYPE: DType = DType::$variant;
            }
        )*
    };
}

dtypes! {
    U8 u8, u8, "u8", "uint8", 'u';
    I8 i8, i8, "i8", "int8", 'i';
    U16 u16, u16, "u16", "uint16", 'u';
    I16 i16, i16, "i16", "int16", 'i';
    U32 u32, u32, "u32", "uint32", 'u';
    I32 i32, i32, "i32", "int32", 'i';
    U64 u64, u64, "u64", "uint64", 'u';
    I64 i64, i64, "i64", "int64", 'i';
    F16 half::f16, half::f16, "f16", "float16", 'f';
    F32 f32, f32, "f32", "float32", 'f';
    F64 f64, f64, "f64", "float64", 'f';
    Bool bool, u8, "bool", "bool", 'b';
    Complex64 Complex<f32>, Complex<f32>, "complex64", "complex64", 'c';
    Complex128 Complex<f64>, Complex<f64>, "complex128", "complex128", 'c';
}

impl DType {
    /// The types that an image can have: the integers and the floats.
    pub(crate) const PIXELS: &[Self] = Self::ALL.split_at(11).0;

    /// Whether this is a real floating-point type.
    pub const fn is_float(self) -> bool {
        self.kind() == 'f'
    }

    /// Whether this is a signed or unsigned integer type.
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), 'i' | 'u')
    }

    /// Whether this is a complex type.
    pub const fn is_complex(self) -> bool {
        self.kind() == 'c'
    }

    /// Whether this is a float or a complex type.
    pub const fn is_inexact(self) -> bool {
        self.is_float() || self.is_complex()
    }

    /// Whether this is a signed integer type.
    pub const fn is_signed_integer(self) -> bool {
        self.kind() == 'i'
    }

    pub(crate) fn of_kind(kind: char, size: usize) -> Option<Self> {
        Self::ALL.iter().copied().find(|dtype| (dtype.kind(), dtype.size()) == (kind, size))
    }

    /// The type of a complex number's parts. Any other type gives itself.
    #[must_use]
    pub const fn real(self) -> Self {
        match self {
            Self::Complex64 => Self::F32,
            Self::Complex128 => Self::F64,
            other => other,
        }
    }

    /// The complex type that holds this float.
    pub(crate) fn complex(self) -> Self {
        if self.real() == Self::F64 { Self::Complex128 } else { Self::Complex64 }
    }

    /// The type of at least 32 bits that kernels compute in.
    pub const fn widened(self) -> Self {
        match self {
            Self::Bool | Self::U8 | Self::U16 => Self::U32,
            Self::I8 | Self::I16 => Self::I32,
            Self::F16 => Self::F32,
            other => other,
        }
    }

    /// The type that an image holds these values in: `U8` for `Bool`, and else this type.
    #[must_use]
    pub fn as_pixel(self) -> Self {
        if self == Self::Bool { Self::U8 } else { self }
    }

    /// The least and greatest value of an integer type.
    pub fn integer_range(self) -> Option<(i128, i128)> {
        self.is_integer().then(|| {
            let count = 1 << (8 * self.size());
            let least = if self.is_signed_integer() { -count / 2 } else { 0 };
            (least, least + count - 1)
        })
    }

    /// The values shown as black and white when nothing else is said: the whole range of an
    /// integer type, and 0 to 1 for floats.
    pub fn display_range(self) -> (f64, f64) {
        self.integer_range().map_or((0.0, 1.0), |(least, most)| (least as f64, most as f64))
    }
}

impl FromStr for DType {
    type Err = Error;

    /// Takes Rust's name, such as `u8`, or NumPy's, such as `uint8`.
    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase();
        let found = Self::ALL
            .iter()
            .copied()
            .find(|dtype| [dtype.name(), dtype.numpy_name()].contains(&name.as_str()));
        found.ok_or_else(|| Error::unknown("element type", &name, Self::ALL.iter().map(|dtype| dtype.name())))
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
