//! The kernel that stores values in chosen places of an array.

use crate::Result;
use crate::array::Array;
use crate::array::lazy::{Addressing, Handling, shader};
use crate::array::shape::checked_size;
use crate::array::view::View;
use crate::kernel::{Kernel, Reach};

/// Where each of some values goes.
pub(crate) struct Places {
    pub view: View,
    /// A `u32` for each value, which moves its place that many times by the stride. The greatest
    /// `u32` leaves the value out.
    pub steps: Option<(Array, isize)>,
}

impl Places {
    /// Gives the kernel that stores `values` in an array of `size` elements.
    pub fn kernel(&self, values: &Array, size: usize) -> Result<Kernel> {
        let (addressing, count) = (Addressing::new(&self.view), self.view.size());
        // Past the last element there is only padding.
        let ends_whole = count.is_multiple_of(4) || self.view.offset + count == size;
        let kernel = match &self.steps {
            Some((steps, stride)) => Kernel::threads(shader!("places/stepped.wgsl"), count)
                .bind_with("steps", &steps.broadcast_to(&self.view.shape)?, Reach::Once)
                .size("stride", *stride as usize),
            None if addressing.keeps_quads() && ends_whole => {
                Kernel::threads(shader!("places/quads.wgsl"), count.div_ceil(4))
            }
            None => Kernel::threads(shader!("places/single.wgsl"), count),
        };
        let values = values.broadcast_to(&self.view.shape)?;
        Ok(kernel.bind_with("values", &values, Reach::Once).address("address", &addressing))
    }

    /// Gives a new array with `values` in these places. The caller sees to the other elements.
    pub fn fill(&self, values: &Array, shape: &[usize]) -> Result<Array> {
        self.kernel(values, checked_size(shape)?)?.launch(
            "array scatter",
            Handling::Words,
            shape,
            values.dtype(),
        )
    }
}

impl From<View> for Places {
    fn from(view: View) -> Self {
        Self { view, steps: None }
    }
}
