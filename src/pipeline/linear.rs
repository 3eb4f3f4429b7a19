//! A pipeline that grows by steps.

use std::collections::HashSet;

use super::Registry;
use super::step::{Step, normalized};
use crate::frame::KindId;
use crate::graph::PortId;
use crate::{
    BeamData, ChannelData, Error, Graph, Image, Kind, Labels, Node, NodeId, Ports, Result, SinkPorts,
    SourcePorts, VectorField,
};

/// What steps call the source.
const SOURCE: &str = "input";

/// A source followed by steps in the command line's form. Kinds are checked as each is added.
///
/// Each step is fed by the one before. If it needs more inputs, each takes the latest output of its
/// kind, unless a setting such as `other=input` or `mask=threshold` names the step to feed it.
///
/// ```
/// use cineflow::{ForEach, Frame, Image, Pipeline, Registry, SimulatedHeart};
///
/// let registry = Registry::default();
/// let pipeline = Pipeline::new(SimulatedHeart::new().limit(2)).step(&registry, "gaussian:sigma=2")?;
/// let graph = pipeline.end(ForEach::new(|_: Frame<Image>| Ok(())))?;
/// assert_eq!(graph.run()?.frames, 2);
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct Pipeline {
    graph: Graph,
    /// The source and the steps, latest last.
    nodes: Vec<NodeId>,
}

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
    /// Starts at a source.
    pub fn new<Marker, K: Kind>(source: impl Node<Marker, Ports = SourcePorts<K>>) -> Self {
        let mut graph = Graph::new();
        Self { nodes: vec![graph.add(source).node()], graph }
    }

    /// Appends `name` or `name:key=value,key=value`. The first parameter's key may be left out.
    pub fn step(mut self, registry: &Registry, step: &str) -> Result<Self> {
        let Step { name, settings } = Step::parse(step, |node, key| registry.has_parameter(node, key))?;
        let offered: Vec<KindId> = self.outputs(self.last()).map(|output| self.kind(output)).collect();
        let node = registry.add(&mut self.graph, &name, &offered)?;
        let ports = self.graph.ports(node).clone();
        if ports.inputs.is_empty() || ports.outputs.is_empty() {
            return Err(Error::wiring(format!(
                "`{name}` cannot be a step; a step needs an input and an output"
            )));
        }
        let parameters: Vec<String> =
            self.graph.info(node).parameters().iter().map(|parameter| parameter.name().into()).collect();
        let (mut seen, mut feeds) = (HashSet::new(), vec![None; ports.inputs.len()]);
        for (key, value) in settings {
            let key = key.or(parameters.first().cloned()).ok_or_else(|| {
                Error::invalid(format!(
                    "`{name}` has no parameter that could be `{value}`; write it without `:`"
                ))
            })?;
            match ports.inputs.iter().position(|input| input.name == key) {
                Some(input) => feeds[input] = Some(self.named(&value, &ports.inputs[input].kind)?),
                None if parameters.contains(&key) => self.graph.set_parameter(node, &key, &value.into())?,
                None => {
                    let inputs =
                        ports.inputs.iter().map(|input| input.name).filter(|_| ports.inputs.len() > 1);
                    let known = parameters.iter().map(String::as_str).chain(inputs);
                    return Err(Error::unknown("parameter", &key, known).in_node(self.graph.name(node), None));
                }
            }
            if let Some(key) = seen.replace(key) {
                return Err(Error::invalid(format!("the step `{step}` sets `{key}` twice; remove one")));
            }
        }
        self.join(node, feeds).map(|()| self)
    }

    /// Whether the last step sends this kind on its first output.
    pub fn sends<K: Kind>(&self) -> bool {
        self.kind(PortId { node: self.last(), index: 0 }).is::<K>()
    }

    /// Appends a sink and gives the graph.
    pub fn end<Marker, K: Kind>(mut self, sink: impl Node<Marker, Ports = SinkPorts<K>>) -> Result<Graph> {
        let sink = self.graph.add(sink).node();
        self.join(sink, vec![None]).map(|()| self.graph)
    }

    /// Connects a new node. `feeds` has the outputs that the user chose for its inputs.
    fn join(&mut self, node: NodeId, mut feeds: Vec<Option<PortId>>) -> Result<()> {
        let (inputs, last) = (self.graph.ports(node).inputs.clone(), self.last());
        let open: Vec<usize> = (0..feeds.len()).filter(|&input| feeds[input].is_none()).collect();
        if let (Some(&first), false) = (open.first(), feeds.iter().flatten().any(|feed| feed.node == last)) {
            let pairs = self.outputs(last).flat_map(|output| open.iter().map(move |&input| (output, input)));
            let mut fitting = pairs.filter(|&(output, input)| inputs[input].kind.accepts(&self.kind(output)));
            // If none fits, connecting says why.
            let (output, input) = fitting.next().unwrap_or((PortId { node: last, index: 0 }, first));
            feeds[input] = Some(output);
        }
        for (index, input) in inputs.iter().enumerate() {
            if feeds[index].is_none() && !input.is_optional {
                let all = self.nodes.iter().rev().flat_map(|&node| self.outputs(node));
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
        self.nodes.push(node);
        Ok(())
    }

    /// The output that `step` or `step.port` names. A second step of one name is `step-2`.
    fn named(&self, name: &str, kind: &KindId) -> Result<PortId> {
        let name = normalized(name);
        let (step, port) = name.split_once('.').map_or((&*name, None), |(step, port)| (step, Some(port)));
        let names = || [SOURCE].into_iter().chain(self.nodes[1..].iter().map(|&node| self.graph.name(node)));
        let position = names()
            .position(|known| known == step)
            .ok_or_else(|| Error::unknown("earlier step", step, names()))?;
        let (node, outputs) = (self.nodes[position], &self.graph.ports(self.nodes[position]).outputs);
        let index = match port {
            Some(port) => (outputs.iter().position(|output| output.name == port))
                .ok_or_else(|| Error::unknown("output", port, outputs.iter().map(|output| output.name)))?,
            None => outputs.iter().position(|output| kind.accepts(&output.kind)).unwrap_or(0),
        };
        Ok(PortId { node, index })
    }

    fn last(&self) -> NodeId {
        self.nodes[self.nodes.len() - 1]
    }

    fn outputs(&self, node: NodeId) -> impl Iterator<Item = PortId> + use<> {
        (0..self.graph.ports(node).outputs.len()).map(move |index| PortId { node, index })
    }

    fn kind(&self, output: PortId) -> KindId {
        self.graph.ports(output.node).outputs[output.index].kind
    }
}
