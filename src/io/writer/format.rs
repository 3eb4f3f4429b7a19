//! A target with its compression: the bytes around the pixels, and the files that they go into.

use std::path::{Path, PathBuf};

use super::contents::Contents;
use super::packer::{Packer, Packing};
use super::target::Target;
use crate::frame::{Image, ImageSpec};
use crate::io::channel_data::{self, Frames};
use crate::io::companions::endings_beside;
use crate::io::{metaimage, nifti, npy, nrrd, picture, plus};
use crate::output::{Replacement, StagedFile};
use crate::{Error, Result};

/// A frame's line for its time is shorter than this.
const TIMESTAMP_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub target: Target,
    pub is_compressed: bool,
}

impl Format {
    pub fn packing(self) -> Packing {
        match self.target {
            Target::MetaImage if self.is_compressed => Packing::Zlib,
            Target::Nrrd | Target::Nifti if self.is_compressed => Packing::Gzip,
            _ => Packing::Raw,
        }
    }

    /// The file for the pixels, if `header` is a detached one.
    pub fn data_file(self, header: &Path) -> Option<PathBuf> {
        let [raw, packed] = endings_beside(header) else { return None };
        Some(header.with_extension(if self.is_compressed { packed } else { raw }))
    }

    /// Fails if one file cannot hold so many `frames`, whose own fields take `field_bytes`.
    pub fn check_room(self, path: &Path, spec: &ImageSpec, frames: u64, field_bytes: usize) -> Result<()> {
        let bytes = |each: usize| frames.saturating_mul(each as u64);
        let limit = match self.target {
            Target::Png if frames > 1 => {
                let problem =
                    "a PNG holds one frame, but there are more; put `#` in the name for the frame number";
                return Err(Error::file(path, problem));
            }
            Target::MetaImage | Target::Nrrd | Target::Nifti
                if bytes(TIMESTAMP_BYTES).saturating_add(field_bytes as u64)
                    > plus::MAX_HEADER_BYTES / 8 * 7 =>
            {
                "a header holds at most 512 MiB"
            }
            #[cfg(feature = "dicom")]
            Target::Dicom if bytes(spec.bytes()) > crate::io::dicom::MAX_PIXEL_BYTES => {
                "DICOM holds at most 4 GiB of pixels"
            }
            _ => return Ok(()),
        };
        let problem = format!(
            "{frames} frames of {spec} do not fit, as {limit}; record in parts, or put `#` in the name"
        );
        Err(Error::file(path, problem))
    }

    /// What comes before `stored` bytes of pixels in a file at `place`.
    pub fn header(self, contents: &Contents, stored: u64, place: &Path) -> Result<Vec<u8>> {
        let (data_file, is_packed) = (self.data_file(place), self.packing() != Packing::Raw);
        Ok(match self.target {
            Target::MetaImage => {
                metaimage::header(contents, is_packed.then_some(stored), data_file.as_deref()).into()
            }
            Target::Nrrd => nrrd::header(contents, is_packed, data_file.as_deref()).into(),
            // Two gzip streams in a row are one.
            Target::Nifti => Packer::whole(self.packing(), &nifti::header(contents))?.into(),
            #[cfg(feature = "dicom")]
            Target::Dicom => crate::io::dicom::header(contents).map_err(|cause| {
                Error::file(place, format!("the attributes cannot be written ({cause}); write .nrrd"))
            })?,
            Target::Npy => npy::header(&contents.spec, None),
            Target::Png | Target::Mp4 | Target::Gif => Vec::new(),
        })
    }

    /// What comes after the pixels.
    #[cfg_attr(not(feature = "dicom"), expect(unused_variables))]
    pub fn padding(self, contents: &Contents) -> &'static [u8] {
        match self.target {
            #[cfg(feature = "dicom")]
            Target::Dicom if contents.pixel_bytes() % 2 == 1 => &[0],
            _ => &[],
        }
    }

    /// Writes a file of one frame in one go, and gives its companion, if it has one, and itself.
    pub fn write_still(self, path: &Path, contents: &Contents, image: &Image) -> Result<Vec<PathBuf>> {
        let pixels = image.array().read_bytes()?;
        let stored = match self.target {
            Target::Png => picture::encode_png(path, image)?.into(),
            _ => Packer::whole(self.packing(), &pixels)?,
        };
        let header = self.header(contents, stored.len() as u64, path)?;
        let description =
            channel_data::description(&contents.spec, Frames::Alone).filter(|_| self.target == Target::Npy);
        let mut files = Vec::new();
        if let Some(text) = description {
            files.push(StagedFile::with(&path.with_extension("json"), &[text.as_bytes()])?);
        }
        match self.data_file(path) {
            Some(data) => {
                files.extend([StagedFile::with(&data, &[&stored])?, StagedFile::with(path, &[&header])?])
            }
            None => files.push(StagedFile::with(path, &[&header, &stored, self.padding(contents)])?),
        }
        let moves: Vec<_> = files.iter_mut().map(StagedFile::as_move).collect::<Result<_>>()?;
        let written = moves.iter().map(|(_, place)| place.clone()).collect();
        Replacement { moves, outdated: Vec::new(), syncs: false }.carry_out().map(|()| written)
    }
}
