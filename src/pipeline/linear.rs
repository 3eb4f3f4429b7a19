//! A straight pipeline that grows by steps.

use super::Registry;
use super::step::Step;
use crate::graph::PortId;
use crate::{Error, Graph, Kind, Node, Result, SinkPorts, SourcePorts};

/// A source followed by steps in the command line's form. Kinds are checked as each is added.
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
    tail: PortId,
}

impl Pipeline {
    /// Starts at a source.
    pub fn new<Marker, K: Kind>(source: impl Node<Marker, Ports = SourcePorts<K>>) -> Self {
        let mut graph = Graph::new();
        Self { tail: graph.add(source).output.0, graph }
    }

    /// Appends `name` or `name:key=value,key=value`. The first parameter's key may be left out.
    pub fn step(mut self, registry: &Registry, step: &str) -> Result<Self> {
        let Step { name, settings } = Step::parse(step)?;
        let kind = self.graph.ports(self.tail.node).outputs[self.tail.index].kind;
        let node = registry.add(&mut self.graph, &name, &kind)?;
        let first =
            self.graph.info(node).parameters().first().map_or("", |parameter| parameter.name()).to_string();
        let mut seen = std::collections::HashSet::new();
        for (key, value) in settings {
            let key = key.unwrap_or(first.clone());
            self.graph.set_parameter(node, &key, &value.into())?;
            if let Some(key) = seen.replace(key) {
                return Err(Error::invalid(format!("the step `{step}` sets `{key}` twice; remove one")));
            }
        }
        let ports = self.graph.ports(node);
        if ports.inputs.is_empty() || ports.outputs.is_empty() {
            return Err(Error::wiring(format!(
                "`{name}` cannot be a step; a step needs an input and an output"
            )));
        }
        let first_port = PortId { node, index: 0 };
        self.graph.connect_ids(std::mem::replace(&mut self.tail, first_port), first_port)?;
        Ok(self)
    }

    /// Appends a sink and gives the graph.
    pub fn end<Marker, K: Kind>(mut self, sink: impl Node<Marker, Ports = SinkPorts<K>>) -> Result<Graph> {
        let input = self.graph.add(sink).input;
        self.graph.connect_ids(self.tail, input.0)?;
        Ok(self.graph)
    }
}
