//! Small pieces from which nodes build their kernels.

use crate::kernel::{WORKGROUP_SIZE, grid};
use crate::nodes::shader;
use crate::{DType, Gpu, ImageSpec, Kernel, Result};

/// A kernel that calls the text's `fn thread(t: u32)` for each `t` under `count`.
pub fn threads(text: &str, count: usize) -> Kernel {
    let workgroups = grid(count.div_ceil(WORKGROUP_SIZE));
    Kernel::compute([text, shader!("shared/threads.wgsl")].concat(), workgroups)
        .constant("THREADS", count as u32)
        .constant("THREADS_PER_ROW", workgroups[0] * WORKGROUP_SIZE as u32)
        .constant("WORKGROUP_SIZE", WORKGROUP_SIZE as u32)
}

/// `text`, with `fn rgb(v: image_float) -> vec3<f32>` for the image bound as `image`.
///
/// Of one or two channels the first is gray, and of three or four the first three are the color.
pub fn with_rgb(text: &str, image: &ImageSpec) -> String {
    let color = match image.channels() {
        1 => "vec3(v)",
        2 => "v.xxx",
        _ => "v.xyz",
    };
    format!("{text}fn rgb(v: image_float) -> vec3<f32> {{ return {color}; }}\n")
}

/// `text`, with `IS_ALPHA`, which selects the fourth channel of a pixel that has one.
pub fn with_alpha_mask(text: &str, image: &ImageSpec) -> String {
    let mask = if image.channels() == 4 { "vec4(false, false, false, true)" } else { "false" };
    format!("{text}const IS_ALPHA = {mask};\n")
}

/// `text`, with `fn size_bits` for a pixel of `image` in floats, and `INFINITE`, which those of NaN
/// exceed. WGSL may assume that floats are finite, so comparing them cannot tell.
pub fn with_size_bits(text: &str, image: &ImageSpec) -> String {
    let [floats, bits] = [DType::F32, DType::U32].map(|dtype| image.with_dtype(dtype).layout().pixel_type());
    format!(
        "{text}const INFINITE = {bits}(0x7f800000u);\n\
         fn size_bits(v: {floats}) -> {bits} {{ return bitcast<{bits}>(v) & {bits}(0x7fffffffu); }}\n"
    )
}

/// `text`, with `fn falloff` of `shared/falloff.wgsl`.
pub fn with_falloff(text: &str) -> Result<String> {
    let is_software = Gpu::current()?.adapter().is_software();
    Ok(format!("{text}{}const IS_SOFTWARE = {is_software};\n", shader!("shared/falloff.wgsl")))
}

/// Sets `params.black` and `params.range`: the value of black in this type, and how far white is.
pub fn with_range(kernel: Kernel, spec: &ImageSpec) -> Kernel {
    let (black, white) = spec.dtype().display_range();
    kernel.parameter("black", black as f32).parameter("range", (white - black) as f32)
}
