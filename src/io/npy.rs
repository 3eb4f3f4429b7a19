//! The header of NumPy's `.npy` format, version 1.0.

use crate::array::DType;

/// Fixed, so that the header can be rewritten in place once the number of frames is known.
/// Five axes of twenty digits fit.
const HEADER_BYTES: usize = 192;
const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";

/// The header of an array of two or more axes, in C order and the machine's byte order.
pub(super) fn header(shape: &[usize], dtype: DType) -> Vec<u8> {
    let order = if dtype.size() == 1 {
        '|'
    } else if cfg!(target_endian = "big") {
        '>'
    } else {
        '<'
    };
    let kind = &dtype.name()[..1];
    let axes = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let text =
        format!("{{'descr': '{order}{kind}{}', 'fortran_order': False, 'shape': ({axes}), }}", dtype.size());
    let length = HEADER_BYTES - MAGIC_AND_VERSION.len() - 2;
    [MAGIC_AND_VERSION, &(length as u16).to_le_bytes(), format!("{text:0$}\n", length - 1).as_bytes()]
        .concat()
}
