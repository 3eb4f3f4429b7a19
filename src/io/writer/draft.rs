//! One file in the making. A frame that cannot be written leaves it with the frames before.

use std::path::{Path, PathBuf};

use super::contents::Contents;
use super::format::Format;
use super::gif::Gif;
use super::spool::Spool;
use super::stack::Stack;
use super::target::Target;
use crate::Result;
use crate::frame::{Frame, Geometry, Image, Metadata, Stamp};
use crate::io::video;

pub(super) struct Draft {
    format: Format,
    body: Body,
    pub contents: Contents,
    has_told_of_scale: bool,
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
        first: &Frame<Image>,
        contents: Contents,
        syncs: bool,
    ) -> Result<Self> {
        let is_timed = first.stamp().is_timed();
        let body = match format.target {
            Target::Mp4 => Body::Video(video::Encoder::start(path, first.spec(), is_timed, syncs)?),
            Target::Gif => Body::Gif(Gif::start(path, first, is_timed, syncs)?),
            Target::Png => Body::Still(first.data().clone()),
            Target::Npy => Body::Stack(Stack::start(path, syncs)?),
            _ => Body::Spool(Spool::start(path, format, syncs)?),
        };
        Ok(Self { format, body, contents, has_told_of_scale: false })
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
        let scales = shared(&contents.shared_scales, image.spec().geometry());
        let is_scaled = |geometry: &Geometry| geometry.spacing().is_some() || !geometry.regions().is_empty();
        let is_lost = [&contents.shared_scales, image.spec().geometry()].into_iter().any(is_scaled)
            && !is_scaled(&scales);
        if is_lost
            && self.format.target.has_one_scale()
            && !std::mem::replace(&mut self.has_told_of_scale, true)
        {
            crate::notice(format_args!(
                "the scale changes at frame {}, but `{}` can state only one, so it states none; put `#` in the \
                 name to keep each frame's",
                stamp.index(),
                path.display()
            ));
            if let Body::Video(encoder) = &mut self.body {
                encoder.forget_spacing();
            }
        }
        match &mut self.body {
            Body::Spool(spool) => spool.add(contents, image, stamp, metadata)?,
            Body::Stack(stack) => stack.add(contents, image)?,
            Body::Video(encoder) => encoder.add(&image.array().read_bytes()?, stamp.time())?,
            Body::Gif(gif) => gif.add(image, stamp.time(), path)?,
            Body::Still(_) => {}
        }
        contents.shared_scales = scales;
        // DICOM has one flag for all frames, and any of them may raise it.
        if self.format.target.is_dicom() {
            contents.metadata.inherit_warnings(metadata);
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

/// The regions, or else the spacing, or else the pixel shape that two frames have in common.
fn shared(one: &Geometry, other: &Geometry) -> Geometry {
    // A header's rounding is no change of scale.
    let agree = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-6;
    let spacings = one.spacing_throughout().zip(other.spacing_throughout());
    match (spacings, one.pixel_aspect().zip(other.pixel_aspect())) {
        _ if !one.regions().is_empty() && one.regions() == other.regions() => *one,
        (Some(([x, y], [a, b])), _) if agree(x, a) && agree(y, b) => one.with_spacing([x, y, 1.0]),
        (_, Some((a, b))) if agree(a, b) => Geometry::default().with_pixel_aspect(a),
        _ => Geometry::default(),
    }
}
