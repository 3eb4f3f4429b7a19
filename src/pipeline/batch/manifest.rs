//! `manifest.jsonl`: a line for each output, added as its recording ends. A later line outranks an earlier one.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::record::Record;
use crate::output::StagedFile;
use crate::{Error, Result};

pub(super) struct Manifest {
    /// By source. Each has one for every format that it was written in.
    records: BTreeMap<String, Vec<Record>>,
    path: PathBuf,
    file: File,
    _lock: File,
}

fn appending(path: &Path) -> Result<File> {
    File::options().create(true).append(true).read(true).open(path).map_err(Error::writing(path))
}

/// What `parse` makes of each line of the file at `path`.
pub(super) fn json_lines<T>(
    path: &Path,
    mut file: impl BufRead,
    parse: impl Fn(&Value) -> Option<T>,
) -> Result<Vec<T>> {
    let (mut parsed, mut line) = (Vec::new(), Vec::new());
    for number in 1.. {
        line.clear();
        if file.read_until(b'\n', &mut line).map_err(Error::reading(path))? == 0 {
            break;
        }
        let text = String::from_utf8_lossy(&line);
        match serde_json::from_str(text.trim_start_matches('\u{feff}')).map(|json| parse(&json)) {
            Ok(Some(one)) => parsed.push(one),
            // A run that was killed may have written half a line.
            Err(cause) if cause.is_eof() && (text.trim().is_empty() || !text.ends_with('\n')) => {}
            _ => {
                let problem = format!(
                    "line {number} is no record that this version knows; update cineflow, remove the line, or choose another folder"
                );
                return Err(Error::file(path, problem));
            }
        }
    }
    Ok(parsed)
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
        let file = appending(&path)?;
        let records = json_lines(&path, BufReader::new(&file), Record::from_json)?;
        let mut this = Self { records: BTreeMap::new(), file, path, _lock: lock };
        records.into_iter().for_each(|record| this.insert(record));
        this.rewrite()?;
        this.file = appending(&this.path)?;
        Ok(this)
    }

    /// A failure in another format says nothing any more.
    fn insert(&mut self, record: Record) {
        let own = self.records.entry(record.source.clone()).or_default();
        own.retain(|other| other.extension() != record.extension() && other.error.is_none());
        own.push(record);
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.values().flatten()
    }

    /// Oldest first.
    pub fn records_of(&self, source: &str) -> &[Record] {
        self.records.get(source).map_or(&[], Vec::as_slice)
    }

    /// The line is on the disk when this returns, so no output that follows is ever without its record.
    pub fn append(&mut self, record: Record) -> Result<()> {
        let written = self.file.write_all(record.line().as_bytes()).and_then(|()| self.file.sync_data());
        self.insert(record);
        written.map_err(Error::writing(&self.path))
    }

    /// Leaves one line for each output, sorted.
    pub fn rewrite(&self) -> Result<()> {
        let (mut file, mut records) = (StagedFile::create(&self.path)?, Vec::from_iter(self.records()));
        // Failures come last, so that they are not dropped when the lines are read again.
        records.sort_by_key(|record| (record.error.is_some(), &record.output));
        records.iter().try_for_each(|record| file.append(record.line().as_bytes()))?;
        file.commit()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn a_record_reads_back_and_a_line_that_is_cut_short_is_left_out(input in any::<Option<String>>(), error in any::<Option<String>>(), cut in any::<prop::sample::Index>()) {
            let [source, output, pipeline, files] = ["0", "a/b.npy", "1", "2"].map(String::from);
            let record = Record { source, input, output, pipeline, files, frames: 7, checksum: None, error };
            let line = Record { source: "the next one".into(), ..record.clone() }.line();
            let text = [record.line().as_bytes(), &line.as_bytes()[..cut.index(line.len() - 1)]].concat();
            prop_assert_eq!(json_lines(Path::new(""), &text[..], Record::from_json).unwrap(), [record]);
        }
    }
}
