//! Shares the host's cores among runs of one model.
//!
//! ONNX Runtime's threads wait for each other after every layer. In a quick model that waiting, and whatever else
//! runs meanwhile, takes much of the time. Two frames at once, each on half of the cores, are then faster.

use std::collections::HashSet;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use ort::logging::LogLevel;
use ort::session::Session;

use super::{failure, library, to_value};
use crate::Result;
use crate::network::Model;
use crate::network::onnx::Weights;

/// A model that is slower keeps all the cores, so that a live frame is not late. The `unet` benchmarks lie on
/// either side.
const QUICK: Duration = Duration::from_millis(5);
/// Each lane has its own copy of the weights.
const MAX_COPIED_BYTES: u64 = 64 << 20;

/// Sessions of one model, each of which runs one frame at a time.
pub(super) struct Lanes {
    pub count: usize,
    idle: Receiver<Session>,
    back: Sender<Session>,
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The weights that ONNX Runtime is given as copies. It would otherwise map their file, and crash the process when
/// the model is exported again. It refuses a copy of weights that no node uses.
fn external_weights(model: &Model) -> impl Iterator<Item = (&String, &Weights)> {
    let used: HashSet<&String> =
        model.graph().all_nodes().into_iter().flat_map(|node| &node.inputs).collect();
    let weights = model.graph().weights.iter();
    weights.filter(move |(name, weights)| weights.is_read_from_outside() && used.contains(name))
}

impl Lanes {
    /// How many lanes suit a model that takes so long in one.
    pub fn suited_to(model: &Model, time: Duration) -> usize {
        if time < QUICK && model.weight_bytes() <= MAX_COPIED_BYTES { cores().min(2) } else { 1 }
    }

    pub fn new(model: &Model, count: usize) -> Result<Self> {
        let (back, idle) = crossbeam_channel::unbounded();
        for _ in 0..count {
            let builder = Session::builder(&library::library()?.environment).map_err(failure)?;
            // With 0, it takes a thread for each physical core.
            let threads = if count == 1 { 0 } else { (cores() / count).min(4) };
            let builder = builder.with_intra_threads(threads).map_err(failure)?;
            let mut builder = builder.with_log_level(LogLevel::Fatal).map_err(failure)?;
            for (name, weights) in external_weights(model) {
                builder = builder
                    .with_external_initializer(name, to_value(&weights.to_array()?)?)
                    .map_err(failure)?;
            }
            let session = match model.bytes() {
                Some(bytes) => builder.commit_from_memory(bytes),
                None => builder.commit_from_file(model.path()),
            };
            back.send(session.map_err(failure)?).map_err(failure)?;
        }
        Ok(Self { count, idle, back })
    }

    /// Waits for an idle session, and lends it to `run`.
    pub fn with_session<T>(&self, run: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let mut session = self.idle.recv().map_err(failure)?;
        let outcome = run(&mut session);
        self.back.send(session).map_err(failure)?;
        outcome
    }
}
