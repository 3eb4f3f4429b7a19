//! All that is in the viewer's window. `state` holds it, and each other file adds one part of the screen.

mod arrangement;
mod bars;
mod files;
mod keys;
mod panel;
mod state;

pub(super) use state::Workbench;
