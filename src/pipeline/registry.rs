//! Nodes by name.

use std::collections::HashMap;

use crate::frame::KindId;
use crate::graph::PortInfo;
use crate::{Error, Graph, Kind, NodeId, NodeInfo, Ports, Process, Result};

pub(super) struct Variant {
    info: NodeInfo,
    pub inputs: Vec<PortInfo>,
    pub outputs: Vec<PortInfo>,
    add: Box<dyn Fn(&mut Graph) -> NodeId + Send + Sync>,
}

/// A name may have one node for each kind of input, latest first.
struct Named {
    theme: String,
    variants: Vec<Variant>,
}

/// The nodes that steps can name. The default has the built-in ones.
pub struct Registry {
    nodes: Vec<Named>,
    by_name: HashMap<String, usize>,
    theme: String,
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self { nodes: Vec::new(), by_name: HashMap::new(), theme: String::new() };
        super::built_in::register(&mut registry);
        registry.theme("Other");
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
        let position = *self.by_name.entry(info.name().into()).or_insert_with(|| {
            self.nodes.push(Named { theme: self.theme.clone(), variants: Vec::new() });
            self.nodes.len() - 1
        });
        self.nodes[position]
            .variants
            .insert(0, Variant { info, inputs: ports.inputs, outputs: ports.outputs, add });
        self
    }

    /// Sets the heading under which the nodes that are registered next are listed.
    pub(super) fn theme(&mut self, theme: &str) -> &mut Self {
        self.theme = theme.into();
        self
    }

    /// Every node with its theme, in the order of registration.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, &NodeInfo)> {
        self.nodes.iter().map(|named| (named.theme.as_str(), &named.variants[0].info))
    }

    /// A node's ports, such as `input: Image -> output: Labels`, for each kind of input that it has.
    pub fn signatures(&self, name: &str) -> Result<Vec<String>> {
        let port = |port: &PortInfo| {
            format!("{}{}: {}", port.name, if port.is_optional { "?" } else { "" }, port.kind.name())
        };
        let ports = |ports: &[PortInfo]| ports.iter().map(port).collect::<Vec<_>>().join(", ");
        let signature =
            |variant: &Variant| format!("{} -> {}", ports(&variant.inputs), ports(&variant.outputs));
        Ok(self.variants(name)?.iter().map(signature).collect())
    }

    /// Whether there is a node of this name with an input for kind `K` itself.
    pub fn takes<K: Kind>(&self, name: &str) -> bool {
        self.variants(name).is_ok_and(|variants| {
            variants.iter().flat_map(|variant| &variant.inputs).any(|port| port.kind.is::<K>())
        })
    }

    /// A node's help: what it does, its ports, its parameters and an example.
    pub fn help(&self, name: &str) -> Result<String> {
        let info = &self.variants(name)?[0].info;
        let mut paragraphs = vec![format!("{}: {}", info.name(), info.help())];
        paragraphs.extend(Some(info.details().into()).filter(|details: &String| !details.is_empty()));
        paragraphs.push(format!("  {}", self.signatures(name)?.join("\n  ")));
        paragraphs.extend(info.parameters().iter().map(|parameter| {
            let (name, help) = (parameter.name(), parameter.help());
            format!(
                "  {name} (default: {})\n      {help}\n      Takes {}",
                parameter.initial(),
                parameter.expected()
            )
        }));
        paragraphs.extend(info.example().map(|steps| format!("Example: {steps}")));
        Ok(paragraphs.join("\n\n") + "\n")
    }

    #[cfg(feature = "cli")]
    pub(crate) fn variant_count(&self) -> usize {
        self.nodes.iter().map(|named| named.variants.len()).sum()
    }

    /// Adds the variant that takes the first of the `offered` kinds that any takes.
    pub(super) fn add(&self, graph: &mut Graph, name: &str, offered: &[KindId]) -> Result<NodeId> {
        let variants = self.variants(name)?;
        let taking =
            |kind| variants.iter().find(|variant| variant.inputs.iter().any(|port| port.kind.accepts(kind)));
        // If none takes any, connecting says why.
        Ok((offered.iter().find_map(taking).unwrap_or(&variants[0]).add)(graph))
    }

    pub(super) fn has_parameter(&self, node: &str, name: &str) -> bool {
        self.variants(node)
            .is_ok_and(|variants| variants[0].info.parameters().iter().any(|known| known.name() == name))
    }

    /// None for an unknown node.
    pub(super) fn inputs(&self, node: &str) -> &[PortInfo] {
        self.variants(node).map_or(&[], |variants| &variants[0].inputs)
    }

    pub(super) fn variants(&self, name: &str) -> Result<&[Variant]> {
        let position = self.by_name.get(&super::step::normalized(name));
        let position = position
            .ok_or_else(|| Error::unknown("node", name, self.nodes().map(|(_, info)| info.name())))?;
        Ok(&self.nodes[*position].variants)
    }
}
