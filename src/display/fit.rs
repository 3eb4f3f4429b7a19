//! How a frame stands in a window, and how large a window it gets.

use crate::frame::Reindex;
use crate::{ImageSpec, Metadata};

/// Small frames are enlarged by a whole factor toward this size.
const COMFORTABLE: f64 = 800.0;
const LARGEST: [f64; 2] = [1400.0, 900.0];
const SMALLEST: f64 = 64.0;

/// The frame's true proportions, in units of its finer spacing.
fn extent(spec: &ImageSpec) -> [f64; 2] {
    let aspect = spec.geometry().pixel_aspect().unwrap_or(1.0);
    [spec.width() as f64 * aspect.recip().clamp(1.0, 1e6), spec.height() as f64 * aspect.clamp(1.0, 1e6)]
}

/// The size in logical pixels at which a plain window opens for such frames.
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

/// The upright image, or an upright volume's middle slice, unless the frame is that already.
pub(super) fn shown(spec: &ImageSpec) -> Option<(Reindex, ImageSpec)> {
    // A volume of one slice faces the user, whichever way that slice lies.
    let upright = Reindex::upright(&spec.with_depth(spec.depth().filter(|depth| *depth > 1)));
    let slice = upright.sliced(upright.extent[2] / 2);
    let is_as_stored = spec.depth().is_none() && slice == Reindex::permuting(spec, [0, 1, 2]);
    (!is_as_stored).then(|| (slice, slice.spec(spec).with_depth(None)))
}

/// Whether the least value is white, as DICOM can say.
pub(super) fn is_inverted(metadata: &Metadata, spec: &ImageSpec) -> bool {
    spec.channels() == 1 && metadata.is_inverted()
}
