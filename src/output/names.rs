//! The names that an output has before it is complete, and the one name of a place on the disk.

use std::path::{Component, Path, PathBuf};

use super::Pattern;

/// Marks what is still being written, or whose writer was killed.
pub(super) const UNFINISHED: &str = "unfinished";
/// Marks the frames of a run that ended early.
pub(super) const PARTIAL: &str = "partial";
/// Marks an old file during the moment in which several are replaced together.
pub(super) const REPLACED: &str = "replaced";
/// The most links in a row that are followed to a place that is not there.
const MAX_LINKS: usize = 4;

/// The folder that holds `path`; `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether anything has this name, even a link that leads nowhere.
pub(crate) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// `out.MARK.npy`, then `out.MARK-2.npy` and so on.
pub(super) fn marked(path: &Path, mark: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let is_packed = path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz"));
    let (plain, gz) = if is_packed { (path.with_extension(""), ".gz") } else { (path.into(), "") };
    let ending = plain.extension().map(|own| format!(".{}{gz}", own.display())).unwrap_or_default();
    marks(mark).map(move |mark| plain.with_extension(mark + &ending))
}

/// The folders `f.MARK`, `f.MARK-2` and so on, for the frames of `f_#.png`.
pub(super) fn marked_folders(pattern: &Pattern, mark: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let (first, stem) = (pattern.path(0), pattern.stem().to_string());
    marks(mark).map(move |mark| first.with_file_name(format!("{stem}.{mark}")))
}

fn marks(mark: &'static str) -> impl Iterator<Item = String> {
    std::iter::once(mark.into()).chain((2u64..).map(move |count| format!("{mark}-{count}")))
}

/// The first of `cineflow-1.EXTENSION`, `cineflow-2.EXTENSION` and so on that no file has or is about to have.
#[cfg(feature = "window")]
pub(crate) fn unused_name(folder: &Path, extension: &str) -> PathBuf {
    let is_free =
        |path: &PathBuf| !is_taken(path) && !marked(path, UNFINISHED).take(1).any(|path| is_taken(&path));
    (1u64..)
        .map(|number| folder.join(format!("cineflow-{number}.{extension}")))
        .find(is_free)
        .unwrap_or_default()
}

/// The absolute path without links and `..`. Unlike `canonicalize`, it gives the same for a place that
/// is not there yet, or whose disk is not mounted.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize()
        .unwrap_or_else(|_| followed(&std::path::absolute(path).unwrap_or(path.into()), MAX_LINKS))
}

fn followed(path: &Path, links_left: usize) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut place, part| {
        if part == Component::ParentDir {
            place.pop();
            return place;
        }
        let next = place.join(part);
        match (next.canonicalize(), next.read_link()) {
            (Ok(real), _) => real,
            (_, Ok(target)) if links_left > 0 => followed(&place.join(target), links_left - 1),
            _ => next,
        }
    })
}
