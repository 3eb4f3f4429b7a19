//! Which files hold the pixels.

use std::path::{Path, PathBuf};

use super::fields::{Field, Fields};
use crate::Result;

pub enum Location {
    /// In the header's own file, from this offset.
    Local(PathBuf, u64),
    Files(Vec<PathBuf>),
    /// A `printf` pattern such as `slice%03d.raw 1 40 1`.
    Numbered {
        folder: PathBuf,
        before: String,
        after: String,
        width: usize,
        first: i64,
        step: i64,
        count: u64,
    },
}

/// For `LIST` or `LIST 2D`, the dimensions of each file, if they are given.
pub fn list_dimensions(value: &str) -> Option<Option<usize>> {
    let value = value.to_lowercase();
    match value.strip_prefix("list")? {
        "" => Some(None),
        rest if rest.starts_with(char::is_whitespace) => {
            rest.trim().trim_end_matches('d').parse().ok().map(Some)
        }
        _ => None,
    }
}

impl Location {
    /// From the field that names the data files. Unless it says otherwise, each of several has all
    /// the axes of `sizes` but the last.
    pub fn read(fields: &Fields, field: &Field, sizes: &[usize]) -> Result<Self> {
        let folder = fields.path.parent().map(PathBuf::from).unwrap_or_default();
        // Headers that were written on Windows travel to other systems.
        let resolve = |name: &str| folder.join(name.trim_matches('"').replace('\\', "/"));
        let count = |axes_in_each: Option<usize>| {
            let each =
                axes_in_each.filter(|each| (1..=sizes.len()).contains(each)).unwrap_or(sizes.len() - 1);
            sizes[each..].iter().product::<usize>()
        };
        if let Some(given) = list_dimensions(&field.value) {
            let (needed, listed) = (count(given), fields.listed.len());
            // Files with every axis are slabs of equal thickness.
            let is_slabs =
                given == Some(sizes.len()) && listed > 0 && sizes[sizes.len() - 1].is_multiple_of(listed);
            if listed != needed && !is_slabs {
                return Err(fields.error(format!(
                    "the size needs {needed} data files, but {listed} are listed; list one on each line"
                )));
            }
            return Ok(Self::Files(fields.listed.iter().map(|name| resolve(name)).collect()));
        }
        if field.value.is_empty() {
            return Err(fields.refuse(field, "a file's name, or LIST"));
        }
        let single = resolve(&field.value);
        match numbered(&field.value, folder.clone(), count) {
            Some((location, reaches_end)) if !single.exists() => match reaches_end {
                true => Ok(location),
                false => Err(fields.refuse(
                    field,
                    &format!(
                        "a pattern, then a first number, last number and step that give {} files",
                        location.count()
                    ),
                )),
            },
            _ => Ok(Self::Files(vec![single])),
        }
    }

    pub fn count(&self) -> u64 {
        match self {
            Self::Local(..) => 1,
            Self::Files(files) => files.len() as u64,
            Self::Numbered { count, .. } => *count,
        }
    }

    /// A file, and where its data would start if nothing is skipped.
    pub fn file(&self, index: u64) -> (PathBuf, u64) {
        match self {
            Self::Local(path, offset) => (path.clone(), *offset),
            Self::Files(files) => (files[index as usize].clone(), 0),
            Self::Numbered { folder, before, after, width, first, step, .. } => {
                let number = i128::from(*first) + i128::from(*step) * i128::from(index);
                (folder.join(format!("{before}{number:0width$}{after}")), 0)
            }
        }
    }
}

/// Also says whether the stated range has enough numbers.
fn numbered(
    value: &str,
    folder: PathBuf,
    count: impl Fn(Option<usize>) -> usize,
) -> Option<(Location, bool)> {
    let (before, rest) = value.split_once('%')?;
    let (width, mut after) = rest.split_once(['d', 'i'])?;
    let width = if width.is_empty() { 0 } else { width.trim_start_matches('.').parse::<u8>().ok()?.into() };
    let mut range = Vec::new();
    while let Some((start, number)) = after
        .rsplit_once(char::is_whitespace)
        .and_then(|(start, word)| Some((start, word.parse::<i32>().ok()?)))
    {
        range.insert(0, i64::from(number));
        after = start.trim_end();
    }
    // NRRD allows a fourth number: the axes in each file.
    let count = count(range.get(3).and_then(|&axes| usize::try_from(axes).ok())) as u64;
    let steps = i64::try_from(count - 1).ok()?;
    let first = range.first().copied().unwrap_or(1);
    let step = range
        .get(2)
        .copied()
        .unwrap_or_else(|| range.get(1).map_or(1, |last| ((last - first) / steps.max(1)).max(1)));
    let reaches_end = step != 0 && range.get(1).is_none_or(|last| (last - first) / step >= steps);
    Some((
        Location::Numbered { folder, before: before.into(), after: after.into(), width, first, step, count },
        reaches_end,
    ))
}

/// Readers take a leading `LIST` for the keyword, and skip leading spaces and separators.
pub fn name_in_header(data_file: &Path) -> String {
    let name = data_file.file_name().unwrap_or_default().to_string_lossy();
    let guard = if name.starts_with("LIST") || name.starts_with([' ', '=', ':']) { "./" } else { "" };
    format!("{guard}{name}")
}
