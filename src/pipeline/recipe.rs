//! A pipeline as plain data, between its text and its graph. Every part knows its line.

use std::path::{Path, PathBuf};

use crate::graph::ParameterType;
use crate::{Error, Result, Value};

/// The type of node that opens an input.
pub(super) const SOURCE: &str = "source";
/// The type of node that writes an output.
pub(super) const SINK: &str = "sink";
/// The key that names a source's input or a sink's output.
pub(super) const PATH: &str = "path";
/// The usual name of a node's first input.
pub(super) const INPUT: &str = "input";
pub(super) const WGSL: &str = "wgsl";
/// The most keys in one table. Each is compared with those before it.
const MAX_KEYS: usize = 1024;

/// A key and its value. Text in the value may still hold variables.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Setting {
    pub key: String,
    pub value: Value,
    pub line: usize,
}

/// The settings of one node, view or layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Part {
    pub line: usize,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Recipe {
    /// The keys `name`, `description` and `output`.
    pub top: Part,
    pub variables: Part,
    /// Each node has its name here, and its `type` among its settings.
    pub nodes: Vec<(String, Part)>,
    /// Each view comes with its layers.
    pub views: Vec<(Part, Vec<Part>)>,
}

/// An error, and the line that it is about.
pub(super) type AtLine = (usize, Error);

pub(super) fn located(path: &Path) -> impl Fn(AtLine) -> Error {
    move |(line, error)| Error::Line { path: path.into(), line, cause: Box::new(error) }
}

/// Reads settings as their origin requires. Those of a pipeline file have variables and relative paths.
pub(super) trait Reader {
    /// The setting with its variables filled in.
    fn resolve(&self, setting: &Setting) -> Result<Setting, AtLine>;

    /// The file that a setting names.
    fn path(&self, setting: &Setting) -> Result<PathBuf, AtLine>;
}

/// Reads the settings of a step or a program, which mean just what they say.
pub(super) struct AsTyped;

impl Reader for AsTyped {
    fn resolve(&self, setting: &Setting) -> Result<Setting, AtLine> {
        Ok(setting.clone())
    }

    fn path(&self, setting: &Setting) -> Result<PathBuf, AtLine> {
        Ok(setting.text().into())
    }
}

impl Setting {
    pub fn new(key: &str, value: impl Into<Value>, line: usize) -> Self {
        Self { key: key.into(), value: value.into(), line }
    }

    /// The value as a step would give it.
    pub fn text(&self) -> String {
        self.value.to_string()
    }

    pub fn parsed<T: ParameterType>(&self) -> Result<T, AtLine> {
        T::from_value(&self.value).ok_or_else(|| self.refuse(T::expected()))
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
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        match self.settings.iter_mut().find(|setting| setting.key == key) {
            Some(setting) => setting.value = value.into(),
            None => self.settings.push(Setting::new(key, value, self.line)),
        }
        self
    }

    pub fn add(&mut self, setting: Setting) -> Result<(), AtLine> {
        if let Some(first) = self.get(&setting.key) {
            return Err((
                setting.line,
                Error::syntax(format!("`{}` is set on line {} too; remove one", setting.key, first.line)),
            ));
        }
        if self.settings.len() >= MAX_KEYS {
            return Err((
                setting.line,
                Error::too_large(format!("one table has over {MAX_KEYS} keys; remove some")),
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
