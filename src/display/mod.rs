//! The plain window and the viewer.
//!
//! Each is a sink whose thread only hands frames over. All of winit happens on the main thread,
//! inside [`Running::wait`](crate::Running::wait).

mod views;

pub use views::{Layer, View};

#[cfg(feature = "window")]
mod backlog;
#[cfg(feature = "window")]
mod canvas;
#[cfg(feature = "window")]
mod event_loop;
#[cfg(feature = "window")]
mod feed;
#[cfg(feature = "window")]
mod fit;
#[cfg(feature = "window")]
mod link;
#[cfg(feature = "window")]
mod plain;
#[cfg(feature = "window")]
mod surface;
#[cfg(feature = "window")]
pub(crate) mod viewer;
#[cfg(feature = "window")]
mod window;

#[cfg(feature = "window")]
pub use {viewer::Viewer, window::Window};

#[cfg(feature = "window")]
fn failure(problem: impl ToString) -> crate::Error {
    crate::Error::Window { problem: problem.to_string() }
}
