//! Array code that is traced once and then run for many inputs, as a network is.
//!
//! An expression has one result, so work that several results share would be done for each. A [`Tracer`] turns
//! such work into steps once, and hands back an array that stands for their result.

use std::collections::HashMap;
use std::sync::Arc;

use super::lowering::Given;
use super::node::{Node, Placeholder, Work};
use crate::array::view::View;
use crate::array::{Array, DType};
use crate::gpu::{Gpu, Label, Recorder, Role, Storage};
use crate::kernel::{Operand, Program, Step};
use crate::{Error, Result};

/// The first number of a tracer's placeholders. No plan has it.
const TRACER: u64 = u64::MAX - 1;

/// The shape and the type of an array.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    pub shape: Vec<usize>,
    pub dtype: DType,
}

/// Steps that make some arrays of others.
#[derive(Default)]
pub(crate) struct Routine {
    /// An [`Operand::Given`] counts the inputs first, and then the constants.
    pub steps: Vec<Step>,
    pub constants: Vec<Arc<Storage>>,
    pub outputs: Vec<(Output, Outline)>,
}

/// Where one of a routine's results comes from.
pub(crate) enum Output {
    Step(usize),
    /// It has no elements, so nothing makes it.
    Empty,
}

/// A routine while it is being traced.
pub(crate) struct Tracer {
    routine: Routine,
    inputs: usize,
    /// What each placeholder stands for.
    operands: Vec<Operand>,
    /// The placeholder of each node that has become steps, by the node's id.
    stand_ins: HashMap<u64, Arc<Node>>,
}

impl Array {
    pub(crate) fn outline(&self) -> Outline {
        Outline { shape: self.shape().to_vec(), dtype: self.dtype }
    }

    /// The placeholder behind it, if it is a view of one.
    pub(crate) fn as_placeholder(&self) -> Option<Placeholder> {
        match self.node.pending()?.work {
            Work::Placeholder(placeholder) => Some(placeholder),
            _ => None,
        }
    }
}

impl Tracer {
    /// Gives a tracer, and an array that stands for each input.
    pub fn new(inputs: &[Outline]) -> Result<(Self, Vec<Array>)> {
        let mut tracer = Self {
            routine: Routine::default(),
            inputs: inputs.len(),
            operands: Vec::new(),
            stand_ins: HashMap::new(),
        };
        let stand_in = |(index, Outline { shape, dtype }): (usize, &Outline)| match shape.contains(&0) {
            true => crate::array::zeros(shape, *dtype),
            false => Ok(tracer.placeholder(Operand::Given(index), shape, *dtype)),
        };
        let arrays = inputs.iter().enumerate().map(stand_in).collect::<Result<_>>()?;
        Ok((tracer, arrays))
    }

    fn placeholder(&mut self, operand: Operand, shape: &[usize], dtype: DType) -> Array {
        self.operands.push(operand);
        Array::placeholder((TRACER, self.operands.len() - 1), shape, dtype)
    }

    /// Gives an equal array whose work is done once, however often it is used.
    pub fn shared(&mut self, array: &Array) -> Result<Array> {
        if !array.is_traced() {
            return array.evaluate().cloned();
        }
        if array.as_placeholder().is_some() {
            return Ok(array.clone());
        }
        let Array { node, .. } = array;
        if !self.stand_ins.contains_key(&node.id) {
            let whole = Array { node: node.clone(), view: View::packed(&[node.len]), dtype: node.dtype };
            let step = self.add_steps(&whole)?;
            let stand_in = self.placeholder(Operand::Step(step), whole.shape(), whole.dtype);
            self.stand_ins.insert(node.id, stand_in.node);
        }
        Ok(Array { node: self.stand_ins[&node.id].clone(), ..array.clone() })
    }

    /// Adds the steps that make `array`, and gives the last.
    fn add_steps(&mut self, array: &Array) -> Result<usize> {
        let (steps, given) = array.traced_steps()?;
        let (first, gpu) = (self.routine.steps.len(), Gpu::current()?);
        let operand = |given: Given| match given {
            Given::Placeholder((TRACER, index)) => Ok(self.operands[index]),
            Given::Placeholder(_) => Err(Error::contract("a routine used an array of a plan")),
            Given::Storage(storage) => {
                gpu.check_fits(storage.len())?;
                self.routine.constants.push(storage);
                Ok(Operand::Given(self.inputs + self.routine.constants.len() - 1))
            }
        };
        let given = given.into_iter().map(operand).collect::<Result<Vec<_>>>()?;
        for Step { call, inputs, .. } in steps {
            gpu.check_fits(call.bytes())?;
            let inputs = inputs.into_iter().map(|input| match input {
                Operand::Given(index) => given[index],
                Operand::Step(step) => Operand::Step(first + step),
            });
            self.routine.steps.push(Step { call, inputs: inputs.collect(), is_kept: false });
        }
        Ok(self.routine.steps.len() - 1)
    }

    /// Gives the routine that makes these arrays.
    pub fn finish(mut self, outputs: &[Array]) -> Result<Routine> {
        for array in outputs {
            let output = if array.size() == 0 { Output::Empty } else { Output::Step(self.add_steps(array)?) };
            if let Output::Step(step) = output {
                self.routine.steps[step].is_kept = true;
            }
            self.routine.outputs.push((output, array.outline()));
        }
        Ok(self.routine)
    }
}

impl Routine {
    /// Submits the steps for inputs like those that were traced. It does not wait for the device.
    pub fn run(&self, label: &str, inputs: &[Array]) -> Result<Vec<Array>> {
        let gpu = Gpu::current()?;
        let mut given = inputs.iter().map(Array::packed_storage).collect::<Result<Vec<_>>>()?;
        given.extend(self.constants.iter().cloned());
        let program = Program::new(&gpu, &self.steps, true, |_| Label::from(label.to_owned()))
            .map_err(|(_, error)| error)?;
        let mut recorder = Recorder::new(&gpu);
        let results = program.record(&mut recorder, &given, |_| Role::Device)?;
        recorder.submit_paced()?;
        let array = |(output, Outline { shape, dtype }): &(Output, Outline)| match *output {
            Output::Empty => crate::array::zeros(shape, *dtype),
            Output::Step(step) => {
                let storage =
                    results[step].clone().ok_or_else(|| Error::device("a kernel gave no result"))?;
                Ok(Array::from_storage(storage, shape, *dtype))
            }
        };
        self.outputs.iter().map(array).collect()
    }
}
