//! A pipeline file, and the pipeline that it builds.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::building::build;
use super::recipe::{PATH, Recipe, Setting, located};
use super::step::normalized;
use super::variables::{self, Variables};
use super::{Pipeline, Registry, SourceOptions, fpl, toml};
use crate::{Error, Result};

const MAX_BYTES: u64 = 1 << 20;

/// A pipeline in TOML, or in FAST's `.fpl`; `docs/pipelines.md` describes both.
///
/// ```
/// use cineflow::pipeline::SourceOptions;
/// use cineflow::{ForEach, Frame, Image, PipelineFile, Registry};
///
/// let file = PipelineFile::open("assets/pipelines/denoise.toml")?.set("strength", "0.2");
/// let pipeline = file.build(&Registry::default(), &SourceOptions::default().limit(1))?;
/// pipeline.end(ForEach::new(|_: Frame<Image>| Ok(())))?.run()?;
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PipelineFile {
    path: PathBuf,
    text: String,
    given: Vec<(String, String)>,
}

impl PipelineFile {
    /// Whether a name ends with `.toml` or `.fpl`.
    pub fn is_one(path: &Path) -> bool {
        path.extension()
            .is_some_and(|ending| ["toml", "fpl"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
    }

    /// Reads the text. Mistakes in it show when it is built.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut text) = (path.as_ref(), String::new());
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text))
            .map_err(Error::reading(path))?;
        Ok(Self::from_text(path, &text))
    }

    /// Takes text that is already read. `path` need not exist. It tells the format, names the text in errors, and is what paths in
    /// the text are relative to.
    pub fn from_text(path: impl Into<PathBuf>, text: &str) -> Self {
        Self {
            path: path.into(),
            text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
            given: Vec::new(),
        }
    }

    /// Gives a variable its value. As a path, that is relative to the working folder.
    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.given.push((normalized(name), value.into()));
        self
    }

    /// The same pipeline as TOML. Of FAST's variables, those in paths stay variables.
    pub fn to_toml(&self) -> Result<String> {
        let mut recipe = self.recipe()?;
        for (name, value) in &self.given {
            // A given path is relative to the working folder, but a default to the file.
            let starts_a_path = recipe
                .nodes
                .iter()
                .filter_map(|(_, node)| node.get(PATH))
                .any(|path| path.text().starts_with(&format!("${{{name}}}")));
            let whole = std::path::absolute(value)
                .ok()
                .filter(|_| starts_a_path && Registry::default().names_a_file(value.as_ref()));
            recipe.variables.set(
                name,
                variables::escaped(&whole.map_or(value.clone(), |whole| whole.display().to_string())),
            );
        }
        let used: HashSet<String> = values(&recipe).flat_map(used_by).collect();
        recipe.variables.settings.retain(|variable| used.contains(&variable.key));
        Ok(toml::write(&recipe))
    }

    /// Opens its sources, and checks every name, value and connection.
    pub fn build(&self, registry: &Registry, options: &SourceOptions) -> Result<Pipeline> {
        let (recipe, folder) = (self.recipe()?, self.folder());
        let variables = Variables { given: &self.given, defaults: &recipe.variables, folder: &folder };
        let mut pipeline = build(&recipe, &variables, registry, options).map_err(located(&self.path))?;
        pipeline.graph.set_file(self.path.clone());
        Ok(pipeline)
    }

    /// Adds the line of the node at fault to an error from checking or starting the graph.
    #[cfg(feature = "cli")]
    pub(crate) fn locate(&self, error: Error) -> Error {
        let Error::Node { node, frame: None, .. } = &error else { return error };
        match self.recipe().ok().and_then(|recipe| recipe.nodes.into_iter().find(|(name, _)| name == node)) {
            Some((_, part)) => located(&self.path)((part.line, error)),
            None => error,
        }
    }

    fn folder(&self) -> PathBuf {
        let folder = crate::output::folder_of(&self.path);
        std::path::absolute(folder).unwrap_or(folder.into())
    }

    fn recipe(&self) -> Result<Recipe> {
        if self.text.len() as u64 > MAX_BYTES {
            return Err(Error::file(
                &self.path,
                "this is over the limit of 1 MiB; check that it is a pipeline file",
            ));
        }
        let parsed = match self.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("fpl")) {
            true => fpl::parse(&self.text, &self.given, &self.folder()),
            false => toml::parse(&self.text).map(|recipe| (recipe, Vec::new())),
        };
        let (recipe, written) = parsed.map_err(located(&self.path))?;
        let mut known: Vec<String> = values(&recipe).chain(written).flat_map(used_by).collect();
        known.sort();
        known.dedup();
        let unknown =
            |name: &str| Error::unknown("use of a variable", name, known.iter().map(String::as_str));
        if let Some(unused) = recipe.variables.settings.iter().find(|variable| !known.contains(&variable.key))
        {
            return Err(located(&self.path)((unused.line, unknown(&unused.key))));
        }
        match self.given.iter().find(|(name, _)| !known.contains(name)) {
            Some((name, _)) => Err(Error::unknown("variable", name, known.iter().map(String::as_str))),
            None => Ok(recipe),
        }
    }
}

fn used_by(value: String) -> Vec<String> {
    variables::used(&value).collect()
}

fn values(recipe: &Recipe) -> impl Iterator<Item = String> {
    let views = recipe.views.iter().flat_map(|(view, layers)| layers.iter().chain([view]));
    let parts =
        recipe.nodes.iter().map(|(_, node)| node).chain(views).chain([&recipe.top, &recipe.variables]);
    parts.flat_map(|part| &part.settings).map(Setting::text)
}
