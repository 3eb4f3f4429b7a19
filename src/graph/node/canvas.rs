//! Pixels on the device that a node's own code changes in place, frame after frame.

use super::{Argument, Context, Kernel};
use crate::Result;
use crate::frame::{Image, ImageSpec};

/// An image that kernels change in place, for a sum that is too large to copy for each frame.
///
/// Pixels never change once they are sent, so a canvas cannot be sent or cloned. Bind it to a kernel that makes
/// the image to send.
#[derive(Debug)]
pub struct Canvas(Image);

impl Canvas {
    /// Its size and type.
    pub fn spec(&self) -> &ImageSpec {
        self.0.spec()
    }
}

impl From<&Canvas> for Argument {
    fn from(canvas: &Canvas) -> Self {
        Self::from(&canvas.0)
    }
}

impl Context<'_> {
    /// Like [`Context::compute`], for pixels that [`Context::update`] will change.
    pub fn canvas(&mut self, spec: ImageSpec, kernel: Kernel) -> Result<Canvas> {
        self.compute(spec, kernel).map(Canvas)
    }

    /// Records a kernel whose output is the canvas as it stands.
    ///
    /// The kernel has an entry point, as one that is [`updating`](Kernel::updating) has, and stores only the pixels
    /// that it changes. It reads the canvas with `cf_load` or through `cf_output`, and must not bind it.
    pub fn update(&mut self, canvas: &mut Canvas, kernel: Kernel) -> Result<()> {
        let mut kernel = kernel.updating(&canvas.0);
        kernel.may_overwrite = true;
        canvas.0 = self.compute(*canvas.spec(), kernel)?;
        Ok(())
    }
}
