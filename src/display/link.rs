//! Reaches the main thread from the others, also before its event loop runs.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, unbounded};
use parking_lot::Mutex;
use winit::event_loop::EventLoopProxy;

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
}
