//! Small pieces from which nodes build their kernels.

use crate::frame::ValueRange;
use crate::{Gpu, ImageSpec, Kernel, Result, Wgsl};

/// Sets up the module `cineflow::pixels` for the pixels of `image`.
///
/// The shader can then import `rgb`, `IS_ALPHA`, `size_bits` and `INFINITE`.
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
