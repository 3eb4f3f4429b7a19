//! The files of a pattern are one output. They gather in a folder, and replace an earlier run's together.
//!
//! A run without an end has no whole to wait for. If it replaces nothing, its files appear as they come.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::names::{UNFINISHED, marked_folders};
use super::{Keeper, Pattern, Replacement, Transaction, check_spares, folder_of};
use crate::{Error, Result};

/// The files that a run with this pattern would have written, counting up from 0, and the others.
fn parted(pattern: &Pattern) -> [Vec<(u64, PathBuf)>; 2] {
    let (mut run, padded_otherwise): (Vec<_>, Vec<_>) =
        pattern.existing().into_iter().partition(|(number, path)| *path == pattern.path(*number));
    let others = run.split_off((0..).zip(&run).take_while(|(count, (number, _))| count == number).count());
    [run, [others, padded_otherwise].concat()]
}

pub(crate) struct Numbered {
    pattern: Pattern,
    /// Where the files are written.
    folder: PathBuf,
    is_in_place: bool,
    /// Each frame's files, with the one that the pattern names last.
    files: Vec<PathBuf>,
    pub frames: u64,
    keeper: Keeper,
}

impl Numbered {
    /// Fails if a file would be read as one of the `frames`, though no run wrote it and this one will not.
    pub fn check(pattern: &Pattern, frames: Option<u64>) -> Result<()> {
        let [_, others] = parted(pattern);
        let is_rewritten =
            |(number, path): &&(u64, PathBuf)| Some(*number) < frames && *path == pattern.path(*number);
        if let Some((_, stray)) = others.iter().find(|file| !is_rewritten(file)) {
            return Err(Error::overwrite(
                stray,
                "this fits the output's pattern, so it would be read as one of the frames; move it, or choose another name",
            ));
        }
        Ok(())
    }

    pub fn start(output: &Transaction, pattern: &Pattern) -> Result<Self> {
        let (path, failed) = (&output.path, Error::writing(&output.path));
        let keeper = Keeper::start(path, output.syncs())?;
        std::fs::create_dir_all(folder_of(path)).map_err(&failed)?;
        let is_in_place = !output.course.has_end && pattern.existing().is_empty();
        let mut folder = folder_of(path).to_path_buf();
        for name in marked_folders(pattern, UNFINISHED).take_while(|_| !is_in_place) {
            folder = name;
            match std::fs::create_dir(&folder) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(failed(cause)),
                Ok(()) => break,
            }
        }
        Ok(Self { pattern: pattern.clone(), folder, is_in_place, files: Vec::new(), frames: 0, keeper })
    }

    /// Where the next frame is written.
    pub fn next_path(&self) -> PathBuf {
        self.folder.join(self.pattern.path(self.frames).file_name().unwrap_or_default())
    }

    /// Counts the frame that was written as these files.
    pub fn add(&mut self, files: Vec<PathBuf>) {
        self.keeper.note(&files.iter().map(PathBuf::as_path).collect::<Vec<_>>(), None);
        self.files.extend(files);
        self.frames += 1;
    }

    /// Ends the `output` with these frames. `owns` gives the companions of an earlier run's file.
    pub fn end(
        self,
        output: &Transaction,
        has_failed: bool,
        owns: impl Fn(&Path) -> Vec<PathBuf>,
    ) -> Result<()> {
        let unfinished = self.folder.clone();
        output.end(has_failed, &unfinished, |place| {
            if place == output.path { self.complete(owns) } else { self.keep_as(place) }
        })
    }

    /// Puts the frames into this new `folder`.
    fn keep_as(mut self, folder: &Path) -> Result<()> {
        self.keeper.stop();
        if !self.is_in_place {
            return std::fs::rename(&self.folder, folder).map_err(Error::writing(folder));
        }
        std::fs::create_dir(folder).map_err(Error::writing(folder))?;
        Replacement { moves: self.moves_into(folder), outdated: Vec::new(), syncs: false }.carry_out()
    }

    fn moves_into(&self, folder: &Path) -> Vec<(PathBuf, PathBuf)> {
        self.files
            .iter()
            .map(|file| (file.clone(), folder.join(file.file_name().unwrap_or_default())))
            .collect()
    }

    /// Puts the frames in place of an earlier run's, and of the companions that each of those `owns`.
    fn complete(mut self, owns: impl Fn(&Path) -> Vec<PathBuf>) -> Result<()> {
        self.keeper.stop();
        if self.is_in_place {
            return Ok(());
        }
        let moves = self.moves_into(self.folder.parent().unwrap_or(Path::new("")));
        let taken: HashSet<_> = self.files.iter().map(|file| file.file_name()).collect();
        let [run, _] = parted(&self.pattern);
        let old = run.into_iter().flat_map(|(_, file)| [vec![file.clone()], owns(&file)].concat());
        let outdated: Vec<_> = old.filter(|file| !taken.contains(&file.file_name())).collect();
        outdated.iter().try_for_each(|old| check_spares(old))?;
        Replacement { moves, outdated, syncs: false }.carry_out()
    }
}

impl Drop for Numbered {
    fn drop(&mut self) {
        if !self.is_in_place {
            // Only an empty folder goes.
            let _ = std::fs::remove_dir(&self.folder);
        }
    }
}
