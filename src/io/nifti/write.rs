//! The header for pixels that are already staged.

use std::sync::Once;
use std::time::Duration;

use super::layout::*;
use super::{DATATYPES, extension, mirrored};
use crate::frame::{Geometry, ImageSpec, Quantity};
use crate::io::writer::Contents;
use crate::io::{meaning, metaimage};

const MILLIMETRES: f64 = 2.0;
const SECONDS: f64 = 8.0;
/// Version 1 has a float of 32 bits for the start of the pixels, which is exact so far.
const MAX_FIRST_VERSION_EXTENSION: usize = 1 << 23;

/// How NIfTI stores an image like this, if it can. Two channels of floats are complex numbers.
pub(in crate::io) fn datatype(spec: &ImageSpec) -> Option<u16> {
    DATATYPES.iter().find(|known| (known.1, known.2) == (spec.dtype(), spec.channels())).map(|known| known.0)
}

/// Version 1, unless an axis is too long for it.
///
/// Frames that form a regular stack are the third axis. Others are the fourth, with their mean step in time.
pub(in crate::io) fn header(contents: &Contents) -> Vec<u8> {
    let stack = contents.stack();
    let spec = &stack.unwrap_or(contents.spec_in_space());
    let frames = if stack.is_some() { 1 } else { contents.frames };
    let step = contents.mean_step().filter(|step| frames > 1 && !step.is_zero());
    // The header states only what is true of every frame.
    let spacing = spec.geometry().spacing().filter(|_| !contents.changes.scale);
    let is_placed = spacing.is_some() && (stack.is_some() || !contents.changes.place);
    let geometry = match is_placed {
        true => meaning::grid(spec.geometry()),
        false => Geometry::default().with_spacing(spacing.unwrap_or([0.0; 3])),
    };
    let quantity = if contents.changes.quantity { Quantity::Unknown } else { meaning::named_quantity(spec) };
    let [width, height, depth] = spec.extent();
    let stated =
        meaning::plain(spec, geometry).with_quantity(quantity).with_depth((depth > 1).then_some(depth));
    let own = metaimage::lines(contents.own_fields(&stated, has_other_times(contents, step)));

    let sizes = [width, height, depth, frames, 1, 1, 1];
    let is_long = sizes.iter().any(|&size| i16::try_from(size).is_err());
    let mut header = Header::new(is_long || own.len() > MAX_FIRST_VERSION_EXTENSION);
    let axes = if frames > 1 { 4 } else { spec.axes() };
    header.set(DIM, [axes].into_iter().chain(sizes).map(|size| size as f64));
    header.set(DATATYPE, datatype(spec).map(f64::from));
    header.set(BITPIX, [(8 * spec.dtype().size() * spec.channels()) as f64]);
    header.set(SCALING, [1.0, 0.0]);
    header.set(
        SHOWN_RANGE,
        meaning::stated_range(spec).into_iter().flat_map(|range| [range.max(), range.min()]),
    );
    if quantity != Quantity::Unknown {
        header.set(INTENT_NAME, quantity.name().bytes().map(f64::from));
    }
    let [x, y, z] = spacing.unwrap_or([1.0; 3]);
    header.set(PIXDIM, [1.0, x, y, z, step.map_or(1.0, |step| step.as_secs_f64()), 1.0, 1.0, 1.0]);
    header.set(UNITS, [spacing.map_or(0.0, |_| MILLIMETRES) + step.map_or(0.0, |_| SECONDS)]);
    header.set(TOFFSET, contents.times().map(|times| times[0].as_secs_f64()));
    if is_placed {
        let step = |axis: usize| geometry.direction()[axis].map(|part| part * [x, y, z][axis]);
        let columns = [step(0), step(1), step(2), geometry.origin()].map(mirrored);
        header.set(FORM_CODES, [0.0, 1.0]);
        header.set(MATRIX, (0..12).map(|cell| columns[cell % 4][cell / 4]));
        tell_of_shear(&geometry);
    }
    if !own.is_empty() {
        extension::add(&mut header, &own);
    }
    header.bytes
}

/// Whether any frame may have a time that the first and a regular `step`, as floats of 32 bits, miss by a microsecond.
fn has_other_times(contents: &Contents, step: Option<Duration>) -> bool {
    let Some((step, times)) = step.zip(contents.times()) else { return true };
    let stored = |time: Duration| f64::from(time.as_secs_f64() as f32);
    let regular = |index: usize| stored(times[0]) + stored(step) * index as f64;
    times.iter().enumerate().any(|(index, time)| (time.as_secs_f64() - regular(index)).abs() > 1e-6)
}

/// A quaternion would let ITK open the file, but with the pixels in the wrong places.
fn tell_of_shear(geometry: &Geometry) {
    static TOLD: Once = Once::new();
    let [x, y, z] = geometry.direction();
    let cosine = |(a, b): ([f64; 3], [f64; 3])| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    if [(x, y), (y, z), (z, x)].into_iter().any(|pair| cosine(pair).abs() > 1e-4) {
        TOLD.call_once(|| {
            crate::notice(format_args!(
                "the image's axes are not at right angles, and ITK refuses such a NIfTI file; for ITK, write .nrrd or .mha"
            ));
        });
    }
}
