//! A node that looks at any number of a graph's outputs, as a viewer does.
//!
//! Every frame crosses every tap. Where a tap is hidden, an image may come as a [`Withheld`](super::Withheld) one.

use super::entry::Entry;
use super::run::TapSwitch;
use super::{Graph, NodeId, NodeInfo, Output, Port, PortId, PortInfo, PortList, Ports, Process};
use crate::frame::{AnyImage, Image, KindId};
use crate::{Error, Result};

/// One output, with the name that a person knows it by.
#[derive(Clone)]
pub(crate) struct Tap {
    pub name: String,
    pub port: PortId,
    pub kind: KindId,
    pub switch: TapSwitch,
}

impl Tap {
    /// Whether the output sends images, of whatever kind.
    pub fn has_images(&self) -> bool {
        KindId::of::<AnyImage>().accepts(&self.kind)
    }
}

/// The ports of a node that has taps. It reads its inputs by their numbers, which are those of its taps.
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
                switch: TapSwitch::default(),
            };
            entry.ports.outputs.iter().enumerate().map(tap).collect::<Vec<_>>()
        };
        self.entries.iter().flat_map(of_node).collect()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = (NodeId, &str, &NodeInfo)> {
        self.entries.iter().map(|entry| (entry.ports.node, entry.name.as_str(), &entry.info))
    }

    pub(crate) fn seekable_length(&self) -> Option<u64> {
        super::entry::seekable_length(&self.entries)
    }

    /// Gives the ports to change, for a node whose ports are not known until the program runs.
    pub(crate) fn ports_mut(&mut self, node: NodeId) -> &mut PortList {
        &mut self.entries[node.index].ports
    }

    /// Adds a node with an input for each tap.
    pub(crate) fn add_tapping<const SENDS: bool>(
        &mut self,
        node: impl Process<Ports = TapPorts<SENDS>>,
        taps: &[Tap],
    ) -> Result<TapPorts<SENDS>> {
        let ports = self.add_process(node);
        self.connect_taps(ports.node, taps).map(|()| ports)
    }

    /// The output that feeds a node's first input, or `None` if the node has no inputs.
    pub(crate) fn feeder_of_first_input(&self, node: NodeId) -> Result<Option<PortId>> {
        let input = PortId { node, index: 0 };
        match self.edges.iter().find(|edge| edge.to == input) {
            None if !self.ports(node).inputs.is_empty() => Err(Error::wiring(format!(
                "`{}` is not connected; connect an output to it",
                super::entry::input_name(&self.entries, input)
            ))),
            edge => Ok(edge.map(|edge| edge.from)),
        }
    }

    /// Gives a node an optional input for each tap. Inputs that it has already stand for the first taps.
    pub(crate) fn connect_taps(&mut self, node: NodeId, taps: &[Tap]) -> Result<()> {
        self.entries[node.index].switches = taps.iter().map(|tap| tap.switch.clone()).collect();
        self.ports_mut(node).inputs.iter_mut().for_each(|input| input.is_optional = true);
        for (index, tap) in taps.iter().enumerate().skip(self.ports(node).inputs.len()) {
            self.ports_mut(node).inputs.push(PortInfo {
                name: "layer",
                alias: None,
                kind: tap.kind,
                is_optional: true,
            });
            self.connect_ids(tap.port, PortId { node, index })?.0.is_tap = true;
        }
        // An output with a rate of its own must not hold up the frames. Samples are joined by span anyway.
        if taps.iter().any(|tap| !self.is_side(tap.port)) {
            let held =
                taps.iter().enumerate().filter(|(_, tap)| self.is_side(tap.port) && !tap.kind.has_samples());
            let inputs: Vec<_> = held.map(|(index, _)| PortId { node, index }).collect();
            for edge in self.edges.iter_mut().filter(|edge| inputs.contains(&edge.to)) {
                super::Connection(edge).hold();
            }
        }
        Ok(())
    }
}
