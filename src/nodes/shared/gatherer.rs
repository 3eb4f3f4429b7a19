use std::collections::VecDeque;

use crate::{Context, Error, Image, ImageSpec, Result, array as np};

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
