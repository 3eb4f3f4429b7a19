//! Plans that cut a frame into pieces, and that put pieces together.

use std::sync::Arc;

use super::{Arrival, Plan, State};
use crate::array::DType;
use crate::frame::{Cut, ImageSpec, Mosaic, Tiling};
use crate::graph::node::{Argument, Bound, Input, Kernel, Temporary};
use crate::{Error, Result};

impl Plan {
    /// Says that the plan runs once for each piece of the frame at `input`, and gives the spec of a piece.
    ///
    /// The node must be described with [`cuts_pieces`](crate::Description::cuts_pieces). Its kernels learn which
    /// piece to make from [`Plan::piece_number`].
    pub fn cut<K>(&mut self, input: Input<K>, tiling: Tiling) -> Result<ImageSpec> {
        let seen = self.spec(input)?;
        let whole = if let Arrival::Image(spec) = self.planned.arrivals[input.0.index] { spec } else { seen };
        Ok(self.planned.cut.insert(Arc::new(Cut::new(tiling, whole, seen))).piece)
    }

    /// The number of the piece that is being cut or joined, as one pixel of `u32` for a kernel to bind.
    pub fn piece_number(&self) -> Argument {
        Argument::known(ImageSpec::new(1, 1, DType::U32).layout(), Bound::PieceNumber)
    }

    /// Says that the plan runs for each piece at `input`, and gives its results only with the last of a frame.
    ///
    /// The node must be described with [`joins_pieces`](crate::Description::joins_pieces). A frame that lacks a
    /// piece gives no result. The node's states start afresh with each frame.
    pub fn join<K>(&mut self, input: Input<K>) -> Result<Mosaic> {
        let course = self.seen.course.as_ref();
        let course =
            course.ok_or_else(|| self.mismatch(input, "pieces of a frame (put `patches` before it)"))?;
        let mosaic = Mosaic::new(course, self.spec(input)?).map_err(|needed| self.mismatch(input, needed))?;
        Ok(self.planned.mosaic.insert(mosaic).clone())
    }

    /// An image of `spec` that starts each frame as zeros, and that `kernel` changes in place for each piece.
    ///
    /// The kernel has an entry point, as one that is [`updating`](Kernel::updating) has, and stores only the pixels
    /// that it changes. This is for a plan that has called [`Plan::join`].
    pub fn canvas(&mut self, spec: ImageSpec, kernel: Kernel) -> Result<Temporary> {
        if self.planned.mosaic.is_none() {
            return Err(Error::contract("it has a canvas but joins no pieces; call `Plan::join` first"));
        }
        let before = self.state(State::zeros(spec))?;
        let mut kernel = kernel.updating(before);
        kernel.may_overwrite = true;
        let after = self.temporary(spec, kernel)?;
        self.keep(before, after).map(|()| after)
    }
}
