//! The sink behind the viewer, and what else reaches the main thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::display::backlog::{self, Backlog, Showing};
use crate::display::link::Link;
use crate::frame::Payload;
use crate::graph::TapPorts;
use crate::{Context, Description, Frame, NodeId, Process, Result, Stamp};

pub(super) enum Message {
    /// A frame or none for each tap.
    Frames(Stamp, Vec<Option<Frame<Payload>>>, Showing),
    /// The file that this parameter names was written.
    Changed(NodeId, String, String),
    Ended,
}

/// A recording renders every frame on the main thread, which a long backlog would keep from the user.
const MAX_FRAMES_WHILE_RECORDING: usize = 4;

pub(super) struct Feed {
    pub link: Link<Message>,
    pub backlog: Backlog,
    pub is_recording: Arc<AtomicBool>,
}

impl Process for Feed {
    type Ports = TapPorts<false>;

    fn describe(&self) -> Description<Self> {
        Description::new("viewer", "Shows frames").view()
    }

    fn process(&mut self, context: &mut Context, _: Self::Ports) -> Result<()> {
        let frames = std::mem::take(&mut context.inputs);
        // Pixels are shown only once they are known to be this frame's.
        frames
            .iter()
            .flatten()
            .filter_map(|frame| frame.image())
            .try_for_each(|image| image.storage().wait())?;
        let (stamp, bytes) = (context.stamp(), frames.iter().flatten().map(|frame| frame.byte_size()).sum());
        let is_recording = self.is_recording.load(Ordering::Relaxed);
        let max_frames = if is_recording { MAX_FRAMES_WHILE_RECORDING } else { backlog::MAX_FRAMES };
        self.backlog.add(context, bytes, max_frames, |showing| {
            self.link.send(Message::Frames(stamp, frames, showing))
        })
    }

    fn finish(&mut self, _: bool) -> Result<()> {
        self.link.send(Message::Ended);
        Ok(())
    }
}
