//! The count, mean, spread and extremes of an image's finite values.

use super::team;
use crate::gpu::Schedule;
use crate::graph::Temporary;
use crate::nodes::wgsl;
use crate::{DType, ImageSpec, Kernel, Plan, Result, Wgsl};

/// The fewest and the most values, or earlier summaries, that one thread takes.
const MIN_PER_THREAD: usize = 16;
const MAX_PER_THREAD: usize = 256;
/// Once a GPU has this many threads, each takes more, so that less of the time goes to joining.
const ENOUGH_THREADS: usize = 1 << 17;
/// How many `f32` a summary has.
///
/// A summary is a row of the count, the mean, the sum of squared deviations, the least and the
/// greatest value. It is padded to whole quads.
pub const SUMMARY: usize = 8;

fn pass(wgsl: Wgsl, items: usize) -> Result<(ImageSpec, Kernel)> {
    // With a power of two, the mean of a whole chunk of bytes is exact.
    let on_gpu = (items / ENOUGH_THREADS).next_power_of_two().clamp(MIN_PER_THREAD, MAX_PER_THREAD);
    let (threads, each) = Schedule::current()?.choose((team::LARGEST, on_gpu), (1, MAX_PER_THREAD));
    let chunks = items.div_ceil(threads * each);
    let wgsl = wgsl.with_module("team_summary", wgsl!("toolkit/team_summary.wgsl"));
    let kernel = team::kernel(wgsl, chunks, threads).constant("CHUNK", (threads * each) as u32);
    Ok((ImageSpec::new(SUMMARY, chunks, DType::F32), kernel.unrolled()))
}

/// A kernel that summarizes each chunk of a one-channel image, and the image of summaries that it makes.
///
/// The caller binds the image as `image`.
pub fn of_chunks(image: &ImageSpec) -> Result<(ImageSpec, Kernel)> {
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
    let (spec, kernel) = of_chunks(&image.spec().elements())?;
    let mut summaries = plan.temporary(spec, kernel.bind("image", image.elements()))?;
    while summaries.spec().height() > 1 {
        let (spec, kernel) = pass(wgsl!("toolkit/merge_summaries.wgsl"), summaries.spec().height())?;
        summaries = plan.temporary(spec, kernel.bind("parts", summaries))?;
    }
    Ok(summaries)
}
