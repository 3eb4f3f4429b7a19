//! The content of an IMAGE message.

use super::numbers::{Bytes, pose_bytes};
use super::{Matrix, world};
use crate::frame::PixelMap;
use crate::{DType, Geometry, Image, ImageSpec, Result};

const SCALAR_TYPES: &[(u8, DType)] = &[
    (2, DType::I8),
    (3, DType::U8),
    (4, DType::I16),
    (5, DType::U16),
    (6, DType::I32),
    (7, DType::U32),
    (10, DType::F32),
    (11, DType::F64),
];
const BIG_ENDIAN: usize = 1;
const LITTLE_ENDIAN: u8 = 2;
const RAS: u8 = 1;
const LPS: u8 = 2;
/// Senders give steps of 1 where they know none. So a spacing that truly is 1 mm is sent with this third step,
/// which moves the thousandth slice by 0.004 mm.
const TRUE_UNIT_STEP: f64 = 1.000_004;

/// An image as a message has it.
pub struct Picture {
    /// Its geometry does not count.
    pub(super) pixels: Image,
    /// The map from its pixels to the sender's coordinates.
    pub(super) pose: Matrix,
    pub(super) is_ras: bool,
    /// Whether the steps of the pose are millimetres, and no placeholders.
    pub(super) is_to_scale: bool,
}

pub(super) fn can_hold(spec: &ImageSpec) -> bool {
    SCALAR_TYPES.iter().any(|(_, dtype)| *dtype == spec.dtype())
        && spec.extent().iter().all(|&side| u16::try_from(side).is_ok())
}

/// The same pose, counting from another pixel.
fn starting_at(mut pose: Matrix, pixel: [f64; 3]) -> Matrix {
    let origin = PixelMap::new([pose[0], pose[1], pose[2]]).source_of(pixel);
    pose.iter_mut().zip(origin).for_each(|(row, part)| row[3] = part);
    pose
}

fn middle(extent: [usize; 3]) -> [f64; 3] {
    extent.map(|side| (side as f64 - 1.0) / 2.0)
}

fn scale_third_step(pose: &mut Matrix, factor: f64) {
    pose.iter_mut().for_each(|row| row[2] *= factor);
}

impl Picture {
    pub(super) fn parse(mut body: Bytes) -> Option<Self> {
        let (_version, channels, scalar, order, space) =
            (body.whole(2)?, body.whole(1)?, body.whole(1)?, body.whole(1)?, body.whole(1)?);
        let triple = |body: &mut Bytes| Some([body.whole(2)?, body.whole(2)?, body.whole(2)?]);
        let (whole, centred, offset, [width, height, depth]) =
            (triple(&mut body)?, body.pose()?, triple(&mut body)?, triple(&mut body)?);
        let dtype = SCALAR_TYPES.iter().find(|(code, _)| usize::from(*code) == scalar)?.1;
        let spec = ImageSpec::new(width, height, dtype)
            .with_depth((depth != 1).then_some(depth))
            .with_channels(channels);
        let pixels = body.take(spec.checked_bytes().ok()?)?;
        let fill = |bytes: &mut [u8]| {
            bytes.copy_from_slice(pixels);
            if order == BIG_ENDIAN && dtype.size() > 1 {
                bytes.chunks_exact_mut(dtype.size()).for_each(<[u8]>::reverse);
            }
            Ok(())
        };
        // The message places the middle of the whole image, and may hold only a part of it.
        let pose = starting_at(centred, [0, 1, 2].map(|axis| offset[axis] as f64 - middle(whole)[axis]));
        let pixels = Image::filled(spec, fill).ok()?;
        let mut this = Self { pixels, pose, is_ras: space != usize::from(LPS), is_to_scale: true };
        this.tidy();
        Some(this)
    }

    /// Undoes the rounding of floats, and finds out whether the pose is to scale.
    fn tidy(&mut self) {
        // A float cannot place the middle exactly.
        self.pose.iter_mut().for_each(|row| row[3] = (row[3] * 1e4).round() / 1e4 + 0.0);
        let steps = world::steps(&self.pose);
        if steps[2] == 0.0 && self.pixels.spec().axes() == 2 {
            let [x, y, _] = world::direction(&self.pose);
            self.pose.iter_mut().zip(Geometry::normal(x, y)).for_each(|(row, part)| row[2] = part + 0.0);
        }
        if steps.iter().zip([1.0, 1.0, TRUE_UNIT_STEP]).all(|(step, mark)| (step - mark).abs() < 1e-6) {
            scale_third_step(&mut self.pose, TRUE_UNIT_STEP.recip());
        } else if self.seems_unscaled() {
            self.is_to_scale = false;
            // The protocol's library puts the middle of an image that was given no pose at 0.
            let centred = starting_at(self.pose, middle(self.pixels.spec().extent()));
            self.pose = if centred == world::IDENTITY { centred } else { self.pose };
        }
    }

    /// Whether the steps look like placeholders. Many a volume has steps of 1 mm, but then it has a place too.
    fn seems_unscaled(&self) -> bool {
        let spec = self.pixels.spec();
        let is_unplaced = [self.pose, starting_at(self.pose, middle(spec.extent()))]
            .iter()
            .any(|pose| world::column(pose, 3) == [0.0; 3]);
        world::steps(&self.pose).iter().all(|step| (step - 1.0).abs() < 5e-5)
            && (spec.axes() == 2 || (is_unplaced && self.is_aligned()))
    }

    /// Whether the image lies along the axes.
    pub(super) fn is_aligned(&self) -> bool {
        world::direction(&self.pose).as_flattened().iter().all(|part| [0.0, 1.0].contains(&part.abs()))
    }

    pub(super) fn write(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let (spec, mut pose) = (self.pixels.spec(), self.pose);
        if self.is_to_scale && self.seems_unscaled() {
            scale_third_step(&mut pose, TRUE_UNIT_STEP);
        }
        let scalar =
            SCALAR_TYPES.iter().find(|(_, dtype)| *dtype == spec.dtype()).map_or(0, |(code, _)| *code);
        let size = spec.extent().map(|side| (side as u16).to_be_bytes());
        bytes.extend([
            0,
            1,
            spec.channels() as u8,
            scalar,
            LITTLE_ENDIAN,
            if self.is_ras { RAS } else { LPS },
        ]);
        bytes.extend(size.as_flattened());
        bytes.extend(pose_bytes(&starting_at(pose, middle(spec.extent()))));
        bytes.extend([&[0; 6], size.as_flattened()].concat());
        bytes.extend_from_slice(&self.pixels.array().read_bytes()?);
        Ok(())
    }
}
