//! Finds the pieces of each compressed frame, without reading them.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

const ITEM: [u8; 4] = [0xfe, 0xff, 0x00, 0xe0];
/// JPEG and JPEG-LS; a JPEG 2000 codestream; a JP2 file.
const FRAME_STARTS: [&[u8]; 3] = [b"\xff\xd8\xff", b"\xff\x4f\xff\x51", b"\0\0\0\x0cjP"];

/// The byte ranges of each frame. A truncated file gives the frames that are whole.
pub(super) fn find(file: &mut BufReader<File>, start: u64, frames: u64) -> io::Result<Vec<Vec<Range<u64>>>> {
    let end = file.seek(SeekFrom::End(0))?;
    let (mut position, mut pieces) = (file.seek(SeekFrom::Start(start))?, Vec::new());
    let mut head = [0; 14];
    let is_cut_in_a_frame = loop {
        head.fill(0);
        let available = (end - position).min(head.len() as u64);
        file.read_exact(&mut head[..available as usize])?;
        if !head.starts_with(&ITEM) || available < 8 {
            break false;
        }
        let length = u64::from(u32::from_le_bytes([head[4], head[5], head[6], head[7]]));
        let (range, starts_frame) = (
            position + 8..position + 8 + length,
            FRAME_STARTS.iter().any(|mark| head[8..].starts_with(mark)),
        );
        if range.end > end {
            break !starts_frame;
        }
        file.seek_relative(8 + length as i64 - available as i64)?;
        position = range.end;
        pieces.push((range, starts_frame));
    };
    // The first item is a table of offsets, which is often empty and sometimes wrong.
    let pieces = pieces.get(1..).unwrap_or_default();
    let is_one_each =
        frames > 1 && (pieces.len() as u64 == frames || pieces.first().is_some_and(|first| !first.1));
    let groups = pieces.chunk_by(|_, (_, starts_frame)| frames == 1 || !(is_one_each || *starts_frame));
    let mut found: Vec<Vec<_>> =
        groups.map(|group| group.iter().map(|(range, _)| range.clone()).collect()).collect();
    found.truncate(found.len().saturating_sub((is_cut_in_a_frame && !is_one_each).into()));
    Ok(found)
}
