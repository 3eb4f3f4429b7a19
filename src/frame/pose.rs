//! Where a tracked frame lies in the world, and how that follows its pixels through a step.

use std::collections::VecDeque;

use super::length;
use super::{Frame, Image, ImageSpec, Metadata, PixelMap, Reindex};

/// The space whose unit is a pixel of the frame.
pub(crate) const IMAGE: &str = "Image";
/// The pose of OpenIGTLink's images. Unlike PLUS's poses, it counts pixels as they are stored.
pub(crate) const IMAGE_TO_WORLD: &str = "ImageToWorld";
/// The pose that leads back to the pixels as they were acquired. Calibrations refer to those.
pub(super) const IMAGE_TO_ACQUIRED: &str = "ImageToAcquired";

pub(crate) type Matrix = [[f64; 4]; 4];
pub(crate) const IDENTITY: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

/// A map from one space to another, such as `ProbeToTracker`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose<'a> {
    /// The two spaces with `To` between them.
    pub name: &'a str,
    /// The matrix, which gives millimetres. There is none if the pose is not valid for this frame.
    pub matrix: Option<[[f64; 4]; 4]>,
}

impl<'a> Pose<'a> {
    /// The spaces that it leads from and to, if its name tells them.
    pub fn spaces(&self) -> Option<(&'a str, &'a str)> {
        let name = self.name;
        let parts = name.match_indices("To").map(|(at, _)| (&name[..at], &name[at + 2..]));
        parts
            .into_iter()
            .find(|(from, to)| !from.is_empty() && to.starts_with(|first: char| !first.is_lowercase()))
    }
}

fn product(a: &Matrix, b: &Matrix) -> Matrix {
    a.map(|row| std::array::from_fn(|column| (0..4).map(|k| row[k] * b[k][column]).sum::<f64>() + 0.0))
}

fn square(map: &PixelMap) -> Matrix {
    let [x, y, z] = map.rows();
    [x, y, z, [0.0, 0.0, 0.0, 1.0]]
}

fn inverse([x, y, z, _]: Matrix) -> Option<Matrix> {
    PixelMap::new([x, y, z]).inverse().as_ref().map(square)
}

/// What a node did to the places of its input's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Movement {
    None,
    /// The same map twice: between the pixels as they are stored, and between those of the upright images.
    Known {
        stored: PixelMap,
        upright: PixelMap,
    },
    /// The pixels stay, and have been given this spacing.
    Respaced([f64; 3]),
    /// The node made a picture of its own, as a beamformer does. Later calibrations refer to that.
    Anew,
    Unknown,
}

impl Movement {
    pub fn between(input: &ImageSpec, output: &ImageSpec, stored: PixelMap) -> Self {
        let [old, new] = [input, output].map(|spec| Reindex::upright(spec).map());
        match old.inverse().map(|to_upright| to_upright.then(&stored).then(&new)) {
            Some(PixelMap::IDENTITY) if stored == PixelMap::IDENTITY => Self::None,
            Some(upright) => Self::Known { stored, upright },
            None => Self::Unknown,
        }
    }

    /// Rewrites the poses that count pixels, so that each pixel stays where it is in the world.
    pub fn apply(&self, metadata: &mut Metadata) {
        if let Some(piece) = metadata.piece.as_mut().filter(|_| *self != Self::None) {
            std::sync::Arc::make_mut(piece).follow(self);
        }
        let maps = match self {
            Self::None => return,
            Self::Respaced(spacing) => return respace(metadata, *spacing),
            Self::Known { stored, upright } => {
                metadata.respace_rows(stored.along(1).filter(|(old, _)| *old == 1).map(|(_, step)| step));
                Some([stored, upright].map(square))
            }
            Self::Unknown => {
                metadata.respace_rows(None);
                None
            }
            Self::Anew => None,
        };
        let before = metadata.clone();
        for pose in before.poses().filter(|pose| pose.matrix.is_some() && pose.name != IMAGE_TO_ACQUIRED) {
            let map =
                maps.map(|[stored, upright]| if pose.name == IMAGE_TO_WORLD { stored } else { upright });
            let both = pose.matrix.zip(map);
            let moved = match pose.spaces() {
                Some((IMAGE, _)) => both.map(|(matrix, map)| product(&matrix, &map)),
                Some((_, IMAGE)) => both.and_then(|(matrix, map)| Some(product(&inverse(map)?, &matrix))),
                _ => continue,
            };
            metadata.set_pose(pose.name, moved);
        }
        let way_back = before.way_back().zip(maps).map(|(way, [_, upright])| product(&way, &upright));
        match self {
            Self::Anew => metadata.forget_way_back(),
            _ => metadata.set_way_back(way_back),
        }
    }
}

