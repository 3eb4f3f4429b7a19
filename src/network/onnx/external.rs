//! Weights that are stored in other files. Those must be in the model's folder, or in one below it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use super::messages::EntryMessage;
use super::shown;
use crate::{Error, Result};

/// Bytes that a file is known to have.
pub(super) struct Span {
    pub file: PathBuf,
    offset: u64,
    pub length: u64,
    /// The model gives no length, so the span reaches to the file's end.
    is_open: bool,
}

impl Span {
    /// Finds the bytes that a tensor's entries name. An error completes the words "the tensor …".
    pub fn find(model: Option<&Path>, entries: &[EntryMessage]) -> Result<Self, String> {
        // Readers differ in which of two entries they take, so only one of them could be checked.
        let entry = |key: &str| match Vec::from_iter(entries.iter().filter(|entry| entry.key == key))[..] {
            [] => Ok(None),
            [only] => Ok(Some(only.value.as_str())),
            _ => Err(format!("gives its `{key}` twice; export the model again")),
        };
        let number = |key: &str| {
            let parsed = entry(key)?.map(|text| text.trim().parse::<u64>()).transpose();
            parsed.map_err(|_| format!("has an `{key}` that is no whole number; export the model again"))
        };
        let name = entry("location")?.ok_or("is in another file, but names none; export the model again")?;
        let model = model.ok_or("is in another file; open the model by its path")?;
        let file = within_folder(model, name)?;
        let size = file.metadata().ok().filter(|facts| facts.is_file()).map(|facts| facts.len());
        let size = size.ok_or_else(|| format!("is in `{}`, which is no ordinary file", shown(name)))?;
        let (offset, length) = (number("offset")?.unwrap_or(0), number("length")?);
        match size.checked_sub(offset).filter(|left| length.is_none_or(|length| length <= *left)) {
            Some(left) => {
                Ok(Self { file, offset, length: length.unwrap_or(left), is_open: length.is_none() })
            }
            None => Err(format!(
                "lies past the end of `{}`, which has {size} bytes; copy that file again",
                shown(name)
            )),
        }
    }

    /// Ends an open span after the bytes that are needed.
    pub fn cut_to(self, needed: Option<u64>) -> Self {
        let length = needed.filter(|_| self.is_open).map_or(self.length, |needed| needed.min(self.length));
        Self { length, ..self }
    }

    pub fn read(&self, bytes: &mut [u8]) -> Result<()> {
        let mut read = || {
            let mut file = File::open(&self.file)?;
            file.seek(SeekFrom::Start(self.offset))?;
            file.read_exact(bytes)
        };
        read().map_err(Error::reading(&self.file))
    }
}

/// The file of this name beside `model`, once its links are followed.
fn within_folder(model: &Path, name: &str) -> Result<PathBuf, String> {
    let outside = || {
        format!(
            "is in `{}`, outside the model's folder; export the model with its weights beside it",
            shown(name)
        )
    };
    if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(outside());
    }
    let missing = |cause| format!("is in `{}`: {cause}; put that file beside the model", shown(name));
    let model = std::path::absolute(model).map_err(missing)?;
    let folder = model.parent().unwrap_or(&model);
    let file = folder.join(name).canonicalize().map_err(missing)?;
    // A hub's cache links both the model and its weights into another folder.
    let linked = model.canonicalize().map_err(missing)?;
    let folders = [&folder.canonicalize().map_err(missing)?, linked.parent().unwrap_or(&linked)];
    if folders.iter().any(|folder| file.starts_with(folder)) { Ok(file) } else { Err(outside()) }
}
