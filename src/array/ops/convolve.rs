//! Convolution and correlation of one-dimensional arrays, by direct sums.

use super::elementwise::conj;
use super::length_of;
use crate::array::expression::promoted;
use crate::array::lazy::{Handling, shader};
use crate::array::{Array, Expression, asarray};
use crate::kernel::Kernel;
use crate::{Error, Result};

/// The most taps in one pass, which bounds one invocation's work.
const TAPS_PER_PASS: usize = 4096;

/// Which part of a convolution is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// Every position at which the two arrays overlap at all.
    Full,
    /// The middle, as long as the signal.
    Same,
    /// Only the positions at which one array lies wholly within the other.
    Valid,
}

impl Overlap {
    /// The start and length of this part, within the full convolution of two lengths.
    pub(crate) fn part(self, signal: usize, taps: usize) -> (usize, usize) {
        match self {
            Self::Full => (0, signal + taps - 1),
            Self::Same => ((taps - 1) / 2, signal),
            Self::Valid => (signal.min(taps) - 1, signal.abs_diff(taps) + 1),
        }
    }
}

fn checked(a: impl Into<Expression>, b: impl Into<Expression>) -> Result<(Array, Array)> {
    let (a, b) = promoted(asarray(a)?, asarray(b)?)?;
    if length_of("the first array", &a)?.min(length_of("the second array", &b)?) == 0 {
        return Err(Error::shape(format!("cannot slide {a:?} along {b:?}; give each at least one element")));
    }
    Ok((a, b))
}

/// Slides `taps`, which are not more than the samples, along `signal`.
fn slid(signal: &Array, taps: &Array, overlap: Overlap) -> Result<Array> {
    let (dtype, working) = (signal.dtype(), signal.dtype().widened());
    let (start, length) = overlap.part(signal.size(), taps.size());
    let (signal, taps) = (signal.astype(working)?, taps.astype(working)?.packed()?);
    let pass = |first: usize| {
        Kernel::threads(shader!("convolve.wgsl"), length.div_ceil(4))
            .bind_stored("signal", &signal)
            .bind_stored("taps", &taps)
            .size("samples", signal.size())
            .size("lead", taps.size() - 1 - start)
            .size("first", first)
            .size("last", taps.size().min(first + TAPS_PER_PASS))
            .launch("array convolution", Handling::Values, &[length], working)
    };
    let mut later = (TAPS_PER_PASS..taps.size()).step_by(TAPS_PER_PASS);
    later.try_fold(pass(0)?, |sum, first| asarray(sum.started()? + pass(first)))?.astype(dtype)?.started()
}

/// The convolution of two one-dimensional arrays. The longer one is the signal.
pub fn convolve(a: impl Into<Expression>, b: impl Into<Expression>, overlap: Overlap) -> Result<Array> {
    let (a, b) = checked(a, b)?;
    let (signal, taps) = if a.size() >= b.size() { (a, b) } else { (b, a) };
    slid(&signal, &taps.flip(0)?, overlap)
}

/// The sums of `a[n + k] * conj(b[n])` over `n`, for each `k`.
pub fn correlate(a: impl Into<Expression>, b: impl Into<Expression>, overlap: Overlap) -> Result<Array> {
    let (a, b) = checked(a, b)?;
    let b = asarray(conj(b))?;
    if a.size() >= b.size() { slid(&a, &b, overlap) } else { slid(&b, &a, overlap)?.flip(0) }
}
