//! A pipeline file, and the pipeline that it builds.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::recipe::{AtLine, PATH, Part, Recipe, SOURCE, located};
use super::step::normalized;
use super::variables::{self, Variables};
use super::{Pipeline, Registry, SourceOptions, fpl, toml, views};
use crate::{Error, Pace, Result, View};

const MAX_BYTES: u64 = 1 << 20;
const MAX_NODES: usize = 1024;

/// A pipeline in TOML, or in FAST's `.fpl`; `docs/pipelines.md` describes both.
///
/// ```
/// use cineflow::{ForEach, Frame, Image, PipelineFile, Registry, SourceOptions};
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

    /// `path` need not exist. It tells the format, names the text in errors, and is what paths in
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
                .any(|path| path.value.starts_with(&format!("${{{name}}}")));
            let whole = std::path::absolute(value)
                .ok()
                .filter(|_| starts_a_path && SourceOptions::names_a_file(value.as_ref()));
            recipe.variables.set(
                name,
                variables::escaped(&whole.map_or(value.clone(), |whole| whole.display().to_string())),
            );
        }
        let used: HashSet<String> = values(&recipe).flat_map(variables::used).collect();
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
        let mut known: Vec<String> =
            values(&recipe).chain(written.iter().map(String::as_str)).flat_map(variables::used).collect();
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

fn values(recipe: &Recipe) -> impl Iterator<Item = &str> {
    let views = recipe.views.iter().flat_map(|(view, layers)| layers.iter().chain([view]));
    let parts =
        recipe.nodes.iter().map(|(_, node)| node).chain(views).chain([&recipe.top, &recipe.variables]);
    parts.flat_map(|part| &part.settings).map(|setting| setting.value.as_str())
}

/// The nodes' places in the file, in an order in which each comes after those that feed it.
fn in_order(recipe: &Recipe, variables: &Variables, registry: &Registry) -> Result<Vec<usize>, AtLine> {
    let mut lines = HashMap::new();
    for (name, part) in &recipe.nodes {
        let problem = match lines.insert(name.as_str(), part.line) {
            Some(first) => format!("a node on line {first} is named `{name}` too; rename one"),
            None if name.is_empty() || name.contains('.') => {
                format!("a node cannot be named `{name}`; give it a name without `.`")
            }
            None if lines.len() > MAX_NODES => format!("there are over {MAX_NODES} nodes; split the file"),
            None => continue,
        };
        return Err((part.line, Error::invalid(problem)));
    }
    let feeders = |index: usize| {
        let part = &recipe.nodes[index].1;
        let kind = part
            .get("type")
            .and_then(|kind| variables.resolve(kind).ok())
            .map(|kind| kind.value)
            .unwrap_or_default();
        let inputs = registry.inputs(&kind);
        let node_of = |feed| {
            Ok(normalized(&variables.resolve(feed)?.value).split('.').next().unwrap_or_default().to_string())
        };
        let mut names = inputs
            .iter()
            .filter_map(|input| part.get(input.name))
            .map(node_of)
            .collect::<Result<Vec<_>, AtLine>>()?;
        let is_open = names.is_empty()
            || inputs.iter().any(|input| !input.is_optional && part.get(input.name).is_none());
        let above = index.checked_sub(1).filter(|_| is_open && normalized(&kind) != SOURCE);
        names.extend(above.map(|above| recipe.nodes[above].0.clone()));
        Ok((index, names))
    };
    let (mut waiting, mut ordered) =
        ((0..recipe.nodes.len()).map(feeders).collect::<Result<Vec<_>, AtLine>>()?, Vec::new());
    while let Some((first, part)) = waiting.first().map(|(index, _)| &recipe.nodes[*index]) {
        let is_ready = |(_, feeders): &(usize, Vec<String>)| {
            !feeders.iter().any(|name| lines.contains_key(name.as_str()))
        };
        let loops = || {
            (
                part.line,
                Error::wiring(format!("`{first}` is fed by a loop of nodes; change one of their inputs")),
            )
        };
        let (index, _) = waiting.remove(waiting.iter().position(is_ready).ok_or_else(loops)?);
        lines.remove(recipe.nodes[index].0.as_str());
        ordered.push(index);
    }
    Ok(ordered)
}

