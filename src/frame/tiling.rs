//! How a frame is cut into overlapping pieces.

use super::ImageSpec;
use crate::{Error, Result};

/// The most pieces of one frame. Each takes a submission, so more would look like a hang.
const MAX_PIECES: usize = 1 << 20;

/// A grid of equal pieces over a frame. They are numbered from 0, with x running fastest.
///
/// Each piece has a *margin* on every side, and the *core* within that. The cores lie side by side from the
/// frame's first pixel on, so the outer pieces reach beyond its edges.
///
/// ```
/// use cineflow::{DType, ImageSpec, frame::Tiling};
///
/// let tiling = Tiling::new(&ImageSpec::new(200, 90, DType::U8), [128, 128], None, [16, 16, 0])?;
/// assert_eq!(tiling.counts(), [3, 1, 1]);
/// assert_eq!(tiling.first_pixel(1), [80, -16, 0]);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    whole: [usize; 3],
    size: [usize; 2],
    depth: Option<usize>,
    margins: [usize; 3],
}

impl Tiling {
    /// Cuts `whole` into pieces of this width and height. Without a `depth` they are 2D, also those of a volume.
    pub fn new(
        whole: &ImageSpec,
        size: [usize; 2],
        depth: Option<usize>,
        margins: [usize; 3],
    ) -> Result<Self> {
        let this = Self { whole: whole.extent(), size, depth: whole.depth().and(depth), margins };
        let piece = this.shape_of(*whole);
        piece.checked_bytes()?;
        if (0..3).any(|axis| margins[axis].saturating_mul(2) >= this.extent()[axis]) {
            return Err(Error::invalid(format!(
                "the overlap leaves nothing of a piece of {piece}; make it smaller, or the pieces larger"
            )));
        }
        if this.count() > MAX_PIECES {
            return Err(Error::too_large(format!(
                "an image of {whole} would make {} pieces, over the limit of {MAX_PIECES}; make them larger, or their overlap smaller",
                this.count()
            )));
        }
        Ok(this)
    }

    /// A piece's width, height and depth, with its margins.
    pub fn extent(&self) -> [usize; 3] {
        [self.size[0], self.size[1], self.depth.unwrap_or(1)]
    }

    /// The margin on either side of a piece, along each axis.
    pub fn margins(&self) -> [usize; 3] {
        self.margins
    }

    /// The distance from one piece to the next along each axis, which is the size of a core.
    pub fn strides(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.extent()[axis] - 2 * self.margins[axis])
    }

    /// The number of pieces along each axis.
    pub fn counts(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.whole[axis].div_ceil(self.strides()[axis]))
    }

    /// The number of pieces in all.
    pub fn count(&self) -> usize {
        self.counts().into_iter().fold(1, usize::saturating_mul)
    }

    /// Where the piece with this number starts in the frame.
    pub fn first_pixel(&self, number: usize) -> [i64; 3] {
        let [across, down, _] = self.counts();
        let indices = [number % across, number / across % down, number / (across * down)];
        [0, 1, 2].map(|axis| (indices[axis] * self.strides()[axis]) as i64 - self.margins[axis] as i64)
    }

    /// Gives `spec` the size of a piece.
    pub(super) fn shape_of(&self, spec: ImageSpec) -> ImageSpec {
        spec.with_size(self.size[0], self.size[1]).with_depth(self.depth)
    }
}
