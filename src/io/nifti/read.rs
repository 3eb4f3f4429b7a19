//! Opens a NIfTI file as one frame, one volume, or a sequence of either.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use flate2::read::MultiGzDecoder;

use super::layout::*;
use super::{DATATYPES, mirrored};
use crate::frame::{Geometry, Metadata, Quantity, ValueRange};
use crate::io::meaning;
use crate::io::plus::FrameFields;
use crate::io::raster::{Axis, Encoding, Location, Order, Raster};
use crate::io::recording::Recording;
use crate::io::rescale::Rescale;
use crate::io::signs::{extension, start_of};
use crate::{Error, Result};

/// By content, because browsers unpack downloads and keep their names.
fn is_gzip(path: &Path) -> Result<bool> {
    Ok(start_of(path)?.starts_with(&[0x1f, 0x8b]))
}

pub(in crate::io) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    let refuse = |problem: String| Error::file(path, problem);
    let (file, mut bytes) = (File::open(path).map_err(Error::reading(path))?, Vec::new());
    let mut stream: Box<dyn Read> =
        if is_gzip(path)? { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    // Damage past the header shows when the pixels are read.
    let _ = stream.by_ref().take(Header::MAX_BYTES as u64).read_to_end(&mut bytes);
    let header = Header::parse(&bytes).ok_or_else(|| {
        refuse(
            "this has no whole NIfTI header; restore the file, or check that the name suits the format"
                .into(),
        )
    })?;
    let is_single_file = header
        .is_single_file()
        .ok_or_else(|| refuse("this is Analyze 7.5, which is not supported; convert it to NIfTI".into()))?;

    let ([code], dim) = (header.get(DATATYPE), header.get::<8>(DIM));
    let &(_, dtype, parts) = DATATYPES.iter().find(|known| f64::from(known.0) == code).ok_or_else(|| {
        refuse(format!("`datatype` {code} is not supported; save integers, floats of 32 or 64 bits, or RGB"))
    })?;
    let size = |axis: usize| if axis as f64 <= dim[0] { dim[axis] as usize } else { 1 };
    if !(1.0..=7.0).contains(&dim[0])
        || (1..8).any(|axis| size(axis) == 0)
        || size(6).max(size(7)) > 1
        || (size(5) > 1 && parts > 1)
    {
        return Err(refuse(format!(
            "`dim` is {dim:?}; it must describe space, time and at most one axis of channels, each at least 1 long"
        )));
    }
    let (mut shared, mut per_frame) = (Metadata::default(), FrameFields::default());
    let own = super::extension::read(&header, bytes[header.bytes.len()..].chain(stream)).unwrap_or_default();
    for (key, value) in own.lines().filter_map(|line| line.split_once(" = ")) {
        if !per_frame.take(key, value) && meaning::is_own(key) {
            shared.insert(key, value);
        }
    }
    let are_slices_frames = shared.get(meaning::AXES) == Some("2") && size(4) == 1;
    let mut axes = vec![
        (Axis::Channel, parts),
        (Axis::X, size(1)),
        (Axis::Y, size(2)),
        (if are_slices_frames { Axis::Frame } else { Axis::Z }, size(3)),
        (Axis::Frame, size(4)),
        (Axis::Channel, size(5)),
    ];
    axes.retain(|(_, length)| *length > 1);

    let [offset] = header.get(VOX_OFFSET);
    // Some writers leave it at 0.
    let offset = (offset as u64).max(if is_single_file { header.bytes.len() as u64 + 4 } else { 0 });
    let data = match extension(path).as_str() {
        _ if is_single_file => path.into(),
        "hdr.gz" => path.with_extension("").with_extension("img.gz"),
        _ => {
            path.with_extension(if path.extension().is_some_and(|own| own == "HDR") { "IMG" } else { "img" })
        }
    };
    let (encoding, start) = match is_gzip(&data)? && extension(&data) != "img" {
        true => (Encoding::Zlib(None), 0),
        false => (Encoding::Raw, offset),
    };
    let mut raster = Raster::new(path, Order(axes), dtype, encoding, || Ok(Location::Local(data, start)))?;
    raster.data.skipped_unpacked = offset - start;
    raster.is_big_endian = header.is_big_endian;
    let [slope, intercept] = header.get(SCALING);
    raster.rescale = Rescale::new(slope, intercept).filter(|_| parts < 3);
    let ([white, black], name) = (header.get(SHOWN_RANGE), header.get::<16>(INTENT_NAME));
    let name: String =
        name.iter().take_while(|letter| **letter != 0.0).map(|letter| char::from(*letter as u8)).collect();
    raster.spec = raster
        .spec
        .with_dtype(raster.rescale.map_or(dtype, |_| Rescale::dtype(dtype)))
        .with_geometry(geometry(&header, size(3) > 1))
        .with_quantity(Quantity::named(&name).unwrap_or_default())
        .with_range(ValueRange::new(black, white));
    (raster.shared, raster.per_frame) = (shared, per_frame);
    raster.times = times(&header).filter(|_| size(4) > 1);
    raster.finish()
}

