//! An optional least and greatest value, compared exactly in the image's own type.

use crate::{DType, Error, Kernel, Result};

/// Sets `params.min` and `params.max`, in the WGSL type that holds `dtype` exactly.
/// For a 64-bit type they are `number_min()` and `number_max()` of a [`Kernel::exact`] instead.
///
/// `params.is_empty`, a `u32`, is 1 if no value of `dtype` lies within the bounds.
pub fn pass(kernel: Kernel, min: Option<f64>, max: Option<f64>, dtype: DType) -> Result<Kernel> {
    let (min, max) = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
    if min > max {
        return Err(Error::parameter("min", min, format!("at most `max`, which is {max}, or swap them")));
    }
    if dtype.size() == 8 {
        let [min, max] = if dtype.is_integer() { [min.ceil(), max.floor()] } else { [min, max] };
        return Ok(kernel.number("min", min).number("max", max));
    }
    let Some((least, most)) = dtype.integer_range() else {
        return Ok(kernel
            .parameter("min", min as f32)
            .parameter("max", max as f32)
            .parameter("is_empty", 0u32));
    };
    let (min, max) = (min.ceil(), max.floor());
    let kernel =
        kernel.parameter("is_empty", u32::from(min > max || min > most as f64 || max < least as f64));
    // These casts saturate.
    Ok(match dtype.is_signed_integer() {
        true => kernel.parameter("min", min as i32).parameter("max", max as i32),
        false => kernel.parameter("min", min as u32).parameter("max", max as u32),
    })
}
