//! Compiles the planned kernels of consecutive nodes into one program, and records it.

use std::sync::Arc;

use super::member::{Member, Slot};
use crate::frame::{Image, Payload};
use crate::gpu::{Gpu, Recorder, Role, Storage};
use crate::graph::node::{Arrival, Bound};
use crate::kernel::{Operand, Program, Step};
use crate::{Error, Result};

/// Who takes a slot's frames outside the stage's own nodes.
#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    pub by_host: bool,
    /// Another section, a window, or the next frame through a delay.
    pub by_device: bool,
}

enum Given {
    Slot(usize),
    Storage(Arc<Storage>),
}

/// A result that outlives the program.
struct Kept {
    step: usize,
    slot: usize,
    is_host_only: bool,
}

pub(super) struct Batch {
    /// Positions among the stage's members.
    pub members: Vec<usize>,
    /// The nodes in each dispatch.
    pub groups: Vec<Vec<usize>>,
    program: Program,
    given: Vec<Given>,
    kept: Vec<Kept>,
}

impl Batch {
    /// On failure, also gives the node to blame.
    pub fn compile(
        gpu: &Gpu,
        all: &[Member],
        members: &[usize],
        demands: &[Demand],
        fuse: bool,
    ) -> Result<Self, (usize, Error)> {
        let (mut steps, mut owners, mut given, mut kept) =
            (Vec::<Step>::new(), Vec::new(), Vec::new(), Vec::new());
        let mut operands: Vec<Option<Operand>> = vec![None; demands.len()];
        let mut is_read_outside = vec![false; demands.len()];
        for (_, outsider) in
            all.iter().enumerate().filter(|(position, _)| members.binary_search(position).is_err())
        {
            outsider.input_slots().for_each(|slot| is_read_outside[slot] = true);
        }
        for member in members.iter().map(|&position| &all[position]) {
            let Some(planned) = &member.planned else { continue };
            let first = steps.len();
            for kernel in &planned.kernels {
                let frames = kernel.inputs.iter().filter_map(|bound| match bound {
                    Bound::Input(input) if let Arrival::Image(spec) = planned.arrivals[*input] => {
                        Some(spec.layout().bytes())
                    }
                    _ => None,
                });
                gpu.check_fits(frames.fold(kernel.call.bytes(), usize::max))
                    .map_err(|error| (member.id.index, error))?;
                let mut give = |what: Given| {
                    given.push(what);
                    Operand::Given(given.len() - 1)
                };
                let inputs = kernel.inputs.iter().filter_map(|bound| match bound {
                    Bound::Temporary(step) => Some(Operand::Step(first + step)),
                    Bound::Storage(storage) => Some(give(Given::Storage(storage.clone()))),
                    Bound::Input(input) => member.inputs[*input]
                        .map(|slot| *operands[slot].get_or_insert_with(|| give(Given::Slot(slot)))),
                });
                steps.push(Step { call: kernel.call.clone(), inputs: inputs.collect(), is_kept: false });
                owners.push(member.id.index);
            }
            for (output, step) in
                planned.outputs.iter().filter_map(|(output, _, kernel)| Some((*output, first + (*kernel)?)))
            {
                let slot = member.outputs.start + output;
                operands[slot] = Some(Operand::Step(step));
                let by_device = demands[slot].by_device || is_read_outside[slot];
                if by_device || demands[slot].by_host {
                    steps[step].is_kept = true;
                    kept.push(Kept { step, slot, is_host_only: !by_device });
                }
            }
        }
        let program = Program::compile(gpu, &steps, fuse).map_err(|(step, error)| (owners[step], error))?;
        let nodes = |group: &[usize]| {
            group
                .iter()
                .map(|&step| owners[step])
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect()
        };
        Ok(Self {
            members: members.to_vec(),
            groups: program.groups().map(nodes).collect(),
            program,
            given,
            kept,
        })
    }

    /// Records the dispatches and fills the slots that anything else reads.
    pub fn record(&self, recorder: &mut Recorder, slots: &mut [Slot]) -> Result<()> {
        let storage = |given: &Given| match given {
            Given::Storage(storage) => Some(storage.clone()),
            Given::Slot(slot) => Some(slots[*slot].ready()?.image()?.storage().clone()),
        };
        let given: Vec<_> = self
            .given
            .iter()
            .map(storage)
            .collect::<Option<_>>()
            .ok_or_else(|| Error::device("a kernel's input is missing"))?;
        let is_unified = recorder.gpu().0.unified;
        let results = self.program.record(recorder, &given, |step| {
            // Where memory is unified, the kernel then writes where the host will read.
            let is_host_only = self.kept.iter().any(|kept| kept.step == step && kept.is_host_only);
            if is_host_only && is_unified { Role::Download } else { Role::Device }
        })?;
        for kept in &self.kept {
            if let (Slot::Planned(frame), Some(storage)) = (&slots[kept.slot], &results[kept.step]) {
                slots[kept.slot] = Slot::Ready(
                    frame.carrying(Payload::Image(Image::from_storage(frame.data, storage.clone()))),
                );
            }
        }
        Ok(())
    }
}
