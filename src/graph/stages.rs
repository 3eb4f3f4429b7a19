//! Checks the wiring and splits a graph into stages, each of which gets a thread.
//!
//! A stage is a source, a CPU node, a sink, a section of GPU nodes, a whole feedback loop, or the nodes
//! that cut a frame, work on its pieces and join them.
//! All of a stage's queues feed the node or loop that starts it, so stages never form a cycle.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::connection::{Edge, Join};
use super::entry::{Entry, input_name, output_name};
use super::extent::{Extent, Still};
use super::{PortId, pieces};
use crate::frame::SampleRules;
use crate::{Error, Result};

/// A queue into a stage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inlet {
    pub from: PortId,
    pub to: PortId,
    pub extent: Extent,
    pub is_latest_only: bool,
    pub join: Join,
    /// The node that frames dropped here are counted against.
    pub node: usize,
    pub is_required: bool,
    /// Frames may be missing or late, so nothing should wait long for them.
    pub is_lossy: bool,
    /// A recording is upstream, so a seek outdates its frames.
    pub seeks: bool,
    /// A view that takes these frames must not slow them down: they are paced, and the user did not ask
    /// for a lossless connection.
    pub keeps_pace: bool,
    /// These are there if the queue carries blocks of samples.
    pub samples: Option<&'static SampleRules>,
    /// It has the rate of a side output, and not that of any source's frames.
    pub is_side: bool,
    /// It comes from the same sources as the stage's exact inputs, so their frame numbers agree.
    pub is_in_step: bool,
    /// It has side values, and the stage also takes their sources' frames, which bounds how far it can run ahead.
    pub is_beside_its_frames: bool,
    /// The stage's exact inputs come from different sources, so one may end before another.
    pub meets_other_sources: bool,
}

/// How far sources may have to run ahead before a stage gets its next frame: each join by
/// nearest time on the way needs the first frame beyond its tolerance.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lookahead {
    pub joins: usize,
    pub tolerance: Duration,
    /// A join on the way may leap over dropped frames, and then needs its lossless inputs up to there. The leap
    /// is no longer than what so many queues hold.
    pub queues: usize,
}

#[derive(Debug, Default)]
pub(super) struct Stage {
    pub lookahead: Lookahead,
    /// The nodes are in an order in which they can run.
    pub nodes: Vec<usize>,
    pub inlets: Vec<Inlet>,
    /// The most queues' worth of frames that can wait between a source and this stage.
    depth: usize,
    is_section: bool,
    is_lossy: bool,
    seeks: bool,
    /// Whether a source upstream is paced when the graph has a view.
    is_paced: bool,
    is_side: bool,
    /// The sources whose frame numbers it passes on.
    origins: BTreeSet<usize>,
}

pub(super) struct Stages {
    /// Each stage comes after those that feed it.
    pub stages: Vec<Stage>,
    pub stage_of: Vec<usize>,
    /// For each node, how long its stream of frames is.
    pub extents: Vec<Extent>,
    /// The connection into each input that has one.
    pub edge_into: HashMap<PortId, Edge>,
    /// For inputs that are fed through a queue, which of their stage's inlets it is.
    pub inlet_of: HashMap<PortId, usize>,
}

impl Stages {
    pub fn new(entries: &[Entry], edges: &[Edge]) -> Result<Self> {
        let edge_into = edges.iter().map(|edge| (edge.to, *edge)).collect();
        let mut this = Self {
            stages: Vec::new(),
            stage_of: vec![usize::MAX; entries.len()],
            extents: vec![Extent::default(); entries.len()],
            edge_into,
            inlet_of: HashMap::new(),
        };
        this.check_ends(entries)?;
        let mut rank = vec![0; entries.len()];
        for (position, group) in
            components(entries.len(), edges.iter().filter(|edge| !edge.is_delayed)).into_iter().enumerate()
        {
            let feeds_itself = || {
                this.edges_into(entries, &group)
                    .any(|edge| !edge.is_delayed && edge.from.node == edge.to.node)
            };
            if group.len() > 1 || feeds_itself() {
                return Err(Error::wiring(format!(
                    "{} form a cycle; make one of their connections `delayed`",
                    names(entries, &group)
                )));
            }
            rank[group[0]] = position;
        }
        let sinks = entries.iter().filter(|entry| entry.is_sink()).count();
        let closing = pieces::closing_edges(entries, edges)?;
        for mut group in components(entries.len(), edges.iter().chain(&closing)) {
            group.sort_by_key(|&node| rank[node]);
            this.place(entries, &group, sinks)?;
        }
        Ok(this)
    }

