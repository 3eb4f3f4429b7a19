//! Array expressions as parts of a plan.

use super::{Arrival, Place, Plan};
use crate::array::{Array, DType, Expression, FRAME_NUMBER, Given, asarray};
use crate::frame::ImageSpec;
use crate::graph::node::kernel::Checked;
use crate::graph::node::{Bound, Input, Output, Temporary};
use crate::kernel::Operand;
use crate::{Error, Result};

impl Plan {
    /// An array that stands for each image that reaches `input`, for [`Plan::compute_array`].
    ///
    /// It has no values yet, so operations that need them, such as `read` and `nonzero`, fail.
    pub fn array<K>(&self, input: Input<K>) -> Result<Array> {
        self.image(input).map(|image| self.array_of(image))
    }

    /// An array that stands for `image`, as [`Plan::array`] does for an input.
    pub fn array_of(&self, image: Temporary) -> Array {
        self.stand_in(image.place, &image.spec.shape(), image.spec.dtype())
    }

    pub(super) fn stand_in(&self, place: Place, shape: &[usize], dtype: DType) -> Array {
        let mut stand_ins = self.stand_ins.borrow_mut();
        stand_ins.push(place);
        Array::placeholder((self.id, stand_ins.len() - 1), shape, dtype)
    }

    /// Says that an expression over this plan's [arrays](Plan::array) makes `output`, for every
    /// frame. It is fused with the nodes around it.
    ///
    /// The result becomes an image as in [`Image::from_array`](crate::Image::from_array). If it is
    /// as large as the first input, it has that input's meaning, unless the expression turns out to change that.
    pub fn compute_array<K>(&mut self, output: Output<K>, result: impl Into<Expression>) -> Result<()> {
        let result = asarray(result)?;
        let like = self.planned.arrivals.iter().find_map(|arrival| match arrival {
            Arrival::Image(spec) => Some(spec),
            _ => None,
        });
        let spec = ImageSpec::of_array(&result, like)?;
        self.runs_foreign_code();
        self.compute_array_as(output, spec, result)
    }

    /// Like [`Plan::compute_array`], for an image of `spec`, which has as many elements. If its type
    /// is another, they round half to even and saturate.
    pub fn compute_array_as<K>(
        &mut self,
        output: Output<K>,
        spec: ImageSpec,
        result: impl Into<Expression>,
    ) -> Result<()> {
        let image = self.temporary_array(spec, result)?;
        self.send(output, image)
    }

    /// Like [`Plan::compute_array_as`], but the result is for this node's later kernels.
    pub fn temporary_array(&mut self, spec: ImageSpec, result: impl Into<Expression>) -> Result<Temporary> {
        let result = asarray(result)?;
        let made = spec.with_dtype(result.dtype().as_pixel());
        if made.checked_bytes()? != result.size() * result.dtype().size() {
            return Err(Error::shape(format!(
                "{result:?} does not fill an image of {spec}; give it the shape {:?}",
                spec.shape()
            )));
        }
        let (steps, given) = result.traced_steps()?;
        let first = self.planned.kernels.len();
        for step in steps {
            let bound = |operand: &Operand| match *operand {
                Operand::Step(step) => Ok(Place::Step(first + step).into()),
                Operand::Given(index) => match &given[index] {
                    Given::Storage(storage) => Ok(Bound::Storage(storage.clone())),
                    Given::Placeholder(FRAME_NUMBER) => Ok(Bound::FrameNumber),
                    Given::Placeholder((plan, array)) if *plan == self.id => {
                        self.check_place(self.stand_ins.borrow()[*array]).map(Bound::from)
                    }
                    Given::Placeholder(_) => Err(Error::contract(
                        "it used an array of another plan; call `Plan::array` in each `plan`",
                    )),
                },
            };
            let inputs = step.inputs.iter().map(bound).collect::<Result<_>>()?;
            self.planned.kernels.push(Checked { call: step.call, inputs });
        }
        let last = Temporary { place: Place::Step(self.planned.kernels.len() - 1), spec: made };
        self.converted(last, spec.dtype())
    }
}
