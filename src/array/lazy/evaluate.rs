//! Runs the work that an array is waiting for.

use std::sync::Arc;

use super::lowering::{self, Given};
use super::node::Node;
use crate::array::Array;
use crate::gpu::{Gpu, Recorder, Role, Storage};
use crate::kernel::{Program, Step};
use crate::{Error, Result};

fn has_no_values() -> Error {
    Error::invalid(
        "this array stands for every frame of a stream, so it has no values yet; leave out what needs them \
         (reading, NumPy's own functions, `nonzero`, `solve` and the like), or do that for each frame in a `Map` node; \
         random numbers that are to be the same for every frame must be drawn beforehand",
    )
}

impl Node {
    /// Submits the node's work, unless that is done. It does not wait for the device.
    pub fn storage(self: &Arc<Self>) -> Result<&Arc<Storage>> {
        self.storage_in(Role::Device)
    }

    /// This is [`Node::storage`] with a `role`, which picks the memory that a new result goes to.
    pub fn storage_in(self: &Arc<Self>, role: Role) -> Result<&Arc<Storage>> {
        // The work is fetched first, because another thread stores a node before it drops its work.
        let pending = self.pending();
        if let Some(storage) = self.if_stored() {
            return Ok(storage);
        }
        let gpu = pending.as_ref().and_then(|pending| pending.gpu.as_ref()).filter(|_| !self.is_traced);
        let (gpu, pending) = gpu.zip(pending.as_ref()).ok_or_else(has_no_values)?;
        gpu.check_fits(self.bytes())?;
        let lowered = lowering::lower(self, pending, gpu)?;
        let storage = |given: &Given| match given {
            Given::Storage(storage) => Ok(storage.clone()),
            Given::Placeholder(_) => Err(has_no_values()),
        };
        let (steps, given) = (&lowered.steps, lowered.given.iter().map(storage).collect::<Result<Vec<_>>>()?);
        let program =
            Program::new(gpu, steps, true, |group| lowered.label_of(group)).map_err(|(_, error)| error)?;
        let mut recorder = Recorder::new(gpu);
        let mut results = program
            .record(&mut recorder, &given, |step| if steps[step].is_kept { role } else { Role::Device })?;
        let result = results.pop().flatten().ok_or_else(|| Error::device("a kernel gave no result"))?;
        recorder.submit_paced()?;
        Ok(self.store(result))
    }
}

impl Array {
    /// Starts computing a lazy array, and keeps the result for all later uses.
    ///
    /// Call this on a costly expression that several others use; each would otherwise compute it
    /// anew. It does not wait for the device: [`Gpu::wait`] does.
    pub fn evaluate(&self) -> Result<&Self> {
        if !self.is_traced() {
            self.node.storage()?;
        }
        Ok(self)
    }

    /// Evaluates the array and gives it back. Operations that are not element-wise end with this,
    /// so that they run once and fail early.
    pub(crate) fn started(self) -> Result<Self> {
        self.evaluate()?;
        Ok(self)
    }

    /// Gives storage that holds the elements in C order, and nothing else.
    pub(crate) fn packed_storage(&self) -> Result<Arc<Storage>> {
        self.packed()?.node.storage().cloned()
    }

    /// Gives the steps that compute this array from placeholders; the last one gives it.
    pub(crate) fn traced_steps(&self) -> Result<(Vec<Step>, Vec<Given>)> {
        let has_work = self.node.pending().is_some_and(|pending| pending.gpu.is_some());
        let root = if has_work && self.is_whole() && self.is_traced() { self.clone() } else { self.copy()? };
        let pending = root.node.pending().ok_or_else(has_no_values)?;
        lowering::lower(&root.node, &pending, &Gpu::current()?).map(|lowered| (lowered.steps, lowered.given))
    }
}
