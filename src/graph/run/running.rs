//! A started run, and the thread that sees it to its end.

use std::sync::Weak;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::control::Activity;
use super::{Handle, Report};
use crate::graph::Graph;
use crate::{Error, Result};

/// How long a stop waits for nodes to leave their current frame.
const STOP_GRACE: Duration = Duration::from_millis(700);
/// How long a stop waits for the sums of a live stream to reach their sinks.
const SUM_PATIENCE: Duration = Duration::from_secs(120);
const STALL_PATIENCE: Duration = Duration::from_secs(5);
/// How long a window may wait for [`Running::wait`] before the user is told why nothing shows.
const WINDOW_PATIENCE: Duration = Duration::from_secs(2);
const WINDOW_NEEDS_WAIT: &str = "a window opens, and its frames play, only inside `Running::wait`; \
     call that on the main thread, and steer the run from another through its `Handle`";
const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// Work that must happen on the thread that waits for the run: the windows.
pub(crate) trait Foreground: std::any::Any + Send {
    /// Makes the connections that had to wait until the graph has all its nodes. It may be called again.
    fn complete(&mut self, _graph: &mut Graph) -> Result<()> {
        Ok(())
    }

    fn run(self: Box<Self>, handle: &Handle, gpu: &crate::Gpu) -> Result<()>;
}

impl Graph {
    /// Lets the windows finish their wiring, before the graph is checked.
    pub(crate) fn complete_foreground(&mut self) -> Result<()> {
        let Some(mut foreground) = self.foreground.take() else { return Ok(()) };
        let outcome = foreground.complete(self);
        self.foreground = Some(foreground);
        outcome
    }
}

/// A graph whose threads are running. Dropping it stops them.
///
/// A graph with a window plays nothing until [`Running::wait`] opens that.
#[must_use = "dropping it stops the run"]
pub struct Running {
    pub(super) handle: Handle,
    pub(super) foreground: Option<Box<dyn Foreground>>,
    pub(super) supervisor: Option<JoinHandle<()>>,
}

impl Running {
    /// A handle to steer the run with.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Waits for the end. If the graph has windows, they open now, and this must be the main thread.
    ///
    /// After an error, [`Handle::report`] still gives the account.
    pub fn wait(mut self) -> Result<Report> {
        let control = self.handle.control.clone();
        control.state().is_awaited = true;
        if let Some(foreground) = self.foreground.take()
            && let Err(error) = self.handle.gpu.get().and_then(|gpu| foreground.run(&self.handle, gpu))
        {
            control.fail(error);
            self.handle.stop();
        }
        self.supervisor.take().map(JoinHandle::join);
        // Whatever watches for a stop can end now.
        self.handle.abandon();
        let error = control.state().error.take();
        error.map_or_else(|| Ok(Report::new(&control, self.handle.gpu.0.get(), true)), Err)
    }
}

impl std::fmt::Debug for Running {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Running").field("has_windows", &self.foreground.is_some()).finish_non_exhaustive()
    }
}

/// Whether the run has a window that nobody has asked to open.
fn lacks_wait(handle: &Handle) -> bool {
    let state = handle.control.state();
    state.is_held && !state.is_awaited && !state.has_failed
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(supervisor) = self.supervisor.take() {
            self.handle.stop();
            let _ = supervisor.join();
        }
    }
}

/// Finishes the sinks whose threads are held up outside their own code.
fn finish_waiting_sinks(handle: &Handle) {
    let control = &handle.control;
    for sink in (0..control.entries.len()).filter(|&node| control.entries[node].is_sink()) {
        let executor = handle.executors[sink].first().and_then(Weak::upgrade);
        if let Some(mut executor) = executor.as_ref().and_then(|executor| executor.try_lock()) {
            executor.finish();
            control.set_activity(sink, Activity::Done);
        }
    }
}

/// Returns when all threads have ended, which disconnects `alive`, or when a stop has waited
/// long enough. A thread that is stuck in a node's code cannot be ended, so it is left behind.
pub(super) fn supervise(handle: &Handle, alive: &Receiver<()>) {
    let control = &handle.control;
    let (mut stopped_at, mut was_stalled) = (None, false);
    let (started, mut has_told_of_wait) = (Instant::now(), false);
    let stages = || control.activities.iter().map(|activity| activity.lock().0).zip(&control.entries);
    while alive.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        // Once the sinks are done, a source that is blocked in a read must not keep the run open.
        if stages().all(|(activity, entry)| !entry.is_sink() || activity == Activity::Done) {
            control.stop_now();
        }
        let is_wound_down = |since: &Instant| since.elapsed() >= SUM_PATIENCE || control.has_all_results();
        if control.winding_down.get().is_some_and(is_wound_down) {
            control.stop_now();
        }
        if control.stop.is_raised() {
            let is_overdue = stopped_at.get_or_insert_with(Instant::now).elapsed() >= STOP_GRACE;
            if is_overdue {
                finish_waiting_sinks(handle);
            }
            // Cutting off a sink as it finishes would lose its file.
            if is_overdue
                && !stages().any(|(activity, entry)| entry.is_sink() && activity == Activity::Finishing)
            {
                if let Some((_, stuck)) =
                    stages().find(|(activity, entry)| entry.is_sink() && *activity != Activity::Done)
                {
                    control.fail(
                        Error::busy("it was still in a frame when the run stopped, so it was not finished")
                            .in_node(&stuck.name, None),
                    );
                }
                break;
            }
        } else if control.halt.is_raised()
            && stages().all(|(activity, _)| {
                !matches!(activity, Activity::Working | Activity::Finishing | Activity::SendingTo(_))
            })
            && control.activities.iter().all(|activity| activity.lock().1.elapsed() >= STOP_GRACE)
        {
            // Everything has drained, and only a blocked source is left.
            if control.sums_up {
                control.gives_up_sources.store(true, Ordering::SeqCst);
                control.wind_down();
            } else {
                control.stop_now();
            }
        }
        if !has_told_of_wait && started.elapsed() >= WINDOW_PATIENCE && lacks_wait(handle) {
            crate::notice(format_args!("nothing shows yet: {WINDOW_NEEDS_WAIT}"));
            has_told_of_wait = true;
        }
        let stall = handle.stall(STALL_PATIENCE);
        if let Some(explanation) = stall.as_ref().filter(|_| !was_stalled) {
            crate::notice(format_args!("the graph is stalled: {explanation}"));
        }
        was_stalled = stall.is_some();
    }
    if !has_told_of_wait && lacks_wait(handle) {
        crate::notice(format_args!("nothing was shown: {WINDOW_NEEDS_WAIT}"));
    }
    if let Some(Err(error)) = control.trace.as_ref().map(|trace| trace.finish()) {
        control.fail(error);
    }
}
