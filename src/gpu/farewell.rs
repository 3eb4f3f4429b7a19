//! Lets the software driver finish before the process exits.
//!
//! That driver compiles a kernel on a thread of its own, and crashes if the process tears its compiler down
//! meanwhile. Array operations and embedded views do not wait for the device, so a program may well end then.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::Gpu;

/// How long the end of a thread may be held up by work whose result nobody has asked for.
const PATIENCE: Duration = Duration::from_secs(5);

/// The device that a thread last left work on, which it waits for as it ends.
struct Farewell {
    gpu: Option<Gpu>,
    /// A forked process has none of the driver's threads, so it must not wait for them.
    process: u32,
}

thread_local! {
    static FAREWELL: RefCell<Farewell> = RefCell::new(Farewell { gpu: None, process: std::process::id() });
}

impl Drop for Farewell {
    fn drop(&mut self) {
        let Some(gpu) = self.gpu.take().filter(|_| self.process == std::process::id()) else { return };
        // Waiting uses thread-local values, and those of this thread may be gone already.
        let Ok(waiting) = std::thread::Builder::new().spawn(move || drop(gpu.wait())) else { return };
        let started = Instant::now();
        while !waiting.is_finished() && started.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Gpu {
    /// Has the calling thread wait for this device as it ends, which the main thread does before an exit.
    pub(crate) fn wait_at_thread_end(&self) {
        // On Windows, a thread that is ending cannot start another.
        if cfg!(target_os = "linux") && self.adapter().is_software() {
            let _ = FAREWELL.try_with(|farewell| farewell.borrow_mut().gpu = Some(self.clone()));
        }
    }
}
