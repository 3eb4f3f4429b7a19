//! One file in the making. A frame that cannot be written leaves it with the frames before.

use std::path::{Path, PathBuf};

use super::contents::Contents;
use super::format::Format;
use super::gif::Gif;
use super::spool::Spool;
use super::stack::Stack;
use super::target::Target;
use crate::Result;
use crate::frame::{Image, Metadata, Stamp};
use crate::io::video;

pub(super) struct Draft {
    format: Format,
    body: Body,
    pub contents: Contents,
}

enum Body {
    Spool(Spool),
    Stack(Stack),
    Video(video::Encoder),
    Gif(Gif),
    /// A PNG has only this frame.
    Still(Image),
}

impl Draft {
    /// With `syncs`, frames reach the disk as they come.
    pub fn start(
        path: &Path,
        format: Format,
        first: &Image,
        contents: Contents,
        syncs: bool,
    ) -> Result<Self> {
        let body = match format.target {
            Target::Mp4 => Body::Video(video::Encoder::start(path, first.spec(), syncs)?),
            Target::Gif => Body::Gif(Gif::start(path, first, syncs)?),
            Target::Png => Body::Still(first.clone()),
            Target::Npy => Body::Stack(Stack::start(path, syncs)?),
            _ => Body::Spool(Spool::start(path, format, syncs)?),
        };
        Ok(Self { format, body, contents })
    }

    /// The file that opens with the frames so far.
    pub fn path(&self) -> PathBuf {
        match &self.body {
            Body::Spool(spool) => spool.path().into(),
            Body::Stack(stack) => stack.path().into(),
            Body::Video(encoder) => encoder.path().into(),
            Body::Gif(gif) => gif.path().into(),
            Body::Still(_) => PathBuf::new(),
        }
    }

    pub fn add(&mut self, image: &Image, stamp: Stamp, metadata: &Metadata, path: &Path) -> Result<()> {
        let contents = &mut self.contents;
        self.format.check_room(
            path,
            &contents.spec,
            contents.frames as u64 + 1,
            contents.frame_fields.len(),
        )?;
        match &mut self.body {
            Body::Spool(spool) => spool.add(contents, image, stamp, metadata)?,
            Body::Stack(stack) => stack.add(contents, image)?,
            Body::Video(encoder) => encoder.add(&image.array().read_bytes()?, stamp.time())?,
            Body::Gif(gif) => gif.add(image, stamp.time(), path)?,
            Body::Still(_) => {}
        }
        contents.count(self.format.target, image.spec(), stamp, metadata);
        Ok(())
    }

    /// Writes what is still on its way. After an error, the draft has only a part of its frames.
    pub fn close(&mut self) -> Result<()> {
        match &mut self.body {
            Body::Video(encoder) => encoder.close(),
            _ => Ok(()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.contents.frames == 0 || matches!(&self.body, Body::Video(encoder) if encoder.is_empty())
    }

    /// Puts the closed draft at `place`, and removes the `outdated` parts of what was there.
    pub fn complete(self, place: &Path, outdated: Vec<PathBuf>) -> Result<()> {
        match self.body {
            Body::Spool(spool) => spool.complete(&self.contents, place, outdated),
            Body::Stack(stack) => stack.complete(&self.contents, place, outdated),
            Body::Video(encoder) => encoder.complete(place),
            Body::Gif(gif) => gif.complete(place),
            Body::Still(image) => self.format.write_still(place, &self.contents, &image).map(drop),
        }
    }
}
