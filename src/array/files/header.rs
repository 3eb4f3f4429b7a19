//! The header of a `.npy` file: a Python dictionary that describes the bytes after it.

use std::io::Read;

use crate::array::DType;
use crate::array::shape::checked_size;

const MAGIC: &[u8] = b"\x93NUMPY";
/// The longest header that is read. It is NumPy's own limit for files that it does not trust.
const MAX_HEADER_BYTES: usize = 10_000;
/// Five axes of twenty digits fit, so a stream can rewrite its header once it knows its length.
const LEAST_WRITTEN_BYTES: usize = 192;

#[derive(Debug, PartialEq)]
pub(crate) struct Header {
    pub shape: Vec<usize>,
    pub dtype: DType,
    pub is_big_endian: bool,
    pub is_fortran_order: bool,
    /// The tabs that end the dictionary. Every reader passes over them, so they can carry a hint.
    pub tabs: usize,
}

/// Writes a header of version 1.0, for elements in C order and little-endian.
pub(crate) fn write(shape: &[usize], dtype: DType, tabs: usize) -> Vec<u8> {
    let order = if dtype.size() == 1 { '|' } else { '<' };
    let axes = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ")
        + if shape.len() == 1 { "," } else { "" };
    let text = format!(
        "{{'descr': '{order}{}{}', 'fortran_order': False, 'shape': ({axes}), {}}}",
        dtype.kind(),
        dtype.size(),
        "\t".repeat(tabs)
    );
    let before = MAGIC.len() + 4;
    let length = (before + text.len() + 1).next_multiple_of(64).max(LEAST_WRITTEN_BYTES) - before;
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), format!("{text:0$}\n", length - 1).as_bytes()].concat()
}

/// Reads a header, and leaves `reader` at the first element. An error is the problem, with its mend.
pub(crate) fn read(reader: &mut impl Read) -> Result<Header, String> {
    let mut next = |count: usize| {
        let mut bytes = vec![0; count];
        reader
            .read_exact(&mut bytes)
            .map(|()| bytes)
            .map_err(|error| format!("its header cannot be read ({error}); save or copy it again"))
    };
    let start = next(MAGIC.len() + 2)?;
    let length = match start.strip_prefix(MAGIC) {
        Some([1, _]) => next(2)?,
        Some([2 | 3, _]) => next(4)?,
        Some(version) => {
            return Err(format!("it is of .npy version {}; save it as version 1 to 3", version[0]));
        }
        None if start.starts_with(b"PK") => {
            return Err("it is a .npz archive; open it with `load_npz`".into());
        }
        None => return Err("it is not a .npy file; write it with `numpy.save`".into()),
    };
    let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > MAX_HEADER_BYTES {
        return Err(format!(
            "its header has {length} bytes, and at most {MAX_HEADER_BYTES} are read; save a plain array of numbers"
        ));
    }
    parse(&String::from_utf8_lossy(&next(length)?))
}

fn parse(text: &str) -> Result<Header, String> {
    let compact: String = text.replace('"', "'").split_whitespace().collect();
    let damaged = |key: &str| format!("its header has no valid `{key}`; save it again with `numpy.save`");
    let after = |key: &str| {
        compact.split_once(&format!("'{key}':")).map(|(_, value)| value).ok_or_else(|| damaged(key))
    };
    let between = |text: &'_ str, open: char, close: char| {
        Some(text.strip_prefix(open)?.split_once(close)?.0.to_string())
    };

    let code = between(after("descr")?, '\'', '\'')
        .ok_or("it holds records; save each field as an array of its own")?;
    let mut letters = code.trim_start_matches(['<', '>', '|', '=']).chars();
    let dtype =
        letters.next().zip(letters.as_str().parse().ok()).and_then(|(kind, size)| DType::of_kind(kind, size));
    let dtype = dtype.ok_or_else(|| {
        format!("it holds `{code}`; save truth values, integers, or floats of at most 64 bits")
    })?;

    let is_fortran_order = match after("fortran_order")? {
        value if value.starts_with("True") => true,
        value if value.starts_with("False") => false,
        _ => return Err(damaged("fortran_order")),
    };
    // Python 2 wrote `3L`.
    let lengths = between(after("shape")?, '(', ')').ok_or_else(|| damaged("shape"))?;
    let shape: Option<Vec<usize>> =
        lengths.split_terminator(',').map(|length| length.trim_end_matches('L').parse().ok()).collect();
    let shape = shape.ok_or_else(|| damaged("shape"))?;
    checked_size(&shape).map_err(|error| error.to_string())?;
    let tabs = text.trim_end().chars().rev().skip(1).take_while(|letter| *letter == '\t').count();
    Ok(Header { shape, dtype, is_big_endian: code.starts_with('>'), is_fortran_order, tabs })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]
        #[test]
        fn a_header_reads_back_and_no_damage_to_it_panics(
            shape in prop::collection::vec(0usize..3, 0..32),
            dtype in prop::sample::select(DType::PIXELS),
            damage in prop::collection::vec((0usize..100, any::<u8>()), 1..4),
        ) {
            let mut bytes = write(&shape, dtype, 2);
            prop_assert_eq!(bytes.len() % 64, 0);
            prop_assert_eq!(read(&mut &bytes[..]), Ok(Header { shape, dtype, is_big_endian: false, is_fortran_order: false, tabs: 2 }));
            damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
            let _ = read(&mut &bytes[..]);
        }
    }
}
