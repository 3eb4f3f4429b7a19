//! Where a volume's voxels lie.

use crate::frame::PixelMap;
use crate::graph::ParameterType;
use crate::nodes::toolkit::vectors::{Vector, dot, length, minus, scaled, unit};
use crate::{Error, ImageSpec, Result};

/// The map whose [`source_of`](PixelMap::source_of) takes a voxel to its place in the volume's space.
///
/// That is [`Geometry::position`](crate::Geometry::position) if the spacing is known. Otherwise the first voxel
/// lies at 0, and the others follow along the direction, 1 apart.
pub fn volume_space(volume: &ImageSpec) -> PixelMap {
    let geometry = volume.geometry();
    let (spacing, origin) = match geometry.spacing() {
        Some(spacing) => (spacing, geometry.origin()),
        None => ([1.0, geometry.pixel_aspect().unwrap_or(1.0), 1.0], [0.0; 3]),
    };
    let [x, y, z] = [0, 1, 2].map(|axis| scaled(geometry.direction()[axis], spacing[axis]));
    PixelMap::new([0, 1, 2].map(|row| [x[row], y[row], z[row], origin[row]]))
}

/// A volume in its space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    extent: Vector,
    to_space: PixelMap,
}

impl Placed {
    pub fn new(volume: &ImageSpec) -> Self {
        Self { extent: volume.extent().map(|length| length as f64), to_space: volume_space(volume) }
    }

    /// The vector from a voxel to the next along each axis.
    pub fn steps(&self) -> [Vector; 3] {
        [0, 1, 2].map(|axis| self.to_space.rows().map(|row| row[axis]))
    }

    /// The least distance between neighboring voxels.
    pub fn finest(&self) -> f64 {
        self.steps().map(length).into_iter().fold(f64::INFINITY, f64::min)
    }

    pub fn place_of(&self, voxel: Vector) -> Vector {
        self.to_space.source_of(voxel)
    }

    pub fn middle(&self) -> Vector {
        self.place_of(self.extent.map(|length| (length - 1.0) / 2.0))
    }

    /// The distance from the middle to the farthest corner.
    pub fn radius(&self) -> f64 {
        let [width, height, depth] = self.extent.map(|length| length - 0.5);
        let corners =
            [[width, height, depth], [-0.5, height, depth], [width, -0.5, depth], [width, height, -0.5]];
        corners
            .map(|corner| length(minus(self.place_of(corner), self.middle())))
            .into_iter()
            .fold(0.0, f64::max)
    }

    /// How far the voxels' centers spread along a unit vector.
    pub fn span(&self, along: Vector) -> f64 {
        self.steps()
            .iter()
            .zip(self.extent)
            .map(|(step, length)| dot(*step, along).abs() * (length - 1.0))
            .sum()
    }

    /// The map from the volume's space to its voxels.
    pub fn to_voxels(self) -> Result<PixelMap> {
        self.to_space.inverse().ok_or_else(|| {
            Error::invalid(
                "the volume's axes lie in one plane, or its origin is over a billion voxels away; \
                 correct the direction and the origin in its file",
            )
        })
    }
}

/// What `map` makes of a vector, which unlike a point it does not shift.
pub(super) fn turned_by(map: &PixelMap, vector: Vector) -> Vector {
    map.rows().map(|[x, y, z, _]| dot([x, y, z], vector))
}

/// The unit vector along the value of the parameter `name`.
pub(super) fn direction_of(name: &str, vector: Vector) -> Result<Vector> {
    unit(vector).ok_or_else(|| Error::parameter(name, vector.to_value(), "a direction such as `0,1,0`"))
}
