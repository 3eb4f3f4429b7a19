//! Transforms between real signals and the first halves of their spectra.
//!
//! A signal of even length is taken as half as many complex numbers, and the spectra of its even
//! and odd samples are separated afterwards. One of odd length goes through the full transform.

use super::line::{Line, Run};
use super::pass::roots;
use crate::Result;
use crate::array::lazy::Formula;
use crate::array::ops::creation::iota;
use crate::array::shape::with_length;
use crate::array::{Array, DType, asarray, complex, imag, real};
use crate::kernel::Reach;

/// Something done to each sample of a result, given a way to take the same part of other arrays.
pub(super) type Finish<'a> = &'a dyn Fn(Array, &dyn Fn(&Array) -> Result<Array>) -> Result<Array>;

/// The length of the complex transform behind a real one.
pub(super) fn complex_length(length: usize) -> usize {
    if length.is_multiple_of(2) { length / 2 } else { length }
}

/// `-i exp(-2πi k / length)` for `k` up to half the length, along `axis`.
fn twiddles(line: &Line, length: usize, like: &Array, axis: usize) -> Result<Array> {
    let table = match line.real_twiddles.get() {
        Some(table) => table,
        None => {
            let table = roots(length / 2 + 1, |k| 4 * k + length as u64, 4 * length, like.dtype())?;
            line.real_twiddles.get_or_init(|| table)
        }
    };
    table.along(axis, like.ndim())
}

/// `count` positions on an axis, each from its own number `i` and the number `a`.
fn positions(expression: &str, count: usize, a: usize) -> Result<Array> {
    Formula::on_words(expression).cheap().over(&[count]).apply(&[&Array::scalar(a, DType::U32)?], DType::U32)
}

/// The even or the odd entries of `axis`.
fn alternate(array: &Array, axis: usize, first: usize) -> Result<Array> {
    let shape = array.shape();
    Ok(array
        .reshaped(&[&shape[..axis], &[shape[axis] / 2, 2], &shape[axis + 1..]].concat())?
        .at(axis + 1, first))
}

pub(super) fn forward(line: &Line, signal: &Array, run: Run) -> Result<Array> {
    let (axis, dtype) = (run.axis, signal.dtype().complex());
    let (length, half) = (signal.shape()[axis], signal.shape()[axis] / 2);
    if length % 2 == 1 {
        return line.transform(&signal.astype(dtype)?, run)?.narrow(axis, 0..half + 1).packed();
    }
    let pairs = match axis + 1 == signal.ndim() {
        true => signal.view(dtype)?,
        false => asarray(complex(alternate(signal, axis, 0), alternate(signal, axis, 1)))?,
    };
    let mixed = line.transform(&pairs, Run { scale: run.scale / 2.0, ..run })?;
    let own = mixed.picked(axis, &positions("select(i, 0u, i == a)", half + 1, half)?)?;
    let mirrored = mixed.picked(axis, &positions("select(a - i, 0u, i == 0u)", half + 1, half)?)?;
    Formula::on_values("a + conj_$(b) + multiply_$(c, a - conj_$(b))")
        .apply(&[&own, &mirrored, &twiddles(line, length, &mixed, axis)?], dtype)
}

/// Transforms a spectrum back into a real signal of `length`. As in NumPy, parts that a real signal's
/// spectrum cannot have are ignored.
pub(super) fn inverse(
    line: &Line,
    spectrum: &Array,
    length: usize,
    run: Run,
    finish: Option<Finish>,
) -> Result<Array> {
    let (axis, dtype, half) = (run.axis, spectrum.dtype(), length / 2);
    let run = Run { reach: Reach::Stored, ..run };
    let finish_whole = |signal: Array| {
        finish.map_or(Ok(signal.clone()), |finish| finish(signal, &|whole| Ok(whole.clone())))
    };
    if length % 2 == 1 {
        let folded = spectrum.picked(axis, &positions("min(i, a - i)", length, length)?)?;
        let is_mirrored = positions("u32(2u * i > a)", length, length)?.along(axis, spectrum.ndim())?;
        let whole =
            Formula::on_values("select(a, conj_$(a), b != 0u)").apply(&[&folded, &is_mirrored], dtype)?;
        return finish_whole(asarray(real(line.transform(&whole, run)))?);
    }
    let inputs = [
        &spectrum.narrow(axis, 0..half),
        &spectrum.narrow(axis, 1..half + 1).flip(axis as isize)?,
        &twiddles(line, length, spectrum, axis)?.narrow(axis, 0..half),
        &iota(&[half])?.along(axis, spectrum.ndim())?,
    ];
    let mixed = Formula::on_values(
        "select(a + conj_$(b) + multiply_$(conj_$(c), a - conj_$(b)), vec2(a.x + b.x, a.x - b.x), d == 0u)",
    );
    let pairs = line.transform(&mixed.apply(&inputs, dtype)?, run)?;
    if axis + 1 == spectrum.ndim() {
        let Some(finish) = finish else { return pairs.view(dtype.real()) };
        // `finish` works on each half of a pair, so that it still fuses into the last pass.
        let even = finish(asarray(real(&pairs))?, &|whole| alternate(whole, axis, 0))?;
        if even.dtype() == dtype.real() {
            return asarray(complex(
                even,
                finish(asarray(imag(&pairs))?, &|whole| alternate(whole, axis, 1)),
            ))?
            .view(dtype.real());
        }
    }
    let parts = pairs.expand_dims(-1)?.view(dtype.real())?;
    finish_whole(parts.moved(pairs.ndim(), axis + 1).reshaped(&with_length(pairs.shape(), axis, length))?)
}
