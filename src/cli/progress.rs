//! Watches a run from the terminal: a progress bar, and Ctrl-C.

use std::sync::Once;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, bounded};
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::{Handle, Report, Result, Running};

const REFRESH: Duration = Duration::from_millis(200);

/// The run that Ctrl-C stops. A process can set its handler only once.
static INTERRUPTIBLE: Mutex<Option<Handle>> = Mutex::new(None);

/// Waits for the run. The first Ctrl-C stops it in good order; a second ends the process.
pub(super) fn watch(running: Running, frames: Option<u64>) -> Result<Report> {
    static HANDLER: Once = Once::new();
    let handle = running.handle();
    *INTERRUPTIBLE.lock() = Some(handle.clone());
    let interrupt =
        || INTERRUPTIBLE.lock().take().map_or_else(|| std::process::exit(130), |handle| handle.stop());
    // A program that embeds the command line may have set its own handler, which then stays.
    HANDLER.call_once(|| drop(ctrlc::set_handler(interrupt)));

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
