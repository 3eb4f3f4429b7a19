//! Adds a described node to a pipeline, and finds what feeds its inputs.

use std::path::PathBuf;

use super::recipe::{AtLine, Part, SOURCE, Setting, WGSL};
use super::saving::{Made, output_name};
use super::step::normalized;
use super::{Pipeline, Registry};
use crate::frame::KindId;
use crate::graph::PortId;
use crate::{
    BeamData, ChannelData, CustomKernel, Error, Image, Labels, NodeId, ParameterKind, Ports, Result,
    VectorField,
};

/// Another name for the first source.
const FIRST_SOURCE: &str = "input";

/// How to get from one kind to the other, if a step does that.
fn mend(sent: &KindId, needed: &KindId) -> &'static str {
    match () {
        () if sent.is::<ChannelData>() && needed.is::<BeamData>() => " (put `beamform` before it)",
        () if sent.is::<ChannelData>() => " (put `demodulate beamform envelope` before it)",
        () if needed.is::<ChannelData>() => {
            " (put it before `beamform`, on a .npy file with its .json beside it)"
        }
        () if sent.is::<BeamData>() => " (put `envelope` or `doppler` before it)",
        () if needed.is::<BeamData>() => {
            " (put it right after `beamform` or `wall-filter`, or add `input=beamform`)"
        }
        () if sent.is::<Image>() && needed.is::<Labels>() => {
            " (put `threshold`, `otsu` or `as-labels` before it)"
        }
        () if sent.is::<Image>() && needed.is::<VectorField>() => {
            " (put `block-matching` or `gradient` before it)"
        }
        () if sent.is::<Labels>() && needed.is::<Image>() => " (put `cast` or `colormap` before it)",
        () if sent.is::<VectorField>() => " (put `magnitude` or `vector-color` before it)",
        () => "",
    }
}

impl Pipeline {
    /// `part` has the node's `type`, its parameters and any inputs that the user chose. A first
    /// parameter's key may be empty. `path` reads a setting that names a file, and `text` any other.
    pub(super) fn add(
        &mut self,
        registry: &Registry,
        name: Option<&str>,
        part: &Part,
        path: impl Fn(&Setting) -> Result<PathBuf, AtLine>,
        text: impl Fn(&Setting) -> Result<Setting, AtLine>,
    ) -> Result<(), AtLine> {
        let at = |line: usize| move |error: Error| (line, error);
        let kind = text(part.get("type").ok_or_else(|| {
            (part.line, Error::invalid("the node has no `type`; add one that `cineflow nodes` lists"))
        })?)?;
        let node =
            match (normalized(&kind.value) == WGSL, part.get("file").or(part.get("")), part.get("code")) {
                // Its parameters are those that its WGSL uses.
                (true, Some(file), _) => {
                    self.graph.add(CustomKernel::from_file(path(file)?).map_err(at(file.line))?).node()
                }
                (true, None, Some(code)) => self.graph.add(CustomKernel::new(&text(code)?.value)).node(),
                _ => {
                    let chosen =
                        part.get("input").and_then(|input| self.named(&text(input).ok()?.value, None).ok());
                    let offered: Vec<KindId> =
                        chosen.into_iter().chain(self.offered()).map(|output| self.kind(output)).collect();
                    registry.add(&mut self.graph, &kind.value, &offered).map_err(at(kind.line))?
                }
            };
        name.into_iter().for_each(|name| self.graph.rename(node, name));
        let (ports, info) = (self.graph.ports(node).clone(), self.graph.info(node).clone());
        if ports.inputs.is_empty() || ports.outputs.is_empty() {
            return Err((
                kind.line,
                Error::wiring(format!(
                    "`{}` cannot be a step; a step needs an input and an output",
                    info.name()
                )),
            ));
        }
        let (mut kept, mut feeds) = (Part::at(part.line), vec![None; ports.inputs.len()]);
        kept.set("type", info.name());
        for given in part.settings.iter().filter(|setting| setting.key != "type") {
            let key = Some(given.key.as_str())
                .filter(|key| !key.is_empty())
                .or(info.parameters().first().map(|first| first.name()));
            let key = key.ok_or_else(|| {
                (
                    given.line,
                    Error::invalid(format!(
                        "`{}` has no parameter that could be `{}`; write it without `:`",
                        info.name(),
                        given.value
                    )),
                )
            })?;
            let mut setting = text(&Setting { key: key.into(), ..given.clone() })?;
            match (
                ports.inputs.iter().position(|input| input.name == key),
                info.parameters().iter().find(|known| known.name() == key),
            ) {
                (Some(input), _) => {
                    feeds[input] = Some(
                        self.named(&setting.value, Some(&ports.inputs[input].kind))
                            .map_err(at(given.line))?,
                    )
                }
                (None, Some(parameter)) => {
                    if parameter.kind() == ParameterKind::Path {
                        setting.value = path(given)?.display().to_string();
                    }
                    self.graph
                        .set_parameter(node, key, &setting.value.as_str().into())
                        .map_err(at(given.line))?;
                }
                (None, None) => {
                    let known = info
                        .parameters()
                        .iter()
                        .map(|known| known.name())
                        .chain(ports.inputs.iter().map(|input| input.name));
                    return Err((
                        given.line,
                        Error::unknown("parameter", key, known).in_node(self.graph.name(node), None),
                    ));
                }
            }
            kept.add(setting).map_err(|(line, _)| {
                (line, Error::invalid(format!("`{}` has `{key}` twice; remove one", info.name())))
            })?;
        }
        let feeds = self.join(node, feeds).map_err(at(part.line))?;
        ports
            .inputs
            .iter()
            .zip(feeds)
            .filter_map(|(input, feed)| Some((input.name, feed?)))
            .for_each(|(input, feed)| _ = kept.set(input, output_name(&self.nodes, feed)));
        let paths = info
            .parameters()
            .iter()
            .filter(|known| known.kind() == ParameterKind::Path)
            .map(|known| known.name().into());
        self.remember(node, Some(kept), paths.collect());
        Ok(())
    }

