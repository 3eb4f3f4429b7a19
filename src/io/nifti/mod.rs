//! NIfTI-1 and NIfTI-2 (`.nii`, `.nii.gz`, `.hdr` with `.img`): a binary header, and the pixels.
//!
//! Its space has x to the patient's right and y to the front; ours, like ITK's, has both reversed.

mod extension;
mod layout;
mod read;
mod write;

pub(super) use read::open;
pub(super) use write::{datatype, header};

use crate::array::DType;

/// Each `datatype` with its elements, and how many make a pixel.
const DATATYPES: &[(u16, DType, usize)] = &[
    (2, DType::U8, 1),
    (4, DType::I16, 1),
    (8, DType::I32, 1),
    (16, DType::F32, 1),
    (32, DType::F32, 2),
    (64, DType::F64, 1),
    (128, DType::U8, 3),
    (256, DType::I8, 1),
    (512, DType::U16, 1),
    (768, DType::U32, 1),
    (1024, DType::I64, 1),
    (1280, DType::U64, 1),
    (1792, DType::F64, 2),
    (2304, DType::U8, 4),
];

/// Between its space and ours, either way.
fn mirrored([x, y, z]: [f64; 3]) -> [f64; 3] {
    [0.0 - x, 0.0 - y, z]
}
