//! How elements appear in generated WGSL.
//!
//! An element has two forms. Its *words* hold its bits in 32-bit types, which every device has; that
//! is enough to move it. Its *value* is in the type that arithmetic needs. `shaders/array/library/types.wgsl`
//! has `value_TYPE` and `words_TYPE`, which convert between them.

use crate::array::{DType, Number};
use crate::kernel::{Parameters, listed};

/// The WGSL type of an element's words.
pub(crate) fn words_type(dtype: DType) -> &'static str {
    match dtype {
        DType::Complex64 => "vec2<f32>",
        DType::Complex128 => "vec4<u32>",
        _ if dtype.size() == 8 => "vec2<u32>",
        _ => dtype.widened().name(),
    }
}

/// The WGSL type of an element's value.
pub(crate) fn value_type(dtype: DType) -> &'static str {
    match dtype {
        DType::Bool => "bool",
        DType::Complex64 => "vec2<f32>",
        DType::Complex128 => "vec2<f64>",
        _ => dtype.widened().name(),
    }
}

/// How the names of the library's functions for this type end.
pub(crate) fn family(dtype: DType) -> &'static str {
    match dtype {
        DType::Complex64 => "complex_f32",
        DType::Complex128 => "complex_f64",
        _ => value_type(dtype),
    }
}

/// Writes the words that the composer's pixel named `pixel` holds.
pub(super) fn words_of(pixel: &str, dtype: DType) -> String {
    match dtype {
        DType::Complex128 => format!("vec4({pixel}[0], {pixel}[1])"),
        _ if dtype.real().size() == 8 => format!("{pixel}[0]"),
        _ => pixel.into(),
    }
}

/// Writes the composer's pixel that holds the words named `words`.
pub(super) fn pixel_of(words: &str, dtype: DType) -> String {
    match dtype {
        DType::Complex128 => format!("array({words}.xy, {words}.zw)"),
        _ if dtype.real().size() == 8 => format!("array({words})"),
        _ => words.into(),
    }
}

impl Parameters {
    /// Adds one element, and gives the WGSL of its words.
    pub(super) fn element(&mut self, bytes: &[u8], dtype: DType) -> String {
        let number = Number::from_bytes(bytes, dtype);
        let words = match dtype {
            DType::F16 => vec![(number.real() as f32).to_bits()],
            _ if dtype.size() < 4 => vec![number.integer() as u32],
            _ => bytemuck::pod_collect_to_vec(bytes),
        };
        let listed = listed(words.len(), |word| self.word(words[word]));
        match words.len() {
            1 => format!("bitcast<{}>({listed})", words_type(dtype)),
            count => format!("bitcast<{}>(vec{count}({listed}))", words_type(dtype)),
        }
    }
}