    pub(super) fn remember(&mut self, node: NodeId, part: Option<Part>, paths: Vec<String>) {
        let outputs = self.graph.ports(node).outputs.iter().map(|output| output.name).collect();
        self.nodes.push(Made { node, name: self.graph.name(node).into(), part, paths, outputs });
        self.output = Some(PortId { node, index: 0 });
    }

    /// Connects a new node. `feeds` has the outputs that the user chose for its inputs, and comes back with all.
    pub(super) fn join(
        &mut self,
        node: NodeId,
        mut feeds: Vec<Option<PortId>>,
    ) -> Result<Vec<Option<PortId>>> {
        let (inputs, last) = (self.graph.ports(node).inputs.clone(), self.output()?);
        let open: Vec<usize> = (0..feeds.len())
            .filter(|&input| {
                feeds[input].is_none() && !(inputs[input].is_optional && feeds.iter().any(Option::is_some))
            })
            .collect();
        if let (Some(&first), false) =
            (open.first(), feeds.iter().flatten().any(|feed| feed.node == last.node))
        {
            let pairs = self.offered().flat_map(|output| open.iter().map(move |&input| (output, input)));
            let mut fitting = pairs.filter(|&(output, input)| inputs[input].kind.accepts(&self.kind(output)));
            // If none fits, connecting says why.
            let (output, input) = fitting.next().unwrap_or((last, first));
            feeds[input] = Some(output);
        }
        for (index, input) in inputs.iter().enumerate() {
            if feeds[index].is_none() && !input.is_optional {
                let all = self.nodes.iter().rev().flat_map(|made| self.outputs(made.node));
                let fitting = all.filter(|&output| input.kind.accepts(&self.kind(output)));
                feeds[index] =
                    Some(fitting.min_by_key(|output| feeds.contains(&Some(*output))).ok_or_else(|| {
                        let (name, kind) = (self.graph.name(node), input.kind.name());
                        Error::wiring(format!(
                            "`{name}.{}` needs {kind}; put a step that sends them before it",
                            input.name
                        ))
                    })?);
            }
            if let Some(feed) = feeds[index] {
                let mend = mend(&self.kind(feed), &input.kind);
                self.graph.connect_ids(feed, PortId { node, index }).map_err(|mut error| {
                    if let Error::PortMismatch { needed, .. } = &mut error {
                        *needed += mend;
                    }
                    error
                })?;
            }
        }
        Ok(feeds)
    }

    /// The output that `node` or `node.port` names; of a node's outputs, the first that `kind` takes.
    /// A second step of one name is `step-2`.
    pub(super) fn named(&self, name: &str, kind: Option<&KindId>) -> Result<PortId> {
        let name = normalized(name);
        let (step, port) = name.split_once('.').map_or((&*name, None), |(step, port)| (step, Some(port)));
        let made = self
            .nodes
            .iter()
            .find(|made| made.name == step)
            .or(self.nodes.first().filter(|_| [FIRST_SOURCE, SOURCE].contains(&step)));
        let made = made.ok_or_else(|| {
            Error::unknown(
                "earlier node",
                step,
                self.nodes.iter().map(|made| made.name.as_str()).chain([FIRST_SOURCE]),
            )
        })?;
        let index = match port {
            Some(port) => made
                .outputs
                .iter()
                .position(|output| *output == port)
                .ok_or_else(|| Error::unknown("output", port, made.outputs.iter().copied()))?,
            None => self
                .outputs(made.node)
                .position(|output| kind.is_some_and(|kind| kind.accepts(&self.kind(output))))
                .unwrap_or(0),
        };
        Ok(PortId { node: made.node, index })
    }

    pub(super) fn output(&self) -> Result<PortId> {
        self.output
            .ok_or_else(|| Error::wiring("there is no source; start with a node of `type = \"source\"`"))
    }

    /// The pipeline's output, and then the others of that node.
    fn offered(&self) -> impl Iterator<Item = PortId> {
        self.output.into_iter().flat_map(|output| [output].into_iter().chain(self.outputs(output.node)))
    }

    fn outputs(&self, node: NodeId) -> impl Iterator<Item = PortId> + use<> {
        (0..self.graph.ports(node).outputs.len()).map(move |index| PortId { node, index })
    }

    pub(super) fn kind(&self, output: PortId) -> KindId {
        self.graph.ports(output.node).outputs[output.index].kind
    }
}
