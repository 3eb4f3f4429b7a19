//! Gives each recording an output of its own, in folders that mirror the inputs'.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::manifest::Manifest;
use crate::staged_file::folder_of;
use crate::{Error, Result};

/// The deepest folder that holds them all.
fn common_folder(inputs: &[PathBuf]) -> &Path {
    let mut folders = inputs.first().into_iter().flat_map(|first| folder_of(first).ancestors());
    folders
        .find(|folder| inputs.iter().all(|input| folder_of(input).starts_with(folder)))
        .unwrap_or(Path::new(""))
}

/// Without a frame number's place and the extension. The dots of a DICOM file's name stay.
fn stem(within: &Path) -> String {
    let parts = within.components().filter_map(|part| match part {
        Component::Normal(name) => Some(name.to_string_lossy()),
        _ => None,
    });
    let path = parts.collect::<Vec<_>>().join("/");
    let path = path.strip_suffix(".gz").unwrap_or(&path);
    let is_extension =
        |ending: &str| ending.starts_with(char::is_alphabetic) && ending.len() <= 5 && !ending.contains('/');
    let stem = path
        .rsplit_once('.')
        .filter(|(_, ending)| is_extension(ending))
        .map_or(path, |(stem, _)| stem)
        .replace('#', "");
    match stem.trim_end_matches(['_', '-', '.', ' ', '/']) {
        "" | "manifest" => "frames".into(),
        stem => stem.into(),
    }
}

/// A recording keeps the name that the manifest has for it. A name that is taken, also by a file that the
/// manifest does not know, gets `-2`, `-3` and so on.
pub(super) fn outputs(
    inputs: &[PathBuf],
    folder: &Path,
    extension: &str,
    manifest: &Manifest,
) -> Result<Vec<String>> {
    let (common, ending) = (common_folder(inputs), format!(".{extension}"));
    // Some file systems ignore case.
    let mut taken: HashSet<String> =
        manifest.records.values().map(|record| record.output.to_lowercase()).collect();
    let (mut counts, read): (_, HashSet<PathBuf>) =
        (HashMap::new(), inputs.iter().filter_map(|input| input.canonicalize().ok()).collect());
    let is_there = |name: &str| match folder.join(name).canonicalize() {
        Ok(input) if read.contains(&input) => {
            Err(Error::file(&input, "an output would overwrite this input; choose another folder"))
        }
        found => Ok(found.is_ok()),
    };
    let output = |input: &PathBuf| {
        if let Some(known) =
            manifest.records.get(&input.display().to_string()).filter(|known| known.output.ends_with(&ending))
        {
            return is_there(&known.output).map(|_| known.output.clone());
        }
        let stem = stem(input.strip_prefix(common).unwrap_or(input));
        let count = counts.entry(stem.to_lowercase()).or_insert(0usize);
        loop {
            *count += 1;
            let name =
                if *count == 1 { format!("{stem}{ending}") } else { format!("{stem}-{count}{ending}") };
            if taken.insert(name.to_lowercase()) && !is_there(&name)? {
                return Ok(name);
            }
        }
    };
    inputs.iter().map(output).collect()
}
