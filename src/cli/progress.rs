//! Watches a run from the terminal: a progress bar, and Ctrl-C.

use std::sync::Once;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, bounded};
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::{Report, Result, Running};

const REFRESH: Duration = Duration::from_millis(200);

/// The first Ctrl-C calls `stop`; a second ends the process.
pub(super) fn on_interrupt(stop: impl FnOnce() + Send + 'static) {
    // A process can set its handler only once.
    static STOP: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);
    static HANDLER: Once = Once::new();
    *STOP.lock() = Some(Box::new(stop));
    let interrupt = || STOP.lock().take().map_or_else(|| std::process::exit(130), |stop| stop());
    // A program that embeds the command line may have set its own handler, which then stays.
    HANDLER.call_once(|| drop(ctrlc::set_handler(interrupt)));
}

/// Waits for the run, which Ctrl-C stops in good order.
pub(super) fn watch(running: Running, frames: Option<u64>) -> Result<Report> {
    let (handle, interrupted) = (running.handle(), running.handle());
    on_interrupt(move || interrupted.stop());
    let (bar, template) = match frames {
        Some(frames) => (ProgressBar::new(frames), "{wide_bar} {pos}/{len} frames, {msg}"),
        None => (ProgressBar::no_length(), "{spinner} {pos} frames, {msg}"),
    };
    let bar = bar.with_style(ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar()));
    let (done, waiting) = bounded::<()>(0);
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !bar.is_hidden() && waiting.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                let report = handle.report();
                bar.set_message(format!("{:.1} frames/s", report.fps));
                bar.set_position(report.frames);
            }
        });
        let _done = done;
        running.wait()
    });
    bar.finish_and_clear();
    outcome
}
