//! Plays files of one frame each as one recording.

use std::path::{Path, PathBuf};

use super::format::{self, Recording};
use super::read_ahead::ReadAhead;
use crate::frame::{Frame, Image, ImageSpec};
use crate::{Error, Result};

struct Sequence {
    first: Box<dyn Recording>,
    frames: u64,
    read_ahead: ReadAhead,
}

pub(super) fn open(files: Vec<PathBuf>) -> Result<Box<dyn Recording>> {
    let (first, frames) = (open_single(&files[0])?, files.len() as u64);
    let read = move |index: u64| open_single(&files[index as usize])?.read(0);
    let read_ahead = ReadAhead::new(frames, first.spec().layout().bytes(), first.is_compressed(), read);
    Ok(Box::new(Sequence { first, frames, read_ahead }))
}

fn open_single(path: &Path) -> Result<Box<dyn Recording>> {
    let recording = format::open(path)?;
    match recording.frames() {
        1 => Ok(recording),
        frames => Err(Error::file(
            path,
            format!("this holds {frames} frames, but a file in a sequence must hold one; open it by itself"),
        )),
    }
}

impl Recording for Sequence {
    fn frames(&self) -> u64 {
        self.frames
    }

    fn spec(&self) -> ImageSpec {
        self.first.spec()
    }

    fn read(&mut self, index: u64) -> Result<Frame<Image>> {
        self.read_ahead.read(index)
    }

    fn data_files(&self) -> Vec<PathBuf> {
        self.first.data_files()
    }
}
