//! What a device changes in the code of a group: how many pixels an invocation makes, and how it loads them.

use super::fusion::{Group, Step};
use super::grid::WORKGROUP_SIZE;
use crate::gpu::{Gpu, Schedule};

/// WebGPU promises a kernel 12 uniform buffers, and the parameters and the guard may take two.
const MAX_UNIFORM_READS: usize = 10;
/// A large GPU cannot start small workgroups as fast as it finishes light ones. On an H100, this size makes
/// `invert` half as fast again.
const LIGHT_WORKGROUP_SIZE: usize = 256;
/// The words before the members' parameters: `zero`, `runs`, `runs_per_row` and one of padding.
pub(super) const HEADER_WORDS: usize = 4;

/// What an invocation of the composer's own entry point makes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Run {
    Pixel,
    Quads(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Tuning {
    pub run: Run,
    /// The invocations in each workgroup of the composer's own entry point.
    pub workgroup_size: usize,
    /// Whether buffers are arrays of `u64`; see `cell.rs`.
    pub prefers_longs: bool,
    /// Whether the parameters travel inside the command buffer, and not in a buffer that must be uploaded.
    pub has_immediates: bool,
    /// For each of the group's reads, its bytes if it is bound as a uniform buffer.
    pub uniform_reads: Vec<Option<usize>>,
}

impl Run {
    pub fn pixels(self) -> usize {
        match self {
            Self::Pixel => 1,
            Self::Quads(quads) => 4 * quads,
        }
    }
}

impl Tuning {
    /// `last` is the step whose result the group stores.
    pub fn new(gpu: &Gpu, steps: &[Step], group: &Group, last: usize) -> Self {
        let own_words =
            group.members.iter().map(|&member| steps[member].call.values.len().next_multiple_of(4));
        Self {
            run: run(gpu, steps, group, last),
            workgroup_size: match gpu.schedule() {
                Schedule::ManyThreads if !group.loops => LIGHT_WORKGROUP_SIZE,
                _ => WORKGROUP_SIZE,
            },
            prefers_longs: gpu.adapter().is_software() && gpu.has_int64(),
            has_immediates: 4 * (HEADER_WORDS + own_words.sum::<usize>()) <= gpu.max_immediate_bytes(),
            uniform_reads: uniform_reads(gpu, steps, group),
        }
    }
}

fn run(gpu: &Gpu, steps: &[Step], group: &Group, last: usize) -> Run {
    let pixel_bytes = steps[last].piece().shader.output.pixel_bytes();
    // The pixel then has all the loop rounds that the driver allows.
    if group.loops && gpu.adapter().may_cut_loops() {
        return Run::Pixel;
    }
    // Each pixel's code is inlined, so long work, or work with loops or strided loads, takes few pixels.
    let is_heavy = group.members.iter().any(|&member| steps[member].piece().is_heavy());
    match gpu.schedule() {
        // A GPU is fastest where neighboring threads store neighboring words, a few each.
        Schedule::ManyThreads if pixel_bytes.is_multiple_of(4) && (pixel_bytes > 4 || group.loops) => {
            Run::Pixel
        }
        Schedule::ManyThreads => Run::Quads(if pixel_bytes == 1 && !is_heavy { 2 } else { 1 }),
        Schedule::FewThreads if is_heavy => Run::Quads(1),
        // Whole stores of 16 bytes are about a tenth faster than quads in the `lut-1080` benchmark.
        Schedule::FewThreads => {
            Run::Quads([1, 2].into_iter().find(|quads| (quads * pixel_bytes).is_multiple_of(4)).unwrap_or(4))
        }
    }
}

/// Older versions of llvmpipe run a loop over the lanes for each load from a storage buffer, but not from a
/// uniform one. There, this makes the kernel of the `lut-480` benchmark three times as fast.
fn uniform_reads(gpu: &Gpu, steps: &[Step], group: &Group) -> Vec<Option<usize>> {
    let is_worth_it = gpu.schedule() == Schedule::FewThreads && gpu.adapter().is_old_llvmpipe();
    let mut left = if is_worth_it { MAX_UNIFORM_READS } else { 0 };
    // A uniform buffer has no slabs.
    let most_bytes = gpu.max_uniform_bytes().min(gpu.max_binding_bytes() as usize);
    let bytes_of = |read| {
        let mut inputs = group.members.iter().flat_map(|&member| {
            let step = &steps[member];
            step.reads().zip(&step.piece().shader.inputs).map(|((read, _), (_, layout))| (read, layout))
        });
        // Generated pieces know no sizes.
        let (_, layout) = inputs.find(|(other, layout)| *other == read && layout.pixels() > 0)?;
        let bytes = Some(layout.pixels() * layout.pixel_bytes()).filter(|&bytes| bytes <= most_bytes)?;
        left = left.checked_sub(1)?;
        Some(bytes)
    };
    group.reads.iter().copied().map(bytes_of).collect()
}
