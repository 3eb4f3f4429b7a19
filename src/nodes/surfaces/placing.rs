//! Takes a surface from a volume's voxels into its space.

use crate::nodes::toolkit::vectors::{cross, dot};
use crate::{ImageSpec, Mesh, Result};

/// The least share of an edge that lies between a vertex and a voxel.
const MIN_MARGIN: f64 = 1.0 / 1024.0;
const MAX_MARGIN: f64 = 1.0 / 16.0;

pub(super) struct Placing {
    origin: [f64; 3],
    /// The step in space to the next voxel along each axis.
    steps: [[f64; 3]; 3],
    is_in_millimetres: bool,
    /// The share of an edge that vertices keep away from its ends.
    ///
    /// Where a value equals the level, several would otherwise fall on its voxel. A reader of STL, which knows
    /// vertices only by their coordinates, would then find holes and triangles without area.
    pub margin: f64,
}

impl Placing {
    pub fn new(volume: &ImageSpec) -> Self {
        let (geometry, axes) = (volume.geometry(), [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
        let origin = geometry.position([0.0; 3]).unwrap_or_default();
        let spacing = geometry.spacing().unwrap_or([1.0; 3]);
        // Far from the space's origin, `f32` needs a wider margin to tell vertices apart.
        let reach = (0..3).map(|axis| origin[axis].abs() + volume.extent()[axis] as f64 * spacing[axis]);
        let rounding = reach.fold(0.0, f64::max) * f64::from(f32::EPSILON);
        let finest = spacing.into_iter().fold(f64::INFINITY, f64::min);
        Self {
            origin,
            steps: axes.map(|axis| geometry.offset(axis).unwrap_or(axis)),
            is_in_millimetres: geometry.spacing().is_some(),
            margin: (4.0 * rounding / finest).clamp(MIN_MARGIN, MAX_MARGIN),
        }
    }

    /// Where a position in voxels lies.
    pub fn vertex(&self, [x, y, z]: [f64; 3]) -> [f32; 3] {
        let [right, down, away] = &self.steps;
        [0, 1, 2].map(|axis| (self.origin[axis] + x * right[axis] + y * down[axis] + z * away[axis]) as f32)
    }

    /// Makes the mesh of triangles that faced outward among the voxels. A mirrored volume turns them over.
    pub fn mesh(&self, vertices: Vec<[f32; 3]>, mut triangles: Vec<[u32; 3]>) -> Result<Mesh> {
        let [right, down, away] = self.steps;
        if dot(right, cross(down, away)) < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Mesh::new(vertices, triangles)
            .map(|mesh| if self.is_in_millimetres { mesh } else { mesh.in_voxels() })
    }
}
