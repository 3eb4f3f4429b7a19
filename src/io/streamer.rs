//! The source that plays files.

use std::path::{Path, PathBuf};

use super::format::{self, Recording};
use super::listing::Listing;
use super::read_ahead::{ReadAhead, read_single};
use crate::Result;
use crate::frame::{Frame, Image, ImageSpec};
use crate::graph::{Playback, Source, SourceContext};

/// A plain frame under this size is read in about the time that handing it over would take.
const MIN_BYTES_TO_READ_AHEAD: usize = 64 << 10;

/// Plays a file, a folder of frames in natural order, or a pattern in which `#` stands for the
/// frame number.
///
/// Numbers may start anywhere and be padded or not. A gap in them, like any file that cannot be
/// read, ends the run with an error after the frames before it. `docs/formats.md` has the formats.
///
/// ```no_run
/// let heart = cineflow::FileStreamer::open("heart/US-2D_#.mhd")?.looping().fps(40.0);
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct FileStreamer {
    listing: Listing,
    first: Box<dyn Recording>,
    read_ahead: Option<ReadAhead>,
    position: u64,
    playback: Playback,
}

impl FileStreamer {
    /// Finds the files and reads the first header.
    pub fn open(input: impl AsRef<Path>) -> Result<Self> {
        let listing = Listing::new(input.as_ref())?;
        let first = format::open(&listing.files[0])?;
        let this = Self { listing, first, read_ahead: None, position: 0, playback: Playback::default() };
        // A gap counts as a frame that fails, so that the run comes to it.
        let length = this.frame_count() + u64::from(this.listing.gap_error().is_some());
        Ok(Self { playback: this.playback.length(length), ..this })
    }

    /// The number of frames, up to any gap.
    pub fn frame_count(&self) -> u64 {
        if self.is_one_file() { self.first.frames() } else { self.listing.files.len() as u64 }
    }

    /// The first frame's size, type and geometry.
    pub fn first_spec(&self) -> ImageSpec {
        self.first.spec()
    }

    /// The files that it will open, in order.
    pub fn files(&self) -> &[PathBuf] {
        &self.listing.files
    }

    /// Fails now if the numbering has a gap.
    pub(crate) fn check_numbering(&self) -> Result<()> {
        self.listing.gap_error().map_or(Ok(()), Err)
    }

    crate::graph::playback_builders!();

    fn is_one_file(&self) -> bool {
        self.listing.files.len() == 1
    }
}

impl Source for FileStreamer {
    type Kind = Image;

    fn playback(&self) -> Playback {
        self.playback
    }

    fn spec(&self) -> Option<ImageSpec> {
        Some(self.first_spec())
    }

    fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<Image>>> {
        let index = self.position;
        if index >= self.frame_count() {
            return self.check_numbering().map(|()| None);
        }
        self.position += 1;
        if self.is_one_file() {
            return self.first.read(index).map(Some);
        }
        let (bytes, is_compressed) = (self.first.spec().layout().bytes(), self.first.is_compressed());
        if self.read_ahead.is_none() && (is_compressed || bytes >= MIN_BYTES_TO_READ_AHEAD) {
            self.read_ahead = Some(ReadAhead::new(bytes, is_compressed)?);
        }
        match &mut self.read_ahead {
            Some(read_ahead) => read_ahead.read(&self.listing.files, index as usize),
            None => read_single(&self.listing.files[index as usize]),
        }
        .map(Some)
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.position = index;
        Ok(())
    }
}
