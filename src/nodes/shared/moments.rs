//! The count, mean, spread and extremes of an image's finite values.

use super::kernels::threads;
use crate::nodes::shader;
use crate::{DType, ImageSpec, Kernel, Plan, Result, Temporary};

/// How many values, or earlier summaries, one thread takes.
const CHUNK: usize = 256;
/// A summary is a row of the count, the mean, the sum of squared deviations, the least and the
/// greatest value. It is padded to whole quads.
pub const SUMMARY: usize = 8;

fn pass(text: &str, items: usize) -> (ImageSpec, Kernel) {
    let chunks = items.div_ceil(CHUNK);
    let text = [text, shader!("shared/summary.wgsl")].concat();
    (
        ImageSpec::new(SUMMARY, chunks, DType::F32),
        threads(&text, chunks).constant("CHUNK", CHUNK as u32).unrolled(),
    )
}

/// Summarizes each chunk of the one-channel image that the caller binds as `image`.
pub fn of_chunks(image: &ImageSpec) -> (ImageSpec, Kernel) {
    pass(shader!("shared/summarize.wgsl"), image.pixels())
}

/// One summary, of all channels together.
pub fn of_frame(plan: &mut Plan, image: Temporary) -> Result<Temporary> {
    let (spec, kernel) = of_chunks(&image.spec().elements());
    let mut summaries = plan.temporary(spec, kernel.bind("image", image.elements()))?;
    while summaries.spec().height() > 1 {
        let (spec, kernel) = pass(shader!("shared/merge_summaries.wgsl"), summaries.spec().height());
        summaries = plan.temporary(spec, kernel.bind("parts", summaries))?;
    }
    Ok(summaries)
}
