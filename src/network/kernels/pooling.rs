//! The greatest value or the mean of each window.

use super::{Window, shader, unrolled_if_short};
use crate::array::{Array, DType, Handling, checked_size};
use crate::{Error, Kernel, Result};

/// An invocation walks its whole window, and older software drivers cut longer loops short.
const MAX_TAPS: usize = 1 << 15;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::network) enum Pooling {
    Greatest,
    /// Where the first greatest value is in the whole tensor, counted in C order.
    PlaceOfGreatest,
    Mean {
        counts_padding: bool,
    },
}

/// `input` has a batch and channels before the axes of the `windows`.
pub(in crate::network) fn pool(input: &Array, windows: &[Window], pooling: Pooling) -> Result<Array> {
    let shape =
        Vec::from_iter(input.shape()[..2].iter().copied().chain(windows.iter().map(|axis| axis.count)));
    let taps: usize = windows.iter().map(|axis| axis.size).product();
    if taps > MAX_TAPS {
        return Err(Error::too_large(format!("its window has over {MAX_TAPS} elements")));
    }
    let (result, dtype) = match pooling {
        Pooling::Greatest => ("greatest", DType::F32),
        Pooling::PlaceOfGreatest => ("place_of_greatest", DType::U32),
        Pooling::Mean { .. } => ("mean", DType::F32),
    };
    let windows @ [z, y, x] = Window::of_three_axes(windows);
    let kernel = Kernel::threads(shader!("pooling.wgsl").define("RESULT", result), checked_size(&shape)?);
    let kernel = Window::describe(&windows, kernel)
        .parameter("after_x", x.after as i32)
        .parameter("after_y", y.after as i32)
        .parameter("after_z", z.after as i32)
        .count("TAPS", taps)
        .flag("COUNTS_PADDING", pooling == Pooling::Mean { counts_padding: true })
        .bind_stored("input", input);
    unrolled_if_short(kernel, taps).launch("pooling", Handling::Values, &shape, dtype)
}
