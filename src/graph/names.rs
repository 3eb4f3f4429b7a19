//! Finds nodes and parameters by their names, also inside chains and subgraphs.

use std::any::TypeId;
use std::collections::HashMap;
use std::ops::Range;

use super::entry::Entry;
use super::{NodeId, Ports};
use crate::{Error, Result};

/// Remembers which nodes stand behind the ports of each chain and subgraph.
#[derive(Clone, Default)]
pub(super) struct Groups(HashMap<(TypeId, Vec<NodeId>), Range<usize>>);

impl Groups {
    /// Notes the nodes that one call of `Graph::add` added.
    pub fn note<P: Ports>(&mut self, ports: P, nodes: Range<usize>) {
        if nodes.len() > 1 {
            self.0.insert((TypeId::of::<P>(), ports.nodes()), nodes);
        }
    }

    /// Finds which of the nodes behind `ports` is meant by `PARAMETER` or `NODE.PARAMETER`.
    pub fn find<'a, P: Ports>(
        &self,
        entries: &[Entry],
        ports: P,
        name: &'a str,
    ) -> Result<(NodeId, &'a str)> {
        let only = std::slice::from_ref(entry_of(entries, ports.node())?);
        let group =
            self.0.get(&(TypeId::of::<P>(), ports.nodes())).map_or(only, |nodes| &entries[nodes.clone()]);
        let has_it = |entry: &&Entry| entry.info.parameters().iter().any(|known| known.name() == name);
        match (&group.iter().filter(has_it).collect::<Vec<_>>()[..], name.rsplit_once('.')) {
            ([entry], _) => Ok((entry.ports.node, name)),
            ([], Some((node, parameter))) => Ok((node_named(group, node)?, parameter)),
            // The node itself will say what it has.
            ([], None) if group.len() == 1 => Ok((ports.node(), name)),
            ([], None) => {
                let known = group.iter().flat_map(|entry| entry.info.parameters());
                Err(Error::unknown("parameter", name, known.map(|known| known.name())))
            }
            (several, _) => {
                let choices: Vec<String> =
                    several.iter().map(|entry| format!("`{}.{name}`", entry.name)).collect();
                Err(Error::wiring(format!(
                    "{} of these nodes have a parameter `{name}`; set {}",
                    several.len(),
                    choices.join(" or ")
                )))
            }
        }
    }
}

pub(super) fn entry_of(entries: &[Entry], node: NodeId) -> Result<&Entry> {
    entries.get(node.index).filter(|entry| entry.ports.node == node).ok_or_else(|| {
        Error::wiring("the node belongs to another graph; use the ports that this graph's `add` returned")
    })
}

pub(super) fn node_named(entries: &[Entry], name: &str) -> Result<NodeId> {
    let found = entries.iter().find(|entry| entry.name == name).map(|entry| entry.ports.node);
    found.ok_or_else(|| Error::unknown("node", name, entries.iter().map(|entry| entry.name.as_str())))
}
