//! Files that appear under their name whole, or not at all.

use std::fs::File;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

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
        let failed = Error::writing(destination);
        if destination.exists() && !destination.is_file() {
            return Err(Error::file(destination, "this is not an ordinary file; choose another name"));
        }
        let folder = folder_of(destination);
        std::fs::create_dir_all(folder).map_err(&failed)?;
        // `File::create_new` gives the usual permissions; a plain temporary file is private.
        let staged =
            tempfile::Builder::new().prefix(".cineflow-").make_in(folder, |path| File::create_new(path));
        let (file, hidden) = staged.map_err(&failed)?.into_parts();
        // A file that was private stays so. ffmpeg must be able to open it, and some file systems have
        // no permissions to set.
        #[cfg(unix)]
        let _ = destination.metadata().and_then(|old| {
            use std::os::unix::fs::PermissionsExt;
            file.set_permissions(PermissionsExt::from_mode(old.permissions().mode() & 0o777 | 0o600))
        });
        Ok(Self { writer: BufWriter::new(file), hidden, destination: destination.into() })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).map_err(Error::writing(&self.destination))
    }

    /// For libraries that write a format themselves.
    pub fn writer(&mut self) -> &mut (impl Write + Seek) {
        &mut self.writer
    }

    /// For another process to write.
    pub fn hidden_path(&self) -> &Path {
        &self.hidden
    }

    /// Writes out what is buffered, and gives the size.
    pub fn len(&mut self) -> Result<u64> {
        self.writer.seek(SeekFrom::End(0)).map_err(Error::writing(&self.destination))
    }

    /// Replaces the first bytes, for a header whose counts are known last.
    pub fn rewrite_start(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.seek(SeekFrom::Start(0)).map_err(Error::writing(&self.destination))?;
        self.append(bytes)
    }

    /// Appends everything that was written to `other`.
    pub fn append_file(&mut self, mut other: Self) -> Result<()> {
        other
            .writer
            .flush()
            .and_then(|()| std::io::copy(&mut File::open(&other.hidden)?, &mut self.writer))
            .map_err(Error::writing(&self.destination))?;
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        let destination = self.destination.clone();
        self.commit_as(&destination)
    }

    /// Gives the file another name in the same folder.
    pub fn commit_as(mut self, destination: &Path) -> Result<()> {
        let failed = Error::writing(destination);
        self.writer.flush().map_err(&failed)?;
        drop(self.writer);
        self.hidden.persist(destination).map_err(|error| failed(error.error))
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.writer.flush()
    }
}

/// Where a run's frames go. Those of a failed run do not replace a file that is there.
pub(crate) fn destination_after(path: &Path, has_failed: bool) -> PathBuf {
    if !(has_failed && path.exists()) {
        return path.into();
    }
    let is_packed = path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz"));
    let (plain, gz) = if is_packed { (path.with_extension(""), ".gz") } else { (path.into(), "") };
    let partial =
        plain.with_extension(format!("partial.{}{gz}", plain.extension().unwrap_or_default().display()));
    crate::notice(format_args!(
        "the run failed, so `{}` is kept and the frames so far go to `{}`",
        path.display(),
        partial.display()
    ));
    partial
}

/// The folder that holds `path`; `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
