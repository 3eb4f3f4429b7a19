//! Builds the pipeline that a file's recipe describes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::recipe::{AtLine, PATH, Part, Reader, Recipe, SINK, SOURCE};
use super::source::without_parameters;
use super::step::normalized;
use super::variables::Variables;
use super::{Pipeline, Registry, SourceOptions, views};
use crate::graph::PortInfo;
use crate::io::OutputOptions;
use crate::{Error, Result, View};

const MAX_NODES: usize = 1024;

/// What a node of a file is, by its `type`.
enum Role {
    /// A source, with its address if the `type` is that of a registered one.
    Source(Option<String>),
    /// A sink, with its address if the `type` is that of a registered one.
    Sink(Option<String>),
    /// A step of this type.
    Step(String),
}

fn role_of(part: &Part, variables: &Variables, registry: &Registry) -> Result<Role, AtLine> {
    let Some(kind) = part.get("type") else {
        let slip =
            part.settings.iter().find(|setting| Error::nearest(&setting.key, ["type"].into_iter()).is_some());
        return slip.map_or(Ok(Role::Step(String::new())), |slip| {
            Err((slip.line, Error::unknown("key", &slip.key, ["type"])))
        });
    };
    let name = normalized(&variables.resolve(kind)?.text());
    let source = registry.sources().named(&name).find(|source| source.info.is_some());
    let sink = registry.sinks().named(&name).find(|sink| sink.info.is_some());
    Ok(match (name.as_str(), source, sink) {
        (SOURCE, ..) => Role::Source(None),
        (SINK, ..) => Role::Sink(None),
        _ if registry.variants(&name).is_ok() => Role::Step(name),
        (_, Some(source), _) => Role::Source(Some(source.as_typed())),
        (_, _, Some(sink)) => Role::Sink(Some(sink.as_typed())),
        _ => {
            let sources = registry.sources().iter().filter_map(|source| source.info.as_ref());
            let sinks = registry.sinks().iter().filter_map(|sink| sink.info.as_ref());
            let known =
                registry.nodes().map(|(_, info)| info).chain(sources).chain(sinks).map(|info| info.name());
            return Err((kind.line, Error::unknown("node", &name, known.chain([SOURCE, SINK]))));
        }
    })
}

/// The place of the node that feeds the open inputs of the one at `index`: the nearest above it that is no sink.
fn above(roles: &[Role], index: usize) -> Option<usize> {
    roles[..index].iter().rposition(|role| !matches!(role, Role::Sink(_)))
}

