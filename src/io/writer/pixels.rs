//! Pixels that wait in a hidden file for their header.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use crate::staged_file::StagedFile;
use crate::{Error, Result};

/// Speckle gains little from more effort, and level 1 of this zlib gains little at all.
const LEVEL: Compression = Compression::new(2);

pub(super) enum Pixels {
    Raw(StagedFile),
    Zlib(ZlibEncoder<StagedFile>),
    Gzip(GzEncoder<StagedFile>),
}

impl Pixels {
    pub fn zlib(file: StagedFile) -> Self {
        Self::Zlib(ZlibEncoder::new(file, LEVEL))
    }

    pub fn gzip(file: StagedFile) -> Self {
        Self::Gzip(GzEncoder::new(file, LEVEL))
    }

    pub fn append(&mut self, bytes: &[u8], path: &Path) -> Result<()> {
        match self {
            Self::Raw(file) => file.write_all(bytes),
            Self::Zlib(packer) => packer.write_all(bytes),
            Self::Gzip(packer) => packer.write_all(bytes),
        }
        .map_err(Error::writing(path))
    }

    pub fn finish(self, path: &Path) -> Result<StagedFile> {
        match self {
            Self::Raw(file) => Ok(file),
            Self::Zlib(packer) => packer.finish(),
            Self::Gzip(packer) => packer.finish(),
        }
        .map_err(Error::writing(path))
    }
}
