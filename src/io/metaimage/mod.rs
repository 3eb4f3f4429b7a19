//! MetaImage (`.mhd`, `.mha`): a text header of `Key = Value` lines, and the pixels.

mod geometry;
mod header;
mod read;
mod write;

pub(super) use read::open;
pub(super) use write::{header, journal_start, lines};

use crate::array::DType;

/// Marks the journal of a recording that was never finished. Its data has the header's name, and both may
/// end with a part of a frame that the header does not count.
const UNFINISHED: &str = "Unfinished";

const RANGE: [&str; 2] = ["ElementMin", "ElementMax"];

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
    RANGE[0],
    RANGE[1],
    UNFINISHED,
];

fn is_structural(key: &str) -> bool {
    STRUCTURAL.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// The first name of a type is the one that is written. `LONG` is four bytes on every system.
const ELEMENT_TYPES: &[(&str, DType)] = &[
    ("MET_UCHAR", DType::U8),
    ("MET_CHAR", DType::I8),
    ("MET_USHORT", DType::U16),
    ("MET_SHORT", DType::I16),
    ("MET_UINT", DType::U32),
    ("MET_INT", DType::I32),
    ("MET_ULONG_LONG", DType::U64),
    ("MET_LONG_LONG", DType::I64),
    ("MET_FLOAT", DType::F32),
    ("MET_DOUBLE", DType::F64),
    ("MET_ULONG", DType::U32),
    ("MET_LONG", DType::I32),
    ("MET_ASCII_CHAR", DType::I8),
    ("MET_STRING", DType::I8),
    ("MET_FLOAT_MATRIX", DType::F32),
];
