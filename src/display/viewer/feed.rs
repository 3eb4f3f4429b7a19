//! The sink behind the viewer, and what else reaches the main thread.

use crossbeam_channel::Sender;

use crate::display::link::Link;
use crate::frame::Payload;
use crate::graph::TapPorts;
use crate::{Context, Description, Frame, NodeId, Process, Result, Stamp};

pub(super) enum Message {
    /// A frame or none for each tap.
    Frames(Stamp, Vec<Option<Frame<Payload>>>, Sender<()>),
    /// The file that this parameter names was written.
    Changed(NodeId, String, String),
    Ended,
}

pub(super) struct Feed(pub Link<Message>);

impl Process for Feed {
    type Ports = TapPorts<false>;

    fn describe(&self) -> Description<Self> {
        Description::new("viewer", "Shows frames").view()
    }

    fn process(&mut self, context: &mut Context, _: Self::Ports) -> Result<()> {
        let frames = std::mem::take(&mut context.inputs);
        self.0.show(context, |shown| Message::Frames(context.stamp(), frames, shown))
    }

    fn finish(&mut self, _: bool) -> Result<()> {
        self.0.send(Message::Ended);
        Ok(())
    }
}
