//! Copies, in the same element type or another.

use crate::array::lazy::{Formula, value_type, words_type};
use crate::array::{Array, DType};
use crate::kernel::converted;
use crate::{Error, Gpu, Result};

impl Array {
    /// The elements in C order, in memory of their own.
    ///
    /// `clone` is enough to change one array and not another. A copy of a small view lets go of the
    /// large array behind it.
    pub fn copy(&self) -> Result<Self> {
        Formula::on_words("a").apply(&[self], self.dtype)
    }

    /// The elements as another type, by NumPy's rules: floats are cut toward zero, integers wrap,
    /// and whatever is not zero is `true`. If the type is the same, nothing is copied.
    ///
    /// A float that the integer type cannot hold gives some integer. Complex numbers do not become
    /// real ones. Between integers, and to any float, this also works on a device that lacks the type.
    pub fn astype(&self, dtype: DType) -> Result<Self> {
        let from = self.dtype;
        if from == dtype {
            return Ok(self.clone());
        }
        if from.is_complex() && !dtype.is_complex() && dtype != DType::Bool {
            return Err(Error::of_type(format!(
                "{from} as {dtype} would lose the imaginary part; take `real` or `abs` first"
            )));
        }
        let gpu = Gpu::current()?;
        if !from.is_inexact() && !dtype.is_inexact() {
            Formula::on_words(&between_integers(from, dtype)).cheap().apply(&[self], dtype)
        } else if dtype.is_inexact() && !(gpu.supports(from) && gpu.supports(dtype)) {
            Formula::on_words(&to_float_by_bits(from, dtype)).apply(&[self], dtype)
        } else {
            Formula::on_values(&by_arithmetic(from, dtype)).cheap().apply(&[self], dtype)
        }
    }
}

fn between_integers(from: DType, to: DType) -> String {
    let low = if from.size() == 8 { "a.x" } else { "bitcast<u32>(a)" };
    match (from.size(), to.size()) {
        (8, _) if to == DType::Bool => "u32((a.x | a.y) != 0u)".into(),
        _ if to == DType::Bool => format!("u32({low} != 0u)"),
        (8, 8) => "a".into(),
        (_, 8) if from.is_signed_integer() => format!("vec2({low}, bitcast<u32>(a >> 31u))"),
        (_, 8) => "vec2(a, 0u)".into(),
        _ => format!("words_{to}(bitcast<{}>({low}))", words_type(to)),
    }
}

fn to_float_by_bits(from: DType, to: DType) -> String {
    let parts = match from {
        DType::Complex64 => vec!["a.x", "a.y"],
        DType::Complex128 => vec!["a.xy", "a.zw"],
        _ => vec!["a"],
    };
    let mut parts: Vec<String> =
        parts.iter().map(|part| converted(part, from.layout().dtype, to.real())).collect();
    parts.resize(to.layout().channels, format!("{}()", words_type(to.real())));
    format!("{}({})", words_type(to), parts.join(", "))
}

fn by_arithmetic(from: DType, to: DType) -> String {
    let target = value_type(to);
    let number = if from == DType::Bool { "u32(a)" } else { "a" };
    match to {
        DType::Bool => "!is_zero_$(a)".into(),
        _ if to.is_complex() && !from.is_complex() => format!("{target}({}({number}), 0)", to.real()),
        // These go through a signed type, so that small negative floats wrap as they do in NumPy.
        DType::U8 | DType::U16 => "u32(i32(a))".into(),
        _ => format!("{target}({number})"),
    }
}