    /// Whether a source only ever follows the time of other inputs, through lossless
    /// connections. Those inputs then pace and pause it.
    pub fn followers(&self, entries: &[Entry]) -> Vec<bool> {
        let mut leads: Vec<bool> =
            self.stages.iter().map(|stage| stage.nodes.iter().any(|&node| entries[node].is_sink())).collect();
        let mut is_consumed = vec![false; leads.len()];
        for (index, stage) in self.stages.iter().enumerate().rev() {
            for inlet in &stage.inlets {
                let upstream = self.stage_of[inlet.from.node.index];
                is_consumed[upstream] = true;
                leads[upstream] |=
                    inlet.is_lossy || (inlet.join == Join::Exact && (leads[index] || !is_consumed[index]));
            }
        }
        leads.iter().zip(is_consumed).map(|(leads, is_consumed)| is_consumed && !leads).collect()
    }

    /// The sources whose frame numbers a node passes on.
    pub fn origins(&self, node: usize) -> &BTreeSet<usize> {
        &self.stages[self.stage_of[node]].origins
    }

    /// Whether a connection is known to bring one frame, which its node gets with each of another input's.
    pub fn is_held_still(&self, edge: &Edge) -> bool {
        let inlets = &self.stages[self.stage_of[edge.to.node.index]].inlets;
        let is_held = |inlet: &Inlet| inlet.join != Join::Exact && inlet.extent.still == Still::Yes;
        inlets.iter().any(|inlet| inlet.to == edge.to && is_held(inlet))
    }

    fn check_ends(&self, entries: &[Entry]) -> Result<()> {
        for entry in entries.iter().filter(|entry| entry.playback.is_none()) {
            let ports = (0..entry.ports.inputs.len()).map(|index| PortId { node: entry.ports.node, index });
            if let Some(port) = ports.clone().find(|port| {
                !entry.ports.inputs[port.index].is_optional && !self.edge_into.contains_key(port)
            }) {
                return Err(Error::wiring(format!(
                    "`{}` is not connected; connect an output to it",
                    input_name(entries, port)
                )));
            }
        }
        if !entries.iter().any(Entry::is_sink) {
            return Err(Error::wiring(
                "the graph has no sink; end it with a `Window`, a `FileWriter` or a `ForEach`, or use `stream`",
            ));
        }
        Ok(())
    }

