//! Our space `World`, whose axes are LPS, and the protocol's, whose axes are mostly RAS.
//!
//! Only an IMAGE says which of the two it uses. A pose into `World`, or one whose name tells no spaces, is taken
//! to use the same. Any other space, such as `Tracker`, has axes of its own, so its poses keep their numbers.

use super::Matrix;
use crate::Metadata;
use crate::frame::Pose;
pub(super) use crate::frame::pose::{IDENTITY, IMAGE, IMAGE_TO_WORLD as OWN_POSE};

pub(super) const WORLD: &str = "World";

/// A pose that leads to RAS as one that leads to LPS, or the reverse.
pub(super) fn turned([x, y, z, last]: Matrix) -> Matrix {
    [x.map(|cell| 0.0 - cell), y.map(|cell| 0.0 - cell), z, last]
}

/// Turns the world of every valid pose from RAS to LPS, or the reverse.
pub(super) fn turn_poses(metadata: &mut Metadata) {
    for pose in metadata.clone().poses() {
        let Some(matrix) = pose.matrix else { continue };
        match pose.spaces() {
            None | Some((_, WORLD)) => metadata.insert_transform(pose.name, turned(matrix)),
            Some((WORLD, _)) => {
                metadata.insert_transform(pose.name, matrix.map(|[x, y, z, w]| [0.0 - x, 0.0 - y, z, w]));
            }
            Some(_) => {}
        }
    }
}

/// Whether a pose leads from or to this space.
pub(super) fn touches(pose: &Pose, space: &str) -> bool {
    pose.spaces().is_some_and(|(from, to)| from == space || to == space)
}

/// The step along one of an image's axes, or for 3 the place of its first pixel.
pub(super) fn column(pose: &Matrix, axis: usize) -> [f64; 3] {
    [pose[0][axis], pose[1][axis], pose[2][axis]]
}

/// The lengths of the steps along an image's axes.
pub(super) fn steps(pose: &Matrix) -> [f64; 3] {
    [0, 1, 2].map(|axis| column(pose, axis).map(|part| part * part).iter().sum::<f64>().sqrt())
}

/// The unit vectors along an image's axes.
pub(super) fn direction(pose: &Matrix) -> [[f64; 3]; 3] {
    let steps = steps(pose);
    [0, 1, 2].map(|axis| column(pose, axis).map(|part| part / steps[axis] + 0.0))
}

/// The pose of an image with this direction, spacing and origin.
pub(super) fn composed(direction: [[f64; 3]; 3], spacing: [f64; 3], origin: [f64; 3]) -> Matrix {
    let row = |row: usize| {
        let [x, y, z] = [0, 1, 2].map(|axis| direction[axis][row] * spacing[axis]);
        [x, y, z, origin[row]]
    };
    [row(0), row(1), row(2), IDENTITY[3]]
}

/// Whether two spacings differ by no more than a tracker's rounding makes them.
pub(super) fn agree(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a / b - 1.0).abs() < 1e-3)
}
