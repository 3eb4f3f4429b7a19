//! The sink behind the viewer, and what else reaches the main thread.

use std::sync::Arc;

use crossbeam_channel::{Sender, bounded, select};
use parking_lot::Mutex;
use winit::event_loop::EventLoopProxy;

use crate::frame::Payload;
use crate::graph::TapPorts;
use crate::{Context, Description, Error, Frame, NodeId, Process, Result, Stamp};

pub(super) enum Message {
    /// A frame or none for each tap, with the way to say that they have been drawn.
    Frames(Stamp, Vec<Option<Frame<Payload>>>, Sender<()>),
    /// The file that this parameter names was written.
    Changed(NodeId, String, String),
    Ended,
}

/// It also works before the event loop runs.
#[derive(Clone)]
pub(super) struct Feed {
    pub messages: Sender<Message>,
    pub waker: Arc<Mutex<Option<EventLoopProxy<()>>>>,
}

impl Feed {
    pub fn send(&self, message: Message) {
        if self.messages.send(message).is_ok() {
            self.waker.lock().iter().for_each(|waker| _ = waker.send_event(()));
        }
    }
}

impl Process for Feed {
    type Ports = TapPorts<false>;

    fn describe(&self) -> Description<Self> {
        Description::new("viewer", "Shows frames").view()
    }

    fn process(&mut self, context: &mut Context, _: Self::Ports) -> Result<()> {
        // Waiting makes "delivered" mean "on screen", and lets a slow screen be felt upstream.
        let (shown, was_shown) = bounded(1);
        self.send(Message::Frames(context.stamp(), std::mem::take(&mut context.inputs), shown));
        select! {
            recv(was_shown) -> answer => answer.or_else(|_| context.stop.0.recv()).map_err(|_| Error::Ended),
            recv(context.stop.0) -> _ => Err(Error::Ended),
        }
    }

    fn finish(&mut self, _: bool) -> Result<()> {
        self.send(Message::Ended);
        Ok(())
    }
}
