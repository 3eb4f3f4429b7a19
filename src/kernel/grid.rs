//! Lays out a kernel's workgroups so that every device can dispatch them.

/// The invocations in each workgroup of the entry points that cineflow writes, unless `tuning.rs` chooses more.
/// On a software driver, larger workgroups were no faster in the `lut-1080` benchmark.
pub(crate) const WORKGROUP_SIZE: usize = 64;
const MAX_WORKGROUPS_PER_AXIS: usize = 65_535;

/// Arranges at least this many workgroups in rows that every device can dispatch.
///
/// A workgroup's number is `workgroup_id.y * grid[0] + workgroup_id.x`. The last row may have a few too many.
pub fn grid(workgroups: usize) -> [u32; 3] {
    let rows = workgroups.div_ceil(MAX_WORKGROUPS_PER_AXIS).max(1);
    [workgroups.div_ceil(rows) as u32, rows as u32, 1]
}
