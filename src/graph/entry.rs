//! What a graph knows about each of its nodes, apart from the node's code.

use super::run::TapSwitch;
use super::{NodeInfo, Playback, PortId, PortList};

#[derive(Clone)]
pub(super) struct Entry {
    pub name: String,
    pub info: NodeInfo,
    pub ports: PortList,
    /// Only a source has one.
    pub playback: Option<Playback>,
    /// Only a viewer has these, one for each input.
    pub switches: Vec<TapSwitch>,
}

impl Entry {
    pub fn is_sink(&self) -> bool {
        self.ports.outputs.is_empty()
    }

    /// Whether it is a sink that does more than show its frames.
    pub fn takes_results(&self) -> bool {
        self.is_sink() && !self.info.is_view
    }

    /// Whether it wants the interim results of the nodes that sum a stream up.
    pub fn watches(&self) -> bool {
        self.info.watches || self.info.is_view || !self.switches.is_empty()
    }

    pub fn takes_host_frames(&self) -> bool {
        self.info.is_on_cpu || (self.takes_results() && !self.info.is_on_device)
    }
}

/// Counts the frames that a seek can reach.
pub(super) fn seekable_length(entries: &[Entry]) -> Option<u64> {
    let sources = || entries.iter().filter_map(|entry| entry.playback);
    let length = |playback: Playback| Some(playback.length?.min(playback.limit.unwrap_or(u64::MAX)));
    let longest = sources().filter(Playback::is_seekable).filter_map(length).max();
    // A still does not make a live stream beside it a recording.
    longest.filter(|frames| *frames != 1 || sources().all(|playback| playback.is_seekable()))
}

pub(super) fn input_name(entries: &[Entry], port: PortId) -> String {
    let entry = &entries[port.node.index];
    format!("{}.{}", entry.name, entry.ports.inputs[port.index].name)
}

pub(super) fn output_name(entries: &[Entry], port: PortId) -> String {
    let entry = &entries[port.node.index];
    format!("{}.{}", entry.name, entry.ports.outputs[port.index].name)
}
