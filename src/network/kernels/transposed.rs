//! A transposed convolution, as an ordinary one.
//!
//! With a stride of 2, the even places of the result meet only the even taps, and the odd places the odd taps.
//! Each such *phase* is an ordinary convolution of the input. They run as more output channels, which are
//! then interleaved, so nothing is multiplied by the zeros that a stride would put between the inputs.

use super::{Convolution, Window};
use crate::Result;
use crate::array::{self as np, Array, PadMode};

/// The axes before those of the windows in a convolution's weights.
const LEADING: usize = 3;

/// Adds zeros to the end of an axis, until it has this length.
fn lengthened(array: &Array, axis: usize, length: usize) -> Result<Array> {
    let mut widths = vec![(0, 0); array.ndim()];
    widths[axis].1 = length - array.shape()[axis];
    np::pad(array, &widths, PadMode::ZEROS)
}

fn with_axes(array: &Array, replaced: std::ops::Range<usize>, lengths: &[usize]) -> Result<Array> {
    let mut shape = array.shape().to_vec();
    shape.splice(replaced, lengths.iter().copied());
    array.reshaped(&shape)
}

/// Moves the phases of one window's axis from the taps into the output channels, as their innermost part.
fn phased(weights: &Array, axis: usize, window: &Window) -> Result<Array> {
    let spread = lengthened(&weights.expand_dims(axis as isize + 1)?, axis + 1, window.dilation)?;
    let dense =
        with_axes(&spread, axis..axis + 2, &[window.size * window.dilation])?.narrow(axis, 0..window.reach());
    let taps = window.reach().div_ceil(window.stride);
    let whole = lengthened(&dense, axis, taps * window.stride)?;
    let by_phase = with_axes(&whole, axis..axis + 1, &[taps, window.stride])?.flip(axis as isize)?;
    with_axes(&by_phase.moved(axis + 1, 2), 1..3, &[weights.shape()[1] * window.stride])
}

/// The window of the ordinary convolution, which makes one result in each phase for each of its places.
fn ordinary(window: &Window) -> Window {
    let (stride, taps) = (window.stride as isize, window.reach().div_ceil(window.stride));
    let skipped = window.before.rem_euclid(stride) as usize;
    Window {
        count: (skipped + window.count).div_ceil(window.stride),
        size: taps,
        stride: 1,
        dilation: 1,
        before: taps as isize - 1 - window.before.div_euclid(stride),
        ..*window
    }
}

pub(super) fn result(convolution: &Convolution) -> Result<Array> {
    let Convolution { input, bias, windows, .. } = convolution;
    let mut weights = convolution.weights.clone();
    for (axis, window) in windows.iter().enumerate() {
        weights = phased(&weights, LEADING + axis, window)?;
    }
    let strides = Vec::from_iter(windows.iter().map(|axis| axis.stride));
    let repeated =
        bias.expand_dims(-1)?.broadcast_to(&[bias.shape(), &[strides.iter().product()]].concat())?;
    let phases = Convolution {
        input: input.clone(),
        bias: repeated.reshaped(&weights.shape()[..2])?,
        weights,
        windows: windows.iter().map(ordinary).collect(),
        is_transposed: false,
    };
    let apart = with_axes(&phases.result()?, 1..2, &[&[bias.size()], &strides[..]].concat())?;
    let axes = windows.len();
    let order =
        Vec::from_iter([0, 1].into_iter().chain((0..axes).flat_map(|axis| [2 + axes + axis, 2 + axis])));
    let lengths = phases.windows.iter().zip(&strides).map(|(axis, stride)| axis.count * stride);
    let mut whole = with_axes(&apart.permuted(&order), 2..2 + 2 * axes, &Vec::from_iter(lengths))?;
    for (axis, window) in windows.iter().enumerate() {
        let skipped = window.before.rem_euclid(window.stride as isize) as usize;
        whole = whole.narrow(2 + axis, skipped..skipped + window.count);
    }
    Ok(whole)
}
