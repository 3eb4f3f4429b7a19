//! A table of weights around each pixel, and the walk over it.

use super::{Planes, Values};
use crate::nodes::wgsl;
use crate::{DType, Error, Image, ImageSpec, Kernel, Result, Wgsl};

/// The most taps of a row that are written out. A multiple of 4, so that longer rows go on in step.
const MAX_SPAN: usize = 16;

/// Larger windows take a software driver seconds to compile if they are written out.
const MAX_WRITTEN_TAPS: usize = 81;

const MAX_TAPS: usize = 1 << 24;

/// A kernel that gives each pixel the sum of the window around it, each pixel times its `weight`.
pub fn weighted_sum(
    planes: Planes,
    extent: [usize; 3],
    weight: impl Fn([isize; 3]) -> f64,
) -> Result<Kernel> {
    kernel(planes, wgsl!("toolkit/weighted_sum.wgsl"), Values::Floats, extent, weight)
}

/// A kernel for [`Planes::run`] whose shader may import `cineflow::window::walk`.
///
/// The shader defines `fn strip(place: vec3<i32>)`, which stores one quad, and
/// `fn take(values: Quad, weight: f32, counts: bool)`, which `walk(place)` calls for each weight.
///
/// The window has this `extent`, with the pixel at `extent / 2`. `weight` is given offsets from there.
pub fn kernel(
    planes: Planes,
    wgsl: impl Into<Wgsl>,
    values: Values,
    extent: [usize; 3],
    weight: impl Fn([isize; 3]) -> f64,
) -> Result<Kernel> {
    if !(1..=MAX_TAPS).contains(&extent.into_iter().fold(1, usize::saturating_mul)) {
        return Err(Error::shape(format!(
            "a window has the extent {extent:?}; give it from 1 to {MAX_TAPS} pixels"
        )));
    }
    let span = extent[0].min(MAX_SPAN);
    let [width, height, depth] = [extent[0].next_multiple_of(span), extent[1], extent[2]];
    let weight_at = |index: usize| {
        let at = [index % width, index / width % height, index / width / height];
        let offset = [0, 1, 2].map(|axis| at[axis] as isize - (extent[axis] / 2) as isize);
        if at[0] < extent[0] { weight(offset) as f32 } else { 0.0 }
    };
    let weights: Vec<f32> = (0..width * height * depth).map(weight_at).collect();
    let has_holes = weights.contains(&0.0);
    let written: Vec<_> = weights.chunks(span).filter(|_| weights.len() <= MAX_WRITTEN_TAPS).collect();
    let bits = |part: &[f32]| part.iter().rfold(0, |bits, &weight| 2 * bits + u32::from(weight != 0.0));
    let counts: String = written.iter().map(|part| format!("{}u, ", bits(part))).collect();
    let wgsl = wgsl.into().define_optional("WINDOW_COUNTS", counts + "0u");
    let written = written.len();
    let weights = Image::new(ImageSpec::new(width, height, DType::F32).with_depth(depth), weights)?;
    let quads_before = (extent[0] / 2).div_ceil(4);
    let first = 4 * quads_before - extent[0] / 2;
    Ok(planes
        .kernel(wgsl, values, 1, first + span + 3)
        .count("SPAN", span)
        .count("WRITTEN", written)
        .count("QUADS_BEFORE", quads_before)
        .count("FIRST_TAP", first)
        .flag("HAS_HOLES", has_holes)
        .bind("weights", &weights))
}

/// The extent of a window that is `size` wide along each of the image's axes.
pub fn cube(size: usize, image: &ImageSpec) -> [usize; 3] {
    [size, size, if image.depth().is_some() { size } else { 1 }]
}

/// Whether an offset is within `radius` of the middle.
pub fn is_within(offset: [isize; 3], radius: usize) -> bool {
    offset.iter().map(|along| along.unsigned_abs().pow(2)).sum::<usize>() <= radius * radius
}
