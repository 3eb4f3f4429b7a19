//! The last few frames, as one value.

use std::collections::VecDeque;

use crate::Result;
use crate::frame::{Frame, Kind};
use crate::graph::{Context, Description, FilterPorts, Parameter, Process};

/// Sends the last `length` frames, oldest first, once there are that many.
///
/// The frames are shared, not copied, and stay on the device. After a seek it warms up on the
/// frames before, so the sought frame comes with a full window.
#[derive(Debug)]
pub struct SlidingWindow<K> {
    length: u32,
    frames: VecDeque<Frame<K>>,
}

impl<K: Kind> SlidingWindow<K> {
    /// A window of 1 to 4096 frames.
    pub fn new(length: u32) -> Self {
        Self { length, frames: VecDeque::new() }
    }
}

impl<K: Kind> Process for SlidingWindow<K> {
    type Ports = FilterPorts<K, Vec<Frame<K>>>;

    fn describe(&self) -> Description<Self> {
        let length = Parameter::new("length", "The size of the window", |node: &mut Self| &mut node.length);
        Description::default().parameter(length.unit("frames").range(1.0, 4096.0))
    }

    fn history(&self) -> u64 {
        self.length.saturating_sub(1).into()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        self.frames.pop_back_if(|_| context.is_repeat());
        self.frames.push_back(context.input(ports.input)?);
        let Some(surplus) = self.frames.len().checked_sub(self.length as usize) else { return Ok(()) };
        self.frames.drain(..surplus);
        context.send(ports.output, self.frames.iter().cloned().collect())
    }

    fn reset(&mut self) {
        self.frames.clear();
    }
}
