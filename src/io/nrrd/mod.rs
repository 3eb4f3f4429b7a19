//! NRRD (`.nrrd`, `.nhdr`): a text header of `field: value` and `key:=value` lines, and the pixels.

mod axes;
mod header;
mod read;
mod write;

pub(super) use read::open;
pub(super) use write::header;

use crate::array::DType;

/// The first name of a type is the one that is written.
const TYPES: &[(DType, &[&str])] = &[
    (DType::U8, &["uint8", "uchar", "unsigned char"]),
    (DType::I8, &["int8", "signed char"]),
    (DType::U16, &["uint16", "ushort", "unsigned short", "unsigned short int"]),
    (DType::I16, &["int16", "short", "short int", "signed short", "signed short int"]),
    (DType::U32, &["uint32", "uint", "unsigned int"]),
    (DType::I32, &["int32", "int", "signed int"]),
    (DType::U64, &["uint64", "ulonglong", "unsigned long long", "unsigned long long int"]),
    (
        DType::I64,
        &["int64", "longlong", "long long", "long long int", "signed long long", "signed long long int"],
    ),
    (DType::F32, &["float"]),
    (DType::F64, &["double"]),
];
