//! Where a frame goes in a window, and how large a window it gets.

use crate::ImageSpec;

/// Small frames are enlarged by a whole factor toward this size.
const COMFORTABLE: f64 = 800.0;
const LARGEST: [f64; 2] = [1400.0, 900.0];
const SMALLEST: f64 = 64.0;

/// The frame's true proportions, in units of its finer spacing.
fn extent(spec: &ImageSpec) -> [f64; 2] {
    let [x, y, _] = spec.geometry().spacing().unwrap_or([1.0; 3]);
    [spec.width() as f64 * (x / y).clamp(1.0, 1e6), spec.height() as f64 * (y / x).clamp(1.0, 1e6)]
}

pub(super) fn first_size(spec: &ImageSpec) -> [u32; 2] {
    let [width, height] = extent(spec);
    let scale =
        (COMFORTABLE / width.max(height)).floor().max(1.0).min(LARGEST[0] / width).min(LARGEST[1] / height);
    [width, height].map(|length| (length * scale).round().max(SMALLEST) as u32)
}

/// The corner and size of the largest centered rectangle with the frame's proportions,
/// in whole screen pixels.
pub(super) fn rectangle(spec: &ImageSpec, window: [u32; 2]) -> ([f64; 2], [f64; 2]) {
    let (extent, window) = (extent(spec), window.map(f64::from));
    let scale = (window[0] / extent[0]).min(window[1] / extent[1]);
    let size = extent.map(|length| (length * scale).round().max(1.0));
    ([0, 1].map(|axis| ((window[axis] - size[axis]) / 2.0).floor()), size)
}
