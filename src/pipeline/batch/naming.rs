//! Gives each recording an output of its own, in folders that mirror the inputs'.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use crate::io::{Format, Formats};
use crate::output::{folder_of, is_taken, resolved};
use crate::{Error, Result};

/// The absolute `path` without `..`. Links after the last `..` keep their names, as the user chose those.
pub(super) fn spelled_out(path: &Path) -> PathBuf {
    let parts: Vec<_> = path.components().collect();
    let (before, after) = parts
        .split_at(parts.iter().rposition(|part| *part == Component::ParentDir).map_or(0, |last| last + 1));
    let start =
        if before.is_empty() { PathBuf::new() } else { resolved(&before.iter().collect::<PathBuf>()) };
    after.iter().fold(start, |path, part| path.join(part))
}

/// The one path of a recording, however it is reached. Two links to one file are two recordings.
pub(super) fn identity(path: &Path) -> PathBuf {
    let path = spelled_out(path);
    resolved(folder_of(&path)).join(path.file_name().unwrap_or_default())
}

/// As much of the `input` as the name of its `output` shows, with its extension if that is a format's.
pub(super) fn shown(input: &Path, output: &str, formats: &Formats) -> String {
    let depth = output.split('/').count();
    let hidden = input.components().count().saturating_sub(depth);
    let within: PathBuf = input.components().skip(hidden).collect();
    let whole = within.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    match output.starts_with(&stem(&within)) {
        true if formats.named_by(&within).any(Format::is_read) => whole,
        true => stem(&within),
        // A pattern that is nothing but numbers is named after its folder.
        false => output.rsplit_once('.').map_or(output, |(stem, _)| stem).into(),
    }
}

/// The deepest folder that holds them all.
pub(super) fn common_folder(inputs: &[PathBuf]) -> &Path {
    let mut folders = inputs.first().into_iter().flat_map(|first| folder_of(first).ancestors());
    folders
        .find(|folder| inputs.iter().all(|input| folder_of(input).starts_with(folder)))
        .unwrap_or(Path::new(""))
}

/// The path without a frame number's place and the extension. The dots of a DICOM file's name stay.
pub(super) fn stem(within: &Path) -> String {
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

/// Hands out the names within one output folder.
pub(super) struct Names<'a> {
    folder: &'a Path,
    /// The names in use, in lower case, as some file systems ignore case.
    taken: HashSet<String>,
    counts: HashMap<String, usize>,
    inputs: HashSet<PathBuf>,
}

impl<'a> Names<'a> {
    /// `recorded` are the outputs that the manifest knows.
    pub fn new(folder: &'a Path, recorded: impl Iterator<Item = &'a str>, inputs: &[PathBuf]) -> Self {
        Self {
            folder,
            taken: recorded.map(str::to_lowercase).collect(),
            counts: HashMap::new(),
            inputs: inputs.iter().filter_map(|input| input.canonicalize().ok()).collect(),
        }
    }

    /// Whether a file has this name. Fails if that is one of the inputs.
    pub fn is_there(&self, name: &str) -> Result<bool> {
        let path = self.folder.join(name);
        match path.canonicalize() {
            Ok(input) if self.inputs.contains(&input) => {
                Err(Error::overwrite(&input, "an output would overwrite this input; choose another folder"))
            }
            _ => Ok(is_taken(&path)),
        }
    }

    /// A name that is taken, also by a file that the manifest does not know, gets `-2`, `-3` and so on.
    pub fn unused(&mut self, stem: &str, extension: &str) -> Result<String> {
        loop {
            let count = self.counts.entry(stem.to_lowercase()).and_modify(|count| *count += 1).or_insert(1);
            let name = if *count == 1 {
                format!("{stem}.{extension}")
            } else {
                format!("{stem}-{count}.{extension}")
            };
            if self.taken.insert(name.to_lowercase()) && !self.is_there(&name)? {
                return Ok(name);
            }
        }
    }
}
