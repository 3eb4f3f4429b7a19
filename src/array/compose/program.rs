//! Compiled steps, ready to be recorded for frame after frame.

use std::sync::Arc;

use super::{Operand, Step, fusion, module};
use crate::gpu::{Access, Gpu, Pipeline, Recorder, Storage};
use crate::{Error, Result};

pub(crate) struct Program {
    dispatches: Vec<Dispatch>,
    steps: usize,
}

struct Dispatch {
    pipeline: Arc<Pipeline>,
    workgroups: [u32; 3],
    members: Vec<usize>,
    reads: Vec<Operand>,
    result: usize,
    result_bytes: usize,
    parameters: Arc<Storage>,
}

fn parameters(steps: &[Step], members: &[usize]) -> Arc<Storage> {
    Storage::on_host(module::parameter_words(steps, members), usize::MAX)
}

impl Program {
    /// On failure, also gives the step to blame.
    pub fn compile(gpu: &Gpu, steps: &[Step], fuse: bool) -> Result<Self, (usize, Error)> {
        let limits = &gpu.0.limits;
        // One storage binding is the output's.
        let max_reads = (limits.max_storage_buffers_per_shader_stage as usize).saturating_sub(1);
        let compile = |group: fusion::Group, result: usize| {
            if group.reads.len() > max_reads {
                return Err(Error::DeviceLimit {
                    what: "the number of a kernel's inputs",
                    needed: group.reads.len() as u64,
                    limit: max_reads as u64,
                });
            }
            let module = module::write(steps, &group, result);
            let (needed, limit) = (
                module.workgroups.into_iter().max().unwrap_or(0),
                limits.max_compute_workgroups_per_dimension,
            );
            if needed > limit {
                return Err(Error::DeviceLimit {
                    what: "the number of workgroups on one axis",
                    needed: needed.into(),
                    limit: limit.into(),
                });
            }
            let mut bindings = vec![Access::Uniform, Access::Write];
            bindings.resize(2 + group.reads.len(), Access::Read);
            Ok(Dispatch {
                pipeline: gpu.pipeline(&module.wgsl, &bindings)?,
                workgroups: module.workgroups,
                parameters: parameters(steps, &group.members),
                result_bytes: steps[result].piece.shader.output.bytes(),
                members: group.members,
                reads: group.reads,
                result,
            })
        };
        let dispatches = fusion::group(steps, max_reads, fuse).into_iter().filter_map(|group| {
            let result = *group.members.last()?;
            let blamed = group.entry.unwrap_or(result);
            Some(compile(group, result).map_err(|error| (blamed, error)))
        });
        Ok(Self { dispatches: dispatches.collect::<Result<_, _>>()?, steps: steps.len() })
    }

    /// Takes new parameter values from steps that are otherwise the same as those compiled.
    pub fn update_values(&mut self, steps: &[Step]) {
        for dispatch in &mut self.dispatches {
            dispatch.parameters = parameters(steps, &dispatch.members);
        }
    }

    /// The steps in each dispatch.
    pub fn groups(&self) -> impl Iterator<Item = &[usize]> {
        self.dispatches.iter().map(|dispatch| dispatch.members.as_slice())
    }

    /// Records every dispatch, and gives each step's result unless it was fused away.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        given: &[Arc<Storage>],
        is_host_only: impl Fn(usize) -> bool,
    ) -> Result<Vec<Option<Arc<Storage>>>> {
        let mut results = vec![None; self.steps];
        for dispatch in &self.dispatches {
            let result = recorder.allocate(dispatch.result_bytes, is_host_only(dispatch.result))?;
            let reads = dispatch.reads.iter().filter_map(|read| match *read {
                Operand::Given(index) => given.get(index),
                Operand::Step(step) => results[step].as_ref(),
            });
            let buffers = [&dispatch.parameters, &result]
                .into_iter()
                .chain(reads)
                .map(|storage| recorder.bindable(storage))
                .collect::<Result<_>>()?;
            recorder.dispatch(&dispatch.pipeline, buffers, dispatch.workgroups)?;
            results[dispatch.result] = Some(result);
        }
        Ok(results)
    }
}
