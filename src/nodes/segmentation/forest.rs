//! Joins neighboring pixels of equal label into trees, by union-find in one pass.

use crate::gpu::Schedule;
use crate::graph::Temporary;
use crate::nodes::wgsl;
use crate::{DType, ImageSpec, Kernel, Plan, Result, Wgsl};

/// The pixels, in C order, that one thread takes. They are whole quads, and at most as many as a word has bits.
pub(super) fn chunk() -> Result<usize> {
    Ok(Schedule::current()?.choose(16, 32))
}

/// Each labeled pixel's parent, as an index. A root is its own parent, and its region's first pixel.
pub(super) fn parents(plan: &mut Plan, labels: Temporary, is_diagonal: bool) -> Result<Temporary> {
    let spec = labels.spec().with_dtype(DType::U32);
    let pass = |wgsl: Wgsl| kernel(wgsl, &spec).map(|kernel| kernel.bind_stored("labels", labels));
    let runs = plan.temporary(spec, pass(wgsl!("segmentation/runs.wgsl"))?.unrolled())?;
    let join = pass(wgsl!("segmentation/join_runs.wgsl"))?.flag("IS_DIAGONAL", is_diagonal);
    plan.temporary(spec, join.updating(runs))
}

/// A kernel with a thread for each chunk of an image of `spec`.
pub(super) fn kernel(wgsl: Wgsl, spec: &ImageSpec) -> Result<Kernel> {
    let chunk = chunk()?;
    Ok(Kernel::threads(wgsl, spec.pixels().div_ceil(chunk)).constant("CHUNK", chunk as u32))
}

/// A per-pixel kernel whose shader may import `root(i)` from `root.wgsl`.
pub(super) fn finding(wgsl: Wgsl, parents: Temporary) -> Kernel {
    Kernel::pixel(wgsl.with_module("root", wgsl!("segmentation/root.wgsl"))).bind("parents", parents)
}
