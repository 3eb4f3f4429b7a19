use super::acquisition;
use crate::nodes::shared::{Gatherer, node};
use crate::{ChannelData, Context, Description, FilterPorts, Plan, Process, Result};

node! {
    /// Stacks consecutive frames of channel data into one.
    ///
    /// `beamform` then works out each delay once for several frames, which is faster, and the Doppler nodes
    /// take the stack as their ensemble. It must fit in one binding.
    ///
    /// ```
    /// let packets = cineflow::Ensemble::new(16);
    /// ```
    #[step("ensemble", example = "ensemble:frames=16")]
    pub struct Ensemble {
        /// How many make a stack.
        frames: u32 = 16 => unit("frames").range(1.0, 1024.0),
    }
    state {
        gatherer: Gatherer,
    }
}

impl Ensemble {
    /// Of so many frames.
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
        let (spec, frames) = (plan.spec(ports.input)?, self.frames as usize);
        let acquisition = acquisition(&spec)?;
        let output = spec
            .with_depth(spec.extent()[2] * frames)
            .acquired(&acquisition.clone().ensemble(acquisition.ensemble * frames))?;
        self.gatherer.plan(output, frames, frames)?;
        plan.declare(ports.output, output)
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let frame = context.input(ports.input)?;
        self.gatherer.add(context, &frame)?.map_or(Ok(()), |stack| context.send(ports.output.cast(), stack))
    }

    fn reset(&mut self) {
        self.gatherer.reset();
    }

    fn history(&self) -> u64 {
        self.frames.saturating_sub(1).into()
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        self.gatherer.finish(has_failed)
    }
}
