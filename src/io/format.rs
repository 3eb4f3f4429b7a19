//! Tells formats apart, and opens a file as whichever it is.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{metaimage, nifti, npy, nrrd, picture, tiff, video};
use crate::frame::{Frame, Image, ImageSpec};
use crate::{Error, Result};

/// No device can bind a larger frame.
const MAX_FRAME_BYTES: usize = u32::MAX as usize;
pub(super) const READABLE: &str = "MetaImage, DICOM, NRRD, NIfTI, .npy, PNG, JPEG, TIFF or video";

/// Something open that has frames.
pub trait Recording: Send {
    fn frames(&self) -> u64;
    fn spec(&self) -> ImageSpec;
    fn read(&mut self, index: u64) -> Result<Frame<Image>>;

    /// One slice of a volume, if it can be read without the others.
    fn read_slice(&mut self, _index: u64, _z: usize) -> Option<Result<Frame<Image>>> {
        None
    }

    /// Whether decoding, not the disk, sets the pace.
    fn is_compressed(&self) -> bool {
        true
    }

    /// A frame's time and metadata, if the header has them.
    fn fields(&self, _index: u64) -> Option<Frame<()>> {
        None
    }

    /// What is missing after the last of its frames, if others follow.
    fn gap_error(&self) -> Option<Error> {
        None
    }

    /// Fails if it shows, without decoding, that frames are missing.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }

    /// The files that a header points to, and then any that is read with it.
    fn data_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    MetaImage,
    Dicom,
    Nrrd,
    Nifti,
    Npy,
    Png,
    Jpeg,
    Tiff,
    Video,
}

/// In lower case, and with the one before if the last is `gz`.
pub(crate) fn extension(path: &Path) -> String {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        last if last == "gz" => extension(&path.with_extension("")) + ".gz",
        last => last,
    }
}

/// As much of a file's start as tells its format.
pub(super) fn start_of(path: &Path) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(132).read_to_end(&mut start)).map_err(Error::reading(path))?;
    Ok(start)
}

/// Old files have no preamble, and start with an early attribute of group 2 or 8.
fn is_dicom(start: &[u8]) -> bool {
    let is_plausible_length =
        |rest: &[u8]| rest[..2].iter().all(u8::is_ascii_uppercase) || rest[1..4] == [0; 3];
    start.get(128..) == Some(b"DICM")
        || matches!(start, [2 | 8, 0, 0..=0x20, 0, rest @ ..] if rest.len() > 4 && is_plausible_length(rest))
}

/// Whether the name's extension says what format the file has.
#[cfg(feature = "cli")]
pub(crate) fn is_extension_known(path: &Path) -> bool {
    Format::by_extension(&extension(path)).is_some()
}

impl Format {
    /// By the extension. DICOM files often have none, or a number.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "raw" | "zraw" => None,
            own => Self::by_extension(own)
                .or_else(|| (path.is_file() && is_dicom(&start_of(path).ok()?)).then_some(Self::Dicom)),
        }
    }

    fn by_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "mhd" | "mha" => Self::MetaImage,
            "dcm" | "dicom" => Self::Dicom,
            "nrrd" | "nhdr" => Self::Nrrd,
            "nii" | "nii.gz" | "hdr" | "hdr.gz" => Self::Nifti,
            "npy" => Self::Npy,
            "png" => Self::Png,
            "jpg" | "jpeg" => Self::Jpeg,
            "tif" | "tiff" => Self::Tiff,
            "mp4" | "m4v" | "mov" | "avi" | "mkv" | "webm" | "wmv" | "mpg" | "mpeg" | "ts" | "mts"
            | "m2ts" | "flv" | "ogv" | "gif" | "y4m" | "3gp" => Self::Video,
            _ => return None,
        })
    }
}

pub(super) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    match Format::of(path) {
        Some(Format::MetaImage) => metaimage::open(path),
        Some(Format::Dicom) => open_dicom(&[path.into()]),
        Some(Format::Nrrd) => nrrd::open(path),
        Some(Format::Nifti) => nifti::open(path),
        Some(Format::Npy) => npy::open(path, false),
        Some(Format::Png | Format::Jpeg) => picture::open(path),
        Some(Format::Tiff) => tiff::open(path),
        Some(Format::Video) => video::open(path),
        None => start_of(path)
            .and(Err(Error::file(path, format!("this kind of file cannot be read; give a {READABLE} file")))),
    }
}

/// The files of one series.
pub(super) fn open_dicom(files: &[PathBuf]) -> Result<Box<dyn Recording>> {
    #[cfg(feature = "dicom")]
    return super::dicom::open(files);
    #[cfg(not(feature = "dicom"))]
    Err(no_dicom(&files[0]))
}

#[cfg(not(feature = "dicom"))]
pub(super) fn no_dicom(path: &Path) -> Error {
    Error::file(path, "this build cannot read or write DICOM; turn on the `dicom` feature")
}

/// The size of one frame, if it is within the limit.
pub(super) fn frame_bytes(path: &Path, spec: &ImageSpec) -> Result<usize> {
    let mend =
        if spec.depth().is_some() { "play it with `--slices`" } else { "check the size in the header" };
    match spec.checked_bytes() {
        Ok(bytes) if bytes <= MAX_FRAME_BYTES => Ok(bytes),
        Ok(_) => Err(Error::file(path, format!("a frame of {spec} is over the limit of 4 GiB; {mend}"))),
        Err(error) => Err(Error::file(path, error.to_string())),
    }
}
