//! `manifest.jsonl`: a line for each recording, added as it ends. A later line outranks an earlier one.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Task;
use crate::staged_file::StagedFile;
use crate::{Error, Result};

const VERSION: u64 = 1;

/// What became of one recording. It holds nothing that differs between two runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The recording.
    pub input: String,
    /// As its task has it.
    pub output: String,
    /// As its task has it.
    pub fingerprint: String,
    /// Those written.
    pub frames: u64,
    /// Why it failed.
    pub error: Option<String>,
}

impl Record {
    fn line(&self) -> String {
        let Self { input, output, fingerprint, frames, error } = self;
        let status = if error.is_some() { "failed" } else { "done" };
        json!({ "version": VERSION, "status": status, "input": input, "output": output, "fingerprint": fingerprint, "frames": frames, "error": error }).to_string() + "\n"
    }

    fn from_json(line: &Value) -> Option<Self> {
        let text = |key: &str| line[key].as_str().map(String::from);
        let is_inside = |output: &String| {
            Path::new(output).components().all(|part| matches!(part, std::path::Component::Normal(_)))
        };
        (line["version"] == VERSION).then_some(Self {
            input: text("input")?,
            output: text("output").filter(is_inside)?,
            fingerprint: text("fingerprint")?,
            frames: line["frames"].as_u64()?,
            error: text("error"),
        })
    }
}

pub(super) struct Manifest {
    /// By input.
    pub records: BTreeMap<String, Record>,
    path: PathBuf,
    file: File,
    _lock: File,
}

fn appending(path: &Path) -> Result<File> {
    File::options().create(true).append(true).read(true).open(path).map_err(Error::writing(path))
}

fn read(path: &Path, mut file: impl BufRead) -> Result<BTreeMap<String, Record>> {
    let (mut records, mut line) = (BTreeMap::new(), Vec::new());
    for number in 1.. {
        line.clear();
        if file.read_until(b'\n', &mut line).map_err(Error::reading(path))? == 0 {
            break;
        }
        let text = String::from_utf8_lossy(&line);
        match serde_json::from_str(text.trim_start_matches('\u{feff}')).map(|json| Record::from_json(&json)) {
            Ok(Some(record)) => drop(records.insert(record.input.clone(), record)),
            // A run that was killed may have written half a line.
            Err(cause) if cause.is_eof() && (text.trim().is_empty() || !text.ends_with('\n')) => {}
            _ => {
                let problem = format!(
                    "line {number} is no record of version {VERSION}; update cineflow, remove the line, or choose another folder"
                );
                return Err(Error::file(path, problem));
            }
        }
    }
    Ok(records)
}

fn rewrite(path: &Path, records: &BTreeMap<String, Record>) -> Result<()> {
    let mut file = StagedFile::create(path)?;
    records.values().try_for_each(|record| file.append(record.line().as_bytes()))?;
    file.commit()
}

impl Manifest {
    pub fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let (path, lock) = (folder.join("manifest.jsonl"), appending(&folder.join(".lock"))?);
        // Some network file systems have no locks.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::file(
                folder,
                "another batch is writing here; wait for it, or choose another folder",
            ));
        }
        let records = read(&path, BufReader::new(appending(&path)?))?;
        rewrite(&path, &records)?;
        Ok(Self { records, file: appending(&path)?, path, _lock: lock })
    }

    pub fn has_finished(&self, task: &Task) -> bool {
        self.records.get(&task.input.display().to_string()).is_some_and(|record| {
            record.error.is_none()
                && record.fingerprint == task.fingerprint
                && record.output == task.output
                && task.destination().exists()
        })
    }

    pub fn append(&mut self, record: Record) -> Result<()> {
        self.file.write_all(record.line().as_bytes()).map_err(Error::writing(&self.path))?;
        self.records.insert(record.input.clone(), record);
        Ok(())
    }

    /// Leaves one line for each input, sorted.
    pub fn close(self) -> Result<()> {
        drop(self.file);
        rewrite(&self.path, &self.records)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn a_record_reads_back_and_a_line_that_is_cut_short_is_left_out(input in ".{0,9}", error in any::<Option<String>>(), cut in any::<prop::sample::Index>()) {
            let record = Record { input, output: "a/b.npy".into(), fingerprint: "0".into(), frames: 7, error };
            let line = Record { input: "the next one".into(), ..record.clone() }.line();
            let text = [record.line().as_bytes(), &line.as_bytes()[..cut.index(line.len() - 1)]].concat();
            prop_assert_eq!(Vec::from_iter(read(Path::new(""), &text[..]).unwrap().into_values()), [record]);
        }
    }
}
