//! Finds where each node stands in relation to the sums of a stream, and to those who watch them grow.

use std::collections::BTreeSet;

use super::connection::Edge;
use super::entry::Entry;
use super::stages::Stages;

/// What the wiring says of one node. All is false in a graph without a sum.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    /// A node that watches takes what it sends, or what is made of that.
    pub is_watched: bool,
    /// It is a sink that takes no interim results, or what it sends leads to one.
    pub leads_to_result: bool,
    /// It writes files, or what it sends leads to a node that does.
    pub leads_to_file: bool,
    /// It sums a stream up, or takes only what is made of sums.
    pub sends_only_sums: bool,
    /// All its frames can be read again.
    pub can_replay: bool,
}

impl Standing {
    pub fn of(node: usize, entries: &[Entry], stages: &Stages) -> Self {
        if !entries.iter().any(|entry| entry.info.sums_up) {
            return Self::default();
        }
        let ends = |edge: &Edge| [edge.from.node.index, edge.to.node.index];
        let forward: Vec<_> = stages.edge_into.values().map(ends).collect();
        let backward: Vec<_> = forward.iter().map(|&[from, to]| [to, from]).collect();
        let after = || reached(node, &forward, |node| entries[node].watches()).map(|node| &entries[node]);
        let mut before = reached(node, &backward, |node| entries[node].info.sums_up);
        let is_recording = |source: &usize| entries[*source].playback.is_some_and(|own| own.is_seekable());
        Self {
            is_watched: after().any(Entry::watches),
            leads_to_result: after().any(|entry| entry.is_sink() && !entry.watches()),
            leads_to_file: after().any(|entry| !entry.info.writes.is_empty()),
            sends_only_sums: before.all(|node| entries[node].playback.is_none()),
            can_replay: stages.origins(node).iter().all(is_recording),
        }
    }
}

/// The nodes that the `ways` lead to from `start`, with that one. No way leads on from a node that `is_last`.
fn reached(
    start: usize,
    ways: &[[usize; 2]],
    is_last: impl Fn(usize) -> bool,
) -> std::collections::btree_set::IntoIter<usize> {
    let (mut reached, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(node) = open.pop() {
        let next = ways.iter().filter(|[from, _]| *from == node && !is_last(node)).map(|[_, to]| *to);
        open.extend(next.filter(|to| reached.insert(*to)));
    }
    reached.into_iter()
}
