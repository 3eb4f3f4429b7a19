//! Ctrl-C, and the system's requests to end. The first stops work in good order; a second ends the process.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, bounded};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

const POLL: Duration = Duration::from_millis(50);
/// `timeout` and shells signal a process and then its group, which is one request and not two.
const ECHO: Duration = Duration::from_millis(250);

#[derive(PartialEq)]
pub(super) enum Sender {
    User,
    System,
}

/// Whether the next signal ends the process, and the number of one that has come. Handlers cannot
/// be taken back, so they are set once, and end the process whenever no work is watched.
static STATE: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
    let (is_fatal, caught) = (Arc::new(AtomicBool::new(true)), Arc::<AtomicUsize>::default());
    #[cfg(unix)]
    let hangup = Some(signal_hook::consts::SIGHUP);
    #[cfg(not(unix))]
    let hangup = None;
    // `nohup` takes the terminal away, and a handler would undo its ignoring of hangups.
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup.filter(|_| std::io::stderr().is_terminal())) {
        // Without its handlers, a signal ends the process as usual.
        let _ = flag::register_conditional_shutdown(signal, 128 + signal, is_fatal.clone())
            .and_then(|_| flag::register_usize(signal, caught.clone(), signal as usize));
    }
    (is_fatal, caught)
});

/// Calls `stop` on another thread if a signal comes during `work`.
pub(super) fn watching<T>(stop: impl FnOnce(Sender) + Send, work: impl FnOnce() -> T) -> T {
    let ((is_fatal, caught), (done, working)) = (&*STATE, bounded::<()>(0));
    caught.store(0, Ordering::SeqCst);
    is_fatal.store(false, Ordering::SeqCst);
    let outcome = std::thread::scope(|scope| {
        scope.spawn(move || {
            while working.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if let signal @ 1.. = caught.load(Ordering::SeqCst) {
                    stop(if signal == SIGINT as usize { Sender::User } else { Sender::System });
                    let _ = working.recv_timeout(ECHO);
                    return is_fatal.store(true, Ordering::SeqCst);
                }
            }
        });
        let _done = done;
        work()
    });
    is_fatal.store(true, Ordering::SeqCst);
    outcome
}
