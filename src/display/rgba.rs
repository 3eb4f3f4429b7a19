//! Turns a frame into the colors that a plain window shows.

use super::fit::{is_inverted, shown};
use crate::frame::{Quantity, ValueRange};
use crate::{Context, DType, Frame, Image, ImageSpec, Kernel, Result, include_wgsl};

/// The kernel that gives u8 RGBA for frames of this spec.
pub(super) fn kernel(spec: &ImageSpec, is_labels: bool) -> Kernel {
    if is_labels {
        let whole = if spec.dtype().is_signed_integer() { "i32" } else { "u32" };
        return Kernel::pixel(
            include_wgsl!("../../shaders/display/labels_to_rgba.wgsl").define("WHOLE", whole),
        );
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
    is_labels: bool,
    range: ValueRange,
) -> Result<Image> {
    let mut image = match shown(frame.spec()) {
        Some((reindex, spec)) => context.compute(spec, Kernel::reindex(&reindex, frame.data()))?,
        None => frame.data().clone(),
    };
    let (mut black, mut white) = (range.min(), range.max());
    if is_inverted(frame.metadata(), image.spec()) {
        (black, white) = (white, black);
    }
    if let Some((rebased, ends)) =
        Kernel::rebased(image.spec().dtype(), [black, white]).filter(|_| !is_labels)
    {
        image = context.compute(image.spec().with_dtype(DType::F32), rebased.bind("value", &image))?;
        [black, white] = ends;
    }
    // The floor of decibels is meant to clip, so the user is not told of it.
    let floor =
        if frame.spec().quantity() == Quantity::Decibels { black.min(white) as f32 } else { f32::MIN };
    let kernel = kernel
        .parameter("floor", floor)
        .parameter("black", black as f32)
        .parameter("scale", (255.0 / (white - black)) as f32);
    context.compute(image.spec().with_dtype(DType::U8).with_channels(4), kernel.bind("v", &image))
}
