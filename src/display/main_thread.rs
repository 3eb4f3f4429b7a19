//! Keeps the process's one event loop, on the thread that may have it.
//!
//! Off the main thread winit panics, and only after it has marked its one event loop as used. So the thread is
//! checked here first. The standard library cannot do that: under Python, the main thread has no name.

use std::cell::{OnceCell, RefCell};
use std::sync::atomic::{AtomicBool, Ordering};

use winit::error::EventLoopError;
use winit::event_loop::EventLoop;

use super::errors::failure;
use crate::Result;

const OTHER_THREAD: &str =
    "this is not the main thread; run the graph there, and steer it from others through its `Handle`";
const OWN_LOOP: &str = "this program has made a winit event loop of its own, and winit allows only one; \
     show the frames in your own window with `interop::EmbeddedView`";
const NESTED: &str = "another graph's window is open on this thread; close that first";

/// Lends the event loop, which is made on first use and kept for later runs.
pub(super) fn with_event_loop(work: impl FnOnce(&mut EventLoop<()>) -> Result<()>) -> Result<()> {
    thread_local! {
        // It is leaked, because closing the display while the process exits can crash its driver.
        static EVENT_LOOP: OnceCell<&'static RefCell<Result<EventLoop<()>, String>>> = const { OnceCell::new() };
    }
    if is_main_thread() == Some(false) {
        return Err(failure(OTHER_THREAD));
    }
    let event_loop = EVENT_LOOP.with(|cell| *cell.get_or_init(|| Box::leak(Box::new(RefCell::new(open())))));
    match &mut *event_loop.try_borrow_mut().map_err(|_| failure(NESTED))? {
        Ok(event_loop) => work(event_loop),
        Err(problem) => Err(failure(problem)),
    }
}

/// Makes the event loop, or says why there can be none.
fn open() -> Result<EventLoop<()>, String> {
    static IS_TAKEN: AtomicBool = AtomicBool::new(false);
    if IS_TAKEN.swap(true, Ordering::Relaxed) {
        return Err("windows belong to the thread that opened the first; run the graph there".into());
    }
    let mut builder = EventLoop::builder();
    // The menu's Quit would end the process with its files unfinished.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    #[cfg(windows)]
    winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
    // This also holds for Wayland.
    #[cfg(all(unix, not(target_vendor = "apple")))]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    builder.build().map_err(|cause| match cause {
        EventLoopError::RecreationAttempt => OWN_LOOP.into(),
        // winit's message starts with a place in its source.
        cause => format!(
            "there is no display ({}); run this on a desktop, or write to a file with `-o`",
            cause.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.')
        ),
    })
}

#[cfg(target_os = "macos")]
fn is_main_thread() -> Option<bool> {
    Some(objc2::MainThreadMarker::new().is_some())
}

/// Gives `None` where the system does not tell, as on Windows. There any one thread can have the windows.
#[cfg(not(target_os = "macos"))]
fn is_main_thread() -> Option<bool> {
    // On Linux this leads to `PROCESS/task/THREAD`, and the main thread has the process's number.
    let path = std::fs::read_link("/proc/thread-self").ok()?;
    Some(path.iter().next() == path.file_name())
}