    fn edges_into<'a>(&'a self, entries: &'a [Entry], group: &'a [usize]) -> impl Iterator<Item = Edge> + 'a {
        let ports = move |&node: &usize| {
            (0..entries[node].ports.inputs.len())
                .map(move |index| PortId { node: entries[node].ports.node, index })
        };
        group.iter().flat_map(ports).filter_map(|port| self.edge_into.get(&port).copied())
    }

    /// Puts one node, or one feedback loop, into a stage.
    fn place(&mut self, entries: &[Entry], group: &[usize], sinks: usize) -> Result<()> {
        let (inner, outer): (Vec<Edge>, Vec<Edge>) =
            self.edges_into(entries, group).partition(|edge| group.contains(&edge.from.node.index));
        let cuts_pieces = group.iter().any(|&node| entries[node].info.cuts_pieces);
        if cuts_pieces {
            pieces::check(entries, &inner)?;
        }
        check_loop(entries, group, &inner)?;
        let mut inlets: Vec<Inlet> = outer.iter().map(|edge| self.inlet(entries, edge, sinks)).collect();
        self.hold_stills(&outer, &mut inlets);
        self.choose_joins(entries, group, &outer, &mut inlets)?;
        let origins = self.relate_to_leads(&mut inlets);
        let playback = entries[group[0]].playback;
        if playback.is_none() && !inlets.iter().any(|inlet| inlet.join == Join::Exact) {
            return Err(Error::wiring(format!(
                "nothing sets the frames of {}; connect an input without `hold`, `nearest` or `span`",
                names(entries, group)
            )));
        }
        self.note_extents(entries, group, &inlets);
        let is_section = group.iter().all(|&node| !entries[node].info.is_on_cpu && !entries[node].is_sink())
            && playback.is_none()
            && !cuts_pieces;
        let shared = self.section_for(entries, &inlets).filter(|_| is_section);
        let stage = shared.unwrap_or(self.stages.len());
        for (index, edge) in
            outer.iter().enumerate().filter(|(_, edge)| self.stage_of[edge.from.node.index] != stage)
        {
            self.inlet_of.insert(edge.to, if shared.is_some() { 0 } else { index });
        }
        if shared.is_none() {
            let is_lossy = playback.is_some_and(|playback| playback.is_live)
                || inlets.iter().any(|inlet| inlet.is_lossy && inlet.join == Join::Exact);
            let seeks = playback.is_some_and(|playback| playback.is_seekable())
                || inlets.iter().any(|inlet| inlet.seeks);
            let is_paced = playback
                .is_some_and(|playback| !playback.is_live && playback.pace_when_watched().is_timed())
                || inlets.iter().any(|inlet| self.stages[self.stage_of[inlet.from.node.index]].is_paced);
            let lookahead = self.lookahead(&inlets);
            self.stages.push(Stage {
                is_side: playback.is_none() && leads(&inlets).all(|lead| lead.is_side),
                origins: if playback.is_some() { [group[0]].into() } else { origins },
                depth: self.depth_after(&inlets).saturating_add(lookahead.queues),
                lookahead,
                nodes: Vec::new(),
                inlets,
                is_section,
                is_lossy,
                seeks,
                is_paced,
            });
        }
        self.stages[stage].nodes.extend(group);
        group.iter().for_each(|&node| self.stage_of[node] = stage);
        Ok(())
    }

    fn inlet(&self, entries: &[Entry], edge: &Edge, sinks: usize) -> Inlet {
        let (node, upstream) = (edge.to.node.index, &self.stages[self.stage_of[edge.from.node.index]]);
        let sender = &entries[edge.from.node.index];
        let is_latest_only = edge.is_latest_only.unwrap_or(entries[node].info.is_view && sinks > 1);
        let extent = self.extents[edge.from.node.index];
        let samples = sender.ports.outputs[edge.from.index].kind.samples;
        let is_side = upstream.is_side || (sender.playback.is_some() && edge.from.index > 0);
        Inlet {
            from: edge.from,
            to: edge.to,
            extent: if is_side || samples.is_some() { extent.never_still() } else { extent },
            is_latest_only,
            join: edge.join,
            node,
            is_required: !entries[node].ports.inputs[edge.to.index].is_optional,
            is_lossy: is_latest_only || upstream.is_lossy,
            seeks: upstream.seeks,
            keeps_pace: upstream.is_paced && edge.is_latest_only != Some(false),
            samples,
            is_side,
            is_in_step: false,
            is_beside_its_frames: false,
            meets_other_sources: false,
        }
    }

    /// Gives the sources whose frame numbers an inlet has.
    fn origins_of(&self, inlet: &Inlet) -> &BTreeSet<usize> {
        self.origins(inlet.from.node.index)
    }

    /// Where a still meets another source's stream, lets that stream set the frames.
    fn hold_stills(&mut self, edges: &[Edge], inlets: &mut [Inlet]) {
        let streams: Vec<Inlet> =
            leads(inlets).filter(|lead| lead.extent.still != Still::Yes).copied().collect();
        for (edge, inlet) in edges.iter().zip(inlets) {
            let is_other = |stream: &Inlet| !self.origins_of(stream).is_subset(self.origins_of(inlet));
            if inlet.join == Join::Exact && inlet.extent.still == Still::Yes && streams.iter().any(is_other) {
                inlet.join = Join::Hold;
                self.edge_into.insert(edge.to, Edge { join: inlet.join, ..*edge });
            }
        }
    }

    fn note_extents(&mut self, entries: &[Entry], group: &[usize], inlets: &[Inlet]) {
        let joined = leads(inlets).map(|lead| lead.extent).reduce(Extent::joined).unwrap_or_default();
        for &node in group {
            let Entry { playback, info, ports, .. } = &entries[node];
            let extent = playback.map_or(joined, Extent::of_source);
            let is_of_samples = playback.is_some() && ports.outputs[0].kind.samples.is_some();
            let sends_many = info.emits_many || sends_pieces(entries, group, node);
            self.extents[node] = if sends_many || is_of_samples { extent.never_still() } else { extent };
        }
    }

    /// Where side values meet frames, joins samples by span and holds any others. It also checks every span.
    fn choose_joins(
        &mut self,
        entries: &[Entry],
        group: &[usize],
        edges: &[Edge],
        inlets: &mut [Inlet],
    ) -> Result<()> {
        let takes_frames = leads(inlets).any(|lead| !lead.is_side);
        for (edge, inlet) in edges.iter().zip(inlets) {
            if takes_frames && inlet.join == Join::Exact && inlet.is_side {
                inlet.join = if inlet.samples.is_some() { Join::Span } else { Join::Hold };
                self.edge_into.insert(edge.to, Edge { join: inlet.join, ..*edge });
            }
            let problem = if inlet.join != Join::Span {
                continue;
            } else if inlet.samples.is_none() {
                let output = output_name(entries, edge.from);
                format!(
                    "`{output}` sends no blocks of samples, such as a `Waveform`; use `hold` or `nearest`"
                )
            } else if edge.is_delayed {
                "it is delayed; leave out `delayed`".into()
            } else if group.len() > 1 {
                format!("it is in the loop of {}; join the samples before the loop", names(entries, group))
            } else {
                continue;
            };
            return Err(Error::wiring(format!(
                "`{}` cannot be joined by span, because {problem}",
                input_name(entries, edge.to)
            )));
        }
        Ok(())
    }

    /// Notes which inlets are in step with the exact ones, and gives the sources of those.
    fn relate_to_leads(&self, inlets: &mut [Inlet]) -> BTreeSet<usize> {
        let origins_of = |inlet: &Inlet| self.origins_of(inlet);
        let origins: BTreeSet<usize> = leads(inlets).flat_map(origins_of).copied().collect();
        let drops_frames = leads(inlets).any(|lead| lead.is_lossy);
        let of_frames = inlets.iter().filter(|inlet| !inlet.is_side).flat_map(origins_of).copied().collect();
        let has_several = leads(inlets).any(|lead| *origins_of(lead) != origins);
        for inlet in inlets {
            inlet.meets_other_sources = has_several;
            inlet.is_in_step = origins_of(inlet).is_subset(&origins);
            inlet.is_beside_its_frames = inlet.is_side && origins_of(inlet).is_subset(&of_frames);
            // Where the source need not wait for the frames to be taken, it must not wait for its samples.
            if inlet.join == Join::Span && inlet.is_in_step && drops_frames {
                (inlet.is_latest_only, inlet.is_lossy) = (true, true);
            }
        }
        origins
    }

    fn depth_after(&self, inlets: &[Inlet]) -> usize {
        let depth = |inlet: &Inlet| self.stages[self.stage_of[inlet.from.node.index]].depth.saturating_add(1);
        inlets.iter().map(depth).max().unwrap_or(0)
    }

    fn lookahead(&self, inlets: &[Inlet]) -> Lookahead {
        inlets.iter().fold(Lookahead::default(), |most, inlet| {
            let upstream = &self.stages[self.stage_of[inlet.from.node.index]];
            let mut own = upstream.lookahead;
            if let Join::Nearest(tolerance) = inlet.join {
                (own.joins, own.tolerance) = (own.joins + 1, own.tolerance.max(tolerance));
            }
            let is_waited_for = |inlet: &Inlet| !inlet.is_lossy && inlet.extent.still != Still::Yes;
            if upstream.is_lossy && upstream.inlets.iter().any(is_waited_for) {
                own.queues = upstream.depth;
            }
            Lookahead {
                joins: most.joins.max(own.joins),
                tolerance: most.tolerance.max(own.tolerance),
                queues: most.queues.max(own.queues),
            }
        })
    }

    /// Finds the section that already has, in step, everything that `inlets` would bring.
    fn section_for(&self, entries: &[Entry], inlets: &[Inlet]) -> Option<usize> {
        let is_plain = |inlet: &Inlet| inlet.join == Join::Exact && !inlet.is_latest_only;
        let has = |index: usize, inlet: &Inlet| {
            let from = inlet.from.node.index;
            let is_its_only_queue = matches!(self.stages[index].inlets.as_slice(), [only] if only.from == inlet.from && is_plain(only));
            is_its_only_queue || (self.stage_of[from] == index && !entries[from].info.ends_section)
        };
        let fits = |&index: &usize| {
            self.stages[index].is_section && inlets.iter().all(|inlet| is_plain(inlet) && has(index, inlet))
        };
        (0..self.stages.len()).rev().find(fits)
    }
}

