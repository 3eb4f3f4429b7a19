//! A table of weights around each pixel, and the walk over it.

use super::{Planes, Values};
use crate::gpu::Schedule;
use crate::nodes::wgsl;
use crate::{DType, Error, Image, ImageSpec, Kernel, Result, Wgsl};

/// On a software driver, the most taps of a row that are written out. A multiple of 4, so that longer rows go on in step.
const MAX_SPAN: usize = 16;

/// On a GPU, the taps in each part of a row. They start at a whole quad, so a row of up to 7 is one part.
const ALIGNED_SPAN: usize = 8;

/// Larger windows take a software driver seconds to compile if they are written out.
const MAX_WRITTEN_TAPS: usize = 81;

const MAX_TAPS: usize = 1 << 24;

/// A table's length is part of a kernel's code. So a GPU's table is padded to this, or to a greater power of two.
const MIN_TABLE_LENGTH: usize = 1 << 13;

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
/// On a GPU, a few kernels serve all extents and weights. A software driver compiles one for each extent,
/// and for up to 81 pixels one for each pattern of zeros.
pub fn kernel(
    planes: Planes,
    wgsl: impl Into<Wgsl>,
    values: Values,
    extent: [usize; 3],
    weight: impl Fn([isize; 3]) -> f64,
) -> Result<Kernel> {
    with_holes(planes, wgsl.into(), values, extent, |offset| {
        Some(weight(offset) as f32).filter(|&weight| weight != 0.0)
    })
}

/// Like [`kernel`], but only `None` is a hole. A weight that falls to zero then compiles nothing.
pub(super) fn with_holes(
    planes: Planes,
    wgsl: Wgsl,
    values: Values,
    extent: [usize; 3],
    weight: impl Fn([isize; 3]) -> Option<f32>,
) -> Result<Kernel> {
    if !(1..=MAX_TAPS).contains(&extent.into_iter().fold(1, usize::saturating_mul)) {
        return Err(Error::shape(format!(
            "a window has the extent {extent:?}; give it from 1 to {MAX_TAPS} pixels"
        )));
    }
    let schedule = Schedule::current()?;
    let quads_before = (extent[0] / 2).div_ceil(4);
    // How many pixels of the first quad lie before the window. A GPU's table has holes for them.
    let spare = 4 * quads_before - extent[0] / 2;
    let (span, leading_holes) = match schedule {
        Schedule::ManyThreads if extent[0] > 1 => (ALIGNED_SPAN, spare),
        _ => (extent[0].min(MAX_SPAN), 0),
    };
    let [width, height, depth] = [(leading_holes + extent[0]).next_multiple_of(span), extent[1], extent[2]];
    let tap_at = |index: usize| {
        let x = (index % width).checked_sub(leading_holes).filter(|&x| x < extent[0])?;
        let at = [x, index / width % height, index / width / height];
        weight([0, 1, 2].map(|axis| at[axis] as isize - (extent[axis] / 2) as isize))
    };
    let taps: Vec<Option<f32>> = (0..width * height * depth).map(tap_at).collect();
    let mut weights: Vec<f32> = taps.iter().map(|tap| tap.unwrap_or(0.0)).collect();
    let wgsl = wgsl.define_optional("WINDOW_SIZING", schedule.choose("any_size", "fixed_size"));
    let walking = |counts: String| {
        let wgsl = wgsl.define_optional("WINDOW_COUNTS", counts + "0u");
        planes.kernel(wgsl, values, 1, spare - leading_holes + span + 3).count("SPAN", span)
    };
    if schedule == Schedule::ManyThreads {
        weights.resize(taps.len().next_power_of_two().max(MIN_TABLE_LENGTH), 0.0);
        return Ok(walking(String::new())
            .parameter("window_parts", (taps.len() / span) as u32)
            .parameter("window_spans", (width / span) as i32)
            .parameter("window_height", height as i32)
            .parameter("window_quads_before", quads_before as i32)
            .parameter("window_slices_before", (depth / 2) as i32)
            .bind("weights", &Image::from_vec(weights.len(), 1, weights)?));
    }
    let written: Vec<_> = taps.chunks(span).filter(|_| taps.len() <= MAX_WRITTEN_TAPS).collect();
    let bits = |part: &[Option<f32>]| part.iter().rfold(0, |bits, tap| 2 * bits + u32::from(tap.is_some()));
    let table = ImageSpec::new(width, height, DType::F32).with_depth(depth);
    Ok(walking(written.iter().map(|part| format!("{}u, ", bits(part))).collect())
        .count("WRITTEN", written.len())
        .count("QUADS_BEFORE", quads_before)
        .count("FIRST_TAP", spare)
        .flag("HAS_HOLES", taps.contains(&None))
        .bind("weights", &Image::new(table, weights)?))
}

/// The extent of a window that is `size` wide along each of the image's axes.
pub fn cube(size: usize, image: &ImageSpec) -> [usize; 3] {
    [size, size, if image.depth().is_some() { size } else { 1 }]
}

/// Whether an offset is within `radius` of the middle.
pub fn is_within(offset: [isize; 3], radius: usize) -> bool {
    offset.iter().map(|along| along.unsigned_abs().pow(2)).sum::<usize>() <= radius * radius
}
