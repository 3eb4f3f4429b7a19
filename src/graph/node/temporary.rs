//! Images that exist only inside a plan.

use std::sync::Arc;

use crate::frame::ImageSpec;
use crate::gpu::Storage;

/// An image inside a [`Plan`](super::Plan): an input, the result of a kernel, or something that is kept
/// from earlier frames. It has no pixels of its own, but stands for those of every frame.
#[derive(Clone, Copy, Debug)]
pub struct Temporary {
    pub(super) place: Place,
    pub(super) spec: ImageSpec,
}

/// Where a temporary's pixels are, within its node. Each number is an index into a list of the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Input(usize),
    Step(usize),
    /// The image that a history had `age` frames ago, from 1 up.
    Earlier {
        history: usize,
        age: usize,
    },
    State(usize),
    /// The image was viewed as one of another size in bytes, so using it is an error.
    Misfit,
}

impl Temporary {
    /// Its size, type and geometry.
    pub fn spec(&self) -> ImageSpec {
        self.spec
    }

    /// The same bytes, as an image of `spec`. Unless that has as many, the plan refuses the result.
    #[must_use]
    pub fn viewed(self, spec: ImageSpec) -> Self {
        let fits = spec.checked_bytes().is_ok_and(|bytes| bytes == self.spec.bytes());
        Self { spec, place: if fits { self.place } else { Place::Misfit } }
    }

    /// The same bytes as one channel; see [`ImageSpec::elements`].
    #[must_use]
    pub fn elements(self) -> Self {
        self.viewed(self.spec.elements())
    }

    pub(super) fn bound(&self) -> Bound {
        self.place.into()
    }
}

/// Where a kernel's input comes from, within its node.
#[derive(Clone)]
pub(crate) enum Bound {
    Input(usize),
    /// Any other place in the plan.
    Planned(Place),
    Storage(Arc<Storage>),
    /// The number of the frame that is being made, for random numbers.
    FrameNumber,
    /// The number of the piece that is being cut or joined.
    PieceNumber,
}

impl From<Place> for Bound {
    fn from(place: Place) -> Self {
        match place {
            Place::Input(input) => Self::Input(input),
            _ => Self::Planned(place),
        }
    }
}