/// Gives a new spacing to the pose that is an image's own geometry. Its tilt and its first pixel stay.
fn respace(metadata: &mut Metadata, spacing: [f64; 3]) {
    let Some((_, mut matrix)) = metadata.transforms().find(|(name, _)| *name == IMAGE_TO_WORLD) else {
        return;
    };
    for (axis, step) in spacing.into_iter().enumerate() {
        let factor = step / length([0, 1, 2].map(|row| matrix[row][axis]));
        matrix[..3].iter_mut().filter(|_| factor.is_finite()).for_each(|row| row[axis] *= factor);
    }
    metadata.insert_transform(IMAGE_TO_WORLD, matrix);
}

impl Metadata {
    /// Adds the pose `ImageToSPACE` from a calibration of the pixels as they were acquired, such as PLUS's
    /// `ImageToProbe`. It holds for this frame's pixels, however they have been cropped or resized since.
    pub fn calibrate(&mut self, space: &str, matrix: [[f64; 4]; 4]) {
        let calibration = self.way_back().map(|way| product(&matrix, &way));
        self.set_pose(&format!("{IMAGE}To{space}"), calibration);
    }
}

impl Frame<Image> {
    /// The matrix that takes this frame's pixels, as they are stored, to millimetres in a space such as
    /// `Reference`. It chains the valid poses, forward and backward.
    ///
    /// ```
    /// use cineflow::{Frame, Image, Metadata};
    ///
    /// let shift = |x| [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
    /// let mut metadata = Metadata::default();
    /// metadata.insert_transform("ImageToTracker", shift(30.0));
    /// metadata.insert_transform("ReferenceToTracker", shift(10.0));
    /// let frame = Frame::new(Image::from_vec(1, 1, vec![0u8])?).with_metadata(metadata);
    /// assert_eq!(frame.position([2.0, 0.0, 0.0], "Reference"), Some([22.0, 0.0, 0.0]));
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    pub fn pose(&self, space: &str) -> Option<[[f64; 4]; 4]> {
        let to_upright = inverse(square(&Reindex::upright(self.spec()).map()))?;
        let mut links = Vec::new();
        for pose in self.metadata().poses() {
            let (Some((from, to)), Some(mut matrix)) = (pose.spaces(), pose.matrix) else { continue };
            if pose.name == IMAGE_TO_WORLD {
                matrix = product(&matrix, &inverse(to_upright)?);
            }
            links.push((from, to, matrix));
            links.extend(inverse(matrix).map(|backward| (to, from, backward)));
        }
        let mut reached = VecDeque::from([(IMAGE, to_upright)]);
        while let Some((here, so_far)) = reached.pop_front() {
            if here == space {
                return Some(so_far);
            }
            let onward = links.extract_if(.., |(from, ..)| *from == here);
            reached.extend(onward.map(|(_, to, matrix)| (to, product(&matrix, &so_far))));
        }
        None
    }

    /// Where a pixel lies in a space, by [`Frame::pose`].
    pub fn position(&self, pixel: [f64; 3], space: &str) -> Option<[f64; 3]> {
        let [x, y, z, _] = self.pose(space)?;
        Some(PixelMap::new([x, y, z]).source_of(pixel))
    }
}
