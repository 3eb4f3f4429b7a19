//! What nodes that combine two streams, pixel by pixel, have in common.

use crate::nodes::toolkit::checks;
use crate::{DType, Image, Input, Kernel, Output, Plan, Result, ports};

ports! {
    /// The ports of a node that combines two images.
    #[non_exhaustive]
    pub struct PairPorts {
        /// The image whose size, geometry and type the result has.
        input: Input<Image>,
        /// An image of the same size, with the same channels or one.
        other: Input<Image>,
        /// The result.
        output: Output<Image>,
    }
}

impl PairPorts {
    /// Computes the output with a kernel that takes `a` and `b`. With `stays_between`, each result lies
    /// between those two.
    pub(super) fn compute(
        self,
        plan: &mut Plan,
        kernel: Kernel,
        dtype: Option<DType>,
        stays_between: bool,
    ) -> Result<()> {
        let (spec, other) = (plan.spec(self.input)?, plan.spec(self.other)?);
        checks::same_size(plan, self.other, &spec)?;
        if other.channels().min(spec.channels()) != 1 && other.channels() != spec.channels() {
            return Err(plan.mismatch(
                self.other,
                format!("one channel, or {} like the node's other input", spec.channels()),
            ));
        }
        let output = spec
            .with_dtype(dtype.unwrap_or(spec.dtype()))
            .with_channels(spec.channels().max(other.channels()));
        let output =
            if stays_between && spec.range() == other.range() { output } else { output.with_range(None) };
        plan.compute(self.output, output, kernel.bind("a", self.input).bind("b", self.other))
    }
}
