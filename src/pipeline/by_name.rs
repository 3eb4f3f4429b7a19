//! Builds any graph from names, for a language that cannot hold typed ports.

use std::path::Path;

use super::linear::unlocated;
use super::recipe::{AsTyped, Part, Setting};
use super::step::normalized;
use super::wiring::join_key;
use super::{Pipeline, Registry, SourceOptions, views};
use crate::frame::{AnyImage, KindId};
use crate::graph::{NodeId, PortId, PortInfo, PortList, Ports, lasting_name};
use crate::io::OutputOptions;
use crate::{
    BeamData, ChannelData, Connection, Error, Graph, Image, ImageOrLabels, Labels, Measurements, Mesh, Node,
    OptionalInput, Output, Process, Result, Stream, Value, VectorField,
};

/// A port's name, its kind's, and whether it is optional.
pub type PortDescription = (String, String, bool);
type Settings = [(String, Value)];
/// Inputs, each with the name of the output that feeds it.
type Feeds = [(String, String)];
/// The settings of a view, and those of each of its layers.
type ViewSettings = (Vec<(String, Value)>, Vec<Vec<(String, Value)>>);

/// The ports of a node whose number of them is not known until the program runs.
#[derive(Clone, Copy, Debug)]
pub struct NumberedPorts(NodeId);

impl Ports for NumberedPorts {
    fn declare(list: &mut PortList) -> Self {
        Self(list.node)
    }

    fn node(&self) -> NodeId {
        self.0
    }
}

impl NumberedPorts {
    /// The input with this number, which the node must have.
    pub fn input<K>(self, index: usize) -> OptionalInput<K> {
        OptionalInput::of(PortId { node: self.0, index })
    }

    /// The output with this number, which the node must have.
    pub fn output<K>(self, index: usize) -> Output<K> {
        Output::of(PortId { node: self.0, index })
    }
}

fn port((name, kind, is_optional): &PortDescription) -> Result<PortInfo> {
    let kinds = [
        KindId::of::<Image>(),
        KindId::of::<Labels>(),
        KindId::of::<VectorField>(),
        KindId::of::<ChannelData>(),
        KindId::of::<BeamData>(),
        KindId::of::<crate::Tensor>(),
        KindId::of::<Measurements>(),
        KindId::of::<crate::frame::Waveform>(),
        KindId::of::<Mesh>(),
        KindId::of::<ImageOrLabels>(),
        KindId::of::<AnyImage>(),
    ];
    let kind = kinds
        .into_iter()
        .find(|known| known.name() == *kind)
        .ok_or_else(|| Error::unknown("kind", kind, []))?;
    Ok(PortInfo { name: lasting_name(normalized(name)), alias: None, kind, is_optional: *is_optional })
}

fn described(ports: &[PortInfo]) -> Vec<PortDescription> {
    ports.iter().map(|port| (port.name.into(), port.kind.name(), port.is_optional)).collect()
}

/// A registered node's inputs and outputs, for each of its variants.
pub fn ports_of(registry: &Registry, node: &str) -> Result<Vec<[Vec<PortDescription>; 2]>> {
    Ok(registry
        .variants(node)?
        .iter()
        .map(|variant| [&variant.inputs[..], &variant.outputs].map(described))
        .collect())
}

/// The ports that a node has with these settings.
#[derive(Debug)]
pub struct ShapedPorts {
    /// Its inputs.
    pub inputs: Vec<PortDescription>,
    /// Its outputs.
    pub outputs: Vec<PortDescription>,
    /// Each second name of a port, with the first.
    pub aliases: Vec<(String, String)>,
}

/// Reads any files that decide a registered node's ports.
pub fn ports_with(registry: &Registry, node: &str, settings: &Settings) -> Result<ShapedPorts> {
    let ports = registry.ports_with(node, &part(settings), &AsTyped).map_err(unlocated)?;
    let alias = |port: &PortInfo| Some((port.alias?.into(), port.name.into()));
    let aliases = ports.inputs.iter().chain(&ports.outputs).filter_map(alias).collect();
    Ok(ShapedPorts { inputs: described(&ports.inputs), outputs: described(&ports.outputs), aliases })
}

/// The outputs of the source that `input` names, if that is a registered one.
pub fn outputs_of_source(registry: &Registry, input: &str) -> Option<Vec<PortDescription>> {
    registry.sources().at("source", input).ok().map(|sources| described(&sources[0].outputs))
}

/// Checks parameters' names and ranges before there is a graph.
pub fn check_settings(registry: &Registry, node: &str, settings: &Settings) -> Result<()> {
    let mut graph = Graph::new();
    let id = registry.add(&mut graph, node, &[])?;
    let known = settings.iter().filter(|(key, _)| {
        registry.inputs(node).iter().all(|input| input.name != key && join_key(input) != *key)
            && (!registry.is_shaped(node) || registry.has_parameter(node, key))
    });
    known.into_iter().try_for_each(|(key, value)| graph.set_parameter(id, key, value))
}

fn part(settings: &Settings) -> Part {
    let setting = |(key, value): &(String, Value)| Setting::new(&normalized(key), value.clone(), 0);
    Part { line: 0, settings: settings.iter().map(setting).collect() }
}

/// The frames of an output of any kind that the bindings know.
pub enum AnyStream {
    /// The frames of any kind that is an image underneath.
    Images(Stream<AnyImage>),
    /// The frames of a table.
    Measurements(Stream<Measurements>),
    /// The frames of a mesh.
    Meshes(Stream<Mesh>),
}

impl std::fmt::Debug for AnyStream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Images(_) => "AnyStream::Images",
            Self::Measurements(_) => "AnyStream::Measurements",
            Self::Meshes(_) => "AnyStream::Meshes",
        })
    }
}

