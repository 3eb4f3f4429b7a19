//! Frames stacked in a `.npy` file, whose header has room for any count.

use std::path::{Path, PathBuf};

use super::contents::Contents;
use crate::Result;
use crate::frame::Image;
use crate::io::channel_data::{self, Frames};
use crate::io::npy;
use crate::output::{Keeper, Replacement, Unfinished};

/// The acquisition gets its `shape` at the end, when the disk may be full.
const ROOM_FOR_SHAPE: usize = 256;

pub(super) struct Stack {
    keeper: Keeper,
    file: Unfinished,
    /// The acquisition, so that channel data can be read as such from the first frame on.
    description: Option<Unfinished>,
}

impl Stack {
    pub fn start(path: &Path, syncs: bool) -> Result<Self> {
        let file = Unfinished::create(path, None, &["json"])?;
        Ok(Self { keeper: Keeper::start(path, syncs)?, file, description: None })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// `contents` does not count the frame yet.
    pub fn add(&mut self, contents: &Contents, image: &Image) -> Result<()> {
        let (header, is_first) =
            (npy::header(&contents.spec, Some(contents.frames + 1)), contents.frames == 0);
        self.file.append(&[if is_first { &header } else { &[] }, &image.array().read_bytes()?], 0)?;
        if let Some(text) = channel_data::description(&contents.spec, Frames::Growing).filter(|_| is_first) {
            let written = self.file.companion("json").and_then(|mut description| {
                let roomy = format!("{text:0$}", text.len() + ROOM_FOR_SHAPE);
                description.append(&[roomy.as_bytes()], 0).map(|()| description)
            });
            self.description = Some(written.inspect_err(|_| self.file.take_back(0))?);
        }
        let grown: Vec<&Path> = self.description.iter().chain([&self.file]).map(Unfinished::path).collect();
        self.keeper.note(&grown, Some((self.file.path(), header)));
        Ok(())
    }

    pub fn complete(mut self, contents: &Contents, place: &Path, outdated: Vec<PathBuf>) -> Result<()> {
        self.keeper.stop();
        self.file.write_at(0, &npy::header(&contents.spec, Some(contents.frames)))?;
        self.file.trim()?;
        let mut moves = Vec::new();
        let text = channel_data::description(&contents.spec, Frames::Counted(contents.frames));
        if let Some((description, text)) = self.description.as_mut().zip(text) {
            description.write_at(0, text.as_bytes())?;
            description.take_back(text.len() as u64);
            description.trim()?;
            moves.push((description.path().into(), place.with_extension("json")));
        }
        moves.push((self.file.path().into(), place.into()));
        Replacement { moves, outdated, syncs: self.keeper.syncs }.carry_out()
    }
}
