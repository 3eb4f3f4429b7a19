//! The 3D pane: volumes that are ray cast, with meshes and a sweep's frame inside them.
//!
//! `pane` says from where the picture is wanted, and draws lines over it. `rendering` makes the picture only
//! after that, when the pane's size is known, and only if something in it has changed.

mod guides;
pub(super) mod pane;
mod rendering;
mod solids;

pub(super) use rendering::Space;
