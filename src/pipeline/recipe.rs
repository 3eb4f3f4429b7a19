//! A pipeline as plain data, between its text and its graph. Every part knows its line.

use std::path::Path;

use crate::{Error, ParameterType, Result};

/// The type of node that opens an input, and the key that names it.
pub(super) const SOURCE: &str = "source";
pub(super) const PATH: &str = "path";
pub(super) const WGSL: &str = "wgsl";
/// Each is compared with those before it.
const MAX_KEYS: usize = 1024;

/// A value is text, as a step's is. It may still hold variables.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Setting {
    pub key: String,
    pub value: String,
    pub line: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Part {
    pub line: usize,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Recipe {
    /// `name`, `description` and `output`.
    pub top: Part,
    pub variables: Part,
    /// Each with its name. Its `type` is among its settings.
    pub nodes: Vec<(String, Part)>,
    /// Each with its layers.
    pub views: Vec<(Part, Vec<Part>)>,
}

/// An error, and the line that it is about.
pub(super) type AtLine = (usize, Error);

pub(super) fn located(path: &Path) -> impl Fn(AtLine) -> Error {
    move |(line, error)| Error::Line { path: path.into(), line, cause: Box::new(error) }
}

impl Setting {
    pub fn parsed<T: ParameterType>(&self) -> Result<T, AtLine> {
        T::from_value(&self.value.as_str().into()).ok_or_else(|| self.refuse(T::expected()))
    }

    pub fn refuse(&self, expected: impl Into<String>) -> AtLine {
        (self.line, Error::parameter(&self.key, &self.value, expected))
    }
}

impl Part {
    pub fn at(line: usize) -> Self {
        Self { line, settings: Vec::new() }
    }

    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }

    pub fn parsed<T: ParameterType>(&self, key: &str) -> Result<Option<T>, AtLine> {
        self.get(key).map(Setting::parsed).transpose()
    }

    /// Replaces any value that the key had.
    pub fn set(&mut self, key: &str, value: impl ToString) -> &mut Self {
        match self.settings.iter_mut().find(|setting| setting.key == key) {
            Some(setting) => setting.value = value.to_string(),
            None => {
                self.settings.push(Setting { key: key.into(), value: value.to_string(), line: self.line })
            }
        }
        self
    }

    pub fn add(&mut self, setting: Setting) -> Result<(), AtLine> {
        if let Some(first) = self.get(&setting.key) {
            return Err((
                setting.line,
                Error::invalid(format!("`{}` is set on line {} too; remove one", setting.key, first.line)),
            ));
        }
        if self.settings.len() >= MAX_KEYS {
            return Err((
                setting.line,
                Error::invalid(format!("one table has over {MAX_KEYS} keys; remove some")),
            ));
        }
        self.settings.push(setting);
        Ok(())
    }

    /// Fails on a key that is not one of these.
    pub fn allow(&self, what: &'static str, keys: &[&str]) -> Result<(), AtLine> {
        let unknown = self.settings.iter().find(|setting| !keys.contains(&setting.key.as_str()));
        unknown.map_or(Ok(()), |setting| {
            Err((setting.line, Error::unknown(what, &setting.key, keys.iter().copied())))
        })
    }
}