/// A graph whose nodes are added by name, which the caller keeps distinct. Open inputs are fed as a step's are.
#[derive(Debug)]
pub struct NamedGraph(pub Pipeline);

impl Default for NamedGraph {
    fn default() -> Self {
        Self(Pipeline::empty(&Registry::default()))
    }
}

impl NamedGraph {
    /// The names of the nodes that have outputs.
    pub fn names(&self) -> Vec<String> {
        self.0.nodes.iter().map(|made| made.name.clone()).collect()
    }

    /// Adds what [`Pipeline::open`] starts at, with these values for its parameters.
    pub fn source(
        &mut self,
        name: &str,
        input: &Path,
        options: &SourceOptions,
        settings: &Settings,
    ) -> Result<()> {
        self.0.add_source(name, input, options, &part(settings), &AsTyped).map_err(unlocated)
    }

    /// Adds a node from the registry. Its settings may name what feeds its inputs.
    pub fn registered(&mut self, name: &str, kind: &str, settings: &Settings) -> Result<()> {
        self.0.views.clear();
        self.0.add_step(Some(name), part(settings).set("type", kind), &AsTyped).map_err(unlocated)
    }

    /// Adds what [`Pipeline::write`] ends in. Its settings may name what feeds it.
    pub fn sink(
        &mut self,
        name: &str,
        output: &Path,
        options: &OutputOptions,
        settings: &Settings,
    ) -> Result<()> {
        self.0.add_sink(Some(name), output, options, &part(settings), &AsTyped).map_err(unlocated)?;
        // A program's outputs are no part of the pipeline that it saves.
        self.0.nodes.pop();
        self.0.destinations.pop();
        Ok(())
    }

    /// Adds a source or a sink that the caller has made.
    pub fn own<Marker>(&mut self, name: &str, node: impl Node<Marker>, feeds: &Feeds) -> Result<()> {
        let node = self.0.graph.add(node).node();
        self.adopt(name, node, feeds)
    }

    /// Adds a node with these inputs and outputs.
    pub fn numbered(
        &mut self,
        name: &str,
        node: impl Process<Ports = NumberedPorts>,
        [inputs, outputs]: [&[PortDescription]; 2],
        feeds: &Feeds,
    ) -> Result<()> {
        let [inputs, outputs] =
            [inputs, outputs].map(|ports| ports.iter().map(port).collect::<Result<Vec<_>>>());
        let node = self.0.graph.add(node).node();
        let ports = self.0.graph.ports_mut(node);
        (ports.inputs, ports.outputs) = (inputs?, outputs?);
        self.adopt(name, node, feeds)
    }

    fn adopt(&mut self, name: &str, node: NodeId, feeds: &Feeds) -> Result<()> {
        let this = &mut self.0;
        this.graph.rename(node, name);
        let ports = this.graph.ports(node).clone();
        if !ports.inputs.is_empty() {
            let feed = |input: &PortInfo| {
                feeds
                    .iter()
                    .find(|(name, _)| name == input.name)
                    .map(|(_, output)| this.named(output, Some(&input.kind)))
                    .transpose()
            };
            let feeds = ports.inputs.iter().map(feed).collect::<Result<_>>()?;
            this.join(node, feeds)?;
        }
        if !ports.outputs.is_empty() {
            this.views.clear();
            this.remember(node, None, false);
        }
        Ok(())
    }

    /// The connection into a node's input. If there is none, it is made from `output`.
    pub fn connection(&mut self, output: &str, node: &str, input: &str) -> Result<Connection<'_>> {
        let (from, graph) = (self.0.named(output, None)?, &mut self.0.graph);
        let found = graph.nodes().find(|(_, name, _)| *name == node).map(|(id, ..)| id);
        let node =
            found.ok_or_else(|| Error::unknown("node", node, graph.nodes().map(|(_, name, _)| name)))?;
        let inputs = || graph.ports(node).inputs.iter().map(|port| port.name);
        let index = inputs()
            .position(|known| known == input)
            .ok_or_else(|| Error::unknown("input", input, inputs()))?;
        let to = PortId { node, index };
        if graph.connection_into(to).is_none() {
            return graph.connect_ids(from, to);
        }
        graph.connection_into(to).ok_or(Error::Ended)
    }

    /// Makes this the output that streams and later steps take.
    pub fn select(&mut self, output: &str) -> Result<()> {
        self.0.named(output, None).map(|output| self.0.output = Some(output))
    }

    /// Replaces the views by these, with the keys of a pipeline file.
    pub fn set_views(&mut self, all: &[ViewSettings]) -> Result<()> {
        let views = all.iter().map(|(view, layers)| {
            views::read(&part(view), &layers.iter().map(|layer| part(layer)).collect::<Vec<_>>(), |name| {
                self.0.named(name, None)
            })
        });
        self.0.views = views.collect::<Result<_, _>>().map_err(|(_, error)| error)?;
        Ok(())
    }

    /// The graph so far, for changing its settings.
    pub fn graph(&mut self) -> &mut Graph {
        &mut self.0.graph
    }

    /// Starts it, and yields the frames of its output.
    pub fn stream(mut self) -> Result<AnyStream> {
        self.0.turn_to(&[KindId::of::<AnyImage>(), KindId::of::<Measurements>(), KindId::of::<Mesh>()])?;
        let output = self.0.output()?;
        match self.0.kind(output) {
            kind if kind.is::<Measurements>() => {
                self.0.graph.stream(Output::of(output)).map(AnyStream::Measurements)
            }
            kind if kind.is::<Mesh>() => self.0.graph.stream(Output::of(output)).map(AnyStream::Meshes),
            _ => self.0.graph.stream(Output::of(output)).map(AnyStream::Images),
        }
    }
}
