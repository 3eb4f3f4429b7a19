//! Reads ranges of the pixel data, across files, through zlib or from text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::bufread::{GzDecoder, ZlibDecoder};

use super::location::Location;
use super::numbers::Numbers;
use crate::array::DType;
use crate::{Error, Result};

/// Deflate cannot shrink data by more than this.
const MAX_COMPRESSION: u64 = 1032;
/// An editor may leave this many blanks and line ends after the data.
const MAX_BLANKS: u64 = 256;
const GZIP: [u8; 2] = [0x1f, 0x8b];

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Raw,
    /// zlib or gzip, with its stored size if that is stated.
    Zlib(Option<u64>),
    Text(DType),
}

/// What may follow the pixels.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// Nothing. The header is text, in which a wrong size is an easy slip.
    Exact,
    /// Anything, but only after the end of a compressed stream.
    Loose,
    /// Anything, as the writer never finished.
    Open,
}

pub struct Data {
    pub location: Location,
    pub encoding: Encoding,
    /// Lines to skip in each file.
    pub skipped_lines: u64,
    /// Bytes to skip after those, or -1 if the data ends the file.
    pub skipped_bytes: i64,
    /// Bytes to skip after unpacking.
    pub skipped_unpacked: u64,
    pub end: End,
    bytes_per_file: u64,
    open: Option<OpenFile>,
}

struct OpenFile {
    index: u64,
    path: PathBuf,
    stream: Box<dyn Read + Send>,
    /// How many bytes have been decoded.
    position: u64,
    /// The most decoded bytes that the file can hold.
    capacity: u64,
}

impl Data {
    /// `bytes` is the size of the pixels in all the files together.
    pub fn new(location: Location, encoding: Encoding, bytes: u64) -> Self {
        let bytes_per_file = (bytes / location.count()).max(1);
        Self {
            location,
            encoding,
            skipped_lines: 0,
            skipped_bytes: 0,
            skipped_unpacked: 0,
            end: End::Loose,
            bytes_per_file,
            open: None,
        }
    }

    /// Fails if the files cannot hold this range, before anything is allocated for it.
    pub fn check(&mut self, start: u64, length: u64) -> Result<()> {
        let wanted = (start % self.bytes_per_file).saturating_add(length).min(self.bytes_per_file);
        let needed = self.bytes_per_file;
        let file = self.reach(start)?;
        if file.capacity < wanted {
            return Err(too_short(&file.path, needed));
        }
        Ok(())
    }

    /// Fails if a file is missing, or too small for its share of these bytes.
    pub fn check_whole(&mut self, bytes: u64) -> Result<()> {
        (0..bytes / self.bytes_per_file)
            .try_for_each(|file| self.check(file * self.bytes_per_file, self.bytes_per_file))
    }

    pub fn read(&mut self, mut start: u64, mut buffer: &mut [u8]) -> Result<()> {
        let needed = self.bytes_per_file;
        let ends_here = match self.encoding {
            Encoding::Zlib(_) => self.end != End::Open,
            Encoding::Text(_) => self.end == End::Exact,
            Encoding::Raw => false,
        };
        while !buffer.is_empty() {
            let file = self.reach(start)?;
            let (part, rest) = buffer.split_at_mut(buffer.len().min((needed - file.position) as usize));
            file.stream.read_exact(part).map_err(|cause| explain(&file.path, cause, needed))?;
            file.position += part.len() as u64;
            // The checksum is compared only when the stream's end is read.
            if file.position == needed
                && ends_here
                && file.stream.read(&mut [0]).map_err(|cause| explain(&file.path, cause, needed))? > 0
            {
                return Err(too_long(&file.path, needed));
            }
            (start, buffer) = (start + part.len() as u64, rest);
        }
        Ok(())
    }

    /// The file that holds byte `start`, positioned there.
    fn reach(&mut self, start: u64) -> Result<&mut OpenFile> {
        let (index, position) = (start / self.bytes_per_file, start % self.bytes_per_file);
        let is_usable = |file: &OpenFile| {
            file.index == index
                && (file.position == position || (file.position < position && self.encoding != Encoding::Raw))
        };
        let mut file =
            self.open.take().filter(is_usable).map_or_else(|| self.open_file(index, position), Ok)?;
        let skipped = io::copy(&mut file.stream.by_ref().take(position - file.position), &mut io::sink());
        skipped.map_err(|cause| explain(&file.path, cause, self.bytes_per_file))?;
        file.position = position;
        Ok(self.open.insert(file))
    }

