//! The window.
//!
//! A window is a sink whose thread only prepares pixels. All drawing and all of winit happen on
//! the main thread, inside [`Running::wait`](crate::Running::wait).

mod event_loop;
mod feed;
mod fit;
mod surface;
mod window;

pub use window::Window;

fn failure(problem: impl ToString) -> crate::Error {
    crate::Error::Window { problem: problem.to_string() }
}
