//! The files that this process has open as inputs, so that no output replaces one.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::pattern::Pattern;
use crate::staged_file::folder_of;
use crate::{Error, Result};

static OPEN: Mutex<Vec<Weak<[PathBuf]>>> = Mutex::new(Vec::new());

/// The files are protected for as long as this lives.
pub(super) struct Inputs(#[expect(dead_code, reason = "only held")] Arc<[PathBuf]>);

impl Inputs {
    pub fn protect(files: impl Iterator<Item = PathBuf>) -> Self {
        let (files, mut open): (Arc<[PathBuf]>, _) = (files.collect(), OPEN.lock());
        open.retain(|files| files.strong_count() > 0);
        open.push(Arc::downgrade(&files));
        Self(files)
    }
}

/// The files that decide what an input holds. Only headers that may point to others are read.
#[cfg(feature = "cli")]
pub(crate) fn files_of(input: &Path) -> Vec<PathBuf> {
    use super::{format, listing::Listing};

    let with_companions = |file: PathBuf| {
        let companions = match format::extension(&file).as_str() {
            "mhd" | "nhdr" | "hdr" | "hdr.gz" => {
                format::open(&file).map(|recording| recording.data_files()).unwrap_or_default()
            }
            "npy" => vec![file.with_extension("json")],
            _ => Vec::new(),
        };
        std::iter::once(file).chain(companions)
    };
    Listing::new(input).into_iter().flat_map(|listing| listing.files).flat_map(with_companions).collect()
}

/// Fails if `output`, which may be a pattern, names an input or what an input links to.
pub(crate) fn check_spares(output: &Path) -> Result<()> {
    let pattern = Pattern::of(output);
    let Ok(folder) = folder_of(output).canonicalize() else { return Ok(()) };
    if pattern.is_none() && !output.exists() {
        return Ok(());
    }
    let is_output = |input: &Path| {
        let has_its_name = match &pattern {
            Some(pattern) => pattern.digits(input).is_some(),
            None => input.file_name().zip(output.file_name()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b)),
        };
        has_its_name && folder_of(input).canonicalize().is_ok_and(|own| own == folder)
    };
    let open: Vec<_> = OPEN.lock().iter().filter_map(Weak::upgrade).collect();
    let is_at_risk = |input: &&PathBuf| {
        is_output(input) || (input.is_symlink() && input.canonicalize().is_ok_and(|real| is_output(&real)))
    };
    match open.iter().flat_map(|files| files.iter()).find(is_at_risk) {
        Some(input) => {
            Err(Error::file(input, "the output would overwrite this input; choose another name or folder"))
        }
        None => Ok(()),
    }
}
