//! Nodes by name.

use std::collections::BTreeMap;

use crate::frame::KindId;
use crate::graph::PortInfo;
use crate::{
    Cast, Clip, Colormap, DType, Error, Expr, Flip, FrequencyFilter, Gaussian, Graph, Hilbert, NodeId,
    NodeInfo, Ports, Process, Result, Spectrum, Threshold,
};

struct Registered {
    info: NodeInfo,
    inputs: Vec<PortInfo>,
    outputs: Vec<PortInfo>,
    add: Box<dyn Fn(&mut Graph) -> NodeId + Send + Sync>,
}

/// The nodes that steps can name. The default has the built-in ones.
pub struct Registry {
    /// A name may have one node for each kind of input.
    nodes: BTreeMap<String, Vec<Registered>>,
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self { nodes: BTreeMap::new() };
        registry
            .register(|| Cast::to(DType::F32))
            .register(|| Clip::new(None, None))
            .register(Colormap::default)
            .register(|| Expr::new("v"))
            .register(|| Flip::x().labels())
            .register(Flip::x)
            .register(|| FrequencyFilter::band_pass(None, None))
            .register(|| Gaussian::new(1.0))
            .register(Hilbert::y)
            .register(Spectrum::new)
            .register(|| Threshold::new(None, None));
        registry
    }
}

impl Registry {
    /// Adds a node under the name in its description. `make` gives it with its defaults.
    ///
    /// Of the nodes with one name, a step takes the latest that accepts its input.
    pub fn register<N: Process>(&mut self, make: impl Fn() -> N + Send + Sync + 'static) -> &mut Self {
        let add = Box::new(move |graph: &mut Graph| graph.add(make()).node());
        let mut scratch = Graph::new();
        let node = add(&mut scratch);
        let (info, ports) = (scratch.info(node).clone(), scratch.ports(node).clone());
        self.nodes
            .entry(info.name().into())
            .or_default()
            .insert(0, Registered { info, inputs: ports.inputs, outputs: ports.outputs, add });
        self
    }

    /// Every node, sorted by name.
    pub fn nodes(&self) -> impl Iterator<Item = &NodeInfo> {
        self.nodes.values().map(|variants| &variants[0].info)
    }

    /// A node's help: what it does, its ports and its parameters.
    pub fn help(&self, name: &str) -> Result<String> {
        let variants = self.variants(name)?;
        let ports = |ports: &[PortInfo]| {
            ports
                .iter()
                .map(|port| format!("{}: {}", port.name, port.kind.name()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let mut text = format!("{name}: {}\n", variants[0].info.help());
        text.extend(
            variants
                .iter()
                .map(|variant| format!("  {} -> {}\n", ports(&variant.inputs), ports(&variant.outputs))),
        );
        for parameter in variants[0].info.parameters() {
            text += &format!(
                "\n  {} (default: {})\n      {}\n      Takes {}\n",
                parameter.name(),
                parameter.initial(),
                parameter.help(),
                parameter.expected()
            );
        }
        Ok(text)
    }

    pub(super) fn add(&self, graph: &mut Graph, name: &str, input: &KindId) -> Result<NodeId> {
        let variants = self.variants(name)?;
        let accepting = variants
            .iter()
            .find(|variant| variant.inputs.first().is_some_and(|port| port.kind.accepts(input)));
        // If none accepts it, connecting says why.
        Ok((accepting.unwrap_or(&variants[0]).add)(graph))
    }

    fn variants(&self, name: &str) -> Result<&[Registered]> {
        self.nodes
            .get(name)
            .map(Vec::as_slice)
            .ok_or_else(|| Error::unknown("node", name, self.nodes.keys().map(String::as_str)))
    }
}
