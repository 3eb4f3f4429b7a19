//! Frames that wait for a header which must come before them, and is known only at the end.
//!
//! Meanwhile they are a MetaImage sequence with a detached header, the journal. So whatever ends the run,
//! the frames so far can be opened.

use std::path::Path;

use super::contents::Contents;
use super::format::Format;
use super::packer::{Packer, Packing};
use crate::Result;
use crate::frame::{Image, Metadata, Stamp};
use crate::io::metaimage;
use crate::output::{Keeper, Replacement, StagedFile, Unfinished};

/// A header is longer than its frames' fields by less than this.
const HEADER_MARGIN: u64 = 4096;

pub(super) struct Spool {
    keeper: Keeper,
    journal: Unfinished,
    pixels: Unfinished,
    packer: Packer,
    /// What ends the compressed stream after the last frame that was written.
    end: Vec<u8>,
    format: Format,
}

impl Spool {
    pub fn start(path: &Path, format: Format, syncs: bool) -> Result<Self> {
        let data = if format.packing() == Packing::Raw { "raw" } else { "zraw" };
        let journal = Unfinished::create(path, Some("mhd"), &[data])?;
        Ok(Self {
            keeper: Keeper::start(path, syncs)?,
            pixels: journal.companion(data)?,
            journal,
            packer: Packer::new(format.packing()),
            end: Vec::new(),
            format,
        })
    }

    pub fn path(&self) -> &Path {
        self.journal.path()
    }

    fn journal_start(&self, contents: &Contents, frames: usize) -> Vec<u8> {
        let packed = (self.format.packing() != Packing::Raw).then_some(self.pixels.len());
        metaimage::journal_start(contents, frames, packed, self.pixels.path()).into_bytes()
    }

    /// `contents` does not count the frame yet.
    pub fn add(
        &mut self,
        contents: &Contents,
        image: &Image,
        stamp: Stamp,
        metadata: &Metadata,
    ) -> Result<()> {
        let fields = metaimage::lines(contents.next_fields(image.spec(), stamp, metadata));
        // Room for the header is taken as the frames come, so that a full disk does not keep it out.
        let reserve = self.journal.len() + fields.len() as u64 + HEADER_MARGIN;
        let (pixels, is_first) = (image.array().read_bytes()?, contents.frames == 0);
        let before = self.pixels.len();
        self.pixels.append(&[&self.packer.next(&pixels)?], reserve)?;
        let start = self.journal_start(contents, contents.frames + 1);
        if let Err(error) = self.journal.append(&[if is_first { &start } else { &[] }, fields.as_bytes()], 0)
        {
            self.pixels.take_back(before);
            return Err(error);
        }
        self.end = self.packer.end();
        self.keeper.note(&[self.pixels.path(), self.journal.path()], Some((self.journal.path(), start)));
        Ok(())
    }

    /// If this fails, the journal and its pixels stay.
    pub fn complete(
        mut self,
        contents: &Contents,
        place: &Path,
        outdated: Vec<std::path::PathBuf>,
    ) -> Result<()> {
        self.keeper.stop();
        // Some disks have no room even to overwrite, and the rest may work all the same.
        let _ = self.journal.write_at(0, &self.journal_start(contents, contents.frames));
        self.pixels.append(&[&self.end, self.format.padding(contents)], 0)?;
        let (header, syncs) = (self.format.header(contents, self.pixels.len(), place)?, self.keeper.syncs);
        let Some(data_file) = self.format.data_file(place) else {
            return self.pixels.complete_behind(&header, &mut self.journal, place, syncs);
        };
        self.pixels.trim()?;
        let mut header = StagedFile::with(place, &[&header])?;
        let moves = vec![(self.pixels.path().into(), data_file), header.as_move()?];
        Replacement { moves, outdated, syncs }.carry_out()?;
        self.journal.take_back(0);
        Ok(())
    }
}
