//! Checks Fourier transforms of lengths that each take another way, against a plain one on the host.

use std::f64::consts::TAU;

use super::Check;
use super::compare::{array, epsilon, expect_close, from_numbers, noise};
use crate::array::{Number, fft};
use crate::{Complex, DType, Result};

/// The error that is allowed, in epsilons of the greatest value. One wrong factor is off by about the value.
const ROUNDINGS: f64 = 64.0;

/// Each case has a name, a shape, the number of axes after the transformed one, and a type.
const CASES: [(&str, &[usize], usize, DType); 8] = [
    ("in registers", &[67, 12], 0, DType::Complex64),
    ("in workgroup memory", &[3, 1024], 0, DType::Complex64),
    ("of mixed radices", &[2, 1155], 0, DType::Complex64),
    ("of a prime length", &[2, 101], 0, DType::Complex64),
    ("down columns", &[160, 13], 1, DType::Complex64),
    ("in several passes", &[32_768], 0, DType::Complex64),
    ("in workgroup memory", &[3, 256], 0, DType::Complex128),
    ("down columns", &[60, 5], 1, DType::Complex128),
];

pub(super) fn checks() -> Vec<Check> {
    let complex = CASES.map(|(how, shape, later_axes, dtype)| {
        Check::in_type(&format!("{shape:?} {how}"), dtype, move |dtype| {
            forward(shape, shape.len() - 1 - later_axes, dtype)
        })
    });
    let real = [96, 45].map(|length| {
        Check::in_type(&format!("{length} real points there and back"), DType::F32, move |dtype| {
            real(length, dtype)
        })
    });
    complex.into_iter().chain(real).collect()
}

/// Cooley and Tukey's method, by the least factor of the length.
fn transform(points: &[Complex<f64>]) -> Vec<Complex<f64>> {
    let length = points.len();
    let Some(radix) = (2..=length).find(|radix| length.is_multiple_of(*radix)) else { return points.into() };
    let part = |first: usize| transform(&points[first..].iter().step_by(radix).copied().collect::<Vec<_>>());
    let parts: Vec<_> = (0..radix).map(part).collect();
    let term = |k: usize, j: usize| {
        parts[j][k % (length / radix)] * Complex::cis(-TAU * (j * k % length) as f64 / length as f64)
    };
    (0..length).map(|k| (0..radix).map(|j| term(k, j)).sum()).collect()
}

fn parts(points: &[Complex<f64>]) -> Vec<f64> {
    points.iter().flat_map(|point| [point.re, point.im]).collect()
}

fn forward(shape: &[usize], axis: usize, dtype: DType) -> Result<()> {
    let (size, length, stride) =
        (shape.iter().product::<usize>(), shape[axis], shape[axis + 1..].iter().product::<usize>());
    let mut points: Vec<_> =
        noise(2 * size, [-1.0, 1.0], 1).chunks(2).map(|pair| Complex::new(pair[0], pair[1])).collect();
    let input = from_numbers(points.iter().copied().map(Number::from), shape, dtype)?;
    for first in (0..size).filter(|place| (place / stride).is_multiple_of(length)) {
        let line: Vec<_> = points[first..].iter().step_by(stride).take(length).copied().collect();
        points[first..]
            .iter_mut()
            .step_by(stride)
            .zip(transform(&line))
            .for_each(|(point, new)| *point = new);
    }
    expect_close(fft::fft(&input, axis as isize), &parts(&points), ROUNDINGS * epsilon(dtype))
}

fn real(length: usize, dtype: DType) -> Result<()> {
    let (signal, share) = (noise(length, [-1.0, 1.0], 2), ROUNDINGS * epsilon(dtype));
    let expected = transform(&signal.iter().map(Complex::from).collect::<Vec<_>>());
    let spectrum = fft::rfft(array(&signal, &[length], dtype), 0)?;
    expect_close(&spectrum, &parts(&expected[..=length / 2]), share)?;
    expect_close(fft::irfft(&spectrum, fft::over(0).lengths([length])), &signal, share)
}
