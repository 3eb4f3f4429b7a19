//! Finds a node's ports by their names, for those that come from its settings.

use super::{Graph, Input, Output, PortId, PortInfo, PortList, Ports};
use crate::frame::{Kind, KindId};
use crate::{Error, Result};

impl Graph {
    /// A node's input by its name, to be fed with frames of kind `K`. It fails if the input does not take those.
    ///
    /// This reaches the ports that a node gets from its settings, in [`Process::adapt`](super::Process::adapt).
    pub fn input<K: Kind>(&self, node: impl Ports, name: &str) -> Result<Input<K>> {
        let (id, port) = self.port_named(node, "input", name, |ports| &ports.inputs)?;
        match KindId::of::<K>() {
            wanted if port.kind.admits(&wanted) => Ok(Input::of(id)),
            wanted => Err(self.wrong_kind(id, port, "takes", &wanted)),
        }
    }

    /// A node's output by its name. It fails unless an input of kind `K` would take its frames.
    pub fn output<K: Kind>(&self, node: impl Ports, name: &str) -> Result<Output<K>> {
        let (id, port) = self.port_named(node, "output", name, |ports| &ports.outputs)?;
        match KindId::of::<K>() {
            wanted if wanted.admits(&port.kind) => Ok(Output::of(id)),
            wanted => Err(self.wrong_kind(id, port, "sends", &wanted)),
        }
    }

    fn port_named(
        &self,
        node: impl Ports,
        side: &'static str,
        name: &str,
        of_side: fn(&PortList) -> &[PortInfo],
    ) -> Result<(PortId, &PortInfo)> {
        let entry = super::names::entry_of(&self.entries, node.node())?;
        let ports = of_side(&entry.ports);
        let index = ports.iter().position(|port| port.is_named(name)).ok_or_else(|| {
            let unknown = Error::unknown(side, name, ports.iter().flat_map(PortInfo::names));
            self.first_error(unknown.in_node(&entry.name, None))
        })?;
        Ok((PortId { node: node.node(), index }, &ports[index]))
    }

    fn wrong_kind(&self, id: PortId, port: &PortInfo, verb: &str, wanted: &KindId) -> Error {
        let (node, name, kind) = (self.name(id.node), port.name, port.kind.name());
        self.first_error(Error::wiring(format!(
            "`{node}.{name}` {verb} {kind}, not {}; ask for it as {kind}",
            wanted.name()
        )))
    }

    /// A node that could not read its settings lacks their ports, and its own error says why.
    pub(super) fn first_error(&self, later: Error) -> Error {
        self.deferred.borrow().as_ref().map_or(later, |first| Error::wiring(first.to_string()))
    }
}
