//! Opens a MetaImage file as one frame, one volume, or a sequence of either.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use super::data::{Data, Encoding};
use super::fields::Fields;
use super::location::Location;
use super::{ELEMENT_TYPES, geometry};
use crate::Result;
use crate::array::{DType, byte_size};
use crate::frame::{Frame, Image, ImageSpec, Metadata};
use crate::io::format::{Recording, frame_bytes};

/// Fields that describe how the pixels are stored or placed, and so are not metadata.
const STRUCTURAL: &[&str] = &[
    "ObjectType",
    "NDims",
    "DimSize",
    "Kinds",
    "HeaderSize",
    "BinaryData",
    "BinaryDataByteOrderMSB",
    "ElementByteOrderMSB",
    "CompressedData",
    "CompressedDataSize",
    "ElementType",
    "ElementNumberOfChannels",
    "ElementDataFile",
    "ElementSpacing",
    "ElementSize",
    "DistanceUnits",
    "Origin",
    "Offset",
    "Position",
    "ImagePosition",
    "TransformMatrix",
    "Rotation",
    "Orientation",
    "CenterOfRotation",
];

struct MetaImage {
    spec: ImageSpec,
    frames: u64,
    frame_bytes: u64,
    data: Data,
    is_swapped: bool,
    /// From `Timestamp`, in a file of one frame.
    time: Option<Duration>,
    shared: Metadata,
    /// From `Seq_FrameNNNN_Name` fields.
    per_frame: HashMap<u64, Vec<(String, String)>>,
}

pub(in crate::io) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    let fields = Fields::read(path)?;
    if let Some(field) =
        fields.get(&["ObjectType"])?.filter(|field| !field.value.eq_ignore_ascii_case("Image"))
    {
        return Err(fields.refuse(field, "Image"));
    }
    let sizes = sizes(&fields)?;
    let (shared, per_frame) = metadata(&fields);
    let last_kind = fields
        .get(&["Kinds"])?
        .and_then(|kinds| kinds.value.split_whitespace().nth(sizes.len() - 1))
        .map(str::to_lowercase);
    let is_sequence = match sizes.len() {
        3 => last_kind.map_or(!per_frame.is_empty(), |kind| kind == "list" || kind == "time"),
        dimensions => dimensions == 4,
    };
    let spatial = &sizes[..sizes.len() - usize::from(is_sequence)];
    let is_plus = !per_frame.is_empty() || fields.get(&["UltrasoundImageOrientation"])?.is_some();
    let spec = ImageSpec::new(spatial[0], spatial.get(1).copied().unwrap_or(1), element_type(&fields)?)
        .with_depth(spatial.get(2).copied())
        .with_channels(fields.number("ElementNumberOfChannels", "a whole number from 1 to 4")?.unwrap_or(1))
        .with_geometry(geometry::read(&fields, sizes.len(), spatial.len(), is_plus)?);
    let frame_bytes = frame_bytes(path, &spec)? as u64;
    let total = byte_size(&[sizes.as_slice(), &[spec.channels()]].concat(), spec.dtype());
    let total = total
        .ok_or_else(|| fields.error("`DimSize` describes more data than a file can hold; correct it"))?
        as u64;

    let encoding = match (fields.flag(&["BinaryData"])?, fields.flag(&["CompressedData"])?) {
        (Some(false), _) => Encoding::Text(spec.dtype()),
        (_, Some(true)) => Encoding::Zlib(
            fields.number("CompressedDataSize", "a number of bytes")?.filter(|&stored| stored > 0),
        ),
        _ => Encoding::Raw,
    };
    let is_big_endian = fields.flag(&["BinaryDataByteOrderMSB", "ElementByteOrderMSB"])? == Some(true)
        && !matches!(encoding, Encoding::Text(_));
    let skip = fields.number("HeaderSize", "a number of bytes, or -1")?.unwrap_or(0);
    if skip < -1 {
        return Err(fields.refuse(fields.require("HeaderSize")?, "a number of bytes, or -1"));
    }
    let location = Location::read(&fields, &sizes)?;
    Ok(Box::new(MetaImage {
        spec,
        frames: total / frame_bytes,
        frame_bytes,
        data: Data { bytes_per_file: total / location.count(), location, encoding, skip, open: None },
        is_swapped: is_big_endian != cfg!(target_endian = "big"),
        // FAST counts milliseconds, and PLUS seconds.
        time: shared.get("Timestamp").and_then(|text| time(text, 1e3)).filter(|_| total == frame_bytes),
        shared,
        per_frame,
    }))
}

