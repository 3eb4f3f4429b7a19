//! A text header's fields, and their values. Keys match in any letter case.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::frame::ValueRange;
use crate::io::plus::FrameFields;
use crate::{Error, Result};

/// For the fields that belong to no frame, and for the lines that list data files.
const MAX_ENTRIES: usize = 100_000;

pub struct Field {
    pub key: String,
    pub value: String,
    /// Another value that the same key was given.
    rival: Option<String>,
}

pub struct Fields {
    pub path: PathBuf,
    /// The fields, by their keys in lower case.
    fields: HashMap<String, Field>,
    /// The lines after `LIST`.
    pub listed: Vec<String>,
    pub per_frame: FrameFields,
}

impl Fields {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.into(),
            fields: HashMap::new(),
            listed: Vec::new(),
            per_frame: FrameFields::default(),
        }
    }

    pub fn insert(&mut self, key: &str, value: &str) -> Result<()> {
        if self.per_frame.take(key, value) {
            return Ok(());
        }
        let field = self.fields.entry(key.to_lowercase()).or_insert_with(|| Field {
            key: key.into(),
            value: value.into(),
            rival: None,
        });
        if field.value != value {
            field.rival = Some(value.into());
        }
        self.check_size()
    }

    pub fn list(&mut self, file: String) -> Result<()> {
        self.listed.push(file);
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        if self.fields.len().max(self.listed.len()) > MAX_ENTRIES {
            return Err(self.error(format!(
                "the header has over {MAX_ENTRIES} fields or data files; split the recording"
            )));
        }
        Ok(())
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

    /// The range between two fields. They are only advice, so one that cannot be read is passed over.
    pub fn range(&self, keys: [&str; 2]) -> Option<ValueRange> {
        let [min, max] = keys.map(|key| self.number(key, "a number").ok().flatten());
        ValueRange::new(min?, max?)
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
