//! Reads ranges of the pixel data, across files, through zlib or from text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::bufread::{GzDecoder, ZlibDecoder};

use super::location::Location;
use crate::array::DType;
use crate::{Error, Result};

/// Deflate cannot shrink data by more than this.
const MAX_COMPRESSION: u64 = 1032;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Raw,
    /// With `CompressedDataSize`, if it is stated.
    Zlib(Option<u64>),
    Text(DType),
}

pub(super) struct Data {
    pub location: Location,
    pub encoding: Encoding,
    /// `HeaderSize`: bytes to skip in each file, or -1 if the data ends the file.
    pub skip: i64,
    pub bytes_per_file: u64,
    pub open: Option<OpenFile>,
}

pub(super) struct OpenFile {
    index: u64,
    path: PathBuf,
    stream: Box<dyn Read + Send>,
    /// In decoded bytes.
    position: u64,
    /// The most decoded bytes that the file can hold.
    capacity: u64,
}

impl Data {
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

    pub fn read(&mut self, mut start: u64, mut buffer: &mut [u8]) -> Result<()> {
        let (needed, encoding) = (self.bytes_per_file, self.encoding);
        while !buffer.is_empty() {
            let file = self.reach(start)?;
            let (part, rest) = buffer.split_at_mut(buffer.len().min((needed - file.position) as usize));
            file.stream.read_exact(part).map_err(|cause| explain(&file.path, cause, needed))?;
            file.position += part.len() as u64;
            // The checksum is compared only when the stream's end is read.
            if file.position == needed
                && matches!(encoding, Encoding::Zlib(_))
                && file.stream.read(&mut [0]).map_err(|cause| explain(&file.path, cause, needed))? > 0
            {
                return Err(Error::file(
                    &file.path,
                    format!(
                        "the data unpacks to more than the {needed} bytes that the header describes; correct `DimSize` or `ElementType`"
                    ),
                ));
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
        let (path, earliest) = self.location.file(index);
        let failed = Error::reading(&path);
        let mut file = File::open(&path).map_err(&failed)?;
        let length = file.metadata().map_err(&failed)?.len();
        let start = match (self.skip, self.encoding) {
            (0.., _) => earliest.max(self.skip as u64),
            (_, Encoding::Raw) => length.saturating_sub(self.bytes_per_file).max(earliest),
            (_, Encoding::Zlib(Some(stored))) => length.saturating_sub(stored).max(earliest),
            _ => earliest,
        };
        let (stored, position) =
            (length.saturating_sub(start), if self.encoding == Encoding::Raw { position } else { 0 });
        if start > 0 || position > 0 {
            file.seek(SeekFrom::Start(start.saturating_add(position).min(length))).map_err(&failed)?;
        }
        let (stream, capacity): (Box<dyn Read + Send>, u64) = match self.encoding {
            Encoding::Raw => (Box::new(file), stored),
            Encoding::Text(dtype) => (
                Box::new(Numbers { text: BufReader::new(file), dtype, parsed: Vec::new() }),
                stored.saturating_mul(8),
            ),
            Encoding::Zlib(_) => {
                let mut packed = BufReader::with_capacity(128 << 10, file);
                // The reference reader takes gzip here too.
                let is_gzip = packed.fill_buf().map_err(&failed)?.starts_with(&[0x1f, 0x8b]);
                (
                    if is_gzip {
                        Box::new(GzDecoder::new(packed))
                    } else {
                        Box::new(ZlibDecoder::new(packed))
                    },
                    stored.saturating_mul(MAX_COMPRESSION),
                )
            }
        };
        drop(failed);
        Ok(OpenFile { index, path, stream, position, capacity })
    }
}

fn too_short(path: &Path, needed: u64) -> Error {
    Error::file(
        path,
        format!(
            "the data is truncated: it ends before the {needed} bytes that the header describes; restore the file, or correct `DimSize` or `ElementType`"
        ),
    )
}

fn explain(path: &Path, cause: io::Error, needed: u64) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => too_short(path, needed),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => Error::file(
            path,
            format!(
                "the data is damaged ({cause}); restore the file, or correct `CompressedData` or `BinaryData`"
            ),
        ),
        _ => Error::reading(path)(cause),
    }
}

/// Numbers in text, as the bytes of their type.
struct Numbers {
    text: BufReader<File>,
    dtype: DType,
    /// The rest of the last number, reversed.
    parsed: Vec<u8>,
}

impl Read for Numbers {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.parsed.is_empty() {
            let is_space = |byte: &io::Result<u8>| {
                byte.as_ref().is_ok_and(|byte| byte.is_ascii_whitespace() || *byte == b',')
            };
            let word: Vec<u8> = self
                .text
                .by_ref()
                .bytes()
                .skip_while(is_space)
                .take_while(|byte| !is_space(byte))
                .take(400)
                .collect::<io::Result<_>>()?;
            if word.is_empty() {
                return Ok(0);
            }
            let word = String::from_utf8_lossy(&word);
            let shown = || {
                io::Error::new(
                    io::ErrorKind::InvalidData,
                    format!("`{:.20}` is not a {}", word.escape_debug().to_string(), self.dtype),
                )
            };
            self.parsed = little_endian(&word, self.dtype).ok_or_else(shown)?;
            self.parsed.reverse();
        }
        Ok(buffer.iter_mut().map_while(|byte| self.parsed.pop().map(|parsed| *byte = parsed)).count())
    }
}

fn little_endian(word: &str, dtype: DType) -> Option<Vec<u8>> {
    match dtype.integer_range() {
        Some((least, most)) => {
            // The reference writer prints every type as a float, so a million is `1e+06`.
            let as_float =
                || word.parse::<f64>().ok().filter(|value| value.fract() == 0.0).map(|value| value as i128);
            let value =
                word.parse::<i128>().ok().or_else(as_float).filter(|value| (least..=most).contains(value))?;
            Some(value.to_le_bytes()[..dtype.size()].to_vec())
        }
        None if dtype == DType::F32 => Some(word.parse::<f32>().ok()?.to_le_bytes().to_vec()),
        None => Some(word.parse::<f64>().ok()?.to_le_bytes().to_vec()),
    }
}
