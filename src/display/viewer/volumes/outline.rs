//! Where a mesh crosses a plane.

use super::Voxels;
use crate::Mesh;
use crate::frame::Reindex;

pub(in crate::display::viewer) struct Outline {
    /// The mesh's and the volume's numbers in the scene, and the plane, that this was made for.
    pub made_for: ([u64; 2], Reindex),
    /// The ends of each piece of the line, in voxels.
    pub segments: Vec<[[f64; 3]; 2]>,
}

impl Outline {
    pub fn new(mesh: &Mesh, volume: &Voxels, made_for: ([u64; 2], Reindex)) -> Self {
        let (plane, to_voxels) = (made_for.1, volume.mesh_to_voxels(mesh));
        let (axis, slice) = (plane.axes[2], plane.first[plane.axes[2]] as f64);
        let place = |vertex: &[f32; 3]| to_voxels.source_of(vertex.map(f64::from));
        let heights: Vec<f64> = mesh.vertices().iter().map(|vertex| place(vertex)[axis] - slice).collect();
        // A vertex in the plane counts as below it, so a triangle is crossed at two edges or at none.
        let crossing = |[a, b]: [usize; 2]| {
            ((heights[a] > 0.0) != (heights[b] > 0.0)).then(|| {
                let share = heights[a] / (heights[a] - heights[b]);
                let [from, to] = [a, b].map(|end| place(&mesh.vertices()[end]));
                [0, 1, 2].map(|k| from[k] + share * (to[k] - from[k]))
            })
        };
        let segment = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| vertex as usize);
            let mut ends = [[a, b], [b, c], [c, a]].into_iter().filter_map(crossing);
            Some([ends.next()?, ends.next()?])
        };
        Self { made_for, segments: mesh.triangles().iter().filter_map(segment).collect() }
    }
}
