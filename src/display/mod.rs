//! The plain window and the viewer. For a view inside your own window, see
//! [`interop`](crate::interop).
//!
//! Each is a sink whose thread only hands frames over. All of winit happens on the main thread,
//! inside [`Running::wait`](crate::Running::wait).

mod viewable;
mod views;

pub use viewable::Viewable;
#[cfg(feature = "window")]
pub(crate) use viewable::can_show;
pub use views::{Layer, Panes, View};

#[cfg(feature = "window")]
mod backlog;
#[cfg(feature = "window")]
mod canvas;
#[cfg(feature = "window")]
mod errors;
#[cfg(feature = "window")]
mod event_loop;
#[cfg(feature = "window")]
mod feed;
#[cfg(feature = "window")]
mod fit;
#[cfg(feature = "window")]
mod link;
#[cfg(feature = "window")]
mod main_thread;
#[cfg(feature = "window")]
mod plain;
#[cfg(feature = "window")]
mod rgba;
#[cfg(feature = "window")]
mod surface;
#[cfg(feature = "window")]
pub(crate) mod viewer;
#[cfg(feature = "window")]
mod window;

pub(crate) mod textures;

#[cfg(feature = "window")]
pub use {viewer::Viewer, window::Window};
