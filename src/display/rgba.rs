//! Turns a frame into the colors that a plain window shows.

use super::fit::{is_inverted, shown};
use crate::frame::ValueRange;
use crate::{Context, DType, Frame, Image, ImageSpec, Kernel, Result, include_wgsl};

/// The kernel that gives u8 RGBA for frames of this spec.
pub(super) fn kernel(spec: &ImageSpec, is_labels: bool) -> Kernel {
    if is_labels {
        return Kernel::pixel(include_wgsl!("../../shaders/display/labels_to_rgba.wgsl"));
    }
    let color = match spec.channels() {
        1 => "vec3(v)",
        2 => "v.xxx",
        _ => "v.xyz",
    };
    Kernel::pixel(include_wgsl!("../../shaders/display/to_rgba.wgsl").define("COLOR_OF_V", color))
}

/// Records the work that stands `frame` upright and colors it with `kernel`.
pub(super) fn record(
    context: &mut Context,
    frame: &Frame<Image>,
    kernel: Kernel,
    range: ValueRange,
) -> Result<Image> {
    let image = match shown(frame.spec()) {
        Some((reindex, spec)) => context.compute(spec, Kernel::reindex(&reindex, frame.data()))?,
        None => frame.data().clone(),
    };
    let (mut black, mut white) = (range.min(), range.max());
    if is_inverted(frame.metadata(), image.spec()) {
        (black, white) = (white, black);
    }
    let kernel = kernel.parameter("black", black as f32).parameter("scale", (255.0 / (white - black)) as f32);
    context.compute(image.spec().with_dtype(DType::U8).with_channels(4), kernel.bind("v", &image))
}
