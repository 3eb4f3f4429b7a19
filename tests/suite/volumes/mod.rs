//! Volumes: how they are made, looked at and turned into surfaces.

mod fast_files;
mod looking;
mod mesh_files;
mod slabs;
mod surfaces;
