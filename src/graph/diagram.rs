//! Checks a graph without running it, and draws what was planned.

use super::connection::Join;
use super::run::{Assembled, Settings};
use super::{Graph, PortId};
use crate::Result;

/// A checked graph: its threads, fused groups and connections.
#[derive(Clone, Debug)]
pub struct Diagram {
    names: Vec<String>,
    /// Each thread's nodes, in groups that share a dispatch.
    threads: Vec<Vec<Vec<usize>>>,
    connections: Vec<(usize, usize, String)>,
}

impl Graph {
    /// Does all that [`Graph::start`] does before the first frame, and gives the plan.
    ///
    /// Nodes behind one that does not declare its output are checked only when a frame comes.
    /// The graph can be changed, checked again or run afterwards.
    pub fn check(&self) -> Result<Diagram> {
        let assembled = Assembled::of(self, Settings { trace: None, ..self.settings.clone() })?;
        let diagram = self.diagram(&assembled);
        assembled.give_back(self);
        Ok(diagram)
    }

    fn diagram(&self, assembled: &Assembled) -> Diagram {
        let entries = assembled.entries();
        // A node with several dispatches links their groups into one.
        let mut groups = petgraph::unionfind::UnionFind::new(entries.len());
        assembled
            .fused_groups()
            .flat_map(|group| group.windows(2))
            .for_each(|pair| _ = groups.union(pair[0], pair[1]));
        let thread = |nodes: &[usize]| {
            let mut by_group = std::collections::BTreeMap::<usize, Vec<usize>>::new();
            nodes.iter().for_each(|&node| by_group.entry(groups.find(node)).or_default().push(node));
            by_group.into_values().collect()
        };
        let sent = |port: PortId| {
            assembled.specs.get(&port).map_or_else(
                || entries[port.node.index].ports.outputs[port.index].kind.name(),
                ToString::to_string,
            )
        };
        let connection = |edge: &super::connection::Edge| {
            let stages = &assembled.stages;
            let inlet = stages
                .inlet_of
                .get(&edge.to)
                .map(|&inlet| stages.stages[stages.stage_of[edge.to.node.index]].inlets[inlet]);
            let notes = [
                Some(sent(edge.from)),
                inlet
                    .filter(|inlet| inlet.is_latest_only && inlet.join != Join::Span)
                    .map(|_| "latest only".into()),
                edge.is_delayed.then(|| "delayed".into()),
                match inlet.map_or(edge.join, |inlet| inlet.join) {
                    Join::Exact => None,
                    Join::Hold => Some("hold".into()),
                    Join::Span => Some("span".into()),
                    Join::Nearest(tolerance) => Some(format!("nearest within {tolerance:?}")),
                },
            ];
            (
                edge.from.node.index,
                edge.to.node.index,
                notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
            )
        };
        Diagram {
            names: entries.iter().map(|entry| entry.name.clone()).collect(),
            threads: assembled.stages.stages.iter().map(|stage| thread(&stage.nodes)).collect(),
            connections: self.edges.iter().map(connection).collect(),
        }
    }
}

impl Diagram {
    /// Draws the graph as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        let quoted = |text: &str| format!("\"{}\"", escaped(text, "#"));
        let body = self.draw(
            |id, title, inside| format!("subgraph {id} [{title}]\n{inside}end\n"),
            |node, name| format!("n{node}[{}]\n", quoted(name)),
            |from, to, label| format!("n{from} -->|{}| n{to}\n", quoted(label)),
        );
        format!("flowchart LR\n{body}")
    }

    /// Draws the graph as a Graphviz digraph.
    pub fn to_dot(&self) -> String {
        let quoted = |text: &str| format!("\"{}\"", escaped(text, "&#"));
        let body = self.draw(
            |id, title, inside| format!("subgraph cluster_{id} {{\nlabel=\"{title}\"\n{inside}}}\n"),
            |node, name| format!("n{node} [label={}]\n", quoted(name)),
            |from, to, label| format!("n{from} -> n{to} [label={}]\n", quoted(label)),
        );
        format!("digraph {{\nrankdir=LR\nnode [shape=box]\n{body}}}\n")
    }

    fn draw(
        &self,
        frame: impl Fn(&str, &str, &str) -> String,
        node: impl Fn(usize, &str) -> String,
        edge: impl Fn(usize, usize, &str) -> String,
    ) -> String {
        let group = |nodes: &Vec<usize>| {
            let inside: String = nodes.iter().map(|&index| node(index, &self.names[index])).collect();
            if nodes.len() > 1 { frame(&format!("fused{}", nodes[0]), "fused", &inside) } else { inside }
        };
        let threads = self.threads.iter().enumerate().map(|(index, groups)| {
            let inside: String = groups.iter().map(group).collect();
            if groups.concat().len() > 1 {
                frame(&format!("section{index}"), "section", &inside)
            } else {
                inside
            }
        });
        threads.chain(self.connections.iter().map(|(from, to, label)| edge(*from, *to, label))).collect()
    }
}

/// Names are the user's text, so anything that could be syntax becomes a numeric entity.
fn escaped(text: &str, entity: &str) -> String {
    text.chars()
        .map(|c| {
            if c.is_alphanumeric() || " -_.,".contains(c) {
                c.to_string()
            } else {
                format!("{entity}{};", u32::from(c))
            }
        })
        .collect()
}
