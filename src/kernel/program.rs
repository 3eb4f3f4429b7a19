//! Compiled steps, ready to be recorded for frame after frame.

use std::sync::Arc;

use super::bindings::SlabCounts;
use super::fusion::{Group, Operand, Step};
use super::module;
use super::tuning::Tuning;
use crate::gpu::{Access, Gpu, Label, Pipeline, Recorder, Role, Storage, Workload};
use crate::{Error, Result};

/// A smaller result would save little, and may be bound as a uniform buffer, whose size is limited.
const MIN_SHARING_BYTES: usize = 256 << 10;

/// A result that has been read for the last time, with the most bytes that its buffer has held.
struct Spent {
    storage: Arc<Storage>,
    capacity: usize,
}

pub(crate) struct Program {
    dispatches: Vec<Dispatch>,
    /// For each step, the dispatch after which its result is no longer needed, unless it is kept.
    last_reader: Vec<Option<usize>>,
}

struct Dispatch {
    label: Label,
    pipeline: Arc<Pipeline>,
    workgroups: [u32; 3],
    workload: Workload,
    group: Group,
    result: usize,
    result_bytes: usize,
    /// The parameters are either immediates or in a buffer.
    immediates: Arc<[u32]>,
    parameters: Option<Arc<Storage>>,
    may_overwrite: bool,
}

impl Dispatch {
    fn compile(
        gpu: &Gpu,
        steps: &[Step],
        slabs: &SlabCounts,
        group: Group,
        result: usize,
        label: Label,
    ) -> Result<Self> {
        let tuning = &Tuning::new(gpu, steps, &group, result);
        let workgroups = module::workgroups(steps, &group, result, tuning);
        gpu.check_workgroups(workgroups)?;
        let reads = tuning.uniform_reads.iter().map(|bytes| bytes.map_or(Access::Read, |_| Access::Uniform));
        let bindings = (0..).zip([Access::Uniform, Access::Write].into_iter().chain(reads));
        let bindings: Vec<_> = bindings.skip(tuning.has_immediates.into()).collect();
        let slab_counts = [1].into_iter().chain(slabs.of_group(&group));
        let slab_counts: Vec<_> = slab_counts.skip(tuning.has_immediates.into()).collect();
        let wgsl = module::cached(steps, &group, result, tuning);
        let expects_zeros = group.entry.is_some_and(|entry| steps[entry].piece().shader.expects_zeros());
        let pipeline = gpu
            .compile(&label, &wgsl, None, &bindings, &slab_counts, expects_zeros)
            .map_err(|error| module::mistake(steps, &group, result, tuning).unwrap_or(error))?;
        let values = group.members.iter().flat_map(|&member| &steps[member].call.values);
        let words = module::parameter_words(steps, &group, result, tuning);
        let (immediates, parameters) = match tuning.has_immediates {
            true => (words.into(), None),
            false => (Arc::default(), Some(Storage::on_host(words, usize::MAX))),
        };
        Ok(Self {
            pipeline,
            label,
            workgroups,
            workload: Workload::of(values.map(|value| value.real())),
            immediates,
            parameters,
            result_bytes: steps[result].call.bytes(),
            may_overwrite: steps[result].call.may_overwrite,
            group,
            result,
        })
    }

    fn operands(&self) -> impl Iterator<Item = Operand> {
        self.group.reads.iter().map(|read| read.0).chain(self.group.initial)
    }
}

impl Program {
    /// Groups and compiles the steps. On failure, also gives the step to blame.
    ///
    /// `label_of` names a dispatch for profilers and errors, given the steps in it.
    pub fn new(
        gpu: &Gpu,
        steps: &[Step],
        fuse: bool,
        label_of: impl Fn(&[usize]) -> Label,
    ) -> Result<Self, (usize, Error)> {
        let slabs = SlabCounts::new(gpu, steps);
        let dispatches = slabs.grouped(gpu, steps, fuse).into_iter().filter_map(|group| {
            let result = *group.members.last()?;
            let blamed = group.entry.unwrap_or(result);
            let label = label_of(&group.members);
            Some(Dispatch::compile(gpu, steps, &slabs, group, result, label).map_err(|error| (blamed, error)))
        });
        let dispatches: Vec<Dispatch> = dispatches.collect::<Result<_, _>>()?;
        let mut last_reader = vec![None; steps.len()];
        for (position, dispatch) in dispatches.iter().enumerate() {
            for operand in dispatch.operands() {
                if let Operand::Step(step) = operand {
                    last_reader[step] = (!steps[step].is_kept).then_some(position);
                }
            }
        }
        Ok(Self { dispatches, last_reader })
    }

