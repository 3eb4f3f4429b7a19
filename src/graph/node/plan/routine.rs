//! A traced routine, such as a network, as a part of a plan.

use super::{Place, Plan};
use crate::Result;
use crate::array::routine::{Outline, Output, Routine};
use crate::array::{Array, zeros};
use crate::frame::ImageSpec;
use crate::graph::node::kernel::Checked;
use crate::graph::node::{Bound, Temporary};
use crate::kernel::Operand;

impl Plan {
    /// Has an array of this plan stored, as one row of pixels.
    pub(crate) fn row_of(&mut self, array: &Array) -> Result<Temporary> {
        let spec = ImageSpec::new(array.size(), 1, array.dtype().as_pixel());
        match array.as_placeholder() {
            Some((plan, index)) if plan == self.id && array.is_whole() => {
                Ok(Temporary { place: self.stand_ins.borrow()[index], spec })
            }
            _ => self.temporary_array(spec, array),
        }
    }

    /// Adds the routine's steps for these arrays of the plan, and gives arrays that stand for its results.
    pub(crate) fn add_routine(&mut self, routine: &Routine, inputs: &[Array]) -> Result<Vec<Array>> {
        let mut given = Vec::new();
        for input in inputs {
            given.push(self.row_of(input)?.bound());
        }
        given.extend(routine.constants.iter().cloned().map(Bound::Storage));
        let first = self.planned.kernels.len();
        for step in &routine.steps {
            let inputs = step.inputs.iter().map(|operand| match *operand {
                Operand::Given(index) => given[index].clone(),
                Operand::Step(step) => Place::Step(first + step).into(),
            });
            self.planned.kernels.push(Checked { call: step.call.clone(), inputs: inputs.collect() });
        }
        let array = |(output, Outline { shape, dtype }): &(Output, Outline)| match *output {
            Output::Step(step) => Ok(self.stand_in(Place::Step(first + step), shape, *dtype)),
            Output::Empty => zeros(shape, *dtype),
        };
        routine.outputs.iter().map(array).collect()
    }
}
