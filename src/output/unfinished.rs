//! A file that grows frame by frame under a visible name, so that it outlasts whatever ends its run.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::names::{UNFINISHED, is_taken, marked};
use super::replace::{begin_move, inherit_permissions};
use super::{Replacement, StagedFile, folder_of};
use crate::{Error, Result};

const BYTES_PER_MOVE: u64 = 4 << 20;
/// A second copy is made only if it leaves this much of the disk to others.
const SPARE_ROOM: u64 = 1 << 20;

fn create_beside(
    destination: &Path,
    extension: Option<&str>,
    companions: &[&str],
) -> Result<(File, PathBuf)> {
    let failed = Error::writing(destination);
    std::fs::create_dir_all(folder_of(destination)).map_err(&failed)?;
    let plain = match destination.extension().filter(|last| last.eq_ignore_ascii_case("gz")) {
        Some(_) => destination.with_extension(""),
        None => destination.into(),
    };
    let name = extension.map_or(destination.into(), |extension| plain.with_extension(extension));
    let is_free = |path: &PathBuf| companions.iter().all(|other| !is_taken(&path.with_extension(other)));
    for path in marked(&name, UNFINISHED).filter(is_free) {
        match File::options().read(true).write(true).create_new(true).open(&path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            created => {
                let file = created.map_err(&failed)?;
                inherit_permissions(destination, &path);
                return Ok((file, path));
            }
        }
    }
    Err(Error::Ended)
}

/// Dropping it leaves the file, unless nothing was appended.
pub(crate) struct Unfinished {
    file: File,
    path: PathBuf,
    /// What errors name.
    destination: PathBuf,
    /// The bytes that count. Those after them are reserved, or are what a failed write left.
    length: u64,
    /// The disk has given the file room up to here.
    room: u64,
}

impl Unfinished {
    /// Makes `NAME.unfinished.EXTENSION`, with a count in it if that or one of its `companions` is taken.
    /// Without an `extension`, it has that of `destination`.
    pub fn create(destination: &Path, extension: Option<&str>, companions: &[&str]) -> Result<Self> {
        let (file, path) = create_beside(destination, extension, companions)?;
        Ok(Self { file, path, destination: destination.into(), length: 0, room: 0 })
    }

    /// One of the companions that it was created with.
    pub fn companion(&self, extension: &str) -> Result<Self> {
        let path = self.path.with_extension(extension);
        let file = File::create_new(&path).map_err(Error::writing(&self.destination))?;
        inherit_permissions(&self.destination, &path);
        Ok(Self { file, path, destination: self.destination.clone(), length: 0, room: 0 })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Counts all that another process has written to it.
    pub fn adopt(&mut self) -> Result<()> {
        self.length = self.file.metadata().map_err(Error::reading(&self.path))?.len();
        Ok(())
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    /// Appends all the `parts` or none, and only if `reserve` more bytes then have room after them.
    pub fn append(&mut self, parts: &[&[u8]], reserve: u64) -> Result<()> {
        let mut end = self.length;
        for part in parts {
            self.write_at(end, part)?;
            end += part.len() as u64;
        }
        self.room = self.room.max(end);
        self.make_room(end + reserve)?;
        self.length = end;
        Ok(())
    }

    /// Real zeros, because a file that is only made longer gets no room on the disk.
    fn make_room(&mut self, end: u64) -> Result<()> {
        while self.room < end {
            let count = (end - self.room).min(BYTES_PER_MOVE);
            self.write_at(self.room, &vec![0; count as usize])?;
            self.room += count;
        }
        Ok(())
    }

    pub fn write_at(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let written = self.file.seek(SeekFrom::Start(offset)).and_then(|_| self.file.write_all(bytes));
        written.map_err(Error::writing(&self.destination))
    }

    /// Cuts off the bytes that do not count.
    pub fn trim(&mut self) -> Result<()> {
        self.room = self.length;
        self.file.set_len(self.length).map_err(Error::writing(&self.destination))
    }

    /// Lets only the first bytes count. With none, the file is removed when it is dropped.
    pub fn take_back(&mut self, length: u64) {
        self.length = length;
    }

    /// Gives `place` the `header` and then this file's bytes, which `journal` describes until then.
    ///
    /// A copy is safe from any mishap. Where the disk has no room for one, the bytes move within the file.
    pub fn complete_behind(
        mut self,
        header: &[u8],
        journal: &mut Self,
        place: &Path,
        syncs: bool,
    ) -> Result<()> {
        let size = header.len() as u64 + self.length;
        let is_full = |error: &Error| matches!(error, Error::Io { cause, .. } if matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded));
        if !fs4::available_space(folder_of(place)).is_ok_and(|free| free < size + SPARE_ROOM) {
            match self.copy_behind(header, place, syncs) {
                Err(error) if is_full(&error) => {}
                Err(error) => return Err(error),
                Ok(()) => {
                    (self.length, journal.length) = (0, 0);
                    return Ok(());
                }
            }
        }
        self.make_room(size)?;
        let _moving = begin_move();
        // The journal must never describe pixels that have moved.
        std::fs::remove_file(&journal.path).map_err(Error::writing(place))?;
        self.move_behind(header)?;
        self.trim()?;
        Replacement::of(&self.path, place, syncs).carry_out()
    }

    fn copy_behind(&mut self, header: &[u8], place: &Path, syncs: bool) -> Result<()> {
        let mut copy = StagedFile::with(place, &[header])?;
        let copied =
            self.file.rewind().and_then(|()| io::copy(&mut (&self.file).take(self.length), copy.writer()));
        copied.map_err(Error::writing(place))?;
        Replacement::of(&copy.as_move()?.0, place, syncs).carry_out()
    }

    /// The last bytes move first, so that none is overwritten before it is read.
    fn move_behind(&mut self, header: &[u8]) -> Result<()> {
        let (mut end, mut buffer) = (self.length, Vec::new());
        while end > 0 {
            let start = end.saturating_sub(BYTES_PER_MOVE);
            buffer.resize((end - start) as usize, 0);
            let read = self.file.seek(SeekFrom::Start(start)).and_then(|_| self.file.read_exact(&mut buffer));
            read.map_err(Error::reading(&self.path))?;
            self.write_at(start + header.len() as u64, &buffer)?;
            end = start;
        }
        self.length += header.len() as u64;
        self.write_at(0, header)
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        if self.length == 0 {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}
