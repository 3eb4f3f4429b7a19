//! Symmetric window functions, as NumPy defines them. They are small, so the host computes them.

use std::f64::consts::PI;

use super::creation::check_storable;
use crate::array::promotion::default_float;
use crate::array::{Array, DType};
use crate::{Error, Result};

/// Samples `shape`, which is given positions from -1 to 1.
fn window(length: usize, dtype: Option<DType>, shape: impl Fn(f64) -> f64) -> Result<Array> {
    let dtype = dtype.map_or_else(default_float, Ok)?;
    if !dtype.is_inexact() {
        return Err(Error::of_type(format!("a window cannot be {dtype}; give a float type")));
    }
    check_storable(&[length], dtype)?;
    let position = |k: usize| (2.0 * k as f64 + 1.0 - length as f64) / (length.max(2) - 1) as f64;
    Array::from_numbers((0..length).map(|k| shape(position(k))), &[length], dtype)
}

/// The triangular window, zero at both ends.
pub fn bartlett(length: usize, dtype: impl Into<Option<DType>>) -> Result<Array> {
    window(length, dtype.into(), |x| 1.0 - x.abs())
}

/// The raised cosine of Hann, zero at both ends.
pub fn hanning(length: usize, dtype: impl Into<Option<DType>>) -> Result<Array> {
    window(length, dtype.into(), |x| 0.5 + 0.5 * (PI * x).cos())
}

/// Hamming's window.
pub fn hamming(length: usize, dtype: impl Into<Option<DType>>) -> Result<Array> {
    window(length, dtype.into(), |x| 0.54 + 0.46 * (PI * x).cos())
}

/// Blackman's window.
pub fn blackman(length: usize, dtype: impl Into<Option<DType>>) -> Result<Array> {
    window(length, dtype.into(), |x| 0.42 + 0.5 * (PI * x).cos() + 0.08 * (2.0 * PI * x).cos())
}

/// Kaiser's window. A `beta` of 0 is flat, and 14 is a usual narrow one; at most 700.
pub fn kaiser(length: usize, beta: f64, dtype: impl Into<Option<DType>>) -> Result<Array> {
    if !(0.0..=700.0).contains(&beta.abs()) {
        return Err(Error::Parameter {
            name: "beta".into(),
            value: beta.to_string(),
            expected: "at most 700".into(),
        });
    }
    let peak = bessel_i0(beta);
    window(length, dtype.into(), |x| bessel_i0(beta * (1.0 - x * x).sqrt()) / peak)
}

/// The modified Bessel function of order 0. Its power series has no negative terms, so nothing cancels.
fn bessel_i0(x: f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 1.0);
    while term > sum * f64::EPSILON {
        term *= (x / (2.0 * k)).powi(2);
        (sum, k) = (sum + term, k + 1.0);
    }
    sum
}
