//! A node that looks at any number of a graph's outputs, as a viewer does.

use super::builder::Entry;
use super::{Graph, NodeId, NodeInfo, Output, Port, PortId, PortInfo, PortList, Ports, Process};
use crate::Result;
use crate::frame::{Image, KindId};

/// One output, with the name that a person knows it by.
#[derive(Clone)]
pub(crate) struct Tap {
    pub name: String,
    pub port: PortId,
    pub kind: KindId,
}

/// The ports of such a node. It reads its inputs by their numbers, which are those of its taps.
#[derive(Clone, Copy)]
pub(crate) struct TapPorts<const SENDS: bool> {
    node: NodeId,
    pub output: Option<Output<Image>>,
}

impl<const SENDS: bool> Ports for TapPorts<SENDS> {
    fn declare(list: &mut PortList) -> Self {
        Self { node: list.node, output: SENDS.then(|| Port::declare("output", list)) }
    }

    fn node(&self) -> NodeId {
        self.node
    }
}

impl Graph {
    /// Every output so far. A node's first one has the node's name.
    pub(crate) fn taps(&self) -> Vec<Tap> {
        let of_node = |entry: &Entry| {
            let tap = |(index, port): (usize, &PortInfo)| Tap {
                name: if index == 0 { entry.name.clone() } else { format!("{}.{}", entry.name, port.name) },
                port: PortId { node: entry.ports.node, index },
                kind: port.kind,
            };
            entry.ports.outputs.iter().enumerate().map(tap).collect::<Vec<_>>()
        };
        self.entries.iter().flat_map(of_node).collect()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = (NodeId, &str, &NodeInfo)> {
        self.entries.iter().map(|entry| (entry.ports.node, entry.name.as_str(), &entry.info))
    }

    pub(crate) fn seekable_length(&self) -> Option<u64> {
        super::builder::seekable_length(&self.entries)
    }

    /// For a node whose ports are not known until the program runs.
    pub(crate) fn ports_mut(&mut self, node: NodeId) -> &mut PortList {
        &mut self.entries[node.index].ports
    }

    /// The connection between these ports, which is made if it is not there.
    #[cfg(feature = "cli")]
    pub(crate) fn connection(
        &mut self,
        from: PortId,
        node: &str,
        input: &str,
    ) -> Result<super::Connection<'_>> {
        let node = super::builder::node_named(&self.entries, node)?;
        let inputs = || self.ports(node).inputs.iter().map(|port| port.name);
        let index = inputs()
            .position(|known| known == input)
            .ok_or_else(|| crate::Error::unknown("input", input, inputs()))?;
        let to = PortId { node, index };
        match self.edges.iter().position(|edge| (edge.from, edge.to) == (from, to)) {
            Some(edge) => Ok(super::Connection(&mut self.edges[edge])),
            None => self.connect_ids(from, to),
        }
    }

    pub(crate) fn add_tapping<const SENDS: bool>(
        &mut self,
        node: impl Process<Ports = TapPorts<SENDS>>,
        taps: &[Tap],
    ) -> Result<TapPorts<SENDS>> {
        let ports = self.add_process(node);
        for (index, tap) in taps.iter().enumerate() {
            self.ports_mut(ports.node).inputs.push(PortInfo {
                name: "layer",
                kind: tap.kind,
                is_optional: true,
            });
            self.connect_ids(tap.port, PortId { node: ports.node, index })?;
        }
        Ok(ports)
    }
}
