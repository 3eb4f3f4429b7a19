//! Plays one file, or the files of one series in the order of their numbers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dicom_dictionary_std::tags;
use parking_lot::Mutex;

use super::clip::Clip;
use super::codec::Codec;
use crate::frame::{Frame, Image, ImageSpec};
use crate::io::format::Recording;
use crate::io::read_ahead::ReadAhead;
use crate::{Error, Result};

struct Files {
    /// Each with the number of its first frame.
    paths: Vec<(u64, PathBuf)>,
    /// The header that was used last, and its place in `paths`.
    latest: Mutex<Option<(usize, Arc<Clip>)>>,
}

struct Series {
    files: Arc<Files>,
    frames: u64,
    spec: ImageSpec,
    read_ahead: ReadAhead,
}

fn no_image(path: &Path) -> Error {
    Error::file(
        path,
        "this DICOM file ends without an image; restore it, or give a still, a cine or their folder",
    )
}

pub(in crate::io) fn open(paths: &[PathBuf]) -> Result<Box<dyn Recording>> {
    let (mut found, mut first_series, mut only) = (Vec::new(), None, None);
    for path in paths {
        // Scanners put reports beside their images.
        let Some(clip) = Clip::open(path)? else { continue };
        let series = clip.attributes.text(tags::SERIES_INSTANCE_UID);
        if let (known, first) = first_series.get_or_insert((series.clone(), path))
            && *known != series
        {
            return Err(Error::file(
                path,
                format!(
                    "this is of another series than `{}`; give one file, or a folder of one series",
                    first.display()
                ),
            ));
        }
        found.push((
            clip.attributes.number(tags::INSTANCE_NUMBER).map(|number| number as i64),
            clip.frames,
            path,
        ));
        only = (paths.len() == 1).then(|| (0, Arc::new(clip)));
    }
    if found.is_empty() {
        return Err(no_image(&paths[0]));
    }
    found.sort_by_key(|(number, ..)| *number);
    let mut frames = 0;
    let paths = found.into_iter().map(|(_, count, path)| {
        frames += count;
        (frames - count, path.clone())
    });
    let files = Arc::new(Files { paths: paths.collect(), latest: only.into() });
    let (first, shared) = (files.clip(0)?.0, files.clone());
    let read = move |index| shared.clip(index).and_then(|(clip, index)| clip.read(index));
    let read_ahead =
        ReadAhead::new(frames, first.spec(0).layout().bytes(), first.codec != Codec::Uncompressed, read);
    Ok(Box::new(Series { files, frames, spec: first.spec(0), read_ahead }))
}

impl Files {
    /// The file that has a frame, and the frame's number in it.
    fn clip(&self, index: u64) -> Result<(Arc<Clip>, u64)> {
        let place = self.paths.partition_point(|(first, _)| *first <= index) - 1;
        let ((first, path), mut latest) = (&self.paths[place], self.latest.lock());
        let clip = match latest.take().filter(|(known, _)| *known == place) {
            Some((_, clip)) => clip,
            None => Arc::new(Clip::open(path)?.ok_or_else(|| no_image(path))?),
        };
        *latest = Some((place, clip.clone()));
        Ok((clip, index - first))
    }
}

impl Recording for Series {
    fn frames(&self) -> u64 {
        self.frames
    }

    fn spec(&self) -> ImageSpec {
        self.spec
    }

    fn read(&mut self, index: u64) -> Result<Frame<Image>> {
        self.read_ahead.read(index)
    }

    fn fields(&self, index: u64) -> Option<Frame<()>> {
        self.files.clip(index).ok().map(|(clip, index)| clip.fields(index))
    }

    fn check(&mut self) -> Result<()> {
        self.files.paths.iter().try_for_each(|(first, _)| {
            self.files.clip(*first).and_then(|(clip, _)| clip.check(clip.frames - 1))
        })
    }
}
