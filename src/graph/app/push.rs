//! Frames that the application pushes in.

use crossbeam_channel::{Receiver, Sender, bounded, select};

use crate::frame::{Frame, Kind};
use crate::graph::{Description, Graph, Output, Playback, Source, SourceContext};
use crate::{Error, Result};

/// Sends frames into a graph. The stream ends when the last clone is dropped.
#[derive(Clone, Debug)]
pub struct Pusher<K>(Sender<Frame<K>>);

impl<K: Kind> Pusher<K> {
    /// Sends a value or a [`Frame`]. Unless the source is live, it waits while the graph is full.
    pub fn push(&self, frame: impl Into<Frame<K>>) -> Result<()> {
        self.0.send(frame.into()).map_err(|_| Error::Ended)
    }
}

struct Pushed<K> {
    frames: Receiver<Frame<K>>,
    playback: Playback,
}

impl Graph {
    /// Adds a source that the application feeds, without loss.
    ///
    /// Only a few frames fit in a graph, so push and pull in turn or from two threads.
    pub fn pusher<K: Kind>(&mut self) -> (Pusher<K>, Output<K>) {
        self.add_pushed(Playback::default())
    }

    /// Adds a source that the application feeds. When the graph is busy, old frames are dropped.
    pub fn live_pusher<K: Kind>(&mut self) -> (Pusher<K>, Output<K>) {
        self.add_pushed(Playback::default().live())
    }

    fn add_pushed<K: Kind>(&mut self, playback: Playback) -> (Pusher<K>, Output<K>) {
        // The queue has room for one, so that a first value can be pushed before the run starts.
        let (sender, frames) = bounded(1);
        let playback = Playback { is_pushed: true, ..playback };
        (Pusher(sender), self.add(Pushed { frames, playback }).output)
    }
}

impl<K: Kind> Source for Pushed<K> {
    type Kind = K;

    fn describe(&self) -> Description<Self> {
        Description::new("pusher", "")
    }

    fn playback(&self) -> Playback {
        self.playback
    }

    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<K>>> {
        Ok(select! {
            recv(self.frames) -> frame => frame.ok(),
            recv(context.halt.0) -> _ => None,
        })
    }
}
