//! The files that belong to another: a header's data, and an array's acquisition.

use std::path::{Path, PathBuf};

use super::signs::extension;
use super::{channel_data, metaimage, nrrd};

/// The two formats' names differ, so that `a.mhd` and `a.nhdr` can stand side by side.
const METAIMAGE_DATA: [&str; 2] = ["raw", "zraw"];
const NRRD_DATA: [&str; 2] = ["nhdr.raw", "nhdr.raw.gz"];

/// The extensions of the files that may be written beside `output`.
pub(super) fn endings_beside(output: &Path) -> &'static [&'static str] {
    match extension(output).as_str() {
        "mhd" => &METAIMAGE_DATA,
        "nhdr" => &NRRD_DATA,
        "npy" => &["json"],
        _ => &[],
    }
}

fn data_files(header: &Path) -> Vec<PathBuf> {
    let open = if extension(header) == "mhd" { metaimage::open } else { nrrd::open };
    open(header).map(|recording| recording.data_files()).unwrap_or_default()
}

/// The files that go when `output` is replaced: those that it uses, and that are named as a writer names them.
pub(crate) fn owned_by(output: &Path) -> Vec<PathBuf> {
    let endings = match endings_beside(output) {
        ["json"] if output.exists() => return channel_data::description_beside(output).into_iter().collect(),
        ["json"] | [] => return Vec::new(),
        endings => endings,
    };
    let used: Vec<_> = data_files(output).iter().filter_map(|file| file.canonicalize().ok()).collect();
    let named = endings.iter().map(|ending| output.with_extension(ending));
    named.filter(|file| file.canonicalize().is_ok_and(|file| used.contains(&file))).collect()
}
