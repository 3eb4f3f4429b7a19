//! What a source may ask and do while it makes a frame.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::tuner::AnyTuner;
use super::{Interrupt, NodeId, Output};
use crate::frame::{Frame, Kind, Payload};
use crate::output::Course;
use crate::{DropReason, Error, Result};

/// The side outputs of a source, as the scheduler offers them. Outputs are given by their numbers.
pub(crate) trait SideOutputs: Send + Sync {
    fn is_connected(&self, output: usize) -> bool;
    fn send(&self, output: usize, value: Frame<Payload>) -> Result<()>;
}

/// What a source may ask and do while it makes a frame.
pub struct SourceContext {
    pub(crate) node: NodeId,
    pub(crate) halt: Interrupt,
    pub(crate) course: Arc<Course>,
    pub(crate) count_drops: Box<dyn Fn(DropReason, u64) + Send + Sync>,
    pub(crate) tuner: Arc<dyn AnyTuner>,
    pub(crate) sides: Option<Arc<dyn SideOutputs>>,
}

impl SourceContext {
    /// Whether the run is ending. A source that blocks should look several times a second.
    pub fn is_ending(&self) -> bool {
        self.halt.is_raised()
    }

    /// Adds frames that were lost before the source could send them to the run's report.
    pub fn count_drops(&self, reason: DropReason, frames: u64) {
        (self.count_drops)(reason, frames);
    }

    /// Gives the source the parameters that were set while it has been in `next`, and says whether any changed.
    ///
    /// The graph does this between frames. A source that blocks for long calls
    /// `context.apply_changes(self)` several times a second, so that a change need not wait for a frame.
    pub fn apply_changes<S: Any>(&self, source: &mut S) -> bool {
        self.tuner.apply_changes(source)
    }

    /// Sends a value, or a [`Frame`] with its own time, on a side output of a
    /// [`MultiSource`](super::MultiSource). It never waits for the graph.
    ///
    /// The values of a source with a length or a pace leave with its next frame; those of any other
    /// leave at once. It fails if more than 256 MiB would be waiting.
    pub fn send<K: Kind>(&self, output: Output<K>, value: impl Into<Frame<K>>) -> Result<()> {
        match (self.node.own(output.0)?, &self.sides) {
            (0, _) => {
                Err(Error::contract("it called `send` for its first output; return that frame from `next`"))
            }
            (output, Some(sides)) => sides.send(output, value.into().map(Kind::into_payload)),
            (_, None) => Ok(()),
        }
    }

    /// Whether anything takes this side output. If nothing does, the source may spare itself the work.
    pub fn is_connected<K>(&self, output: Output<K>) -> bool {
        self.sides
            .as_ref()
            .zip(self.node.own(output.0).ok())
            .is_some_and(|(sides, output)| sides.is_connected(output))
    }
}

impl fmt::Debug for SourceContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceContext").field("is_ending", &self.is_ending()).finish_non_exhaustive()
    }
}
