//! One output joined to one input, and how frames cross.

use std::time::Duration;

use super::PortId;

/// How an input's frames are matched with those of the node's other inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Join {
    Exact,
    Nearest(Duration),
    Hold,
    Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub from: PortId,
    pub to: PortId,
    /// `None` leaves it to the graph.
    pub is_latest_only: Option<bool>,
    pub join: Join,
    pub is_delayed: bool,
    /// A viewer made this connection only so that it could show the output.
    pub is_tap: bool,
}

/// A new connection. By default it is lossless, and its frames are joined by exact stamp.
///
/// A stream of one frame, such as a mask, is held for every frame of the node's other inputs. A join in time
/// fails the run if it needs times that the frames do not have.
#[derive(Debug)]
pub struct Connection<'a>(pub(super) &'a mut Edge);

impl Connection<'_> {
    /// Never makes the sender wait: a new frame replaces one that has not been taken.
    ///
    /// This is the default for a window in a graph that has other sinks. A block of
    /// [samples](crate::frame::Samples) is appended to the one that waits, so none is lost.
    pub fn latest_only(self) -> Self {
        self.0.is_latest_only = Some(true);
        self
    }

    /// Makes the sender wait when the receiver is behind.
    pub fn lossless(self) -> Self {
        self.0.is_latest_only = Some(false);
        self
    }

    /// Gives the node the frame nearest in time to that of its exact inputs, if there is one
    /// within `tolerance`. Of two equally near, it takes the earlier.
    pub fn nearest(self, tolerance: Duration) -> Self {
        self.0.join = Join::Nearest(tolerance);
        self
    }

    /// Gives the node the last frame at or before the time of its exact inputs.
    ///
    /// After a live source or a latest-only connection, it gives the last frame to have arrived,
    /// and does not wait for newer ones.
    ///
    /// This is the default for a side output that has no samples, where the node also takes frames. A frame
    /// of the same source always waits for the values that were sent before it.
    pub fn hold(self) -> Self {
        self.0.join = Join::Hold;
        self
    }

    /// Gives the node, with each frame of its exact inputs, one block of the
    /// [samples](crate::frame::Samples) since the last frame that it got, up to this frame's time.
    ///
    /// The node gets each sample once and in order, whatever frames are dropped or skipped on the way.
    /// The block may be empty. The last frame of a recording gets all that its source has left. Samples
    /// that no frame follows come in one more call, if the node's other inputs are optional.
    ///
    /// This is the default for samples from a side output, where the node also takes frames.
    pub fn span(self) -> Self {
        self.0.join = Join::Span;
        self
    }

    /// Gives the node the previous frame in place of the current one. This is the only way to
    /// close a loop, and there the input must be optional, since the first frame has none.
    pub fn delayed(self) -> Self {
        self.0.is_delayed = true;
        self
    }
}
