//! The sink behind every window and embedded view. It hands frames to the thread that draws them.

use super::backlog::{Backlog, MAX_FRAMES, Showing};
use crate::Result;
use crate::frame::{Frame, Payload, Stamp};
use crate::graph::{Context, Description, Plan, Ports, Process};

/// What reached a feed's inputs together. The images' pixels are computed.
pub(super) struct Frames {
    pub stamp: Stamp,
    pub by_input: Vec<Option<Frame<Payload>>>,
    pub showing: Showing,
}

/// Where a feed's frames go. Its methods run on the feed's thread.
pub(super) trait Audience: Send + 'static {
    type Ports: Ports;

    /// The sink's name in errors and reports.
    const NAME: &str;

    /// Learns what the inputs will bring.
    fn plan(&mut self, _plan: &mut Plan, _ports: Self::Ports) -> Result<()> {
        Ok(())
    }

    /// Replaces the context's inputs, if it needs them in another form.
    fn convert(&mut self, _context: &mut Context) -> Result<()> {
        Ok(())
    }

    /// How many frames of a paced stream may wait to be drawn. With `None`, no stream is ever held up.
    fn max_backlog(&self) -> Option<usize> {
        Some(MAX_FRAMES)
    }

    fn show(&mut self, frames: Frames);

    fn finish(&mut self, has_failed: bool);
}

pub(super) struct Feed<A> {
    audience: A,
    backlog: Backlog,
}

impl<A> Feed<A> {
    pub fn new(audience: A) -> Self {
        Self { audience, backlog: Backlog::default() }
    }
}

impl<A: Audience> Process for Feed<A> {
    type Ports = A::Ports;

    fn describe(&self) -> Description<Self> {
        Description::new(A::NAME, "Shows frames").view()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        self.audience.plan(plan, ports)
    }

    fn process(&mut self, context: &mut Context, _: Self::Ports) -> Result<()> {
        self.audience.convert(context)?;
        let (stamp, by_input) = (context.stamp(), std::mem::take(&mut context.inputs));
        let present = || by_input.iter().flatten();
        // Pixels are shown only once they are known to be this frame's.
        present().filter_map(|frame| frame.image()).try_for_each(|image| image.storage().wait())?;
        let bytes = present().map(|frame| frame.byte_size()).sum();
        self.backlog.add(context, bytes, self.audience.max_backlog(), |showing| {
            self.audience.show(Frames { stamp, by_input, showing })
        })
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        self.audience.finish(has_failed);
        Ok(())
    }
}
