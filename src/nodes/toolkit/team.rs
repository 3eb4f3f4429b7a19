//! Kernels in which a team of threads shares each job, so that one shader serves both schedules.

use crate::kernel::grid;
use crate::nodes::wgsl;
use crate::{Kernel, Wgsl};

/// The most threads that every device allows in a workgroup.
pub(in crate::nodes) const LARGEST: usize = 256;
/// A workgroup holds this many teams of one thread.
const LONE_THREADS: usize = 64;

/// A kernel for so many `jobs`, whose shader imports from `team.wgsl`.
///
/// The teams' `size` is a power of two, up to [`LARGEST`].
pub(in crate::nodes) fn kernel(wgsl: Wgsl, jobs: usize, size: usize) -> Kernel {
    let workgroup = if size == 1 { LONE_THREADS } else { size };
    let workgroups = grid(jobs.div_ceil(workgroup / size));
    Kernel::compute(wgsl.with_module("team", wgsl!("toolkit/team.wgsl")), workgroups)
        .constant("JOBS", jobs as u32)
        .constant("TEAM", size as u32)
        .constant("WORKGROUP", workgroup as u32)
        .constant("GROUPS_PER_ROW", workgroups[0])
}
