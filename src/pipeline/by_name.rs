//! Builds any graph from names, for a language that cannot hold typed ports.

use std::collections::BTreeSet;
use std::path::Path;

use parking_lot::Mutex;

use super::recipe::{Part, Setting, WGSL};
use super::step::normalized;
use super::{Pipeline, Registry, SourceOptions, views};
use crate::frame::KindId;
use crate::graph::{PortId, PortInfo};
use crate::{
    AnyImage, BeamData, ChannelData, Connection, Error, Graph, Image, ImageOrLabels, Labels, Measurements,
    Node, NodeId, OptionalInput, Output, PortList, Ports, Process, Result, Stream, VectorField,
};

/// A port's name, its kind's, and whether it is optional.
pub type PortDescription = (String, String, bool);
type Settings = [(String, String)];
/// A view's own, and each of its layers'.
type ViewSettings = (Vec<(String, String)>, Vec<Vec<(String, String)>>);

/// The ports of a node whose number of them is not known until the program runs.
#[derive(Clone, Copy)]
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
    /// The node must have it.
    pub fn input<K>(self, index: usize) -> OptionalInput<K> {
        OptionalInput::of(PortId { node: self.0, index })
    }

    /// The node must have it.
    pub fn output<K>(self, index: usize) -> Output<K> {
        Output::of(PortId { node: self.0, index })
    }
}

fn port((name, kind, is_optional): &PortDescription) -> Result<PortInfo> {
    /// Each name is leaked once.
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let kinds = [
        KindId::of::<Image>(),
        KindId::of::<Labels>(),
        KindId::of::<VectorField>(),
        KindId::of::<ChannelData>(),
        KindId::of::<BeamData>(),
        KindId::of::<Measurements>(),
        KindId::of::<ImageOrLabels>(),
        KindId::of::<AnyImage>(),
    ];
    let kind = kinds
        .into_iter()
        .find(|known| known.name() == *kind)
        .ok_or_else(|| Error::unknown("kind", kind, []))?;
    let (name, mut names) = (normalized(name), NAMES.lock());
    let name = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
    names.insert(name);
    Ok(PortInfo { name, kind, is_optional: *is_optional })
}

/// A registered node's inputs and outputs, for each of its variants.
pub fn ports_of(registry: &Registry, node: &str) -> Result<Vec<[Vec<PortDescription>; 2]>> {
    let described = |ports: &Vec<PortInfo>| {
        ports.iter().map(|port| (port.name.into(), port.kind.name(), port.is_optional)).collect()
    };
    Ok(registry
        .variants(node)?
        .iter()
        .map(|variant| [&variant.inputs, &variant.outputs].map(described))
        .collect())
}

/// Checks parameters' names and ranges before there is a graph.
pub fn check_settings(registry: &Registry, node: &str, settings: &Settings) -> Result<()> {
    let mut graph = Graph::new();
    let id = registry.add(&mut graph, node, &[])?;
    let known = settings.iter().filter(|(key, _)| {
        registry.inputs(node).iter().all(|input| input.name != key)
            && (node != WGSL || registry.has_parameter(node, key))
    });
    known.into_iter().try_for_each(|(key, value)| graph.set_parameter(id, key, &value.as_str().into()))
}

fn part(settings: &Settings) -> Part {
    let setting =
        |(key, value): &(String, String)| Setting { key: normalized(key), value: value.clone(), line: 0 };
    Part { line: 0, settings: settings.iter().map(setting).collect() }
}

/// The frames of an output of any kind that the bindings know.
pub enum AnyStream {
    /// Of all that are images underneath.
    Images(Stream<AnyImage>),
    /// Of tables.
    Measurements(Stream<Measurements>),
}

/// Inputs that are not named are fed as a step's are. The caller keeps the names distinct.
pub struct NamedGraph(pub Pipeline);

impl Default for NamedGraph {
    fn default() -> Self {
        Self(Pipeline::empty())
    }
}

impl NamedGraph {
    /// Those of the nodes that have outputs.
    pub fn names(&self) -> Vec<String> {
        self.0.nodes.iter().map(|made| made.name.clone()).collect()
    }

    /// Adds what [`Pipeline::open`] starts at.
    pub fn source(&mut self, name: &str, input: &Path, options: &SourceOptions) -> Result<()> {
        self.0.add_source(name, input, options, 0)
    }

    /// Adds a node from the registry. Its settings may name what feeds its inputs.
    pub fn registered(
        &mut self,
        registry: &Registry,
        name: &str,
        kind: &str,
        settings: &Settings,
    ) -> Result<()> {
        self.0.views.clear();
        self.0
            .add(
                registry,
                Some(name),
                part(settings).set("type", kind),
                |path| Ok(path.value.as_str().into()),
                |text| Ok(text.clone()),
            )
            .map_err(|(_, error)| error)
    }

    /// Adds a source or a sink. `feeds` has inputs, each with the output that feeds it.
    pub fn own<Marker>(&mut self, name: &str, node: impl Node<Marker>, feeds: &Settings) -> Result<()> {
        let node = self.0.graph.add(node).node();
        self.adopt(name, node, feeds)
    }

    /// Adds a node with these inputs and outputs.
    pub fn numbered(
        &mut self,
        name: &str,
        node: impl Process<Ports = NumberedPorts>,
        [inputs, outputs]: [&[PortDescription]; 2],
        feeds: &Settings,
    ) -> Result<()> {
        let [inputs, outputs] =
            [inputs, outputs].map(|ports| ports.iter().map(port).collect::<Result<Vec<_>>>());
        let node = self.0.graph.add(node).node();
        *self.0.graph.ports_mut(node) = PortList { node, inputs: inputs?, outputs: outputs? };
        self.adopt(name, node, feeds)
    }

    fn adopt(&mut self, name: &str, node: NodeId, feeds: &Settings) -> Result<()> {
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
            this.remember(node, None, Vec::new());
        }
        Ok(())
    }

    /// The connection from `output` to a node's input, which is made if it is not there.
    pub fn connection(&mut self, output: &str, node: &str, input: &str) -> Result<Connection<'_>> {
        let from = self.0.named(output, None)?;
        self.0.graph.connection(from, node, input)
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

    /// For its settings.
    pub fn graph(&mut self) -> &mut Graph {
        &mut self.0.graph
    }

    /// Starts it, and yields the frames of its output.
    pub fn stream(self) -> Result<AnyStream> {
        let output = self.0.output()?;
        match self.0.sends::<Measurements>() {
            true => self.0.graph.stream(Output::of(output)).map(AnyStream::Measurements),
            false => self.0.graph.stream(Output::of(output)).map(AnyStream::Images),
        }
    }
}
