//! Frames that the application pulls out.

use std::task::Poll;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, select};

use super::Generate;
use crate::frame::{Accepts, Frame, Kind};
use crate::graph::{
    Context, Description, Ends, Graph, Handle, Input, Node, Output, Process, Running, SinkPorts,
};
use crate::{Error, Result};

/// The frames of one output, in host memory. An error, if there is one, comes last.
///
/// Dropping the stream stops the run.
#[must_use = "dropping it stops the run"]
pub struct Stream<K> {
    // This is dropped first, so that the stop reaches the outlet before the queue closes.
    running: Option<Running>,
    frames: Receiver<Frame<K>>,
    handle: Handle,
}

impl<K> Drop for Stream<K> {
    fn drop(&mut self) {
        if self.running.is_some() && self.handle.stop_for_one_sink() {
            // Frames that waited for this stream would hold up the other sinks.
            self.frames.iter().for_each(drop);
        }
    }
}

impl<K> std::fmt::Debug for Stream<K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stream").field("handle", &self.handle).finish_non_exhaustive()
    }
}

/// The sink that hands frames to a [`Stream`].
struct Outlet<K> {
    frames: Option<Sender<Frame<K>>>,
    is_on_device: bool,
}

impl<K: Kind> Process for Outlet<K> {
    type Ports = SinkPorts<K>;

    fn describe(&self) -> Description<Self> {
        let description = Description::new("stream", "");
        if self.is_on_device { description.on_device() } else { description }
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let (frame, sender) = (context.input(ports.input)?, self.frames.as_ref().ok_or(Error::Ended)?);
        select! {
            send(sender, frame) -> sent => sent.map_err(|_| Error::Ended),
            recv(context.stop.0) -> _ => Err(Error::Ended),
        }
    }

    fn finish(&mut self, _: bool) -> Result<()> {
        self.frames = None;
        Ok(())
    }
}

impl Graph {
    /// Starts the graph and yields the frames of `output`.
    ///
    /// ```
    /// use cineflow::{Graph, SimulatedHeart};
    ///
    /// let mut graph = Graph::new();
    /// let heart = graph.add(SimulatedHeart::new().limit(2));
    /// for frame in graph.stream(heart.output)? {
    ///     println!("{}", frame?.read::<u8>()?[0]);
    /// }
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    pub fn stream<K: Kind>(self, output: Output<K>) -> Result<Stream<K>> {
        self.stream_from(output, false)
    }

    /// Like [`Graph::stream`], but it leaves images on the GPU, for [`interop`](crate::interop) to pass on.
    /// Reading one still works, but waits for its download.
    pub fn stream_on_device<K: Kind>(self, output: Output<K>) -> Result<Stream<K>> {
        self.stream_from(output, true)
    }

    fn stream_from<K: Kind>(mut self, output: Output<K>, is_on_device: bool) -> Result<Stream<K>> {
        if self.foreground.is_some() {
            return Err(Error::wiring(
                "a window needs the thread that `stream` would return to; use `run` with a `ForEach` sink",
            ));
        }
        // The queue has no room, so a frame counts as delivered only when the application has it.
        let (sender, frames) = bounded(0);
        let outlet = self.add(Outlet::<K> { frames: Some(sender), is_on_device });
        self.connect(output, outlet.input)?;
        let running = self.start()?;
        Ok(Stream { handle: running.handle(), running: Some(running), frames })
    }
}

impl<K> Stream<K> {
    /// Gives a handle to steer the run with.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Like `next`, for a thread with other duties: it waits no longer than `patience`.
    pub fn next_within(&mut self, patience: Duration) -> Poll<Option<Result<Frame<K>>>> {
        match self.frames.recv_timeout(patience) {
            // The outlet may have been offering a frame since before a seek.
            Ok(frame) if frame.stamp.epoch >= self.handle.sought_epoch() => Poll::Ready(Some(Ok(frame))),
            Ok(_) | Err(RecvTimeoutError::Timeout) => Poll::Pending,
            Err(RecvTimeoutError::Disconnected) => {
                Poll::Ready(self.running.take().and_then(|running| running.wait().err()).map(Err))
            }
        }
    }
}

impl<K> Iterator for Stream<K> {
    type Item = Result<Frame<K>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Poll::Ready(next) = self.next_within(Duration::MAX) {
                return next;
            }
        }
    }
}

/// Runs one node, or a chain of them, on one value. It feeds the first input and gives the first output,
/// which may be an image or a value that the node reads back.
///
/// ```
/// use cineflow::{Colormap, Image};
///
/// let colored = cineflow::apply(Colormap::named("red-blue")?, Image::from_vec(1, 1, vec![200u8])?)?;
/// assert_eq!(*colored.read::<u8>()?, [200, 0, 0]);
/// # Ok::<(), cineflow::Error>(())
/// ```
pub fn apply<Marker, K: Kind, I: Accepts<K>, O: Kind>(
    node: impl Node<Marker, Ports: Ends<Input<I>, Output<O>>>,
    input: K,
) -> Result<O> {
    let mut graph = Graph::new();
    let source = graph.add_named("input", Generate::new(move |_| Ok(Some(input.clone()))).length(1));
    let (input, output) = graph.add(node).ends();
    graph.connect(source.output, input)?;
    let frames = graph.stream(output)?.collect::<Result<Vec<_>>>()?;
    let [frame] = <[_; 1]>::try_from(frames).map_err(|frames| {
        Error::invalid(format!("the node sent {} frames, not one; run it in a graph", frames.len()))
    })?;
    Ok(frame.into_data())
}
