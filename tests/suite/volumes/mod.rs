//! Volumes: how they are made, looked at and turned into surfaces.

mod mesh_files;
mod surfaces;
