//! File names in which `#` stands for a frame's number.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    path: PathBuf,
    before: String,
    after: String,
    /// The number of `#` signs, to which written numbers are padded.
    width: usize,
}

impl Pattern {
    /// The last run of `#` in the file's name, if it has one.
    pub fn of(path: &Path) -> Option<Self> {
        let (start, after) = path.file_name()?.to_str()?.rsplit_once('#')?;
        let before = start.trim_end_matches('#');
        Some(Self {
            path: path.into(),
            before: before.into(),
            after: after.into(),
            width: start.len() - before.len() + 1,
        })
    }

    pub fn path(&self, number: u64) -> PathBuf {
        self.padded_path(number, self.width)
    }

    pub fn padded_path(&self, number: u64, width: usize) -> PathBuf {
        self.path.with_file_name(format!("{}{number:0width$}{}", self.before, self.after))
    }

    /// The digits in the name of a file that fits, padded or not.
    pub fn digits<'a>(&self, file: &'a Path) -> Option<&'a str> {
        let rest = file.file_name()?.to_str()?.strip_prefix(&self.before)?;
        let (digits, after) = rest.split_at_checked(rest.len().checked_sub(self.after.len())?)?;
        (after.eq_ignore_ascii_case(&self.after)
            && !digits.is_empty()
            && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some(digits)
    }
}
