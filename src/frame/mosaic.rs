//! How pieces go back together, after nodes have worked on them.

use super::piece::{Course, Piece};
use super::{ImageSpec, Metadata, Movement, PixelMap};

/// Maps that differ by less than this share of a pixel are the same but for rounding.
const SLACK: f64 = 1e-6;

/// Where the pieces with one index along an axis go, in pixels of the joined frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// The first pixel of their core.
    pub start: usize,
    /// The pixel after their core's last, or else the frame's end.
    pub end: usize,
    /// Their own first pixel, which may lie before the frame's.
    pub first: i64,
}

/// The frame that pieces make together, and each one's part of it. See [`Plan::join`](crate::Plan::join).
#[derive(Clone, Debug)]
pub struct Mosaic {
    course: Course,
    /// The pieces as they arrive.
    piece: ImageSpec,
    spec: ImageSpec,
    /// How many of the pixels that were cut each arriving one spans.
    steps: [f64; 3],
    /// Where an arriving piece begins, measured from the outer edge of the piece that was cut.
    edges: [f64; 3],
}

impl Mosaic {
    /// An error completes "the input needs …".
    pub(crate) fn new(course: &Course, piece: ImageSpec) -> Result<Self, String> {
        let cut = &course.cut;
        let (size, margins) = (cut.tiling.extent(), cut.tiling.margins());
        let (steps, edges) = match course.moved.map(|map| map.rows()) {
            Some(rows) => {
                let is_straight = |axis: usize| {
                    rows[axis][axis] > 0.0
                        && (0..3).all(|other| other == axis || rows[axis][other].abs() < SLACK)
                };
                if !(0..3).all(is_straight) {
                    return Err("pieces that are not mirrored or turned (undo that before it)".into());
                }
                let steps = [0, 1, 2].map(|axis| rows[axis][axis]);
                let steps = steps.map(|step| if (step - 1.0).abs() < SLACK { 1.0 } else { step });
                (steps, [0, 1, 2].map(|axis| rows[axis][3] + (1.0 - steps[axis]) / 2.0))
            }
            // A node that does not say where its pixels came from is taken to cover what it was given.
            None => ([0, 1, 2].map(|axis| size[axis] as f64 / piece.extent()[axis] as f64), [0.0; 3]),
        };
        if cut.piece.depth().is_none() && piece.extent()[2] > 1 {
            return Err("2D pieces, as they were cut".into());
        }
        let holds_core = |axis: usize| {
            let end = edges[axis] + steps[axis] * piece.extent()[axis] as f64;
            edges[axis] <= margins[axis] as f64 + SLACK && end + SLACK >= (size[axis] - margins[axis]) as f64
        };
        if !(0..3).all(holds_core) {
            return Err("pieces that have lost no more than their overlap (give them a larger one)".into());
        }
        let mut this = Self { course: course.clone(), piece, spec: cut.whole, steps, edges };
        this.spec = this.joined_spec();
        Ok(this)
    }

    /// The joined frame. It has the values of the pieces, and the place of the frame that they were cut from.
    pub fn spec(&self) -> ImageSpec {
        self.spec
    }

    /// The slot of each piece along an axis, in order.
    ///
    /// Where a resized piece does not start at a whole pixel, it goes to the nearest.
    pub fn slots(&self, axis: usize) -> Vec<Slot> {
        let (tiling, length) = (&self.course.cut.tiling, self.spec.extent()[axis]);
        let (stride, margin) = (tiling.strides()[axis], tiling.margins()[axis]);
        let pixel = |place: f64| (place / self.steps[axis] + 0.5 + SLACK).floor();
        let slot = |index: usize| Slot {
            start: (pixel((index * stride) as f64) as usize).min(length),
            end: match index + 1 == tiling.counts()[axis] {
                true => length,
                false => (pixel(((index + 1) * stride) as f64) as usize).min(length),
            },
            first: pixel((index * stride) as f64 - margin as f64 + self.edges[axis]) as i64,
        };
        (0..tiling.counts()[axis]).map(slot).collect()
    }

    /// How many whole pixels every piece has on both sides of its core, along each axis.
    pub fn margins(&self) -> [usize; 3] {
        let tiling = &self.course.cut.tiling;
        [0, 1, 2].map(|axis| {
            let (margin, step) = (tiling.margins()[axis] as f64, self.steps[axis]);
            let end = self.edges[axis] + step * self.piece.extent()[axis] as f64;
            let least = (margin - self.edges[axis]).min(end + margin - tiling.extent()[axis] as f64);
            (least / step + SLACK) as usize
        })
    }

    pub(crate) fn count(&self) -> usize {
        self.course.cut.tiling.count()
    }

    /// The map from the joined frame to the one that was cut.
    fn map(&self) -> PixelMap {
        PixelMap::grid(self.steps.map(|step| (step - 1.0) / 2.0), self.steps)
    }

    fn new_spacing(&self) -> Option<[f64; 3]> {
        self.piece.geometry().spacing().filter(|_| self.course.is_respaced)
    }

    fn joined_spec(&self) -> ImageSpec {
        let (cut, piece) = (&self.course.cut, &self.piece);
        let length =
            |axis: usize| (cut.whole.extent()[axis] as f64 / self.steps[axis] + SLACK).round().max(1.0);
        let mut spec = cut.whole.mapped([0, 1, 2].map(|axis| length(axis) as usize), &self.map());
        if self.course.moved.is_none() {
            spec = spec.unplaced();
        }
        if let Some(spacing) = self.new_spacing() {
            spec = spec.with_geometry(spec.geometry().with_spacing(spacing));
        }
        // A range that was taken only so that the pieces share it is not the frame's.
        let range = if cut.has_values_of(piece) { cut.whole.range() } else { piece.range() };
        let spec = spec.with_dtype(piece.dtype()).with_channels(piece.channels());
        spec.with_quantity(piece.quantity()).with_range(range)
    }

    /// The joined frame's metadata: that of the frame that was cut, with what nodes have changed in its `last` piece's.
    pub(crate) fn metadata_of(&self, last: &Metadata) -> Metadata {
        let Some(Piece { number, whole, as_cut, .. }) = last.piece.as_deref() else { return last.clone() };
        let (mut joined, mut moved_back) = (whole.clone(), last.clone());
        if self.course.moved.is_some() {
            Movement::between(&self.course.cut.whole, &self.spec, self.map()).apply(&mut joined);
            let first = self.course.cut.tiling.first_pixel(*number);
            let back = [0, 1, 2].map(|axis| -(first[axis] as f64 + self.edges[axis]) / self.steps[axis]);
            Movement::between(&self.piece, &self.spec, PixelMap::grid(back, [1.0; 3])).apply(&mut moved_back);
        } else {
            Movement::Unknown.apply(&mut joined);
        }
        for (name, value) in moved_back.iter().filter(|(name, _)| last.get(name) != as_cut.get(name)) {
            joined.insert(name, value);
        }
        // The first pixel stays where it was in the whole frame, and not where it was in the last piece.
        if let Some(spacing) = self.new_spacing() {
            let mut respaced = whole.clone();
            Movement::between(&self.course.cut.whole, &self.spec, self.map()).apply(&mut respaced);
            Movement::Respaced(spacing).apply(&mut respaced);
            let own = respaced.poses().filter(|pose| pose.name == super::pose::IMAGE_TO_WORLD);
            own.for_each(|pose| joined.set_pose(pose.name, pose.matrix));
            joined.piece = respaced.piece.clone();
        }
        joined
    }
}
