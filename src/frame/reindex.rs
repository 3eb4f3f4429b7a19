//! New images that only pick and reorder the pixels of another.

use super::ImageSpec;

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

    /// The order and direction of axes that come nearest to those of space.
    pub fn upright(source: &ImageSpec) -> Self {
        let (direction, own) = (source.geometry().direction(), source.axes());
        let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let fit = |worlds: &[usize; 3]| (0..own).map(|axis| direction[axis][worlds[axis]].abs()).sum::<f64>();
        // Of equally good ones, the first changes least.
        let worlds = orders.into_iter().rev().max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(orders[0]);
        let mut axes = orders[0];
        axes[..own].sort_by_key(|&axis| worlds[axis]);
        let is_backward = |axis: usize| axis < own && direction[axis][worlds[axis]] < 0.0;
        Self {
            first: orders[0].map(|axis| if is_backward(axis) { source.extent()[axis] - 1 } else { 0 }),
            is_reversed: axes.map(is_backward),
            ..Self::permuting(source, axes)
        }
    }

    /// One slice, at this index along the source's axis.
    pub fn sliced(mut self, index: usize) -> Self {
        (self.first[self.axes[2]], self.extent[2]) = (index, 1);
        self
    }

    /// The spec of the new image.
    pub fn spec(&self, source: &ImageSpec) -> ImageSpec {
        let moved = source.geometry().regridded(self.first.map(|index| index as f64), [1.0; 3]);
        let steps = self.is_reversed.map(|is_reversed| if is_reversed { -1.0 } else { 1.0 });
        source.with_extent(self.extent).with_geometry(moved.permuted(self.axes).regridded([0.0; 3], steps))
    }
}