fn times(header: &Header) -> Option<(Duration, Duration)> {
    let ([units], [first]) = (header.get(UNITS), header.get(TOFFSET));
    let seconds = match units as i64 & 0x38 {
        8 => 1.0,
        16 => 1e-3,
        24 => 1e-6,
        _ => return None,
    };
    let time = |count: f64| Duration::try_from_secs_f64(count * seconds).ok();
    Some((time(first).unwrap_or_default(), time(header.get::<5>(PIXDIM)[4]).filter(|step| !step.is_zero())?))
}

/// The spacing is `pixdim`'s. The matrix gives the place if there is one, and else the quaternion.
fn geometry(header: &Header, is_volume: bool) -> Geometry {
    let ([units], [handedness, x, y, z], [has_quaternion, has_matrix]) =
        (header.get(UNITS), header.get(PIXDIM), header.get(FORM_CODES).map(|code| code > 0.0));
    let unit = units as i64 & 7;
    let to_mm = match unit {
        1 => 1e3,
        3 => 1e-3,
        _ => 1.0,
    };
    let mut geometry = Geometry::default();
    if unit != 0 || has_quaternion || has_matrix || [x, y] != [1.0; 2] || (is_volume && z != 1.0) {
        let depth = if is_volume || z.is_normal() { z } else { 1.0 };
        geometry = geometry.with_spacing([x, y, depth].map(|step| step.abs() * to_mm));
    }
    let (axes, origin) = if has_matrix {
        let rows = header.get::<12>(MATRIX);
        let column = |axis: usize| [rows[axis], rows[4 + axis], rows[8 + axis]];
        ([0, 1, 2].map(column), column(3))
    } else if has_quaternion {
        let [b, c, d, x, y, z] = header.get(QUATERNION);
        let (a, flip) =
            ((1.0 - b * b - c * c - d * d).max(0.0).sqrt(), if handedness < 0.0 { -1.0 } else { 1.0 });
        let axes = [
            [a * a + b * b - c * c - d * d, 2.0 * (b * c + a * d), 2.0 * (b * d - a * c)],
            [2.0 * (b * c - a * d), a * a + c * c - b * b - d * d, 2.0 * (c * d + a * b)],
            [2.0 * (b * d + a * c), 2.0 * (c * d - a * b), a * a + d * d - b * b - c * c]
                .map(|part| part * flip),
        ];
        (axes, [x, y, z])
    } else {
        return geometry;
    };
    let direction = axes.map(|axis| mirrored(axis.map(|part| part / crate::frame::length(axis))));
    if !direction.as_flattened().iter().chain(&origin).all(|value| value.is_finite()) {
        return geometry;
    }
    geometry.with_direction(direction).with_origin(mirrored(origin.map(|part| part * to_mm)))
}
