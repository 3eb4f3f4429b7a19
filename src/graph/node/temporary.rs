//! Images that exist only inside a plan.

use std::sync::Arc;

use crate::frame::ImageSpec;
use crate::gpu::Storage;

/// An image that one of a node's kernels makes for another.
#[derive(Clone, Copy, Debug)]
pub struct Temporary {
    pub(super) place: Place,
    pub(super) spec: ImageSpec,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    Input(usize),
    Step(usize),
}

impl Temporary {
    /// Its size, type and geometry.
    pub fn spec(&self) -> ImageSpec {
        self.spec
    }

    /// The same bytes, as an image of `spec`.
    pub fn viewed(self, spec: ImageSpec) -> Self {
        Self { spec, ..self }
    }

    /// The same bytes as one channel; see [`ImageSpec::elements`].
    pub fn elements(self) -> Self {
        self.viewed(self.spec.elements())
    }

    pub(super) fn bound(&self) -> Bound {
        match self.place {
            Place::Input(input) => Bound::Input(input),
            Place::Step(step) => Bound::Temporary(step),
        }
    }
}

/// Where a kernel's input comes from, within its node.
#[derive(Clone)]
pub(crate) enum Bound {
    Input(usize),
    Temporary(usize),
    Storage(Arc<Storage>),
}
