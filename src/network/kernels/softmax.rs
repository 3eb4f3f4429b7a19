//! The softmax that ends most segmentations. As reductions it would take four dispatches.

use super::shader;
use crate::array::{Array, DType, Handling};
use crate::{Kernel, Result};

/// With more classes, each element's own pass over them costs more than the reductions do.
const MAX_CLASSES: usize = 8;

/// It gives `None` for scores that it does not suit.
pub(in crate::network) fn short_softmax(scores: &Array, axis: usize) -> Option<Result<Array>> {
    let (classes, inner) = (scores.shape()[axis], scores.shape()[axis + 1..].iter().product());
    (classes <= MAX_CLASSES && scores.dtype() == DType::F32 && scores.size() > 0).then(|| {
        Kernel::threads(shader!("short_softmax.wgsl"), scores.size())
            .count("CLASSES", classes)
            .divisor("inner", inner)
            .unrolled()
            .bind_stored("scores", scores)
            .launch("softmax", Handling::Values, scores.shape(), DType::F32)
    })
}
