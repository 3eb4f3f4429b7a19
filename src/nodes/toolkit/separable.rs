//! Filters that are one symmetric row of weights along each axis.

use super::{Planes, Values, window};
use crate::gpu::Schedule;
use crate::graph::Temporary;
use crate::kernel::grid;
use crate::nodes::wgsl;
use crate::{Array, DType, Error, ImageSpec, Kernel, Plan, Result};

/// Up to this radius, a software driver filters x and y in one pass of strips, whose loops are written out.
const MAX_STRIP_RADIUS: usize = 16;
/// Each strip filters `2 × radius` extra rows, so taller ones waste less.
/// In the `chain` benchmark, 16 is slower and more than 32 gains little.
const STRIP_ROWS: usize = 32;
/// Up to this radius a strip is two quads wide, which takes four loads for a row in place of six. That saves a
/// fifth of the kernel's time in `chain`. Wider filters gain less, and their code would double.
const MAX_PAIRED_RADIUS: usize = 4;

/// A GPU's workgroup has a thread for each quad of a tile, which is 32 pixels a side.
const TILE_QUADS: usize = 8;
const TILE_ROWS: usize = 32;
/// The radii that a GPU's kernels have room for. They take 8 and 16 KiB of workgroup memory, and the smaller
/// lets more workgroups run at once. Both are multiples of 4, as the shader loads four weights at a time.
const TILE_RADII: [usize; 2] = [16, 48];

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
/// Other weights compile nothing. On a GPU, a few kernels serve every radius too.
pub fn filter(plan: &mut Plan, mut planes: Planes, halves: &[&[f64]], dtype: DType) -> Result<Temporary> {
    let is_even = matches!(halves.len(), 2 | 3) && halves.iter().all(|half| half.len() == halves[0].len());
    let Some(radius) = halves.first().and_then(|half| half.len().checked_sub(1)).filter(|_| is_even) else {
        let lengths: Vec<usize> = halves.iter().map(|half| half.len()).collect();
        return Err(Error::shape(format!(
            "a separable filter is given {lengths:?} weights; give equally many, and at least one, for each of two or three axes"
        )));
    };
    let made = |axis: usize| if axis + 1 == halves.len() { dtype } else { DType::F32 };
    let mut done = 0;
    let both_axes = match Schedule::current()? {
        Schedule::ManyThreads => in_tiles(planes, &halves[..2], radius),
        Schedule::FewThreads => in_strips(planes, &halves[..2], radius),
    };
    if let Some(kernel) = both_axes {
        planes.image = planes.run(plan, kernel, made(1))?;
        done = 2;
    }
    for (axis, half) in halves.iter().enumerate().skip(done) {
        let extent = std::array::from_fn(|other| if other == axis { 2 * radius + 1 } else { 1 });
        let weight = |offset: [isize; 3]| Some(half[offset[axis].unsigned_abs()] as f32);
        let sum = wgsl!("toolkit/weighted_sum.wgsl");
        let kernel = window::with_holes(planes, sum, Values::Floats, extent, weight)?;
        planes.image = planes.run(plan, kernel, made(axis))?;
    }
    Ok(planes.image)
}

/// A software driver's kernel for x and y, unless the radius is too large.
fn in_strips(planes: Planes, halves: &[&[f64]], radius: usize) -> Option<Kernel> {
    (radius <= MAX_STRIP_RADIUS).then(|| {
        let quads = if radius <= MAX_PAIRED_RADIUS { 2 } else { 1 };
        let (strip, line) = ([quads, STRIP_ROWS.max(6 * radius)], 8 * radius.div_ceil(4) + 4 * quads);
        let kernel = planes.strips(wgsl!("toolkit/separable.wgsl"), Values::Floats, strip, line);
        with_weights(kernel, halves, radius)
    })
}

/// A GPU's kernel for x and y, unless the radius is too large.
fn in_tiles(planes: Planes, halves: &[&[f64]], radius: usize) -> Option<Kernel> {
    let room = TILE_RADII.into_iter().find(|&room| radius <= room)?;
    let [width, height, depth] = planes.image.spec().extent();
    let workgroups = grid((width / 4).div_ceil(TILE_QUADS) * height.div_ceil(TILE_ROWS) * depth);
    let kernel = Kernel::compute(wgsl!("toolkit/separable_tiles.wgsl"), workgroups)
        .unzeroed()
        .count("TILE_QUADS", TILE_QUADS)
        .count("ROWS", TILE_ROWS)
        .count("TILES_PER_GRID_ROW", workgroups[0] as usize)
        .parameter("radius", radius as i32);
    Some(with_weights(planes.with_quads(kernel, Values::Floats, 0), halves, room))
}

/// Sets `RADIUS`, and binds the `weights` of each axis in turn, padded with zeros to that radius.
fn with_weights(kernel: Kernel, halves: &[&[f64]], radius: usize) -> Kernel {
    let padded = halves.iter().flat_map(|half| (0..=radius).map(|k| half.get(k).map_or(0.0, |&w| w as f32)));
    kernel.count("RADIUS", radius).bind("weights", &Array::from_iter(padded))
}