/// The nodes' places in the file, in an order in which each comes after those that feed it. Sinks come last.
fn in_order(
    recipe: &Recipe,
    roles: &[Role],
    variables: &Variables,
    registry: &Registry,
) -> Result<Vec<usize>, AtLine> {
    let mut lines = HashMap::new();
    for (name, part) in &recipe.nodes {
        let problem = match lines.insert(name.as_str(), part.line) {
            Some(first) => Error::syntax(format!("a node on line {first} is named `{name}` too; rename one")),
            None if name.is_empty() || name.contains('.') => {
                Error::syntax(format!("a node cannot be named `{name}`; give it a name without `.`"))
            }
            None if lines.len() > MAX_NODES => {
                Error::too_large(format!("there are over {MAX_NODES} nodes; split the file"))
            }
            None => continue,
        };
        return Err((part.line, problem));
    }
    let feeders = |index: usize| {
        let part = &recipe.nodes[index].1;
        let Role::Step(kind) = &roles[index] else { return Ok((index, Vec::new())) };
        let shaped =
            registry.is_shaped(kind).then(|| registry.ports_with(kind, part, variables)).transpose()?;
        let inputs = shaped.as_ref().map_or(registry.inputs(kind), |ports| &ports.inputs);
        let feed_of = |input: &PortInfo| input.names().find_map(|name| part.get(name));
        let node_of = |feed| {
            Ok(normalized(&variables.resolve(feed)?.text()).split('.').next().unwrap_or_default().to_string())
        };
        let mut names = inputs.iter().filter_map(feed_of).map(node_of).collect::<Result<Vec<_>, AtLine>>()?;
        let is_open =
            names.is_empty() || inputs.iter().any(|input| !input.is_optional && feed_of(input).is_none());
        names.extend(above(roles, index).filter(|_| is_open).map(|above| recipe.nodes[above].0.clone()));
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
    ordered.sort_by_key(|index| matches!(roles[*index], Role::Sink(_)));
    Ok(ordered)
}

/// Reads the key `path` of a source or a sink. `is_address` tells an address from a file's name.
fn place_of(
    (name, part): &(String, Part),
    variables: &Variables,
    is_address: impl Fn(&Path) -> bool,
) -> Result<PathBuf, AtLine> {
    let path = part.get(PATH).ok_or_else(|| {
        match part.settings.iter().find(|setting| Error::nearest(&setting.key, [PATH].into_iter()).is_some())
        {
            Some(slip) => (slip.line, Error::unknown("key", &slip.key, [PATH])),
            None => (part.line, Error::syntax(format!("`{name}` has no `{PATH}`; add that of its file"))),
        }
    })?;
    let text = PathBuf::from(variables.resolve(path)?.text());
    if is_address(&text) { Ok(text) } else { variables.path(path) }
}

/// The keys of a source or a sink, without those that name it. Errors in opening it get the line of its `path`.
fn own_keys(part: &Part, is_named_by_type: bool) -> Part {
    let path = part.get(PATH).filter(|_| !is_named_by_type);
    let settings = part.settings.iter().filter(|setting| setting.key != "type" && Some(*setting) != path);
    Part { line: path.map_or(part.line, |path| path.line), settings: settings.cloned().collect() }
}

pub(super) fn build(
    recipe: &Recipe,
    variables: &Variables,
    registry: &Registry,
    options: &SourceOptions,
) -> Result<Pipeline, AtLine> {
    let mut pipeline = Pipeline::empty(registry);
    let roles = recipe.nodes.iter().map(|(_, part)| role_of(part, variables, registry));
    let roles = roles.collect::<Result<Vec<_>, _>>()?;
    let output_above =
        |pipeline: &Pipeline, index: usize| pipeline.named(&recipe.nodes[above(&roles, index)?].0, None).ok();
    for index in in_order(recipe, &roles, variables, registry)? {
        let node @ (name, part) = &recipe.nodes[index];
        pipeline.output = output_above(&pipeline, index).or(pipeline.output);
        match &roles[index] {
            Role::Source(address) => {
                let written = match address {
                    Some(address) => Ok(address.into()),
                    None => place_of(node, variables, |text| !registry.names_a_file(text)),
                };
                let part = &own_keys(part, address.is_some());
                let options = if pipeline.nodes.is_empty() { options } else { &options.for_other_sources() };
                match options.input.as_ref().filter(|_| pipeline.nodes.is_empty()) {
                    // The parameters are those of the source that is replaced.
                    Some(input) if written.as_ref().is_ok_and(|written| !registry.names_a_file(written)) => {
                        pipeline.add_source(name, input, options, &without_parameters(part), variables)?
                    }
                    Some(input) => pipeline.add_source(name, input, options, part, variables)?,
                    None => pipeline.add_source(name, &written?, options, part, variables)?,
                }
            }
            Role::Sink(address) => {
                let output = match address {
                    Some(address) => Ok(address.into()),
                    None => place_of(node, variables, |text| registry.sinks().claims(text)),
                }?;
                let part = &own_keys(part, address.is_some());
                pipeline.add_sink(Some(name), &output, &OutputOptions::default(), part, variables)?
            }
            Role::Step(_) => pipeline.add_step(Some(name), part, variables)?,
        }
    }
    pipeline.output().map_err(|error| (1, error))?;
    if options.is_looping() {
        pipeline.spare_stills_the_loop();
    }
    if let Some((view, _)) = recipe.views.get(View::MOST) {
        return Err((
            view.line,
            Error::too_large(format!("there are over {} views; remove some", View::MOST)),
        ));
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
        .map(|name| pipeline.named(&name.text(), None).map_err(|error| (name.line, error)))
        .transpose()?;
    pipeline.output = named.or(output_above(&pipeline, roles.len()));
    Ok(pipeline)
}
