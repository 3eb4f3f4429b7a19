//! Small pieces from which nodes build their kernels.

use crate::frame::ValueRange;
use crate::graph::Temporary;
use crate::{DType, Gpu, ImageSpec, Kernel, Plan, Result, Wgsl};

/// Sets up the module `cineflow::pixels` for the pixels of `image`.
///
/// The shader can then import `rgb`, `four`, `IS_ALPHA`, `size_bits` and `INFINITE`.
pub fn with_pixels(wgsl: impl Into<Wgsl>, image: &ImageSpec) -> Wgsl {
    let channels = image.channels();
    let pixel_of =
        |element: &str| if channels == 1 { element.into() } else { format!("vec{channels}<{element}>") };
    let color = match channels {
        1 => "vec3(v)",
        2 => "v.xxx",
        _ => "v.xyz",
    };
    wgsl.into()
        .define_optional("PIXEL_FLOATS", pixel_of("f32"))
        .define_optional("PIXEL_BITS", pixel_of("u32"))
        .define_optional("PIXEL_RGB_OF_V", color)
        .define_optional("PIXEL_FOUR_OF_V", format!("v{}", ", 0.0".repeat(4usize.saturating_sub(channels))))
        .define_optional(
            "PIXEL_IS_ALPHA",
            if channels == 4 { "vec4(false, false, false, true)" } else { "false" },
        )
}

/// Sets up the module `cineflow::falloff` for the current device.
pub fn with_falloff(kernel: Kernel) -> Result<Kernel> {
    Ok(kernel.flag("IS_SOFTWARE", Gpu::current()?.adapter().is_software()))
}

/// Sets `params.black` and `params.range`: the value of black, and how far white is.
pub fn with_range(kernel: Kernel, range: ValueRange) -> Kernel {
    kernel.parameter("black", range.min() as f32).parameter("range", range.width() as f32)
}

/// `image` and its `ends`, black and white, in values that `f32` tells apart. Only a wide type's change.
pub fn rebased(plan: &mut Plan, image: Temporary, ends: [f64; 2]) -> Result<(Temporary, [f64; 2])> {
    let Some((kernel, ends)) = Kernel::rebased(image.spec().dtype(), ends) else { return Ok((image, ends)) };
    Ok((plan.temporary(image.spec().with_dtype(DType::F32), kernel.bind("value", image))?, ends))
}

/// Has the user told of clipped values, unless the type `to` holds all that the type `from` does.
pub fn noting_clips(kernel: Kernel, from: DType, to: DType) -> Kernel {
    if from.promote(to) == to { kernel } else { kernel.noting_clips() }
}

/// Like [`Plan::converted`], but the user is told if values are clipped.
pub fn saturated(plan: &mut Plan, image: Temporary, dtype: DType) -> Result<Temporary> {
    if image.spec().dtype() == dtype {
        return Ok(image);
    }
    plan.temporary(image.spec().with_dtype(dtype), Kernel::convert().noting_clips().bind("value", image))
}
