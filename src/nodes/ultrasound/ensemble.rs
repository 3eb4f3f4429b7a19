use super::acquisition;
use crate::{ChannelData, Description, FilterPorts, Plan, Process, Result, node};

node! {
    /// Stacks consecutive frames of channel data into one.
    ///
    /// `beamform` then works out each delay once for several frames, which is faster, and the Doppler nodes
    /// take the stack as their ensemble. It must fit in one frame, which on a software driver has about 2 GB.
    ///
    /// ```
    /// let packets = cineflow::Ensemble::new(16);
    /// ```
    #[step("ensemble", example = "ensemble:frames=16")]
    pub struct Ensemble {
        /// How many make a stack.
        frames: u32 = 16 => unit("frames").range(1.0, 1024.0),
    }
}

impl Ensemble {
    /// Makes ensembles of this many frames.
    pub fn new(frames: u32) -> Self {
        Self::default().frames(frames)
    }
}

impl Process for Ensemble {
    type Ports = FilterPorts<ChannelData>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, frames) = (plan.image(ports.input)?, self.frames as usize);
        let acquisition = acquisition(&image.spec())?;
        let stack = plan.gather(image, frames, frames)?;
        let spec = stack.spec().acquired(&acquisition.clone().ensemble(acquisition.ensemble * frames))?;
        plan.send(ports.output, stack.viewed(spec))
    }
}