    fn open_file(&self, index: u64, position: u64) -> Result<OpenFile> {
        let (path, mut earliest) = self.location.file(index);
        let failed = Error::reading(&path);
        let mut file = File::open(&path).map_err(&failed)?;
        let length = file.metadata().map_err(&failed)?.len();
        if self.skipped_lines > 0 {
            file.seek(SeekFrom::Start(earliest)).map_err(&failed)?;
            let mut lines = BufReader::new(&file);
            for _ in 0..self.skipped_lines {
                match lines.skip_until(b'\n').map_err(&failed)? {
                    0 => break,
                    skipped => earliest += skipped as u64,
                }
            }
        }
        let start = match (self.skipped_bytes, self.encoding) {
            (skipped @ 0.., _) => earliest.saturating_add(skipped as u64),
            (_, Encoding::Raw) => length.saturating_sub(self.bytes_per_file).max(earliest),
            (_, Encoding::Zlib(Some(stored))) => length.saturating_sub(stored).max(earliest),
            _ => earliest,
        };
        let (stored, position) =
            (length.saturating_sub(start), if self.encoding == Encoding::Raw { position } else { 0 });
        // A header that skips bytes may well pick its pixels from a larger file.
        let is_whole_file =
            self.end == End::Exact && self.skipped_bytes == 0 && self.encoding == Encoding::Raw;
        let has_surplus = is_whole_file && stored > self.bytes_per_file;
        if has_surplus {
            let mut surplus = Vec::new();
            file.seek(SeekFrom::Start(start + self.bytes_per_file)).map_err(&failed)?;
            (&file).take(MAX_BLANKS + 1).read_to_end(&mut surplus).map_err(&failed)?;
            if surplus.len() as u64 > MAX_BLANKS || !surplus.iter().all(u8::is_ascii_whitespace) {
                return Err(too_long(&path, self.bytes_per_file));
            }
        }
        if start > 0 || position > 0 || self.skipped_lines > 0 || has_surplus {
            file.seek(SeekFrom::Start(start.saturating_add(position).min(length))).map_err(&failed)?;
        }
        let (mut stream, capacity): (Box<dyn Read + Send>, u64) = match self.encoding {
            Encoding::Raw => (Box::new(file), stored),
            Encoding::Text(dtype) => (Box::new(Numbers::new(file, dtype)), stored.saturating_mul(8)),
            Encoding::Zlib(stated) => {
                // The decoder looks ahead, so it must not see what a killed writer left after the frames.
                let whole = stated.filter(|_| self.end == End::Open).unwrap_or(u64::MAX);
                let mut packed = BufReader::with_capacity(128 << 10, file.take(whole));
                let is_gzip = packed.fill_buf().map_err(&failed)?.starts_with(&GZIP);
                (
                    if is_gzip {
                        Box::new(Members(Some(GzDecoder::new(packed))))
                    } else {
                        Box::new(ZlibDecoder::new(packed))
                    },
                    stored.saturating_mul(MAX_COMPRESSION),
                )
            }
        };
        drop(failed);
        let skipped = io::copy(&mut stream.by_ref().take(self.skipped_unpacked), &mut io::sink());
        skipped.map_err(|cause| explain(&path, cause, self.bytes_per_file))?;
        Ok(OpenFile { index, path, stream, position, capacity })
    }
}

/// gzip streams in a row. Unlike flate2's reader of those, it takes a line end after the last.
struct Members(Option<GzDecoder<BufReader<io::Take<File>>>>);

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            match member.read(buffer)? {
                0 if !buffer.is_empty() && member.get_mut().fill_buf()?.starts_with(&GZIP[..1]) => {
                    self.0 = self.0.take().map(|member| GzDecoder::new(member.into_inner()));
                }
                count => return Ok(count),
            }
        }
        Ok(0)
    }
}

fn too_short(path: &Path, needed: u64) -> Error {
    Error::file(
        path,
        format!(
            "the data is truncated: it ends before the {needed} bytes that the header describes; restore the file, or correct the size or type in its header"
        ),
    )
}

fn too_long(path: &Path, needed: u64) -> Error {
    Error::file(
        path,
        format!(
            "the data has more than the {needed} bytes that the header describes; correct the size or type in the header, or state the bytes to skip"
        ),
    )
}

fn explain(path: &Path, cause: io::Error, needed: u64) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => too_short(path, needed),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => Error::file(
            path,
            format!("the data is damaged ({cause}); restore the file, or correct the encoding in its header"),
        ),
        _ => Error::reading(path)(cause),
    }
}
