//! How a GPU's workgroups share a reduction or a scan. `shaders/array/teams.wgsl` is the other side.
//!
//! The array is `[outer, units, columns]`, where a unit is what an invocation loads at once. A team is some
//! neighboring invocations of one workgroup. It takes one part of the middle axis, for a block of columns.

use crate::array::lazy::shader;
use crate::kernel::{Kernel, Wgsl, grid};

/// The invocations in a workgroup, as in `teams.wgsl`.
const INVOCATIONS: usize = 256;
/// So many columns side by side make a load of at least 64 bytes.
pub(super) const WIDEST: usize = 16;
/// About as many threads as a mid-range GPU holds at once.
const ENOUGH_THREADS: usize = 1 << 16;
/// An invocation takes at least this many units if there are so many, to make up for its barriers.
const LEAST_ROUNDS: usize = 4;
/// An invocation takes up to this many units if that leaves one part, and so saves a pass.
const ROUNDS_FOR_ONE_PART: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Teams {
    shape: [usize; 3],
    /// A team's columns.
    across: usize,
    /// A team's invocations for each column.
    down: usize,
    /// The units of a part.
    pub span: usize,
}

impl Teams {
    /// Lays out teams whose invocations take at most `most_rounds` units each.
    pub fn new(shape: [usize; 3], most_rounds: usize) -> Self {
        let [outer, units, columns] = shape;
        let across = columns.min(WIDEST).next_power_of_two();
        let down = units.div_ceil(LEAST_ROUNDS).min(INVOCATIONS / across).next_power_of_two();
        let all = outer.saturating_mul(units).saturating_mul(columns);
        let usual = (all / ENOUGH_THREADS).clamp(LEAST_ROUNDS, most_rounds);
        let needed = units.div_ceil(down).max(1);
        let rounds = if needed <= usual.max(ROUNDS_FOR_ONE_PART) { needed } else { usual };
        Self { shape, across, down, span: rounds * down }
    }

    pub fn parts(&self) -> usize {
        self.shape[1].div_ceil(self.span).max(1)
    }

    /// Gives the kernel of `wgsl`, with the module `teams` and its parameters.
    pub fn kernel(&self, wgsl: Wgsl) -> Kernel {
        let [outer, units, columns] = self.shape;
        let blocks = columns.div_ceil(self.across);
        let workgroups = (outer * self.parts() * blocks).div_ceil(INVOCATIONS / (self.across * self.down));
        Kernel::compute(wgsl.with_module("teams", shader!("teams.wgsl")), grid(workgroups))
            .size("outer", outer)
            .size("units", units)
            .size("inner", columns)
            .size("across", self.across)
            .size("down", self.down)
            .size("span", self.span)
            .divisor("blocks", blocks)
            .divisor("parts", self.parts())
    }
}
