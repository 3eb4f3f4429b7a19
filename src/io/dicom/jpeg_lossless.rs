//! Lossless JPEG, from Annex H of ITU-T T.81.
//!
//! The crate `jpeg-decoder` gives wrong pixels after a restart marker and under a point transform.

use super::jpeg_segments::{RESTART_INTERVAL, START_OF_SCAN, next_segment};
use crate::ImageSpec;

const HUFFMAN_TABLES: u8 = 0xc4;

/// For each 16 bits that may come next, the length of their first code and its value.
type Table = Vec<(u8, u8)>;

/// Gives the samples with their channels interleaved, or `None` if the frame is damaged.
pub(super) fn decode(mut encoded: &[u8], spec: &ImageSpec, bits: u8, ids: &[u8]) -> Option<Vec<u16>> {
    let (width, channels) = (spec.width(), spec.channels());
    (ids.len() == channels && (2..=16).contains(&bits)).then_some(())?;
    let (mut samples, mut missing) = (vec![0u16; spec.pixels() * channels], channels);
    let (mut tables, mut interval): ([Table; 4], usize) = Default::default();
    while missing > 0 {
        match next_segment(&mut encoded)? {
            (HUFFMAN_TABLES, body) => read_tables(body, &mut tables)?,
            (RESTART_INTERVAL, &[high, low]) => interval = u16::from_be_bytes([high, low]).into(),
            (START_OF_SCAN, &[_, ref selectors @ .., predictor @ 1..=7, _, shift]) => {
                let component = |&[id, table]: &[u8; 2]| {
                    Some((ids.iter().position(|known| *known == id)?, tables.get(usize::from(table >> 4))?))
                };
                let components: Vec<_> =
                    selectors.as_chunks().0.iter().map(component).collect::<Option<_>>()?;
                missing = missing.checked_sub(components.len()).filter(|_| !components.is_empty())?;
                // An interval is whole rows.
                (shift < bits && interval.is_multiple_of(width)).then_some(())?;
                let length = if interval == 0 { samples.len() } else { interval * channels };
                for rows in samples.chunks_mut(length) {
                    let mut stream = Stream::until_marker(&mut encoded);
                    decode_rows(&mut stream, rows, spec, &components, predictor, 1 << (bits - shift - 1))?;
                    for &(channel, _) in components.iter().filter(|_| shift > 0) {
                        rows[channel..].iter_mut().step_by(channels).for_each(|sample| *sample <<= shift);
                    }
                }
            }
            (START_OF_SCAN, _) => return None,
            _ => {}
        }
    }
    Some(samples)
}

fn read_tables(mut body: &[u8], tables: &mut [Table; 4]) -> Option<()> {
    while let Some((&[number, ref counts @ ..], rest)) = body.split_first_chunk::<17>() {
        let values;
        (values, body) = rest.split_at_checked(counts.iter().map(|&count| usize::from(count)).sum())?;
        let lengths =
            (1..=16).zip(counts).flat_map(|(length, &count)| std::iter::repeat_n(length, count.into()));
        let entries = lengths
            .zip(values)
            .flat_map(|(length, &value)| std::iter::repeat_n((length, value), 1 << (16 - length)));
        // The others are for lossy scans.
        if let Some(table) = tables.get_mut(usize::from(number)) {
            *table = entries.take(1 << 16).collect();
        }
    }
    Some(())
}

/// The rows of one restart interval, whose prediction starts afresh from `middle`.
fn decode_rows(
    stream: &mut Stream,
    rows: &mut [u16],
    spec: &ImageSpec,
    components: &[(usize, &Table)],
    predictor: u8,
    middle: i32,
) -> Option<()> {
    let (channels, row) = (spec.channels(), spec.width() * spec.channels());
    for start in (0..rows.len()).step_by(row) {
        for pixel in (start..start + row).step_by(channels) {
            for &(channel, table) in components {
                let before = |distance: usize| i32::from(rows[pixel + channel - distance]);
                let prediction = match (start, pixel - start) {
                    (0, 0) => middle,
                    (0, _) => before(channels),
                    (_, 0) => before(row),
                    _ => predicted(predictor, before(channels), before(row), before(row + channels)),
                };
                rows[pixel + channel] = (prediction + stream.difference(table)?) as u16;
            }
        }
    }
    (stream.position <= 8 * stream.bytes.len()).then_some(())
}

fn predicted(predictor: u8, left: i32, above: i32, corner: i32) -> i32 {
    match predictor {
        1 => left,
        2 => above,
        3 => corner,
        4 => left + above - corner,
        5 => left + ((above - corner) >> 1),
        6 => above + ((left - corner) >> 1),
        _ => (left + above) >> 1,
    }
}

struct Stream {
    bytes: Vec<u8>,
    /// How many bits have been read.
    position: usize,
}

impl Stream {
    /// Takes the bytes up to the next marker, without the zero that follows each 0xff, and a restart marker too.
    fn until_marker(encoded: &mut &[u8]) -> Self {
        let mut bytes = Vec::new();
        loop {
            let (byte, rest) = match **encoded {
                [0xff, 0, ref rest @ ..] => (Some(0xff), rest),
                [0xff, 0xff, ..] => (None, &encoded[1..]),
                [0xff, 0xd0..=0xd7, ref rest @ ..] => break *encoded = rest,
                [0xff, ..] | [] => break,
                [byte, ref rest @ ..] => (Some(byte), rest),
            };
            bytes.extend(byte);
            *encoded = rest;
        }
        Self { bytes, position: 0 }
    }

    fn difference(&mut self, table: &Table) -> Option<i32> {
        let rest = self.bytes.get(self.position / 8..)?;
        let word = rest
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
        let ahead = u64::from_be_bytes(word) << (self.position % 8);
        let &(length, size) = table.get((ahead >> 48) as usize).filter(|(_, size)| *size <= 16)?;
        // The greatest difference has no bits of its own.
        self.position += usize::from(length + size % 16);
        Some(match size {
            0 => 0,
            16 => 1 << 15,
            _ => match (ahead << length >> (64 - size)) as i32 {
                low if low >> (size - 1) == 0 => low + 1 - (1 << size),
                high => high,
            },
        })
    }
}
