//! How a tensor is shown: a vector as a line, and any other as its slices side by side.

use egui::{Color32, Painter, Rect, Stroke};

use super::marks::short;
use crate::{Geometry, Image, ImageSpec, Result};

/// A longer vector is shown as a picture of one row.
const MAX_PLOTTED_VALUES: usize = 1 << 14;
/// Up to so many values each get a dot.
const MAX_DOTS: usize = 128;
/// The cells of a longer picture are stretched, so that a list of boxes is more than a line.
const MAX_ELONGATION: f64 = 3.0;

/// The lengths of the axes that are not 1 long.
fn long_axes(spec: &ImageSpec) -> Vec<usize> {
    spec.shape().into_iter().filter(|length| *length != 1).collect()
}

/// Whether this is a tensor that gets a line and no picture. An empty one gets only its caption.
pub(super) fn is_plotted(spec: &ImageSpec) -> bool {
    spec.is_tensor()
        && (spec.pixels() == 0 || (long_axes(spec).len() < 2 && spec.pixels() <= MAX_PLOTTED_VALUES))
}

/// Draws a vector's values against their index, and gives a caption with the greatest.
pub(super) fn plot(painter: &Painter, strip: Rect, vector: &Image, color: Color32) -> String {
    let values = vector.array().numbers(|number| number.real()).unwrap_or_default();
    let finite = || values.iter().copied().enumerate().filter(|(_, value)| value.is_finite());
    let Some((best, most)) = finite().max_by(|a, b| a.1.total_cmp(&b.1)) else {
        return vector.spec().to_string();
    };
    let least = finite().fold(most, |least, (_, value)| least.min(value));
    let place = |(index, value): (usize, f64)| {
        let depth = if least < most { (most - value) / (most - least) } else { 0.5 };
        strip.lerp_inside([(index as f32 + 0.5) / values.len() as f32, depth as f32])
    };
    let points: Vec<_> = finite().map(place).collect();
    // Each segment is drawn alone, because the joints of sharp peaks would overshoot.
    points.windows(2).for_each(|pair| _ = painter.line(pair.to_vec(), Stroke::new(1.5, color)));
    if values.len() <= MAX_DOTS {
        points.iter().for_each(|point| _ = painter.circle_filled(*point, 3.0, color));
    }
    format!("{}, from {} to {} at index {best}", vector.spec(), short(least), short(most))
}

/// A picture of a tensor's slices in a grid, which zeros fill up. The last two axes are a slice's, unless the
/// last is the shortest of three, as classes that come last are.
pub(super) fn tiled(tensor: &Image) -> Result<Image> {
    let (height, width, is_interleaved) = match long_axes(tensor.spec())[..] {
        [height, width, slices] if slices < height.min(width) => (height, width, true),
        [.., height, width] => (height, width, false),
        _ => (1, tensor.spec().pixels(), false),
    };
    let (slices, dtype) = (tensor.spec().pixels() / (height * width), tensor.spec().dtype());
    let across = (((slices * height) as f64 / width as f64).sqrt().ceil() as usize).clamp(1, slices);
    let grid = ImageSpec::new(across * width, slices.div_ceil(across) * height, dtype);
    let proportion = grid.width() as f64 / grid.height() as f64;
    let aspect = proportion / proportion.clamp(MAX_ELONGATION.recip(), MAX_ELONGATION);
    let grid = grid.with_geometry(Geometry::default().with_pixel_aspect(aspect));
    if slices == 1 {
        return Ok(tensor.viewed(grid));
    }
    let (stored, size) = (tensor.array().read_bytes()?, dtype.size());
    Image::filled(grid, |bytes| {
        bytes.fill(0);
        for (index, value) in stored.chunks_exact(size).enumerate() {
            let (slice, pixel) = match is_interleaved {
                true => (index % slices, index / slices),
                false => (index / (height * width), index % (height * width)),
            };
            let (x, y) = (slice % across * width + pixel % width, slice / across * height + pixel / width);
            bytes[(y * grid.width() + x) * size..][..size].copy_from_slice(value);
        }
        Ok(())
    })
}