    /// The steps in each dispatch.
    pub fn groups(&self) -> impl Iterator<Item = &[usize]> {
        self.dispatches.iter().map(|dispatch| dispatch.group.members.as_slice())
    }

    /// The smallest spent buffer that suits a dispatch's result. Only a large result that is soon spent
    /// itself takes one of another size.
    fn fitting(&self, spent: &[Spent], dispatch: &Dispatch) -> Option<usize> {
        let bytes = dispatch.result_bytes;
        let may_be_larger = bytes >= MIN_SHARING_BYTES && self.last_reader[dispatch.result].is_some();
        let suits =
            |at: &usize| spent[*at].capacity == bytes || (may_be_larger && spent[*at].capacity > bytes);
        (0..spent.len()).filter(suits).min_by_key(|&at| spent[at].capacity)
    }

    /// Records every dispatch, and gives the result of each step that is kept.
    ///
    /// `role_of` says which memory a step's result goes to. A result that has been read for the
    /// last time gives its buffer to a later one, so many passes need only a few buffers.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        given: &[Arc<Storage>],
        role_of: impl Fn(usize) -> Role,
    ) -> Result<Vec<Option<Arc<Storage>>>> {
        let mut results: Vec<Option<Arc<Storage>>> = vec![None; self.last_reader.len()];
        let (mut spent, mut capacities) = (Vec::new(), vec![0; results.len()]);
        for (position, dispatch) in self.dispatches.iter().enumerate() {
            recorder.set_label(dispatch.label.clone());
            let storage = |operand: Operand| match operand {
                Operand::Given(index) => given.get(index),
                Operand::Step(step) => results[step].as_ref(),
            };
            let role = role_of(dispatch.result);
            let mut taken_over = None;
            let result = match dispatch.group.initial.and_then(|initial| Some((initial, storage(initial)?))) {
                Some((Operand::Given(_), initial)) if dispatch.may_overwrite => {
                    recorder.take_over(initial)?
                }
                Some((operand @ Operand::Step(step), initial))
                    if self.last_reader[step] == Some(position)
                        && role == Role::Device
                        && dispatch.group.reads.iter().all(|read| read.0 != operand) =>
                {
                    (taken_over, capacities[dispatch.result]) = (Some(step), capacities[step]);
                    recorder.take_over(initial)?
                }
                Some((_, initial)) => recorder.duplicate(initial, role)?,
                None => match self.fitting(&spent, dispatch).filter(|_| role == Role::Device) {
                    Some(fitting) => {
                        let Spent { storage, capacity } = spent.swap_remove(fitting);
                        capacities[dispatch.result] = capacity;
                        recorder.take_over_part(&storage, dispatch.result_bytes)?
                    }
                    None => recorder.allocate(dispatch.result_bytes, role)?,
                },
            };
            let buffers = (dispatch.parameters.iter().chain([&result]))
                .chain(dispatch.group.reads.iter().filter_map(|read| storage(read.0)))
                .map(|storage| recorder.bindable(storage))
                .collect::<Result<_>>()?;
            let Dispatch { pipeline, immediates, workgroups, workload, .. } = dispatch;
            recorder.dispatch(pipeline, buffers, immediates, *workgroups, *workload)?;
            results[dispatch.result] = Some(result);
            for operand in dispatch.operands() {
                if let Operand::Step(step) = operand
                    && self.last_reader[step] == Some(position)
                {
                    let storage = results[step].take().filter(|_| taken_over != Some(step));
                    let capacity = |storage: &Storage| storage.len().max(capacities[step]);
                    spent.extend(storage.map(|storage| Spent { capacity: capacity(&storage), storage }));
                }
            }
        }
        Ok(results)
    }
}
