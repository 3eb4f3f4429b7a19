//! New images that only pick and reorder the pixels of another.

use super::{Image, ImageSpec, PixelMap};
use crate::Result;

/// Which pixels an image takes from its source. They keep their places in space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reindex {
    /// The source's pixel that comes first.
    pub first: [usize; 3],
    /// The source's axis that each axis runs along.
    pub axes: [usize; 3],
    /// Whether each axis runs backward.
    pub is_reversed: [bool; 3],
    /// The new image's width, height and depth.
    pub extent: [usize; 3],
}

impl Reindex {
    /// All of `source`, with its axes in this order.
    pub fn permuting(source: &ImageSpec, axes: [usize; 3]) -> Self {
        Self { first: [0; 3], axes, is_reversed: [false; 3], extent: axes.map(|axis| source.extent()[axis]) }
    }

    /// The order and direction of axes in which the image is shown.
    pub fn upright(source: &ImageSpec) -> Self {
        let (orientation, own) = (source.orientation(), source.axes());
        let mut axes = [0, 1, 2];
        axes[..own].sort_by_key(|&axis| orientation.toward()[axis]);
        let is_backward = |axis: usize| axis < own && orientation.is_reversed()[axis];
        Self {
            first: [0, 1, 2]
                .map(|axis| if is_backward(axis) { source.extent()[axis].saturating_sub(1) } else { 0 }),
            is_reversed: axes.map(is_backward),
            ..Self::permuting(source, axes)
        }
    }

    /// One slice, at this index along the source's axis.
    pub fn sliced(mut self, index: usize) -> Self {
        (self.first[self.axes[2]], self.extent[2]) = (index, 1);
        self
    }

    /// Where the new image's pixels come from.
    pub fn map(&self) -> PixelMap {
        let steps = self.is_reversed.map(|is_reversed| if is_reversed { -1.0 } else { 1.0 });
        let moved = PixelMap::grid(self.first.map(|index| index as f64), [1.0; 3]);
        moved.then(&PixelMap::permuting(self.axes)).then(&PixelMap::grid([0.0; 3], steps))
    }

    /// Mirrors or turns all of a 2D image whose pixels are on the host, and leaves them there.
    pub(crate) fn on_host(&self, image: &Image) -> Result<Image> {
        let (spec, stored) = (image.spec(), image.array().read_bytes()?);
        let size = spec.channels() * spec.dtype().size();
        let offset = |axis: usize, index: usize| {
            let index = if self.is_reversed[axis] { self.extent[axis] - 1 - index } else { index };
            index * [size, size * spec.width()][self.axes[axis]]
        };
        Image::filled(self.spec(spec), |bytes| {
            for (y, row) in bytes.chunks_exact_mut(size * self.extent[0]).enumerate() {
                let line = &stored[offset(1, y)..];
                for (x, pixel) in row.chunks_exact_mut(size).enumerate() {
                    pixel.copy_from_slice(&line[offset(0, x)..][..size]);
                }
            }
            Ok(())
        })
    }

    /// The spec of the new image.
    pub fn spec(&self, source: &ImageSpec) -> ImageSpec {
        source.mapped(self.extent, &self.map())
    }
}
