//! The viewer: views with controls in a window, or the same views without one.
//!
//! `scene` holds what is shown and `painter` draws it, with egui. The other files are each one part
//! of the screen, or one way to run.

mod builder;
mod camera;
mod capture;
mod controls;
mod embedded;
mod hand;
mod layers_panel;
mod layout;
mod list_control;
mod marks;
mod offscreen;
mod options;
mod painter;
mod panes;
mod picture;
mod pictures;
mod plots;
mod scene;
mod session;
mod space;
mod sweeps;
mod target;
mod tensors;
mod trace;
mod transport;
mod view;
mod volumes;
mod watch;
mod window;
mod workbench;

pub use builder::Viewer;
pub use embedded::{EmbeddedView, Location};
