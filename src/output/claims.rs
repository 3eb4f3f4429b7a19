//! The files that this process reads and writes, so that no output takes the place of one.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::names::is_taken;
use super::{Pattern, folder_of, resolved};
use crate::{Error, Result};

type Register = Mutex<Vec<Weak<[PathBuf]>>>;

static READ: Register = Mutex::new(Vec::new());
static WRITTEN: Register = Mutex::new(Vec::new());

/// No output replaces these files for as long as this lives.
pub(crate) struct Inputs(#[expect(dead_code, reason = "only held")] Arc<[PathBuf]>);

impl Inputs {
    pub fn protect(files: impl IntoIterator<Item = PathBuf>) -> Self {
        let (files, mut read): (Arc<[PathBuf]>, _) = (files.into_iter().collect(), READ.lock());
        read.retain(|files| files.strong_count() > 0);
        read.push(Arc::downgrade(&files));
        Self(files)
    }
}

/// No other output gets these names or patterns for as long as this lives.
pub(crate) struct Claim(#[expect(dead_code, reason = "only held")] Arc<[PathBuf]>);

impl Claim {
    /// Fails if one is an input, or belongs to another output.
    pub fn new(outputs: &[PathBuf]) -> Result<Self> {
        outputs.iter().try_for_each(|output| check_spares(output))?;
        let place = |path: &PathBuf| resolved(folder_of(path)).join(path.file_name().unwrap_or_default());
        let (places, mut written): (Arc<[PathBuf]>, _) =
            (outputs.iter().map(place).collect(), WRITTEN.lock());
        written.retain(|places| places.strong_count() > 0);
        let taken: Vec<_> = written.iter().filter_map(Weak::upgrade).collect();
        for (output, place) in outputs.iter().zip(places.iter()) {
            let is_rival = |other: &&PathBuf| {
                other.parent() == place.parent() && (covers(place, other) || covers(other, place))
            };
            if let Some(rival) = taken.iter().flat_map(|places| places.iter()).find(is_rival) {
                let shown = if Pattern::of(output).is_some() { rival } else { output };
                return Err(Error::overwrite(
                    shown,
                    "two outputs would write this; give each a file of its own",
                ));
            }
        }
        written.push(Arc::downgrade(&places));
        Ok(Self(places))
    }
}

/// Whether the name of `output`, which may be a pattern, stands for that of `file`. Some disks ignore case.
fn covers(output: &Path, file: &Path) -> bool {
    let example = Pattern::of(file).map_or(file.into(), |pattern| pattern.path(0));
    output.file_name().zip(file.file_name()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
        || Pattern::of(output).is_some_and(|pattern| pattern.digits(&example).is_some())
}

/// Fails if `output`, which may be a pattern, is no ordinary file, or names an input or what one links to.
pub(crate) fn check_spares(output: &Path) -> Result<()> {
    let folder = resolved(folder_of(output));
    let place = folder.join(output.file_name().unwrap_or_default());
    if place.exists() && !place.is_file() {
        return Err(Error::overwrite(output, "this is not an ordinary file; choose another name"));
    }
    if Pattern::of(output).is_none() && !place.exists() {
        return Ok(());
    }
    let is_output = |input: &Path| covers(output, input) && resolved(folder_of(input)) == folder;
    let is_at_risk =
        |input: &&PathBuf| is_output(input) || (input.is_symlink() && is_output(&resolved(input)));
    let read: Vec<_> = READ.lock().iter().filter_map(Weak::upgrade).collect();
    match read.iter().flat_map(|files| files.iter()).find(is_at_risk) {
        Some(input) => Err(Error::overwrite(
            input,
            "the output would overwrite this input; choose another name or folder",
        )),
        None => Ok(()),
    }
}

/// Fails unless files can be made in the folder of `output`, or else where that folder would be made.
pub(crate) fn check_folder(output: &Path) -> Result<()> {
    let nearest = folder_of(output).ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    tempfile::tempfile_in(nearest).map(drop).map_err(Error::writing(output))
}

/// The user names `output`, and not the `companion` that is written beside it. So that may replace only
/// one of the files that the old output `owns`.
pub(crate) fn check_companion(
    output: &Path,
    companion: &Path,
    owns: impl FnOnce(&Path) -> Vec<PathBuf>,
) -> Result<()> {
    check_spares(companion)?;
    if is_taken(companion) && !owns(output).iter().any(|owned| resolved(owned) == resolved(companion)) {
        let problem = format!(
            "writing `{}` would replace this, which is no part of it; move it, or choose another name",
            output.display()
        );
        return Err(Error::overwrite(companion, problem));
    }
    Ok(())
}
