//! What a node is handed for one frame.

use crossbeam_channel::{Receiver, TryRecvError};

use super::{Input, Kernel, NodeId, OptionalInput, Output, PortId, Summing};
use crate::frame::{Frame, Image, ImageSpec, Kind, Metadata, Payload, Stamp};
use crate::gpu::Recorder;
use crate::{DropReason, Error, Result};

/// A signal that is raised once, by dropping its sender, and can be waited for beside a queue.
#[derive(Clone)]
pub(crate) struct Interrupt(pub Receiver<()>);

impl Interrupt {
    pub fn is_raised(&self) -> bool {
        self.0.try_recv() == Err(TryRecvError::Disconnected)
    }
}

/// The GPU, as the section that a node belongs to offers it.
pub(crate) trait Device {
    fn recorder(&mut self) -> Result<&mut Recorder>;
    fn count_dispatch(&mut self, nodes: &[usize]);
    fn submit(&mut self) -> Result<()>;
}

/// The account of a frame that has reached a view. A view that takes it settles it, once it knows
/// whether the frame was drawn.
#[cfg_attr(not(feature = "window"), expect(dead_code))]
pub(crate) struct Delivery {
    /// The stream is paced, so the frame should make way for a newer one and not hold the stream up.
    pub may_be_replaced: bool,
    /// The view calls this with whether the frame was drawn.
    pub settle: Box<dyn FnOnce(bool) + Send>,
}

/// One frame's inputs, and the way to send its outputs.
pub struct Context<'a> {
    pub(crate) node: NodeId,
    /// The node's name, which labels its kernels.
    pub(crate) name: std::sync::Arc<str>,
    pub(crate) stamp: Stamp,
    pub(crate) is_repeat: bool,
    /// Something is connected to one of the node's outputs.
    pub(crate) is_awaited: bool,
    pub(crate) metadata: Metadata,
    pub(crate) inputs: Vec<Option<Frame<Payload>>>,
    pub(crate) sent: Vec<(usize, Payload)>,
    /// Frames that a sink took, but that did not reach all whom it serves.
    pub(crate) dropped: Vec<(DropReason, u64)>,
    pub(crate) delivery: Option<Delivery>,
    pub(crate) summing: Summing,
    pub(crate) device: &'a mut dyn Device,
    pub(crate) stop: &'a Interrupt,
    pub(crate) course: &'a std::sync::Arc<crate::output::Course>,
}

impl std::fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context")
            .field("stamp", &self.stamp)
            .field("is_repeat", &self.is_repeat)
            .finish_non_exhaustive()
    }
}

impl Context<'_> {
    /// The frame at `input`.
    pub fn input<K: Kind>(&self, input: Input<K>) -> Result<Frame<K>> {
        let frame = self.frame(input.0)?;
        let data = K::from_payload(frame.data())
            .ok_or_else(|| Error::contract("an input got another kind of data than its port declares"))?;
        Ok(frame.carrying(data))
    }

    /// The input, if this frame has it.
    pub fn present<K>(&self, input: OptionalInput<K>) -> Option<Input<K>> {
        self.frame(input.0).ok().map(|_| input.into())
    }

    /// The stamp of the frame being made.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// Whether this is the last frame over again, because a parameter changed while paused.
    ///
    /// A recorder should skip such a frame. A node that keeps state in its own fields should replace what it
    /// kept of that frame; with [`Plan::state`](super::Plan::state), the graph sees to that.
    pub fn is_repeat(&self) -> bool {
        self.is_repeat
    }

    /// Tells the user something that is no error.
    pub fn notice(&self, message: &str) {
        crate::notice(format_args!("{message}"));
    }

    /// The metadata of what this node sends. It starts as that of the first input.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        &mut self.metadata
    }

    /// Sends a value. If a node sends none, those after it skip this frame.
    pub fn send<K: Kind>(&mut self, output: Output<K>, data: K) -> Result<()> {
        self.sent.push((self.node.own(output.0)?, data.into_payload()));
        Ok(())
    }

    /// Records a kernel into the frame's submission and returns the image that it will make.
    pub fn compute(&mut self, spec: ImageSpec, kernel: Kernel) -> Result<Image> {
        let inputs = |port: PortId| {
            let frame = self.inputs.get(self.node.own(port)?).and_then(Option::as_ref);
            frame.and_then(|frame| frame.image()).ok_or_else(|| {
                Error::contract(
                    "it bound an input that has no image in this frame; check optional inputs with `present`",
                )
            })
        };
        let recorder = self.device.recorder()?;
        recorder.set_label(self.name.to_string().into());
        let (image, dispatches) = kernel.record(recorder, spec, Some(self.node), inputs)?;
        (0..dispatches).for_each(|_| self.device.count_dispatch(&[self.node.index]));
        Ok(image)
    }

    /// Submits what has been recorded so far, so that its images can be read.
    ///
    /// Reading then stalls the section. Unless the node iterates, [`Plan::read_back`](super::Plan::read_back)
    /// is faster.
    pub fn flush(&mut self) -> Result<()> {
        self.device.submit()
    }

    fn frame(&self, port: PortId) -> Result<&Frame<Payload>> {
        let frame = self.inputs.get(self.node.own(port)?).and_then(Option::as_ref);
        frame.ok_or_else(|| {
            Error::contract("it read an input that this frame lacks; check optional inputs with `present`")
        })
    }
}
