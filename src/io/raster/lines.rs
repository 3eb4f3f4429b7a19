//! Reads a text header line by line, and knows where it ends.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::io::plus::MAX_HEADER_BYTES;
use crate::{Error, Result};

const MAX_LINE_BYTES: u64 = 1 << 20;

pub struct Lines {
    path: PathBuf,
    reader: BufReader<File>,
    line_end: u8,
    /// Of the last line, from 1.
    number: u64,
    /// The bytes read so far.
    pub length: u64,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        let mut reader = BufReader::new(File::open(path).map_err(Error::reading(path))?);
        // The first line's end is every line's. It matters, because the data may start with either byte.
        let start = reader.fill_buf().map_err(Error::reading(path))?;
        let line_end = match start.iter().position(|byte| b"\r\n".contains(byte)).map(|at| &start[at..]) {
            Some([b'\r', next, ..]) if *next != b'\n' && *next != b'\r' => b'\r',
            _ => b'\n',
        };
        Ok(Self { path: path.into(), reader, line_end, number: 0, length: 0 })
    }

    /// The next line, trimmed.
    pub fn next(&mut self) -> Result<Option<String>> {
        let mut bytes = Vec::new();
        let read = self.reader.by_ref().take(MAX_LINE_BYTES).read_until(self.line_end, &mut bytes);
        let length = read.map_err(Error::reading(&self.path))? as u64;
        (self.number, self.length) = (self.number + 1, self.length + length);
        if length == MAX_LINE_BYTES || self.length > MAX_HEADER_BYTES {
            return Err(Error::file(
                &self.path,
                "the header is over 512 MiB or has a line over 1 MiB; check that the name suits the format",
            ));
        }
        Ok((length > 0).then(|| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().into()))
    }

    /// `form` is how a line of this `format` looks. The line is not quoted, as it could name a patient.
    pub fn refuse(&self, form: &str, format: &str) -> Error {
        Error::file(
            &self.path,
            format!(
                "line {} is not `{form}`; check that this is a {format} header, saved as UTF-8 text with one kind of line end",
                self.number
            ),
        )
    }
}