fn sizes(fields: &Fields) -> Result<Vec<usize>> {
    let field = fields.require("NDims")?;
    let dimensions = field
        .value
        .parse()
        .ok()
        .filter(|count| (1..=4).contains(count))
        .ok_or_else(|| fields.refuse(field, "1, 2, 3 or 4"))?;
    let field = fields.require("DimSize")?;
    let sizes = fields.numbers(field, &[dimensions], "whole numbers, as `NDims` says")?;
    if sizes.contains(&0) {
        return Err(fields.refuse(field, "at least 1 along each axis, or the file has no pixels"));
    }
    Ok(sizes)
}

fn element_type(fields: &Fields) -> Result<DType> {
    let field = fields.require("ElementType")?;
    let name = field.value.to_uppercase();
    let known = ELEMENT_TYPES.iter().find(|(known, _)| *known == name.trim_end_matches("_ARRAY"));
    known
        .map(|(_, dtype)| *dtype)
        .ok_or_else(|| fields.refuse(field, "a type such as MET_UCHAR, MET_SHORT or MET_FLOAT"))
}

fn metadata(fields: &Fields) -> (Metadata, HashMap<u64, Vec<(String, String)>>) {
    let (mut shared, mut per_frame) = (Metadata::default(), HashMap::<u64, Vec<_>>::new());
    let spelled = |name: &str| {
        if name.eq_ignore_ascii_case("Timestamp") { "Timestamp".into() } else { name.to_string() }
    };
    for field in
        fields.all().filter(|field| !STRUCTURAL.iter().any(|key| key.eq_ignore_ascii_case(&field.key)))
    {
        let numbered = field
            .key
            .split_at_checked("Seq_Frame".len())
            .filter(|(start, _)| start.eq_ignore_ascii_case("Seq_Frame"));
        match numbered
            .and_then(|(_, rest)| rest.split_once('_'))
            .and_then(|(number, name)| Some((number.parse().ok()?, name)))
        {
            Some((frame, name)) => {
                per_frame.entry(frame).or_default().push((spelled(name), field.value.clone()))
            }
            None => shared.insert(spelled(&field.key), field.value.clone()),
        }
    }
    (shared, per_frame)
}

/// Other programs put dates and the like in `Timestamp`; those stay metadata alone.
fn time(text: &str, per_second: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse::<f64>().ok()? / per_second).ok()
}

impl Recording for MetaImage {
    fn frames(&self) -> u64 {
        self.frames
    }

    fn spec(&self) -> ImageSpec {
        self.spec
    }

    fn read(&mut self, index: u64) -> Result<Frame<Image>> {
        let start = index * self.frame_bytes;
        self.data.check(start, self.frame_bytes)?;
        let image = Image::filled(self.spec, |bytes| {
            self.data.read(start, bytes)?;
            if self.is_swapped {
                bytes.chunks_exact_mut(self.spec.dtype().size()).for_each(<[u8]>::reverse);
            }
            Ok(())
        })?;
        let (mut metadata, mut stamped) = (self.shared.clone(), self.time);
        for (name, value) in self.per_frame.get(&index).into_iter().flatten() {
            metadata.insert(name, value);
            stamped = if name == "Timestamp" { time(value, 1.0) } else { stamped };
        }
        Ok(stamped.into_iter().fold(Frame::new(image).with_metadata(metadata), Frame::with_time))
    }

    fn is_compressed(&self) -> bool {
        self.data.encoding != Encoding::Raw
    }
}
