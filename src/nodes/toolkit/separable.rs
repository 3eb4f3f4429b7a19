//! Filters that are one symmetric row of weights along each axis.

use super::{Planes, Values, window};
use crate::graph::Temporary;
use crate::nodes::wgsl;
use crate::{Array, DType, Error, ImageSpec, Plan, Result};

/// Up to this radius, the rows that the one-pass kernel keeps fit in a GPU's registers.
const ONE_PASS_RADIUS: usize = 16;
/// Each strip filters `2 × radius` extra rows, so taller ones waste less but leave a GPU idle.
/// In the `chain` benchmark, 16 is slower and more than 32 gains little.
const STRIP_ROWS: usize = 32;

/// A Gaussian at whole pixels from the middle outward, whose two sides together sum to 1.
pub fn bell(sigma: f64, radius: usize) -> Vec<f64> {
    let heights: Vec<f64> =
        (0..=radius).map(|offset| (-0.5 * (offset as f64 / sigma).powi(2)).exp()).collect();
    let total = 2.0 * heights.iter().sum::<f64>() - heights[0];
    heights.iter().map(|height| height / total).collect()
}

/// How far a filter of this radius looks along each of the image's axes.
pub fn reach(radius: usize, image: &ImageSpec) -> [usize; 3] {
    window::cube(2 * radius + 1, image).map(|size| size / 2)
}

/// Filters the planes along x, y and perhaps z, into the element type `dtype`.
///
/// `halves` has the weights of two or three axes, from the middle outward and equally many.
/// Sums stay in f32, so an integer result rounds once.
pub fn filter(plan: &mut Plan, mut planes: Planes, halves: &[&[f64]], dtype: DType) -> Result<Temporary> {
    let is_even = matches!(halves.len(), 2 | 3) && halves.iter().all(|half| half.len() == halves[0].len());
    let Some(radius) = halves.first().and_then(|half| half.len().checked_sub(1)).filter(|_| is_even) else {
        let lengths: Vec<usize> = halves.iter().map(|half| half.len()).collect();
        return Err(Error::shape(format!(
            "a separable filter is given {lengths:?} weights; give equally many, and at least one, for each of two or three axes"
        )));
    };
    let made = |axis: usize| if axis + 1 == halves.len() { dtype } else { DType::F32 };
    let done = if radius <= ONE_PASS_RADIUS { 2 } else { 0 };
    if done > 0 {
        let weights = Array::from_iter(halves[..2].concat().iter().map(|&weight| weight as f32));
        let line = 8 * radius.div_ceil(4) + 4;
        let kernel =
            planes.kernel(wgsl!("toolkit/separable.wgsl"), Values::Floats, STRIP_ROWS.max(6 * radius), line);
        planes.image = planes.run(plan, kernel.count("RADIUS", radius).bind("weights", &weights), made(1))?;
    }
    for (axis, half) in halves.iter().enumerate().skip(done) {
        let extent = std::array::from_fn(|other| if other == axis { 2 * radius + 1 } else { 1 });
        let weight = |offset: [isize; 3]| half[offset[axis].unsigned_abs()];
        let kernel = window::weighted_sum(planes, extent, weight)?;
        planes.image = planes.run(plan, kernel, made(axis))?;
    }
    Ok(planes.image)
}
