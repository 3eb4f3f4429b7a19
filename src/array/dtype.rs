//! Element types.

use std::fmt;

/// A Rust type that arrays can hold. It is implemented for the types in [`DType`] alone.
pub trait Element: bytemuck::Pod + Send + Sync + sealed::Sealed {
    /// This type, as a value.
    const DTYPE: DType;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! dtypes {
    ($($variant:ident $rust:ty, $short:literal, $numpy:literal;)*) => {
        /// The type of an array's elements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DType {
            $(#[doc = concat!("`", $short, "`, NumPy's `", $numpy, "`.")] $variant,)*
        }

        impl DType {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// Bytes per element.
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
        }

        $(
            impl sealed::Sealed for $rust {}
            impl Element for $rust {
                const DTYPE: DType = DType::$variant;
            }
        )*
    };
}

dtypes! {
    U8 u8, "u8", "uint8";
    I8 i8, "i8", "int8";
    U16 u16, "u16", "uint16";
    I16 i16, "i16", "int16";
    U32 u32, "u32", "uint32";
    I32 i32, "i32", "int32";
    U64 u64, "u64", "uint64";
    I64 i64, "i64", "int64";
    F16 half::f16, "f16", "float16";
    F32 f32, "f32", "float32";
    F64 f64, "f64", "float64";
}

impl DType {
    /// Whether this is a floating-point type.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub(crate) const fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The least and greatest value of an integer type.
    pub(crate) fn integer_range(self) -> Option<(i128, i128)> {
        let count = 1 << (8 * self.size());
        let least = if self.is_signed_integer() { -count / 2 } else { 0 };
        (!self.is_float()).then_some((least, least + count - 1))
    }

    /// The values shown as black and white when nothing else is said: the whole range of an
    /// integer type, and 0 to 1 for floats.
    pub(crate) fn display_range(self) -> (f64, f64) {
        self.integer_range().map_or((0.0, 1.0), |(least, most)| (least as f64, most as f64))
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
