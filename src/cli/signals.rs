//! Ctrl-C, and the system's requests to end. The first stops work in good order; a second ends the process.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, bounded};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

const POLL: Duration = Duration::from_millis(50);
/// `timeout` and shells signal a process and then its group, which is one request and not two.
const ECHO: Duration = Duration::from_millis(250);

/// Whether the next signal ends the process, and the number of one that has come. Handlers cannot
/// be taken back, so they are set once, and end the process whenever no work is watched.
static STATE: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
    let (is_fatal, caught) = (Arc::new(AtomicBool::new(true)), Arc::<AtomicUsize>::default());
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        // Without its handlers, a signal ends the process as usual.
        let _ = flag::register_conditional_shutdown(signal, 128 + signal, is_fatal.clone())
            .and_then(|_| flag::register_usize(signal, caught.clone(), signal as usize));
    }
    (is_fatal, caught)
});

/// The signal of a closed terminal, unless `nohup` has it ignored, which a handler would undo.
#[cfg(unix)]
fn hangup() -> Option<i32> {
    use std::process::{Command, Stdio};
    // Safe Rust cannot ask whether a signal is ignored, but a child inherits that and shows it.
    let child = Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).stdin(Stdio::null()).status();
    (!child.is_ok_and(|status| status.success())).then_some(signal_hook::consts::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<i32> {
    None
}

/// Makes a write past `ulimit -f` fail as one on a full disk does, where it would end the process.
pub(super) fn survive_size_limit() {
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// Calls `stop` on another thread if a signal comes during `work`.
pub(super) fn watching<T>(stop: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
    let ((is_fatal, caught), (done, working)) = (&*STATE, bounded::<()>(0));
    caught.store(0, Ordering::SeqCst);
    is_fatal.store(false, Ordering::SeqCst);
    let outcome = std::thread::scope(|scope| {
        scope.spawn(move || {
            let is_working = |time| working.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            let next_signal = || {
                let mut looks =
                    std::iter::from_fn(|| is_working(POLL).then(|| caught.swap(0, Ordering::SeqCst)));
                looks.find(|signal| *signal != 0)
            };
            if next_signal().is_some() {
                stop();
                is_working(ECHO);
                caught.store(0, Ordering::SeqCst);
                if let Some(signal) = next_signal() {
                    crate::output::exit_between_moves(128 + signal as i32);
                }
            }
        });
        let _done = done;
        work()
    });
    is_fatal.store(true, Ordering::SeqCst);
    outcome
}
