//! Compresses frames so that the stream can be ended after any of them.

use std::borrow::Cow;

use flate2::{Compress, Compression, FlushCompress};

use crate::{Error, Result};

/// Speckle gains little from more effort, and level 1 of this zlib gains little at all.
const LEVEL: Compression = Compression::new(2);
const ZLIB_START: &[u8] = &[0x78, 0x5e];
const GZIP_START: &[u8] = &[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
/// An empty block that is marked as the last.
const LAST_BLOCK: &[u8] = &[3, 0];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    Raw,
    Zlib,
    Gzip,
}

pub(super) struct Packer {
    packing: Packing,
    /// The compressor, which is there from the first frame on.
    deflate: Option<Compress>,
    adler: simd_adler32::Adler32,
    crc: flate2::Crc,
}

impl Packer {
    pub fn new(packing: Packing) -> Self {
        Self { packing, deflate: None, adler: simd_adler32::Adler32::new(), crc: flate2::Crc::new() }
    }

    /// A stream of `bytes` alone.
    pub fn whole(packing: Packing, bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
        let mut this = Self::new(packing);
        Ok(match this.next(bytes)? {
            Cow::Owned(packed) => [packed, this.end()].concat().into(),
            raw => raw,
        })
    }

    /// The stream's next bytes, from which all of `bytes` can be unpacked.
    pub fn next<'a>(&mut self, mut bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        let start = match self.packing {
            Packing::Raw => return Ok(bytes.into()),
            Packing::Zlib => (self.adler.write(bytes), ZLIB_START).1,
            Packing::Gzip => (self.crc.update(bytes), GZIP_START).1,
        };
        let mut packed = if self.deflate.is_none() { start.to_vec() } else { Vec::new() };
        let deflate = self.deflate.get_or_insert_with(|| Compress::new(LEVEL, false));
        loop {
            packed.reserve(bytes.len().min(1 << 30) + 1024);
            let before = deflate.total_in();
            deflate.compress_vec(bytes, &mut packed, FlushCompress::Sync).map_err(Error::other)?;
            bytes = &bytes[(deflate.total_in() - before) as usize..];
            // A flush is whole only if it left room over.
            if bytes.is_empty() && packed.len() < packed.capacity() {
                return Ok(packed.into());
            }
        }
    }

    /// What ends the stream here.
    pub fn end(&self) -> Vec<u8> {
        match self.packing {
            Packing::Raw => Vec::new(),
            Packing::Zlib => [LAST_BLOCK, &self.adler.finish().to_be_bytes()].concat(),
            Packing::Gzip => {
                [LAST_BLOCK, &self.crc.sum().to_le_bytes(), &self.crc.amount().to_le_bytes()].concat()
            }
        }
    }
}
