//! A registered node, without its type.

use std::sync::Arc;

use crate::graph::{NodeId, NodeInfo, PortInfo, Ports};
use crate::{Graph, Node};

/// One of the nodes that share a name.
#[derive(Clone)]
pub(super) struct Variant {
    pub info: NodeInfo,
    pub inputs: Vec<PortInfo>,
    pub outputs: Vec<PortInfo>,
    /// Adds a new one, with its defaults, to a graph.
    pub add: Arc<dyn Fn(&mut Graph) -> NodeId + Send + Sync>,
}

impl Variant {
    pub fn of<Marker, N: Node<Marker>>(make: impl Fn() -> N + Send + Sync + 'static) -> Self {
        Self::adding(Arc::new(move |graph| graph.add(make()).node()))
    }

    fn adding(add: Arc<dyn Fn(&mut Graph) -> NodeId + Send + Sync>) -> Self {
        let mut scratch = Graph::new();
        let node = add(&mut scratch);
        let (info, ports) = (scratch.info(node).clone(), scratch.ports(node).clone());
        Self { info, inputs: ports.inputs, outputs: ports.outputs, add }
    }
}
