//! Pixels that are stored as text.

use std::fs::File;
use std::io::{self, BufReader, Read};

use crate::array::DType;

/// Numbers in text, as the bytes of their type.
pub(super) struct Numbers {
    text: BufReader<File>,
    dtype: DType,
    /// The rest of the last number, reversed.
    parsed: Vec<u8>,
}

impl Numbers {
    pub fn new(file: File, dtype: DType) -> Self {
        Self { text: BufReader::new(file), dtype, parsed: Vec::new() }
    }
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
