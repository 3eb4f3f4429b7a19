//! Opens a NRRD file as one frame, one volume, or a sequence of either.

use std::path::Path;
use std::time::Duration;

use super::TYPES;
use super::axes::Axes;
use super::header::{self, DATA_FILE, Header};
use crate::Result;
use crate::array::DType;
use crate::io::plus;
use crate::io::raster::{Encoding, End, Fields, Location, Raster};
use crate::io::recording::Recording;
use crate::io::signs::extension;

pub(in crate::io) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    let Header { fields, pairs, length } = header::read(path)?;
    let field = fields.require("dimension")?;
    let count = field.value.parse().ok().filter(|count| (1..=5).contains(count));
    let count = count.ok_or_else(|| fields.refuse(field, "from 1 to 5"))?;
    let sizes = fields.numbers(fields.require("sizes")?, &[count], "whole numbers, as `dimension` says")?;
    let (axes, dtype) = (Axes::read(&fields, &sizes)?, element_type(&fields)?);
    let (geometry, step, unit) = (axes.geometry(&fields)?, axes.time_step(), axes.time_unit());
    let field = fields.require("encoding")?;
    let encoding = match field.value.to_lowercase().as_str() {
        "raw" => Encoding::Raw,
        "gz" | "gzip" => Encoding::Zlib(None),
        "txt" | "text" | "ascii" => Encoding::Text(dtype),
        _ => return Err(fields.refuse(field, "raw, gzip or text, as no other encoding is supported")),
    };
    let mut raster = Raster::new(path, axes.order, dtype, encoding, || {
        if extension(path) == "nhdr" || fields.get(&[DATA_FILE])?.is_some() {
            return Location::read(&fields, fields.require(DATA_FILE)?, &sizes);
        }
        Ok(Location::Local(path.into(), length))
    })?;
    if dtype.size() > 1 && !matches!(encoding, Encoding::Text(_)) {
        let field = fields.require("endian")?;
        raster.is_big_endian = match field.value.to_lowercase().as_str() {
            "little" => false,
            "big" => true,
            _ => return Err(fields.refuse(field, "little or big")),
        };
    }
    raster.data.end = End::Exact;
    raster.data.skipped_lines = fields.number("line skip", "a number of lines")?.unwrap_or(0);
    let expected = "a number of bytes, or -1 for raw data";
    match (fields.number("byte skip", expected)?.unwrap_or(0), encoding) {
        (bytes @ 0.., Encoding::Zlib(_)) => raster.data.skipped_unpacked = bytes as u64,
        (bytes @ 0.., _) | (bytes @ -1, Encoding::Raw) => raster.data.skipped_bytes = bytes,
        _ => return Err(fields.refuse(fields.require("byte skip")?, expected)),
    }
    raster.spec = raster.spec.with_geometry(geometry).with_range(fields.range(["min", "max"]));
    raster.times = step.map(|step| (Duration::ZERO, step));
    (raster.shared, raster.per_frame) = (pairs, fields.per_frame);
    take_slicer_times(&mut raster, unit);
    raster.finish()
}

fn element_type(fields: &Fields) -> Result<DType> {
    let field = fields.require("type")?;
    let name = field.value.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let known = TYPES.iter().find(|(_, names)| names.contains(&name.trim_end_matches("_t")));
    known.map(|(dtype, _)| *dtype).ok_or_else(|| fields.refuse(field, "a type such as uint8, int16 or float"))
}

/// 3D Slicer lists a sequence's times as `axis 3 index values`. With no unit, they may be frame numbers.
fn take_slicer_times(raster: &mut Raster, unit: Option<f64>) {
    let values = (0..5).find_map(|axis| raster.shared.get(&format!("axis {axis} index values")));
    let values: Vec<f64> =
        values.unwrap_or_default().split_whitespace().map_while(|time| time.parse().ok()).collect();
    let Some(unit) = unit.or(values.iter().any(|time| time.fract() != 0.0).then_some(1.0)) else { return };
    for (frame, time) in values.iter().enumerate() {
        raster.per_frame.take(&plus::frame_key(frame, plus::TIMESTAMP), &(time * unit).to_string());
    }
}
