//! Reaches the main thread from the others, also before its event loop runs.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, bounded, select, unbounded};
use parking_lot::Mutex;
use winit::event_loop::EventLoopProxy;

use crate::{Context, Error, Result};

type Waker = Arc<Mutex<Option<EventLoopProxy<()>>>>;

pub(super) struct Link<M> {
    messages: Sender<M>,
    waker: Waker,
}

/// The main thread's end of its links.
pub(super) struct Mail<M> {
    pub messages: Receiver<M>,
    pub waker: Waker,
}

impl<M> Clone for Link<M> {
    fn clone(&self) -> Self {
        Self { messages: self.messages.clone(), waker: self.waker.clone() }
    }
}

impl<M> Link<M> {
    pub fn new() -> (Self, Mail<M>) {
        let ((sender, messages), waker) = (unbounded(), Waker::default());
        (Self { messages: sender, waker: waker.clone() }, Mail { messages, waker })
    }

    /// Messages to windows that have closed are dropped.
    pub fn send(&self, message: M) {
        if self.messages.send(message).is_ok() {
            self.waker.lock().iter().for_each(|waker| _ = waker.send_event(()));
        }
    }

    /// Sends a frame, with the way to say that it has been drawn. Waiting for that makes "delivered"
    /// mean "on screen", and lets a slow screen be felt upstream.
    pub fn show(&self, context: &Context, message: impl FnOnce(Sender<()>) -> M) -> Result<()> {
        let (shown, was_shown) = bounded(1);
        self.send(message(shown));
        select! {
            recv(was_shown) -> answer => answer.or_else(|_| context.stop.0.recv()).map_err(|_| Error::Ended),
            recv(context.stop.0) -> _ => Err(Error::Ended),
        }
    }
}
