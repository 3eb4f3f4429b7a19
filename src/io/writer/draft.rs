//! One file in the making.

use std::path::Path;

use super::Contents;
use super::gif::Gif;
use super::pixels::Pixels;
use super::target::{Target, data_file};
use crate::array::files::header as npy_header;
use crate::frame::{Image, Metadata, Stamp};
use crate::io::{channel_data, metaimage, nifti, nrrd, picture, plus, video};
use crate::staged_file::StagedFile;
use crate::{Error, Result};

/// A frame's line for its time is shorter than this.
const TIMESTAMP_BYTES: usize = 64;

pub(super) struct Draft {
    target: Target,
    body: Body,
    pub contents: Contents,
}

enum Body {
    Pixels(Pixels),
    Video(video::Encoder),
    Gif(Gif),
}

impl Draft {
    pub fn start(
        path: &Path,
        target: Target,
        is_compressed: bool,
        first: &Image,
        contents: Contents,
    ) -> Result<Self> {
        let file = || StagedFile::create(path);
        let body = match target {
            Target::Mp4 => Body::Video(video::Encoder::start(path, first.spec())?),
            Target::Gif => Body::Gif(Gif::start(path, first)?),
            Target::Png => Body::Pixels(Pixels::Raw(picture::stage_png(path, first)?)),
            Target::Npy => {
                let mut file = file()?;
                file.append(&npy_header::write(&first.spec().shape(), first.spec().dtype()))?;
                Body::Pixels(Pixels::Raw(file))
            }
            Target::MetaImage if is_compressed => Body::Pixels(Pixels::zlib(file()?)),
            Target::Nrrd | Target::Nifti if is_compressed => Body::Pixels(Pixels::gzip(file()?)),
            _ => Body::Pixels(Pixels::Raw(file()?)),
        };
        Ok(Self { target, body, contents })
    }

    /// Fails if the format has no room for another frame. The file so far is still good.
    pub fn check_room(&self, path: &Path) -> Result<()> {
        let contents = &self.contents;
        let header_bytes = (contents.frame_fields.len() + contents.frames * TIMESTAMP_BYTES) as u64;
        let limit = match self.target {
            Target::MetaImage | Target::Nrrd if header_bytes > plus::MAX_HEADER_BYTES / 8 * 7 => {
                "its header nears the limit of 512 MiB"
            }
            #[cfg(feature = "dicom")]
            Target::Dicom
                if contents.pixel_bytes() + contents.spec.layout().bytes() as u64
                    > crate::io::dicom::MAX_PIXEL_BYTES =>
            {
                "DICOM holds at most 4 GiB of pixels"
            }
            _ => return Ok(()),
        };
        Err(Error::file(
            path,
            format!("the file is full, as {limit}; record in parts, or put `#` in the name"),
        ))
    }

    pub fn add(&mut self, image: &Image, stamp: Stamp, metadata: &Metadata, path: &Path) -> Result<()> {
        match &mut self.body {
            Body::Pixels(_) if self.target == Target::Png => {}
            Body::Pixels(pixels) => pixels.append(&image.array().read_bytes()?, path)?,
            Body::Video(encoder) => encoder.add(&image.array().read_bytes()?, stamp.time())?,
            Body::Gif(gif) => gif.add(image, stamp.time(), path)?,
        }
        if matches!(self.target, Target::MetaImage | Target::Nrrd) {
            let lines = self.contents.lines_for(metadata);
            self.contents.frame_fields += &lines;
        }
        self.contents
            .stamps
            .extend((!matches!(self.target, Target::Npy | Target::Mp4 | Target::Gif)).then_some(stamp));
        self.contents.frames += 1;
        Ok(())
    }

    /// `is_stack` is false for a file that a pattern names.
    pub fn complete(self, path: &Path, is_stack: bool) -> Result<()> {
        let (contents, pixels) = match self.body {
            Body::Video(encoder) => return encoder.complete(path),
            Body::Gif(gif) => return gif.complete(path),
            Body::Pixels(pixels) => (&self.contents, pixels),
        };
        let is_compressed = !matches!(pixels, Pixels::Raw(_));
        let (mut pixels, data_file) = (pixels.finish(path)?, data_file(path, is_compressed));
        let data_name = data_file.as_deref().map(name_in_header);
        let header = match self.target {
            Target::MetaImage => {
                metaimage::header(contents, is_compressed.then_some(pixels.len()?), data_name.as_deref())
                    .into_bytes()
            }
            Target::Nrrd => nrrd::header(contents, is_compressed, data_name.as_deref()).into_bytes(),
            Target::Nifti => nifti::header(contents),
            #[cfg(feature = "dicom")]
            Target::Dicom => {
                pixels.append(&[0][..(contents.pixel_bytes() % 2) as usize])?;
                crate::io::dicom::header(contents).map_err(|cause| {
                    Error::file(path, format!("the attributes cannot be written ({cause}); write .nrrd"))
                })?
            }
            Target::Npy => {
                let frames = is_stack.then_some(contents.frames);
                let shape: Vec<usize> = frames.into_iter().chain(contents.spec.shape()).collect();
                pixels.rewrite_start(&npy_header::write(&shape, contents.spec.dtype()))?;
                let description = channel_data::stage_description(path, &contents.spec, frames)?;
                pixels.commit_as(path)?;
                return description.map_or(Ok(()), StagedFile::commit);
            }
            _ => return pixels.commit_as(path),
        };
        // Two gzip streams in a row are one.
        let pack = if is_compressed && self.target == Target::Nifti { Pixels::gzip } else { Pixels::Raw };
        let mut file = pack(StagedFile::create(path)?);
        file.append(&header, path)?;
        let mut file = file.finish(path)?;
        match data_file {
            Some(data_file) => file.len().and_then(|_| pixels.commit_as(&data_file))?,
            None => file.append_file(pixels)?,
        }
        file.commit()
    }
}

/// Readers take a leading `LIST` for the keyword, and skip leading spaces and separators.
fn name_in_header(data_file: &Path) -> String {
    let name = data_file.file_name().unwrap_or_default().to_string_lossy();
    let guard = if name.starts_with("LIST") || name.starts_with([' ', '=', ':']) { "./" } else { "" };
    format!("{guard}{name}")
}
