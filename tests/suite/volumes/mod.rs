//! Volumes: making them, looking into them, and their sizes.

mod reconstruction;
mod slabs;
mod sums;
mod mesh_files;
mod surfaces;
