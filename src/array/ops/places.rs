//! The kernel that stores values in chosen places of an array.

use crate::Result;
use crate::array::Array;
use crate::array::lazy::{Addressing, Launch};
use crate::array::shape::checked_size;
use crate::array::view::View;
use crate::kernel::Reach;

/// Where each of some values goes.
pub(crate) struct Places {
    pub view: View,
    /// A `u32` for each value, which moves its place that many times by the stride. The greatest
    /// `u32` leaves the value out.
    pub steps: Option<(Array, isize)>,
}

impl Places {
    /// The kernel that stores `values` in an array of `size` elements, and its number of threads.
    pub fn launch(&self, values: &Array, size: usize) -> Result<(Launch, usize)> {
        let (addressing, count) = (Addressing::new(&self.view), self.view.size());
        // Past the last element there is only padding.
        let ends_whole = count.is_multiple_of(4) || self.view.offset + count == size;
        let (launch, threads) = match &self.steps {
            Some((steps, stride)) => {
                let text = "fn thread(t: u32) { let steps = raw_steps(t); \
                            if steps != 0xffffffffu { put_raw(address(t) + steps * params.stride, raw_values(t)); } }";
                let steps = steps.broadcast_to(&self.view.shape)?;
                (
                    Launch::new(text)
                        .input("steps", &steps, Reach::Once)
                        .parameter("stride", *stride as usize),
                    count,
                )
            }
            None if addressing.keeps_quads() && ends_whole => (
                Launch::new("fn thread(t: u32) { put4_raw(address(4u * t) >> 2u, raw4_values(t)); }"),
                count.div_ceil(4),
            ),
            None => (Launch::new("fn thread(t: u32) { put_raw(address(t), raw_values(t)); }"), count),
        };
        let mut launch = launch.input("values", &values.broadcast_to(&self.view.shape)?, Reach::Once);
        let address = addressing.function("address", &mut launch.parameters);
        Ok((launch.append(&address), threads))
    }

    /// A new array with `values` in these places. The caller sees to the other elements.
    pub fn fill(&self, values: &Array, shape: &[usize]) -> Result<Array> {
        let (launch, threads) = self.launch(values, checked_size(shape)?)?;
        launch.on_threads(threads, shape, values.dtype())
    }
}

impl From<View> for Places {
    fn from(view: View) -> Self {
        Self { view, steps: None }
    }
}
