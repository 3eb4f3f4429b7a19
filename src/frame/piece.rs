//! What a piece of a frame knows of its place.
//!
//! All pieces of a frame have the spec of the first, so that no node is planned again for each. What tells them
//! apart travels in their metadata, and goes into the spec only where a piece leaves the graph.

use std::sync::Arc;

use super::{Frame, ImageSpec, Metadata, Movement, Payload, PixelMap, Scan, Tiling};

/// How the frames of one spec are cut.
#[derive(Debug, PartialEq)]
pub(crate) struct Cut {
    pub tiling: Tiling,
    /// The frame's spec as it arrived.
    pub whole: ImageSpec,
    pub piece: ImageSpec,
}

/// A cut, and what the nodes since have done to the pixels of its pieces.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Course {
    pub cut: Arc<Cut>,
    /// The map to a piece's pixels as they were cut, unless a node has lost it.
    pub moved: Option<PixelMap>,
    /// A node has stated another spacing.
    pub is_respaced: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub course: Course,
    pub number: usize,
    /// How many of its pixels it lies from where its spec says, if that is known.
    shift: Option<[f64; 3]>,
    /// The frame's metadata, and the piece's own before any node changed it.
    pub(super) whole: Metadata,
    pub(super) as_cut: Metadata,
}

fn moved_by(first: [i64; 3]) -> PixelMap {
    PixelMap::grid(first.map(|index| index as f64), [1.0; 3])
}

impl Cut {
    /// `seen` is the spec of `whole` with any range that was taken from its data.
    pub fn new(tiling: Tiling, whole: ImageSpec, seen: ImageSpec) -> Self {
        // Regions and beams differ from piece to piece, so one spec cannot state them.
        let mut geometry = *seen.geometry();
        if geometry.spacing_throughout().is_none() {
            geometry = geometry.with_spacing([f64::NAN; 3]);
        }
        if matches!(geometry.scan(), Scan::Fan(_)) {
            geometry = geometry.with_scan(Scan::Unstated);
        }
        let plain = seen.with_geometry(geometry.with_regions(&[]));
        let piece = tiling.shape_of(plain.mapped(tiling.extent(), &moved_by(tiling.first_pixel(0))));
        Self { tiling, whole: whole.inherited(), piece }
    }

    /// Whether a piece still has the type, quantity and range that it was cut with.
    pub fn has_values_of(&self, piece: &ImageSpec) -> bool {
        let values = |spec: &ImageSpec| (spec.dtype(), spec.quantity(), spec.range());
        values(piece) == values(&self.piece)
    }

    /// The metadata of the piece with this number, whose poses count its own pixels.
    pub fn metadata_of(self: &Arc<Self>, number: usize, whole: &Metadata) -> Metadata {
        let [start, first] = [0, number].map(|number| self.tiling.first_pixel(number));
        let mut as_cut = whole.clone();
        // The frame may itself be a piece.
        let outer = as_cut.piece.take().map_or(Some([0.0; 3]), |outer| outer.shift);
        Movement::between(&self.whole, &self.piece, moved_by(first)).apply(&mut as_cut);
        let piece = Piece {
            course: Course { cut: self.clone(), moved: Some(PixelMap::IDENTITY), is_respaced: false },
            number,
            shift: outer.map(|outer| [0, 1, 2].map(|axis| outer[axis] + (first[axis] - start[axis]) as f64)),
            whole: whole.clone(),
            as_cut: as_cut.clone(),
        };
        as_cut.piece = Some(Arc::new(piece));
        as_cut
    }
}

impl Piece {
    /// Notes what a node did to the pixels.
    pub(super) fn follow(&mut self, movement: &Movement) {
        match movement {
            Movement::None => {}
            Movement::Respaced(_) => self.course.is_respaced = true,
            Movement::Known { stored, .. } => {
                self.course.moved = self.course.moved.map(|moved| moved.then(stored));
                self.shift = self.shift.zip(stored.inverse()).map(|(shift, forward)| {
                    forward.rows().map(|row| (0..3).map(|axis| row[axis] * shift[axis]).sum())
                });
            }
            Movement::Anew | Movement::Unknown => (self.course.moved, self.shift) = (None, None),
        }
    }

    /// Moves the spec that all pieces share to this one's place.
    pub fn placed(&self, spec: ImageSpec) -> ImageSpec {
        match self.shift.and_then(|shift| spec.geometry().position(shift)) {
            Some(origin) => spec.with_geometry(spec.geometry().with_origin(origin)).inherited(),
            None => spec,
        }
    }
}

impl Frame<Payload> {
    /// Makes a piece a frame like any other, whose spec has its own place.
    pub(crate) fn settle_piece(&mut self) {
        if let (Some(piece), Payload::Image(image)) = (self.metadata.piece.take(), &mut self.data) {
            *image = image.viewed(piece.placed(*image.spec()));
        }
    }
}