/// Whether a node of a stage with these `nodes` sends a value for each piece of a frame that the stage cuts.
pub(super) fn sends_pieces(entries: &[Entry], nodes: &[usize], node: usize) -> bool {
    entries[nodes[0]].info.cuts_pieces && !entries[node].info.joins_pieces
}

/// Gives the inlets that set a stage's frames.
fn leads(inlets: &[Inlet]) -> impl Iterator<Item = &Inlet> {
    inlets.iter().filter(|inlet| inlet.join == Join::Exact)
}

/// Gives the strongly connected components, upstream first, each in the order of adding.
fn components<'a>(nodes: usize, edges: impl Iterator<Item = &'a Edge>) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::new();
    let indices: Vec<NodeIndex> = (0..nodes).map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(edges.map(|edge| (indices[edge.from.node.index], indices[edge.to.node.index])));
    let sorted = |group: Vec<NodeIndex>| {
        group.iter().map(|node| node.index()).collect::<BTreeSet<_>>().into_iter().collect()
    };
    kosaraju_scc(&graph).into_iter().rev().map(sorted).collect()
}

fn check_loop(entries: &[Entry], group: &[usize], inner: &[Edge]) -> Result<()> {
    for edge in inner {
        let entry = &entries[edge.to.node.index];
        let problem = if edge.join != Join::Exact || edge.is_latest_only == Some(true) {
            "must be lossless and joined exactly"
        } else if edge.is_delayed && !entry.ports.inputs[edge.to.index].is_optional {
            "has nothing for the first frame, so it must be an `OptionalInput`"
        } else if entry.info.emits_many {
            "must not belong to a node that emits many frames"
        } else {
            continue;
        };
        return Err(Error::wiring(format!(
            "in the loop of {}, `{}` {problem}",
            names(entries, group),
            input_name(entries, edge.to)
        )));
    }
    Ok(())
}

pub(super) fn names(entries: &[Entry], nodes: &[usize]) -> String {
    nodes.iter().map(|&node| format!("`{}`", entries[node].name)).collect::<Vec<_>>().join(", ")
}
