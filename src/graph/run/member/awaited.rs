//! A read-back's result, on its way to the nodes that take it.
//!
//! It travels as soon as its kernels are submitted, as images do. The first node that needs the value waits
//! for the GPU and calls the read-back, so the section that made it never waits.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::frame::{Frame, Image, Payload};
use crate::graph::node::{Finish, caught};
use crate::{Gpu, Result};

pub(in crate::graph::run) struct Awaited {
    /// The node that errors are blamed on.
    node: Arc<str>,
    gpu: Option<Gpu>,
    /// The size of its images.
    bytes: usize,
    progress: Mutex<Progress>,
}

enum Progress {
    Waiting(Vec<Image>, Finish),
    Done(Payload),
}

impl Awaited {
    pub fn new(node: Arc<str>, gpu: Option<Gpu>, images: Vec<Image>, finish: Finish) -> Arc<Self> {
        let bytes = images.iter().map(|image| image.storage().len()).sum();
        Arc::new(Self { node, gpu, bytes, progress: Mutex::new(Progress::Waiting(images, finish)) })
    }

    pub fn into_payload(self: Arc<Self>) -> Payload {
        Payload::Other { bytes: self.bytes, value: self }
    }

    /// The read-back that a frame stands for, if it is one.
    pub fn of(frame: &Frame<Payload>) -> Option<&Self> {
        match frame.data() {
            Payload::Other { value, .. } => value.downcast_ref(),
            Payload::Image(_) => None,
        }
    }

    pub fn is_done(&self) -> bool {
        matches!(*self.progress.lock(), Progress::Done(_))
    }

    /// The value, which is made once. Its kernels must have been submitted.
    pub fn value(&self) -> Result<Payload> {
        let mut progress = self.progress.lock();
        let value = match &*progress {
            Progress::Done(value) => return Ok(value.clone()),
            Progress::Waiting(images, finish) => {
                let call = || caught(|| finish(images));
                self.gpu.as_ref().map_or_else(call, |gpu| gpu.scope(call))
            }
        };
        let value = value.map_err(|error| error.in_node(&self.node, None))?;
        *progress = Progress::Done(value.clone());
        Ok(value)
    }
}
