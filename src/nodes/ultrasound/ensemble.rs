use std::collections::VecDeque;

use super::acquisition;
use crate::nodes::shared::node;
use crate::{
    ChannelData, Context, Description, Error, FilterPorts, Image, ImageSpec, Plan, Process, Result,
    array as np,
};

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

/// Stacks the latest frames on the device, every so many frames. A lost frame would falsify
/// Doppler, so it starts afresh after one.
#[derive(Default)]
pub(in crate::nodes) struct Gatherer {
    /// The stack, its frames, and how many frames there are from one stack to the next.
    planned: Option<(ImageSpec, usize, usize)>,
    frames: VecDeque<Image>,
    last_index: u64,
    /// Frames since the last fresh start.
    count: usize,
    has_sent: bool,
}

impl Gatherer {
    pub fn plan(&mut self, stack: ImageSpec, frames: usize, step: usize) -> Result<()> {
        crate::Gpu::current()?.check_fits(stack.layout().bytes())?;
        self.planned = Some((stack, frames, step));
        Ok(())
    }

    pub fn add(&mut self, context: &mut Context, image: &Image) -> Result<Option<Image>> {
        let (Some((stack, length, step)), index) = (self.planned, context.stamp().index()) else {
            return Ok(None);
        };
        if context.is_repeat() && self.frames.pop_back().is_some() {
            self.count -= 1;
        }
        if index.wrapping_sub(self.last_index) > 1
            || self.frames.back().is_some_and(|last| last.spec().layout() != image.spec().layout())
        {
            self.reset();
        }
        self.frames.push_back(image.clone());
        self.frames.drain(..self.frames.len().saturating_sub(length));
        (self.last_index, self.count) = (index, self.count + 1);
        if self.frames.len() < length || !(context.is_repeat() || (self.count - length).is_multiple_of(step))
        {
            return Ok(None);
        }
        self.has_sent = true;
        if length == 1 {
            return Ok(Some(image.viewed(stack)));
        }
        context.flush()?;
        Ok(Some(Image::from_storage(stack, np::stack(&self.frames, 0)?.packed_storage()?)))
    }

    pub fn reset(&mut self) {
        (self.frames, self.count) = (VecDeque::new(), 0);
    }

    /// A run that ends with no result should say why.
    pub fn finish(&self, has_failed: bool) -> Result<()> {
        match self.planned {
            Some((_, length, _)) if !has_failed && !self.has_sent && self.count > 0 => {
                Err(Error::invalid(format!(
                    "only {} frames came in a row, but an ensemble is {length}; make it shorter",
                    self.count
                )))
            }
            _ => Ok(()),
        }
    }
}
