//! Splits a header into fields, and reads their values. Keys match in any letter case.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::{Error, Result};

/// A tracked sequence has about a kilobyte of fields for each frame.
const MAX_HEADER_BYTES: u64 = 128 << 20;
const MAX_LINE_BYTES: u64 = 1 << 20;

pub(super) struct Field {
    pub key: String,
    pub value: String,
    /// Another value that the same key was given.
    rival: Option<String>,
}

pub(super) struct Fields {
    pub path: PathBuf,
    /// By lower-case key.
    fields: HashMap<String, Field>,
    /// The lines after `ElementDataFile = LIST`.
    pub listed: Vec<String>,
    /// Where the header ends, and `LOCAL` data starts.
    pub length: u64,
}

impl Fields {
    pub fn read(path: &Path) -> Result<Self> {
        let mut reader = BufReader::new(File::open(path).map_err(Error::reading(path))?);
        let mut this = Self { path: path.into(), fields: HashMap::new(), listed: Vec::new(), length: 0 };
        // The first line's end is every line's. It matters, because `LOCAL` data may start with either byte.
        let start = reader.fill_buf().map_err(Error::reading(path))?;
        let line_end = match start.iter().position(|byte| b"\r\n".contains(byte)).map(|at| &start[at..]) {
            Some([b'\r', next, ..]) if *next != b'\n' && *next != b'\r' => b'\r',
            _ => b'\n',
        };
        let (mut bytes, mut is_listing) = (Vec::new(), false);
        for number in 1.. {
            bytes.clear();
            let length = reader
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_until(line_end, &mut bytes)
                .map_err(Error::reading(path))? as u64;
            this.length += length;
            if length == 0 {
                break;
            }
            if length == MAX_LINE_BYTES || this.length > MAX_HEADER_BYTES {
                return Err(this.error("the header is over 128 MiB or has a line over 1 MiB; check that this is a MetaImage file"));
            }
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() || (!is_listing && (line.starts_with('#') || line.starts_with("//"))) {
                continue;
            }
            if is_listing {
                this.listed.push(line.into());
                continue;
            }
            let Some((key, value)) = line.split_once(['=', ':']).filter(|_| !line.contains(['\0', '\r']))
            else {
                let shown: String = line.chars().take(40).flat_map(char::escape_debug).collect();
                return Err(this.error(format!("line {number} is `{shown}`, not `Key = Value`; check that this is a MetaImage header, saved as UTF-8  text with one kind of line end")));
            };
            let (key, value) = (key.trim(), value.trim_start_matches('=').trim());
            this.insert(key, value);
            if key.eq_ignore_ascii_case("ElementDataFile") {
                if value.eq_ignore_ascii_case("LOCAL") {
                    break;
                }
                is_listing = super::location::list_dimensions(value).is_some();
            }
        }
        Ok(this)
    }

    fn insert(&mut self, key: &str, value: &str) {
        let field = self.fields.entry(key.to_lowercase()).or_insert_with(|| Field {
            key: key.into(),
            value: value.into(),
            rival: None,
        });
        if field.value != value {
            field.rival = Some(value.into());
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Field> {
        self.fields.values()
    }

    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::file(&self.path, problem)
    }

    pub fn refuse(&self, field: &Field, expected: &str) -> Error {
        let shown: String = field.value.chars().take(80).collect();
        self.error(format!("`{}` is `{shown}`; it must be {expected}", field.key))
    }

    /// The first of these synonyms that the header has.
    pub fn get(&self, keys: &[&str]) -> Result<Option<&Field>> {
        match keys.iter().find_map(|key| self.fields.get(&key.to_lowercase())) {
            Some(Field { key, value, rival: Some(rival) }) => {
                Err(self.error(format!("`{key}` is given as both `{value}` and `{rival}`; remove one")))
            }
            field => Ok(field),
        }
    }

    pub fn require(&self, key: &str) -> Result<&Field> {
        self.get(&[key])?.ok_or_else(|| {
            self.error(format!("the header has no `{key}`; add it, or check that the file is whole"))
        })
    }

    pub fn flag(&self, keys: &[&str]) -> Result<Option<bool>> {
        let parse = |field: &Field| match field.value.to_lowercase().as_str() {
            "true" | "t" | "1" => Ok(true),
            "false" | "f" | "0" => Ok(false),
            _ => Err(self.refuse(field, "True or False")),
        };
        self.get(keys)?.map(parse).transpose()
    }

    pub fn number<T: FromStr>(&self, key: &str, expected: &str) -> Result<Option<T>> {
        self.get(&[key])?
            .map(|field| field.value.parse().map_err(|_| self.refuse(field, expected)))
            .transpose()
    }

    /// A field's values, of which there must be one of `counts`.
    pub fn numbers<T: FromStr>(&self, field: &Field, counts: &[usize], what: &str) -> Result<Vec<T>> {
        // In `0,3 0,3` the commas are decimal ones, which no reader of the format takes.
        let commas_separate = !field.value.contains(char::is_whitespace);
        let words = field.value.split(|c: char| c.is_whitespace() || (c == ',' && commas_separate));
        let values: Option<Vec<T>> = words
            .map(|word| word.trim_end_matches(','))
            .filter(|word| !word.is_empty())
            .map(|word| word.parse().ok())
            .collect();
        values
            .filter(|values| counts.contains(&values.len()))
            .ok_or_else(|| self.refuse(field, &format!("{} {what}", counts[0])))
    }
}
