//! Volumes: how they are made, looked at and turned into surfaces.

mod looking;
mod mesh_files;
mod surfaces;
