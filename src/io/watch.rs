//! Notices that a recording's file has changed under its reader, whose frames could then be of either version.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{Error, Result};

type Version = Option<(SystemTime, u64)>;

pub(crate) fn version_of(path: &Path) -> Version {
    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

/// Holds the file that has the pixels. Where each frame has a file of its own, it holds none.
pub(super) struct Watch(Option<(PathBuf, Version)>);

impl Watch {
    pub fn new(files: &[PathBuf], data_files: &[PathBuf]) -> Self {
        Self(match (files, data_files) {
            ([file], []) | ([_], [file]) => Some((file.clone(), version_of(file))),
            ([file], [first, ..]) if file == first => Some((file.clone(), version_of(file))),
            _ => None,
        })
    }

    pub fn check(&self) -> Result<()> {
        match &self.0 {
            Some((path, version)) if version_of(path) != *version => {
                Err(Error::file(path, "this changed while it was read; run again when it is finished"))
            }
            _ => Ok(()),
        }
    }
}