fn add_source(
    pipeline: &mut Pipeline,
    name: &str,
    part: &Part,
    variables: &Variables,
    options: &SourceOptions,
) -> Result<(), AtLine> {
    part.allow("key of a source", &["type", PATH, "loop", "fps", "slices"])?;
    let path = part.get(PATH).ok_or_else(|| {
        (part.line, Error::invalid(format!("`{name}` has no `{PATH}`; add the recording's")))
    })?;
    let input = options
        .input
        .clone()
        .filter(|_| pipeline.nodes.is_empty())
        .map_or_else(|| variables.path(path), Ok)?;
    let others = Part {
        line: part.line,
        settings: part.settings.iter().filter(|setting| setting.key != PATH).cloned().collect(),
    };
    let (own, mut options) = (variables.resolve_all(&others)?, options.clone());
    // A file that loops may be given a live input.
    let plays = SourceOptions::names_a_file(&input) || input.to_string_lossy().starts_with("simulated:");
    options.is_looping = options.is_looping.or(own.parsed("loop")?.filter(|_| plays));
    options.slices |= own.parsed("slices")?.unwrap_or(false);
    if let Some(fps) =
        own.parsed("fps")?.filter(|_| plays && matches!(options.pace, Pace::Automatic | Pace::Recorded))
    {
        options.pace = Pace::Fps(fps);
    }
    pipeline.add_source(name, &input, &options, part.line).map_err(|error| (path.line, error))
}

fn build(
    recipe: &Recipe,
    variables: &Variables,
    registry: &Registry,
    options: &SourceOptions,
) -> Result<Pipeline, AtLine> {
    let mut pipeline = Pipeline::empty();
    let first_output =
        |pipeline: &Pipeline, index: usize| pipeline.named(&recipe.nodes.get(index)?.0, None).ok();
    for index in in_order(recipe, variables, registry)? {
        let (name, part) = &recipe.nodes[index];
        pipeline.output = first_output(&pipeline, index.wrapping_sub(1)).or(pipeline.output);
        match part.get("type").map(|kind| variables.resolve(kind)).transpose()? {
            Some(kind) if normalized(&kind.value) == SOURCE => {
                add_source(&mut pipeline, name, part, variables, options)?
            }
            None if let Some(slip) = part
                .settings
                .iter()
                .find(|setting| Error::nearest(&setting.key, ["type"].into_iter()).is_some()) =>
            {
                return Err((slip.line, Error::unknown("key", &slip.key, ["type"])));
            }
            Some(kind)
                if Error::nearest(&kind.value, [SOURCE].into_iter()).is_some()
                    && registry.help(&kind.value).is_err() =>
            {
                return Err((kind.line, Error::unknown("node", &kind.value, [SOURCE])));
            }
            _ => pipeline.add(
                registry,
                Some(name),
                part,
                |path| variables.path(path),
                |text| variables.resolve(text),
            )?,
        }
    }
    pipeline.output().map_err(|error| (1, error))?;
    if let Some((view, _)) = recipe.views.get(View::MOST) {
        return Err((view.line, Error::invalid(format!("there are over {} views; remove some", View::MOST))));
    }
    for (view, layers) in &recipe.views {
        let layers: Vec<Part> =
            layers.iter().map(|layer| variables.resolve_all(layer)).collect::<Result<_, _>>()?;
        let view = views::read(&variables.resolve_all(view)?, &layers, |name| pipeline.named(name, None))?;
        pipeline.views.push(view);
    }
    pipeline.top = variables.resolve_all(&recipe.top)?;
    let named = pipeline
        .top
        .get("output")
        .map(|name| pipeline.named(&name.value, None).map_err(|error| (name.line, error)))
        .transpose()?;
    pipeline.output = named.or(first_output(&pipeline, recipe.nodes.len() - 1));
    Ok(pipeline)
}
