//! The header for pixels that are already staged.

use super::layout::*;
use super::{DATATYPES, mirrored};
use crate::frame::ImageSpec;
use crate::io::writer::Contents;

const MILLIMETRES: f64 = 2.0;
const SECONDS: f64 = 8.0;

/// How NIfTI stores an image like this, if it can. Two channels of floats are complex numbers.
pub(in crate::io) fn datatype(spec: &ImageSpec) -> Option<u16> {
    DATATYPES.iter().find(|known| (known.1, known.2) == (spec.dtype(), spec.channels())).map(|known| known.0)
}

/// Version 1, unless an axis is too long for it. Frames are the fourth axis, with their mean step.
pub(in crate::io) fn header(contents: &Contents) -> Vec<u8> {
    let (spec, geometry) = (&contents.spec, contents.spec.geometry());
    let [width, height, depth] = spec.extent();
    let sizes = [width, height, depth, contents.frames, 1, 1, 1];
    let mut header = Header::new(sizes.iter().any(|&size| i16::try_from(size).is_err()));
    let axes = if contents.frames > 1 { 4 } else { contents.spec_in_space().axes() };
    header.set(DIM, [axes].into_iter().chain(sizes).map(|size| size as f64));
    header.set(DATATYPE, datatype(spec).map(f64::from));
    header.set(BITPIX, [(8 * spec.dtype().size() * spec.channels()) as f64]);
    header.set(SCALING, [1.0, 0.0]);
    let (spacing, step) = (geometry.spacing(), contents.mean_step());
    let [x, y, z] = spacing.unwrap_or([1.0; 3]);
    header.set(PIXDIM, [1.0, x, y, z, step.map_or(1.0, |step| step.as_secs_f64()), 1.0, 1.0, 1.0]);
    header.set(UNITS, [spacing.map_or(0.0, |_| MILLIMETRES) + step.map_or(0.0, |_| SECONDS)]);
    header.set(TOFFSET, contents.times().map(|times| times[0].as_secs_f64()));
    if let Some(spacing) = spacing {
        let step = |axis: usize| geometry.direction()[axis].map(|part| part * spacing[axis]);
        let columns = [step(0), step(1), step(2), geometry.origin()].map(mirrored);
        header.set(FORM_CODES, [0.0, 1.0]);
        header.set(MATRIX, (0..12).map(|cell| columns[cell % 4][cell / 4]));
    }
    header.bytes
}
