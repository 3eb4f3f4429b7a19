//! The content of an IMAGE message.

use super::numbers::{Bytes, pose_bytes};
use crate::{DType, Geometry, Image, ImageSpec, Metadata, Result};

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
const LPS: u8 = 2;
/// The name under which an image's own pose is in its metadata.
const POSE: &str = "ImageToWorld";

pub(super) fn can_hold(spec: &ImageSpec) -> bool {
    SCALAR_TYPES.iter().any(|(_, dtype)| *dtype == spec.dtype())
        && spec.extent().iter().all(|&side| u16::try_from(side).is_ok())
}

/// A tracked probe's pose changes with every frame, and must not turn the picture. So the pose goes
/// into `metadata`, and into the geometry only if it lies along the axes.
pub(super) fn parse(mut body: Bytes, metadata: &mut Metadata) -> Option<Image> {
    let (_version, channels, scalar, order, _space) =
        (body.whole(2)?, body.whole(1)?, body.whole(1)?, body.whole(1)?, body.whole(1)?);
    let triple = |body: &mut Bytes| Some([body.whole(2)?, body.whole(2)?, body.whole(2)?]);
    let (whole, mut pose, offset, [width, height, depth]) =
        (triple(&mut body)?, body.pose()?, triple(&mut body)?, triple(&mut body)?);
    let dtype = SCALAR_TYPES.iter().find(|(code, _)| usize::from(*code) == scalar)?.1;
    // The message places the middle of the whole image, and may hold only a part of it.
    for row in &mut pose[..3] {
        row[3] += (0..3)
            .map(|axis| row[axis] * (offset[axis] as f64 - (whole[axis] as f64 - 1.0) / 2.0))
            .sum::<f64>();
    }
    let column = |axis: usize| [pose[0][axis], pose[1][axis], pose[2][axis]];
    let spacing = [0, 1, 2].map(|axis| column(axis).map(|part| part * part).iter().sum::<f64>().sqrt());
    let direction = [0, 1, 2].map(|axis| column(axis).map(|part| part / spacing[axis] + 0.0));
    let is_aligned = direction.as_flattened().iter().all(|part| [0.0, 1.0].contains(&part.abs()));
    // The length of a vector of floats jitters as it turns.
    let spacing =
        if is_aligned { spacing } else { spacing.map(|step| format!("{step:.4e}").parse().unwrap_or(step)) };
    let mut geometry = Geometry::default();
    // As in PLUS's files, 1 is a placeholder.
    if spacing.iter().any(|step| (step - 1.0).abs() > 1e-6) {
        geometry = geometry.with_spacing([
            spacing[0],
            spacing[1],
            if depth == 1 && spacing[2] == 0.0 { 1.0 } else { spacing[2] },
        ]);
    }
    if is_aligned && column(3).iter().all(|part| part.is_finite()) {
        // A float cannot place the middle exactly.
        geometry = geometry
            .with_direction(direction)
            .with_origin(column(3).map(|part| (part * 1e4).round() / 1e4 + 0.0));
    }
    if geometry.direction() != direction || geometry.origin() != [0.0; 3] {
        metadata.insert_transform(POSE, pose);
    }
    let spec = ImageSpec::new(width, height, dtype)
        .with_depth((depth != 1).then_some(depth))
        .with_channels(channels)
        .with_geometry(geometry);
    let pixels = body.take(spec.checked_bytes().ok()?)?;
    let fill = |bytes: &mut [u8]| {
        bytes.copy_from_slice(pixels);
        if order == BIG_ENDIAN && dtype.size() > 1 {
            bytes.chunks_exact_mut(dtype.size()).for_each(<[u8]>::reverse);
        }
        Ok(())
    };
    Image::filled(spec, fill).ok()
}

/// With the pose that it came with, unless a step has since moved or resized it.
fn placed(geometry: &Geometry, metadata: &Metadata) -> Option<Geometry> {
    let pose = metadata.transforms().find(|(name, _)| *name == POSE)?.1;
    let (spacing, plain) = (geometry.spacing().unwrap_or([1.0; 3]), Geometry::default());
    let direction = [0, 1, 2].map(|axis| [0, 1, 2].map(|row| pose[row][axis] / spacing[axis]));
    let is_as_large = direction[..2].iter().all(|[x, y, z]| (x.hypot(*y).hypot(*z) - 1.0).abs() < 1e-3);
    let is_unmoved = (geometry.origin(), geometry.direction()) == (plain.origin(), plain.direction());
    (is_as_large && is_unmoved)
        .then(|| geometry.with_direction(direction).with_origin([0, 1, 2].map(|row| pose[row][3])))
}

pub(super) fn write(image: &Image, metadata: &Metadata, bytes: &mut Vec<u8>) -> Result<()> {
    let spec = image.spec();
    let geometry = placed(spec.geometry(), metadata).unwrap_or(*spec.geometry());
    let scalar = SCALAR_TYPES.iter().find(|(_, dtype)| *dtype == spec.dtype()).map_or(0, |(code, _)| *code);
    let (spacing, size) =
        (geometry.spacing().unwrap_or([1.0; 3]), spec.extent().map(|side| (side as u16).to_be_bytes()));
    let middle = geometry
        .with_spacing(spacing)
        .position(spec.extent().map(|side| (side - 1) as f64 / 2.0))
        .unwrap_or_default();
    let cell = |row: usize, column: usize| {
        if column < 3 { geometry.direction()[column][row] * spacing[column] } else { middle[row] }
    };
    bytes.extend([0, 1, spec.channels() as u8, scalar, LITTLE_ENDIAN, LPS]);
    bytes.extend(size.as_flattened());
    bytes.extend(pose_bytes(&std::array::from_fn(|row| std::array::from_fn(|column| cell(row % 3, column)))));
    bytes.extend([&[0; 6], size.as_flattened()].concat());
    bytes.extend_from_slice(&image.array().read_bytes()?);
    Ok(())
}
