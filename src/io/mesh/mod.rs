//! Writes meshes as STL and PLY.
//!
//! Their headers hold only fixed text and counts, so no metadata can reach them.

mod ply;
mod stl;
mod writer;

pub use writer::MeshWriter;

use crate::Mesh;

/// What a header says of the coordinates. 3D Slicer looks for `SPACE=LPS` or `SPACE=RAS` anywhere in it.
fn description(mesh: &Mesh) -> &'static str {
    match mesh.is_in_millimetres() {
        true => "cineflow surface in millimetres, SPACE=LPS",
        false => "cineflow surface in voxels of unknown size",
    }
}
