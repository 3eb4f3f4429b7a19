//! One line of a manifest. It shows nothing of a recording's path that its output's name does not.

use std::path::{Component, Path};

use serde_json::{Value, json};

use super::{fingerprint, naming};

const VERSION: u64 = 2;

/// What became of one recording. It holds nothing that differs between two runs.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Record {
    /// Stands for the recording: a digest of its path, or its neutral name.
    pub source: String,
    /// The end of its path. An anonymous batch has none.
    pub input: Option<String>,
    /// Within the folder.
    pub output: String,
    /// Digests of all that decides the output. Each is empty if that could not be told.
    pub pipeline: String,
    pub files: String,
    /// How many frames were written.
    pub frames: u64,
    /// Of the output, to tell it from a file that the user has put there. Version 1 had none.
    pub checksum: Option<String>,
    /// Why it failed.
    pub error: Option<String>,
}

impl Record {
    pub fn extension(&self) -> String {
        crate::io::extension(Path::new(&self.output))
    }

    /// The size of the output as it was written.
    pub fn size(&self) -> Option<u64> {
        self.checksum.as_ref()?.split_once('-')?.0.parse().ok()
    }

    pub fn line(&self) -> String {
        let Self { source, input, output, pipeline, files, frames, checksum, error } = self;
        let status = if error.is_some() { "failed" } else { "done" };
        let line = json!({
            "version": VERSION, "status": status, "source": source, "input": input, "output": output,
            "pipeline": pipeline, "files": files, "frames": frames, "checksum": checksum, "error": error,
        });
        format!("{line}\n")
    }

    pub fn from_json(line: &Value) -> Option<Self> {
        let text = |key: &str| line[key].as_str().map(String::from);
        let is_inside =
            |output: &String| Path::new(output).components().all(|part| matches!(part, Component::Normal(_)));
        let (output, frames) = (text("output").filter(is_inside)?, line["frames"].as_u64()?);
        if line["version"] == 1 {
            return Some(Self::from_version_1(Path::new(&text("input")?), output, frames, text("error")));
        }
        (line["version"] == VERSION).then_some(Self {
            source: text("source")?,
            input: text("input"),
            output,
            pipeline: text("pipeline")?,
            files: text("files")?,
            frames,
            checksum: text("checksum"),
            error: text("error"),
        })
    }

    /// Version 1 had the whole path, and a fingerprint that missed some changes.
    fn from_version_1(path: &Path, output: String, frames: u64, error: Option<String>) -> Self {
        let input = naming::shown(&naming::spelled_out(path), &output, &crate::io::Formats::default());
        Self {
            source: fingerprint::of_path(&naming::identity(path)),
            error: error.map(|error| without_paths(&error, path, &input)),
            input: Some(input),
            output,
            pipeline: String::new(),
            files: String::new(),
            frames,
            checksum: None,
        }
    }
}

/// An error's text with `shown` for the `input`, and without any other path or name of a file.
pub(super) fn without_paths(error: &str, input: &Path, shown: &str) -> String {
    const HIDDEN: &str = "…";
    let is_separator = |letter: char| "/\\".contains(letter);
    let outside_quotes = |text: &str| {
        // A path may have spaces, so those that are known go first.
        let known = input.ancestors().filter(|folder| folder.parent().is_some());
        let text = known.fold(text.to_string(), |text, path| text.replace(&*path.to_string_lossy(), "/"));
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        let is_path =
            |word: &str| word.contains(is_separator) || (name.contains('.') && word.contains(&*name));
        text.split(' ').map(|word| if is_path(word) { HIDDEN } else { word }).collect::<Vec<_>>().join(" ")
    };
    let is_term =
        |text: &str| text.chars().all(|letter| letter.is_ascii_alphabetic() || "- #=".contains(letter));
    let parts = error.split('`').enumerate().map(|(position, text)| match position % 2 {
        0 => outside_quotes(text),
        _ if Path::new(text) == input => shown.into(),
        _ if is_term(text) => text.into(),
        _ => HIDDEN.into(),
    });
    parts.collect::<Vec<_>>().join("`")
}
