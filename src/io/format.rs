//! Tells formats apart, and opens a file as whichever it is.

use std::path::Path;

use super::{metaimage, picture};
use crate::frame::{Frame, Image, ImageSpec};
use crate::{Error, Result};

/// No device can bind a larger frame.
const MAX_FRAME_BYTES: usize = u32::MAX as usize;

/// One open file: a frame, or a sequence of them.
pub(super) trait Recording: Send {
    fn frames(&self) -> u64;
    fn spec(&self) -> ImageSpec;
    fn read(&mut self, index: u64) -> Result<Frame<Image>>;
    /// Whether decoding, not the disk, sets the pace.
    fn is_compressed(&self) -> bool;
}

type Open = fn(&Path) -> Result<Box<dyn Recording>>;

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn opener(path: &Path) -> Option<Open> {
    match extension(path).as_str() {
        "mhd" | "mha" => Some(metaimage::open),
        "png" | "jpg" | "jpeg" | "tif" | "tiff" => Some(picture::open),
        _ => None,
    }
}

pub(super) const READABLE: &str = ".mhd, .mha, .png, .jpg or .tif";

pub(super) fn is_readable(path: &Path) -> bool {
    opener(path).is_some()
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    opener(path).ok_or_else(|| {
        Error::file(path, format!("this kind of file cannot be read; give a {READABLE} file"))
    })?(path)
}

/// The size of one frame, if it is within the limit.
pub(super) fn frame_bytes(path: &Path, spec: &ImageSpec) -> Result<usize> {
    match spec.checked_bytes() {
        Ok(bytes) if bytes <= MAX_FRAME_BYTES => Ok(bytes),
        Ok(_) => Err(Error::file(
            path,
            format!("a frame of {spec} is over the limit of 4 GiB; check the size in the header"),
        )),
        Err(error) => Err(Error::file(path, error.to_string())),
    }
}
