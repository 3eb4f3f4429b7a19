//! The count, mean, spread and extremes of an image's finite values.

use crate::graph::Temporary;
use crate::nodes::wgsl;
use crate::{DType, ImageSpec, Kernel, Plan, Result, Wgsl};

/// How many values, or earlier summaries, one thread takes.
const CHUNK: usize = 256;
/// How many `f32` a summary has.
///
/// A summary is a row of the count, the mean, the sum of squared deviations, the least and the
/// greatest value. It is padded to whole quads.
pub const SUMMARY: usize = 8;

fn pass(wgsl: Wgsl, items: usize) -> (ImageSpec, Kernel) {
    let chunks = items.div_ceil(CHUNK);
    (
        ImageSpec::new(SUMMARY, chunks, DType::F32),
        Kernel::threads(wgsl, chunks).constant("CHUNK", CHUNK as u32).unrolled(),
    )
}

/// A kernel that summarizes each chunk of a one-channel image, and the image of summaries that it makes.
///
/// The caller binds the image as `image`.
pub fn of_chunks(image: &ImageSpec) -> (ImageSpec, Kernel) {
    pass(wgsl!("toolkit/summarize.wgsl"), image.pixels())
}

/// Moves and scales a frame of a wide type into `f32`, with its least value at 0. Any other stays as it is.
///
/// It is for a node whose result depends on neither the offset nor the scale of the values.
pub fn above_least(plan: &mut Plan, image: Temporary) -> Result<Temporary> {
    if !image.spec().dtype().is_wide() {
        return Ok(image);
    }
    let ends = plan.extremes(image)?;
    let kernel = Kernel::exact(wgsl!("toolkit/above_least.wgsl"), &["value"]);
    plan.temporary(image.spec().with_dtype(DType::F32), kernel.bind("value", image).bind("ends", ends))
}

/// Makes one summary of all channels together. Bound as `summary`, its mean is `load_summary(1u)`.
pub fn of_frame(plan: &mut Plan, image: Temporary) -> Result<Temporary> {
    let (spec, kernel) = of_chunks(&image.spec().elements());
    let mut summaries = plan.temporary(spec, kernel.bind("image", image.elements()))?;
    while summaries.spec().height() > 1 {
        let (spec, kernel) = pass(wgsl!("toolkit/merge_summaries.wgsl"), summaries.spec().height());
        summaries = plan.temporary(spec, kernel.bind("parts", summaries))?;
    }
    Ok(summaries)
}
