//! Volumes: making them, looking into them, and their size.

mod fast_files;
mod live_sweeps;
mod looking;
mod mesh_files;
#[cfg(target_os = "linux")]
mod mouse;
mod reconstruction;
mod slabs;
mod sums;
mod sums_in_graphs;
mod surfaces;
mod viewing;
