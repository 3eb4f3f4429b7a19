//! The marker segments that every kind of JPEG stream is made of.

pub(super) const START_OF_SCAN: u8 = 0xda;
pub(super) const RESTART_INTERVAL: u8 = 0xdd;

/// Takes the next marker that has a body off `bytes`, and gives both.
pub(super) fn next_segment<'a>(bytes: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let at = bytes.array_windows().position(|pair| matches!(pair, [0xff, 0xc0..=0xcf | 0xda..=0xfe]))?;
    let (&[_, marker, high, low], rest) = bytes[at..].split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(usize::from(u16::from_be_bytes([high, low])).checked_sub(2)?)?;
    *bytes = rest;
    Some((marker, body))
}
