//! Watches a run from the terminal.

use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, bounded};
use indicatif::{ProgressBar, ProgressStyle};

use super::signals;
use crate::{Report, Result, Running};

const REFRESH: Duration = Duration::from_millis(200);

/// Waits for the run, with a progress bar. `frames` are those that it has, if it has an end.
pub(super) fn watch(running: Running, frames: Option<u64>) -> Result<Report> {
    let handle = running.handle();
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
        signals::watching(|| handle.interrupt(), || running.wait())
    });
    bar.finish_and_clear();
    outcome
}
