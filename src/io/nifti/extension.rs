//! Our own fields, as a comment in the header's first extension.
//!
//! Other programs copy extensions onto new images. So the first line repeats the header's sizes and place, and
//! the fields count only while that is true.

use std::io::Read;

use super::layout::*;
use crate::io::plus::MAX_HEADER_BYTES;

const COMMENT: u32 = 6;
/// An extension starts with its size and its code.
const START_BYTES: usize = 8;

fn first_line(header: &Header) -> String {
    let (sizes, steps, matrix) = (header.get::<8>(DIM), header.get::<5>(PIXDIM), header.get::<12>(MATRIX));
    format!("Cineflow for {:?} {:?} {matrix:?}\n", &sizes[..5], &steps[1..])
}

/// Adds `lines` of `Key = Value` to a header that is otherwise whole.
pub(super) fn add(header: &mut Header, lines: &str) {
    let (text, start) = (first_line(header) + lines, header.bytes.len());
    let size = (START_BYTES + text.len()).next_multiple_of(16);
    header.bytes[start - 4] = 1;
    header.bytes.extend([size as u32, COMMENT].map(u32::to_le_bytes).as_flattened());
    header.bytes.extend(text.as_bytes());
    header.bytes.resize(start + size, 0);
    header.set(VOX_OFFSET, [header.bytes.len() as f64]);
}

/// The lines that [`add`] wrote, if the `rest` of the file starts with them.
pub(super) fn read(header: &Header, mut rest: impl Read) -> Option<String> {
    let mut start = [[0; 4]; 3];
    rest.read_exact(start.as_flattened_mut()).ok()?;
    let [is_extended, size, code] = start.map(u32::from_le_bytes);
    if is_extended & 0xff == 0 || code != COMMENT {
        return None;
    }
    let mut rest = rest.take(u64::from(size).checked_sub(START_BYTES as u64)?.min(MAX_HEADER_BYTES));
    let (expected, mut text) = (first_line(header), String::new());
    rest.by_ref().take(expected.len() as u64).read_to_string(&mut text).ok().filter(|_| text == expected)?;
    text.clear();
    rest.read_to_string(&mut text).ok()?;
    text.truncate(text.trim_end_matches('\0').len());
    Some(text)
}
