//! Files that are written in one go, and of which a part is worth nothing.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::replace::inherit_permissions;
use super::{Replacement, check_spares, folder_of};
use crate::{Error, Result};

/// A hidden file beside its destination. Dropping it removes it.
pub(crate) struct StagedFile {
    writer: BufWriter<File>,
    hidden: TempPath,
    destination: PathBuf,
}

impl StagedFile {
    /// Starts the file, and makes its folder if need be.
    pub fn create(destination: &Path) -> Result<Self> {
        check_spares(destination)?;
        let (folder, failed) = (folder_of(destination), Error::writing(destination));
        std::fs::create_dir_all(folder).map_err(&failed)?;
        // `File::create_new` gives the usual permissions; a plain temporary file is private.
        let staged =
            tempfile::Builder::new().prefix(".cineflow-").make_in(folder, |path| File::create_new(path));
        let (file, hidden) = staged.map_err(&failed)?.into_parts();
        inherit_permissions(destination, &hidden);
        Ok(Self { writer: BufWriter::new(file), hidden, destination: destination.into() })
    }

    /// A file that holds these parts.
    pub fn with(destination: &Path, parts: &[&[u8]]) -> Result<Self> {
        let mut this = Self::create(destination)?;
        parts.iter().try_for_each(|part| this.append(part)).map(|()| this)
    }

    /// Lets only its owner read it.
    #[cfg(feature = "cli")]
    pub fn private(self) -> Self {
        // Some file systems have no permissions to set.
        #[cfg(unix)]
        let _ = std::fs::set_permissions(&self.hidden, std::os::unix::fs::PermissionsExt::from_mode(0o600));
        self
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).map_err(Error::writing(&self.destination))
    }

    /// For libraries that write a format themselves.
    pub fn writer(&mut self) -> &mut BufWriter<File> {
        &mut self.writer
    }

    /// The hidden name, for another process to write to.
    pub fn hidden_path(&self) -> &Path {
        &self.hidden
    }

    /// Writes out what is buffered, and gives the move that puts the file in its place.
    pub fn as_move(&mut self) -> Result<(PathBuf, PathBuf)> {
        self.writer.flush().map_err(Error::writing(&self.destination))?;
        Ok((self.hidden.to_path_buf(), self.destination.clone()))
    }

    pub fn commit(mut self) -> Result<()> {
        let (hidden, destination) = self.as_move()?;
        Replacement::of(&hidden, &destination, false).carry_out()
    }
}
