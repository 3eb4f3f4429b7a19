//! One piece of WGSL with everything that is baked into its code.

use super::dtype::DType;
use super::layout::Layout;
use super::wgsl::Wgsl;

/// A number for a kernel: a `u32`, an `i32` or an `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub(crate) dtype: DType,
    pub(crate) bits: u32,
}

macro_rules! scalars {
    ($($rust:ty => $dtype:ident),*) => {$(
        impl From<$rust> for Scalar {
            fn from(value: $rust) -> Self {
                Self { dtype: DType::$dtype, bits: bytemuck::cast(value) }
            }
        }
    )*};
}

scalars!(u32 => U32, i32 => I32, f32 => F32);

impl Scalar {
    pub(crate) fn real(self) -> f64 {
        match self.dtype {
            DType::F32 => f32::from_bits(self.bits).into(),
            DType::I32 => self.bits.cast_signed().into(),
            _ => self.bits.into(),
        }
    }

    pub(super) fn literal(self) -> String {
        match self.dtype {
            DType::F32 => format!("{:e}f", f32::from_bits(self.bits)),
            DType::Bool => (self.bits != 0).to_string(),
            DType::I32 => format!("i32({})", self.bits.cast_signed()),
            _ => format!("{}u", self.bits),
        }
    }
}

/// What a piece's text defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// `fn pixel`, the value of one output pixel.
    Pixel,
    /// `fn source`, the position in the only input that an output pixel is copied from.
    Remap,
    /// The text is empty. The result is the only input, in the output's element type.
    Convert,
    /// A `@compute` entry point.
    Compute,
    /// `cf_get` and `cf_get4` themselves.
    Elements,
}

/// How a piece reads one input. This decides whether the input's producer may be fused into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    /// It reads each pixel at the position that it makes.
    Same,
    /// It reads about one pixel, anywhere, for each that it makes.
    Once,
    /// It reads several pixels for each that it makes.
    Many,
    /// It reads so many that the input must be in a buffer.
    Stored,
    /// It does not read it: its output starts as this input, and it changes only some pixels.
    Initial,
}

/// Equal shaders give equal code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shader {
    pub wgsl: Wgsl,
    pub form: Form,
    pub inputs: Vec<(String, Layout)>,
    pub output: Layout,
    pub constants: Vec<(String, Scalar)>,
    /// The members of `params`, whose values come with each dispatch.
    pub parameters: Vec<(String, DType)>,
    /// How generated text reads each input. An author's text has `None`: it is checked, and this
    /// is worked out from it.
    pub reach: Option<Vec<Reach>>,
    /// Inputs of an author's text whose reach is not to be worked out.
    pub pinned: Vec<(usize, Reach)>,
    /// The bit that it sets in the device's notes when a value does not fit the output's type.
    pub note: Option<u32>,
    /// Its author says that it writes workgroup memory before reading it.
    pub is_unzeroed: bool,
}

impl Shader {
    pub(super) fn is_generated(&self) -> bool {
        self.reach.is_some()
    }

    /// WGSL promises authors zeroed workgroup memory. Generated code writes it before reading.
    pub(super) fn expects_zeros(&self) -> bool {
        !self.is_generated() && !self.is_unzeroed
    }
}
