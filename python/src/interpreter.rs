//! Leaves and enters the interpreter.
//!
//! Python ends a thread that runs its code while it shuts down, which would abort the process. So
//! nodes are kept out from `close` on.

use std::sync::OnceLock;
use std::thread::ThreadId;

use cineflow::{Error, Result};
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::chosen;
use crate::errors::{carried, raised};

struct Callers {
    is_closed: bool,
    /// With Python's number for each, or 0 until it has the interpreter.
    threads: Vec<(ThreadId, u64)>,
}

static CALLERS: Mutex<Callers> = Mutex::new(Callers { is_closed: false, threads: Vec::new() });
/// The process that has the driver's threads, which a fork does not copy.
static OWNER: OnceLock<u32> = OnceLock::new();

pub fn is_forked() -> bool {
    OWNER.get().is_some_and(|owner| *owner != std::process::id())
}

/// Does `work` on the chosen device, while other Python threads run.
pub fn working<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    OWNER.get_or_init(std::process::id);
    if is_forked() {
        return Err(PyRuntimeError::new_err(
            "this process was forked from one that uses the GPU; start it with `multiprocessing.get_context(\"spawn\")`",
        ));
    }
    py.detach(|| match chosen::gpu() {
        Some(gpu) => gpu.scope(work),
        None => work(),
    })
    .map_err(raised)
}

/// Runs the user's code for a node.
pub fn calling<T>(call: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
    let thread = std::thread::current().id();
    match &mut *CALLERS.lock() {
        Callers { is_closed: true, .. } => return Err(Error::Ended),
        Callers { threads, .. } => threads.push((thread, 0)),
    }
    let outcome = Python::attach(|py| {
        let identified = py.import("_thread").and_then(|module| module.call_method0("get_ident")?.extract());
        let entered = identified.and_then(|number| {
            CALLERS
                .lock()
                .threads
                .iter_mut()
                .filter(|(id, _)| *id == thread)
                .for_each(|entry| entry.1 = number);
            call(py)
        });
        entered.map_err(carried)
    });
    let threads = &mut CALLERS.lock().threads;
    threads.iter().position(|(id, _)| *id == thread).map(|position| threads.swap_remove(position));
    outcome
}

/// Lets no more nodes into the interpreter, and gives the threads that are still in it.
#[pyfunction]
pub fn close() -> Vec<u64> {
    if is_forked() {
        return Vec::new();
    }
    let mut callers = CALLERS.lock();
    callers.is_closed = true;
    callers.threads.iter().map(|(_, number)| *number).collect()
}
