//! The shape of a pixel in whole numbers, as formats state it.

use crate::frame::Geometry;

/// The shorter side is at most so long, which is exact to about a millionth.
const MAX_SHORTER_SIDE: u32 = 1000;

/// A pixel's width and height in the smallest whole numbers, if it is known not to be square.
pub(super) fn pixel_sides(geometry: &Geometry) -> Option<[u32; 2]> {
    let aspect = geometry.pixel_aspect()?;
    let ratio = aspect.max(aspect.recip()).min(1e6);
    let longer = |shorter: u32| (ratio * f64::from(shorter)).round();
    let error = |shorter: &u32| (longer(*shorter) / f64::from(*shorter) - ratio).abs();
    // Of equally good ones, the first is the smallest.
    let shorter = (1..=MAX_SHORTER_SIDE).min_by(|a, b| error(a).total_cmp(&error(b)))?;
    let longer = longer(shorter) as u32;
    (longer != shorter).then_some(if aspect > 1.0 { [shorter, longer] } else { [longer, shorter] })
}
