//! How elements appear in generated WGSL.
//!
//! An element has two forms. Its *words* hold its bits in 32-bit types, which every device has; that
//! is enough to move it. Its *value* is in the type that arithmetic needs. `shaders/array/library/types.wgsl`
//! has `value_TYPE` and `words_TYPE`, which convert between them.

use std::sync::Arc;

use crate::Result;
use crate::array::{DType, Number};
use crate::kernel::{Form, Piece, Reach, Scalar, Shader, Wgsl, listed};

pub(crate) fn words_type(dtype: DType) -> &'static str {
    match dtype {
        DType::Complex64 => "vec2<f32>",
        DType::Complex128 => "vec4<u32>",
        _ if dtype.size() == 8 => "vec2<u32>",
        _ => dtype.widened().name(),
    }
}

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

/// `raw_NAME` and `raw4_NAME`, which give the words of what the composer loads.
pub(super) fn raw_loads(name: &str, dtype: DType, singly: bool, by_fours: bool) -> String {
    let (words, mut text) = (words_type(dtype), String::new());
    let of = |pixel: String| match dtype {
        DType::Complex128 => format!("vec4({pixel}[0], {pixel}[1])"),
        _ if dtype.real().size() == 8 => format!("{pixel}[0]"),
        _ => pixel,
    };
    if singly {
        text += &format!(
            "fn raw_{name}(i: u32) -> {words} {{ let v = load_{name}(i); return {}; }}\n",
            of("v".into())
        );
    }
    if by_fours {
        let four = listed(4, |position| of(format!("v[{position}]")));
        text += &format!(
            "fn raw4_{name}(q: u32) -> array<{words}, 4> {{ let v = load4_{name}(q); return array({four}); }}\n"
        );
    }
    text
}

/// The composer's pixel that holds the words named `words`.
pub(super) fn pixel_of(words: &str, dtype: DType) -> String {
    match dtype {
        DType::Complex128 => format!("array({words}.xy, {words}.zw)"),
        _ if dtype.real().size() == 8 => format!("array({words})"),
        _ => words.into(),
    }
}

/// The uniforms of a generated piece.
#[derive(Clone, Default)]
pub(crate) struct Parameters {
    names: Vec<(String, DType)>,
    values: Vec<Scalar>,
}

impl Parameters {
    pub fn set(&mut self, name: &str, value: Scalar) {
        self.names.push((name.into(), value.dtype));
        self.values.push(value);
    }

    /// Adds a word, and gives the WGSL that reads it.
    pub fn word(&mut self, value: u32) -> String {
        let name = format!("p{}", self.values.len());
        self.set(&name, value.into());
        format!("params.{name}")
    }

    /// Adds one element, and gives the WGSL of its words.
    pub fn element(&mut self, bytes: &[u8], dtype: DType) -> String {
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

    /// The piece of `text`, and the values of its uniforms.
    pub(super) fn into_piece(
        self,
        text: String,
        form: Form,
        inputs: impl Iterator<Item = (String, DType, Reach)>,
        output: DType,
    ) -> Result<(Arc<Piece>, Vec<Scalar>)> {
        let (inputs, reach) = inputs.map(|(name, dtype, reach)| ((name, dtype.layout()), reach)).unzip();
        let shader = Shader {
            pinned: Vec::new(),
            wgsl: Wgsl::from(text),
            form,
            inputs,
            output: output.layout(),
            constants: Vec::new(),
            parameters: self.names,
            reach: Some(reach),
        };
        Ok((Piece::checked(shader)?, self.values))
    }
}
