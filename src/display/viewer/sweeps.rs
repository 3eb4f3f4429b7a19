//! Finds the frames that a volume is being made of.

use crate::Graph;
use crate::graph::{PortId, Tap};

/// An output that comes from the node `reconstruct`, and the output whose frames that node inserts.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    pub result: PortId,
    pub frames: PortId,
}

/// Follows each output upstream along first inputs, as its metadata has come.
pub(super) fn find(graph: &Graph, taps: &[Tap]) -> Vec<Sweep> {
    let feeder = |port: &PortId| graph.feeder_of_first_input(port.node).ok().flatten();
    let sweep = |tap: &Tap| {
        // A feedback loop has no end.
        let mut upstream = std::iter::successors(Some(tap.port), feeder).take(graph.nodes().count());
        let volume = upstream.find(|port| graph.info(port.node).name() == "reconstruct")?;
        Some(Sweep { result: tap.port, frames: feeder(&volume)? })
    };
    taps.iter().filter_map(sweep).collect()
}
