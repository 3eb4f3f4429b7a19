//! WGSL types for pixels, and expressions that change one element type to another.

use super::dtype::DType;
use super::layout::Layout;
use super::tokens::listed;

/// The WGSL type that holds every value of `dtype`. 64-bit types are a pair of words.
fn element_type(dtype: DType) -> &'static str {
    match dtype {
        _ if dtype.size() == 8 => "vec2<u32>",
        _ if dtype.is_float() => "f32",
        _ if dtype.is_signed_integer() => "i32",
        _ => "u32",
    }
}

pub(super) fn pixel_type(dtype: DType, channels: usize) -> String {
    let element = element_type(dtype);
    match channels {
        _ if dtype.size() == 8 => format!("array<{element}, {channels}>"),
        1 => element.into(),
        _ => format!("vec{channels}<{element}>"),
    }
}

impl Layout {
    pub fn pixel_type(&self) -> String {
        pixel_type(self.dtype, self.channels)
    }
}

/// One channel of the pixel named `pixel`.
pub(super) fn channel(pixel: &str, dtype: DType, channels: usize, channel: usize) -> String {
    if channels == 1 && dtype.size() < 8 { pixel.into() } else { format!("{pixel}[{channel}]") }
}

/// The pixel named `name` in another element type. It rounds half to even and saturates.
pub(super) fn pixel(name: &str, channels: usize, from: DType, to: DType) -> String {
    let elements = listed(channels, |index| converted(&channel(name, from, channels, index), from, to));
    format!("{}({elements})", pixel_type(to, channels))
}

/// A condition that holds if [`converted`] saturates the element, unless it never can. Rounding does not count.
pub(super) fn is_clipped(value: &str, from: DType, to: DType) -> Option<String> {
    use DType::{F16, F32, F64};
    if from.promote(to) == to || (from.is_integer() && to.is_float() && to != F16) {
        return None;
    }
    let Some((least, most)) = to.integer_range() else {
        let is_finite = match from {
            F64 => format!("(({value}.y << 1u) < 0xffe00000u)"),
            F32 => format!("((bitcast<u32>({value}) << 1u) < 0xff000000u)"),
            _ => "true".into(),
        };
        return Some(format!(
            "({is_finite} & ((bitcast<u32>({}) << 1u) == 0xff000000u))",
            converted(value, from, to)
        ));
    };
    Some(match (from.widened(), from.integer_range()) {
        (F32, _) => {
            format!("(({value} < {:e}f) | ({value} >= {:e}f))", least as f32 - 0.999, (most + 1) as f32)
        }
        (held, Some((lowest, highest))) if held.size() == 4 => {
            format!("(({value} < {held}({})) | ({value} > {held}({})))", least.max(lowest), most.min(highest))
        }
        (held, _) => {
            // A float that is too large becomes the greatest size, so that must count as outside.
            let words = |size: i128| {
                let size = size.min(i128::from(u64::MAX - u64::from(held == F64)));
                format!("vec2({}u, {}u)", size as u32, (size >> 32) as u32)
            };
            format!("cf_is_outside(cf_wide_from_{held}({value}), {}, {})", words(-least), words(most))
        }
    })
}

/// One element in another type, as [`pixel`] converts it.
pub(crate) fn converted(value: &str, from: DType, to: DType) -> String {
    use DType::{F16, F32, F64, I32, I64, U32, U64};
    // Each narrow type is held in the 32-bit type of its family.
    let held = match from {
        U64 | I64 | F64 => from,
        _ if from.is_float() => F32,
        _ if from.is_signed_integer() => I32,
        _ => U32,
    };
    let wide = || match held {
        F32 => format!("cf_wide_from_f64(cf_f64_from_f32({value}))"),
        _ => format!("cf_wide_from_{held}({value})"),
    };
    match (held, to) {
        _ if from == to => value.into(),
        (_, F16) => format!("cf_round_to_f16({})", converted(value, from, F32)),
        (U32 | I32 | F32, F32) => format!("f32({value})"),
        (F64, F32) => format!("cf_f32_from_f64({value})"),
        (F32, F64) => format!("cf_f64_from_f32({value})"),
        (_, F32 | U64 | I64 | F64) => format!("cf_{to}_from_wide({})", wide()),
        (F32, _) if to.size() < 4 => {
            let (least, most) = to.integer_range().unwrap_or_default();
            format!("{}(cf_narrow_from_f32({value}, {least}.0, {most}.0))", element_type(to))
        }
        _ => {
            let target = element_type(to);
            let whole = match held {
                U64 | I64 | F64 => format!("cf_{target}_from_wide({})", wide()),
                _ if held.name() == target => value.into(),
                _ => format!("cf_{target}_from_{held}({value})"),
            };
            match to.integer_range() {
                Some((0, most)) if to.size() < 4 => format!("min({whole}, {most}u)"),
                Some((least, most)) if to.size() < 4 => {
                    format!("clamp({whole}, {least}i, {most}i)")
                }
                _ => whole,
            }
        }
    }
}
