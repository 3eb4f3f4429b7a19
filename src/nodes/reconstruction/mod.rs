//! Volumes from the frames of a tracked probe.
//!
//! A frame's pixels are counted as in the upright image, as PLUS's poses count them.

mod config;
mod filling;
mod grid;
mod insertion;
mod poses;
mod reconstruct;
mod settings;
mod stencil;
mod sweep;
mod values;
mod volume;
mod xml;

pub use reconstruct::Reconstruct;
pub use settings::{HoleFilling, Insertion, VoxelCompounding};
