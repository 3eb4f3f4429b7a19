//! Convolution through the frequency domain.

use super::functions::{fftn, ifftn, irfftn, over, rfftn};
use super::schedule::next_fast_len;
use crate::array::expression::promoted;
use crate::array::{Array, Axes, Expression, Overlap, asarray};
use crate::{Error, Result};

/// The convolution over `axes` of two arrays with as many axes, as `scipy.signal.fftconvolve` gives
/// it. The other axes broadcast, and [`Overlap::Same`] has the first array's lengths.
///
/// For all but short filters it is faster than [`convolve`](crate::array::convolve). Its rounding
/// errors are relative to the largest result, and one NaN spoils them all.
pub fn fftconvolve(
    a: impl Into<Expression>,
    b: impl Into<Expression>,
    overlap: Overlap,
    axes: impl Into<Axes>,
) -> Result<Array> {
    let (a, b) = promoted(asarray(a)?, asarray(b)?)?;
    let axes = axes.into().resolve(a.ndim())?;
    if a.ndim() != b.ndim() || a.size() == 0 || b.size() == 0 || axes.is_empty() {
        return Err(Error::shape(format!(
            "cannot convolve {a:?} with {b:?}; give them as many axes, at least one, and some elements"
        )));
    }
    let covers = |outer: &Array, inner: &Array| {
        axes.iter().all(|&axis| outer.shape()[axis] >= inner.shape()[axis] || outer.shape()[axis] == 1)
    };
    if overlap == Overlap::Valid && !covers(&a, &b) && !covers(&b, &a) {
        return Err(Error::shape(format!(
            "neither of {a:?} and {b:?} lies within the other; use `Overlap::Full` or `Overlap::Same`"
        )));
    }
    // Even lengths halve the work of a real transform.
    let length = |&axis: &usize| 2 * next_fast_len((a.shape()[axis] + b.shape()[axis]) / 2);
    let signed: Vec<isize> = axes.iter().map(|&axis| axis as isize).collect();
    let options = || over(&signed[..]).lengths(axes.iter().map(length).collect::<Vec<_>>());
    let full = match a.dtype().is_complex() {
        true => ifftn(fftn(&a, options())? * fftn(&b, options()), options())?,
        false => irfftn(rfftn(&a, options())? * rfftn(&b, options()), options())?,
    };
    Ok(axes.iter().fold(full, |result, &axis| {
        let (start, length) = overlap.part(a.shape()[axis], b.shape()[axis]);
        result.narrow(axis, start..start + length)
    }))
}
