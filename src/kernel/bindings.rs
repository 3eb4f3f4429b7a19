//! Counts the bindings that steps take. A buffer that is larger than one takes one for each of its slabs.

use super::fusion::{self, Group, Operand, Step};
use crate::gpu::Gpu;

/// The most storage bindings of any kernel, and so of a fused one.
pub(crate) fn max_bindings(gpu: &Gpu) -> usize {
    gpu.max_storage_bindings(true)
}

/// The slabs of each buffer that some steps read or make.
pub(super) struct SlabCounts {
    given: Vec<usize>,
    results: Vec<usize>,
}

impl SlabCounts {
    pub fn new(gpu: &Gpu, steps: &[Step]) -> Self {
        let mut given = Vec::new();
        for (operand, &bytes) in steps.iter().flat_map(|step| step.inputs.iter().zip(&step.call.input_bytes))
        {
            if let Operand::Given(index) = *operand {
                given.resize(given.len().max(index + 1), 1);
                given[index] = gpu.slabs_for(bytes).max(given[index]);
            }
        }
        Self { given, results: steps.iter().map(|step| gpu.slabs_for(step.call.bytes())).collect() }
    }

    pub fn of(&self, operand: Operand) -> usize {
        match operand {
            Operand::Given(index) => self.given[index],
            Operand::Step(step) => self.results[step],
        }
    }

    /// The slabs of a group's result, and then of each buffer that it reads.
    pub fn of_group(&self, group: &Group) -> impl Iterator<Item = usize> {
        let result = group.members.last().map(|&last| Operand::Step(last));
        result.into_iter().chain(group.reads.iter().map(|read| read.0)).map(|operand| self.of(operand))
    }

    /// Groups the steps so that each group can be bound, unless one step alone cannot.
    pub fn grouped(&self, gpu: &Gpu, steps: &[Step], fuse: bool) -> Vec<Group> {
        // Counting slabs from the start would hold large results against a group that are then fused away.
        let most = max_bindings(gpu);
        let groups = fusion::group(steps, |_| 1, most, fuse);
        if groups.iter().all(|group| self.of_group(group).sum::<usize>() <= most) {
            return groups;
        }
        fusion::group(steps, |operand| self.of(operand), most, fuse)
    }
}
