//! Puts a graph's nodes in an order in which they can run.
//!
//! ONNX asks that of every file, but tools that convert a model to `f16` append their casts at the end.

use std::collections::{BTreeSet, HashMap};

use super::{Graph, Node};

impl Node {
    /// Its inputs, and the names that the graphs in its attributes use.
    fn needs(&self) -> impl Iterator<Item = &str> {
        let inner = self.graphs().flat_map(Graph::all_nodes).flat_map(|node| &node.inputs);
        let passed_on = self.graphs().flat_map(|graph| &graph.outputs).map(|output| output.name());
        self.inputs.iter().chain(inner).map(String::as_str).chain(passed_on).filter(|name| !name.is_empty())
    }
}

/// Each node comes after those that feed it, and otherwise keeps its place. Nodes in a cycle come last.
pub(super) fn sorted(nodes: Vec<Node>) -> Vec<Node> {
    let outputs = nodes
        .iter()
        .enumerate()
        .flat_map(|(maker, node)| node.outputs.iter().map(move |name| (&**name, maker)));
    let makers: HashMap<&str, usize> = outputs.collect();
    let (mut takers, mut missing) = (vec![Vec::new(); nodes.len()], vec![0usize; nodes.len()]);
    for (taker, node) in nodes.iter().enumerate() {
        for &maker in node.needs().filter_map(|name| makers.get(name)) {
            takers[maker].push(taker);
            missing[taker] += 1;
        }
    }
    let mut ready = BTreeSet::from_iter((0..nodes.len()).filter(|&node| missing[node] == 0));
    let (mut ranks, mut next) = (vec![usize::MAX; nodes.len()], 0);
    while let Some(node) = ready.pop_first() {
        (ranks[node], next) = (next, next + 1);
        for &taker in &takers[node] {
            missing[taker] -= 1;
            ready.extend((missing[taker] == 0).then_some(taker));
        }
    }
    let mut ranked = Vec::from_iter(ranks.into_iter().zip(nodes));
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, node)| node).collect()
}
